"""Readers and writers for MLIR and for e-graph formats."""
