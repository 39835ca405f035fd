from eggfold.testing import pytest_collect_file  # noqa: F401
