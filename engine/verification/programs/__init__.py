"""Deciding whether one program may replace another. `checker` defines the order of the strategies."""
