"""Verification of rules (`check`) and of program pairs (`equiv`)."""
