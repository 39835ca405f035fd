"""Verification of rules against op semantics: by proof where z3 can decide, and otherwise by testing."""
