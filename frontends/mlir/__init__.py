"""Reading and writing MLIR text, bytecode and live modules through the MLIR bindings."""
