"""Small `arith` functions on i32 for the tests of strategies, cost tables and profiles."""


def make_function(*lines):
    """Build a function from `lines` of the form `result op operand operand`. It returns the last result."""
    body = [f"%{r} = arith.{op} %{a}, %{b} : i32" for r, op, a, b in map(str.split, lines)]
    header = "func.func @f(%a: i32, %b: i32, %c: i32, %d: i32) -> i32 {\n%zero = arith.constant 0 : i32"
    return "\n".join([header, *body, f"return %{lines[-1].split()[0]} : i32", "}"])


FACTOR = make_function("p muli a b", "q muli a c", "r addi p q")
SUM = make_function("p addi a b", "q addi p c", "r addi q d", "s addi r a", "t addi s b")
