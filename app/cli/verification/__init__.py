"""The `check` and `equiv` commands."""
