import os

import pytest

from eggfold.testing import (
    pytest_collect_file,  # noqa: F401
    require_runner,
)
from eggfold.testing.plugin import REQUIRE_TOOLS_VARIABLE


@pytest.fixture
def runner():
    """mlir-opt and mlir-runner 22."""
    return require_runner()


def _forbid_skip():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get(REQUIRE_TOOLS_VARIABLE) == "1":
        report.outcome = "failed"
        report.longrepr = f"{REQUIRE_TOOLS_VARIABLE}=1 allows no skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return (yield from _forbid_skip())


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return (yield from _forbid_skip())
