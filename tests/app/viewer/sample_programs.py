"""The input programs of the viewer tests. `TAG` is HTML that the viewer must escape."""

from tests.paths import EXAMPLES_DIRECTORY

EXPLORING_DIRECTORY = EXAMPLES_DIRECTORY / "exploring"
TAG = "</script><img src=x onerror=document.title=1><!--"
TAGGED_PROGRAM = f"""
func.func private @"{TAG}"(i32) -> i32
func.func @"<b>&amp;"(%x: i32) -> i32 attributes {{note = "{TAG}"}} {{
  %zero = arith.constant 0 : i32
  %y = arith.addi %x, %zero {{note = "{TAG}"}} : i32
  %z = func.call @"{TAG}"(%y) : (i32) -> i32
  return %z : i32
}}"""
