"""The rule language. `eggfold.engine` exports all that a rule file needs."""
