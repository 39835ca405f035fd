"""A differential fuzzer for the optimizer. Run a campaign with `python -m tests.fuzz FIRST_SEED COUNT`."""
