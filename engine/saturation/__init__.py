"""Equality saturation: the runner, its limits and schedulers, and the profiler."""
