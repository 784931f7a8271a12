"""Training and export. Needs the `train` extra."""

from aspectra.errors import require_extra

require_extra("train", "torch", "onnx", "safetensors")
