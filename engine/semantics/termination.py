"""The exceptions that terminate a run early."""


class Unsupported(Exception):
    """The program uses something that has no semantics here, so the outcome of the run is unknown."""


class LimitReached(Unsupported):
    """The run needs too many steps, elements or paths."""


class ResultTypeMismatch(Unsupported):
    """An op's types contradict each other, although MLIR's verifier accepts them."""


class UndefinedBehavior(Exception):
    """The program has undefined behaviour on these inputs."""


class ProgramStopped(Exception):
    """The program stopped with defined behaviour, as it does when an assertion fails."""
