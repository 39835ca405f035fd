"""Extraction: choosing one e-node for each e-class."""
