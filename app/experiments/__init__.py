"""Experiments: run a spec file, and write result rows, provenance and a report."""
