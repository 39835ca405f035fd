"""Conversion between a live MLIR module and the engine's model of it."""

from eggfold.frontends.mlir.conversion.live import LiveProgram, RejectedOp

__all__ = ["LiveProgram", "RejectedOp"]
