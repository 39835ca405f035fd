"""Exploring an e-graph: running rules on demand, enumerating its programs, and matching patterns in it."""
