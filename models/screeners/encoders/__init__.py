"""Pretrained text encoders: int8 ONNX on the CPU, torch on a GPU."""

from screeners.encoders.checkpoint import DEFAULT_ENCODER
from screeners.encoders.text_encoder import TextEncoder

__all__ = ["DEFAULT_ENCODER", "TextEncoder"]
