from eggfold.testing import check_run_line
from tests.paths import DOCS_DIRECTORY


def test_rule_reference_is_up_to_date():
    page = DOCS_DIRECTORY / "rules.md"
    generated = check_run_line("eggfold rules --markdown").stdout.decode()
    assert page.read_text("utf-8") == generated, "run `make docs`"
