"""Lint checks that report mistakes in user rules and declarations."""
