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
    prune(layer.shrink, [layer.expand], (units.mean(0), units.T.cov()), 7)
    assert layer.expand.weight.shape == (7, 16)
    torch.testing.assert_close(layer.shrink(torch.nn.functional.gelu(layer.expand(states))), before, atol=5e-3, rtol=0)


@torch.no_grad()
def test_a_head_that_repeats_another_goes_at_no_cost():
    torch.manual_seed(0)
    layer, states = EncoderLayer(EncoderShape(10, 10, 16, 1, 4, 8, 1e-12)), torch.randn(400, 5, 16)
    attention, attended = (layer.query, layer.key, layer.value), []
    for part in (part for linear in attention for part in linear.parameters()):
        part[12:] = part[4:8]
    layer.mix.register_forward_pre_hook(lambda _, inputs: attended.append(inputs[0].flatten(0, 1)))
    before = layer(states, torch.zeros(1))
    prune(layer.mix, attention, (attended[0].mean(0), attended[0].T.cov()), 3, size=4)
    layer.heads = 3
    assert layer.query.weight.shape == (12, 16)
    torch.testing.assert_close(layer(states, torch.zeros(1)), before, atol=1e-2, rtol=0)
