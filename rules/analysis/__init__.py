"""Analyses that the rules of several dialects share: ranges, affine forms, slices, views and shapes."""
