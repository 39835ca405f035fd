"""The stablehlo dialect."""
