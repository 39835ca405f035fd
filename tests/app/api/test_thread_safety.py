"""The Python API from several threads."""

import subprocess
import sys

import pytest

CONCURRENT_CALLS_SCRIPT = """
from concurrent.futures import ThreadPoolExecutor

import eggfold

def make_program(factor, body):
    return f'''func.func @f(%a: i8, %b: i8) -> i8 {{
      %c = arith.constant {factor} : i8
      {body}
      %r = arith.muli %sum, %c : i8
      return %r : i8
    }}'''

PLAIN = "%sum = arith.addi %a, %b : i8"
EXPANDED = '''%any = arith.ori %a, %b : i8
  %one = arith.xori %a, %b : i8
  %twice = arith.addi %any, %any : i8
  %sum = arith.subi %twice, %one : i8'''
CALLS = [
    lambda factor: eggfold.optimize(make_program(factor, EXPANDED)).program,
    lambda factor: eggfold.equiv(make_program(factor, PLAIN), make_program(factor, EXPANDED)).status,
    lambda factor: str(eggfold.explain(make_program(factor, PLAIN))),
    lambda factor: eggfold.export(make_program(factor, PLAIN)),
    lambda factor: eggfold.check(only="add_zero").summary(),
]

def call_api(index):
    return CALLS[index % len(CALLS)](index // len(CALLS))

with ThreadPoolExecutor(len(CALLS) + 1) as pool:
    actual = list(pool.map(call_api, range(20)))
assert actual == list(map(call_api, range(20)))
"""


@pytest.mark.slow
def test_concurrent_first_calls_match_sequential_results():
    result = subprocess.run(
        [sys.executable, "-c", CONCURRENT_CALLS_SCRIPT], capture_output=True, text=True, timeout=300
    )
    assert (result.returncode, result.stderr) == (0, "")
