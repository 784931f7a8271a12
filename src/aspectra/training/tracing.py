"""ONNX graphs for the networks that we do not build node by node."""

import io
import warnings
from collections.abc import Mapping

import torch
from torch import Tensor, nn


def traced(
    network: nn.Module, example: tuple[Tensor, ...], axes: Mapping[str, Mapping[int, str]], output: str
) -> bytes:
    """`axes` names each input, in order, with the axes whose length varies."""
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter cannot handle a recurrent layer over a sentence of unknown length.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            example,
            graph,  # type: ignore[arg-type]
            input_names=list(axes),
            output_names=[output],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()
