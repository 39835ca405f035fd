"""The e-graph: its storage, lowering a program into it, and matching rules on it."""
