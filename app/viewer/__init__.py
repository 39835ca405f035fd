"""Visualization of e-graphs and explanations, as a self-contained HTML file or as DOT."""
