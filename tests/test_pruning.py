import torch

from aspectra.training.encoder import EncoderLayer, EncoderShape
from recipes.pruning import prune


@torch.no_grad()
def test_a_unit_that_another_can_stand_in_for_goes_at_no_cost():
    torch.manual_seed(0)
    layer, states = EncoderLayer(EncoderShape(10, 10, 16, 1, 2, 8, 1e-12)), torch.randn(2000, 16)
    layer.expand.weight[5], layer.expand.bias[5] = layer.expand.weight[2], layer.expand.bias[2]
    units = torch.nn.functional.gelu(layer.expand(states))
    before = layer.shrink(units)
    prune(layer, units.mean(0), units.T.cov(), 7)
    assert layer.expand.weight.shape == (7, 16)
    torch.testing.assert_close(layer.shrink(torch.nn.functional.gelu(layer.expand(states))), before, atol=5e-3, rtol=0)
