"""The test suite. Its directories mirror the source; `integration` and `fuzz` test the whole product."""
