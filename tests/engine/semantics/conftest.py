import pytest

from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import HeadTable
from eggfold.rules import load_dialects


@pytest.fixture(scope="session")
def head_table_factory():
    """A factory of head tables with the built-in traits and semantics, plus extra `declarations`."""
    return lambda *declarations: HeadTable(DeclaredDialects([*load_dialects().declarations, *declarations]))


@pytest.fixture
def heads(head_table_factory):
    return head_table_factory()
