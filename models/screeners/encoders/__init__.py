"""Pretrained text encoders: int8 ONNX on the CPU, torch on a GPU."""

from screeners.encoders.checkpoint import DEFAULT_ENCODER, NAMED_ENCODERS
from screeners.encoders.text_encoder import TextEncoder

__all__ = ["DEFAULT_ENCODER", "NAMED_ENCODERS", "TextEncoder"]
