"""Comparing two programs: `eggfold.equiv`."""
