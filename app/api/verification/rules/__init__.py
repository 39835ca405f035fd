"""Checking rules: `eggfold check`, `eggfold.check` and `eggfold opt --validate`."""
