from eggfold.testing import rule_tests

test_rules = rule_tests("ring.py")
