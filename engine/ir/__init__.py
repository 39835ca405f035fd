"""The program model: MLIR's types, attributes and ops as plain Python values."""
