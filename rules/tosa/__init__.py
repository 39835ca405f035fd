"""The tosa dialect."""
