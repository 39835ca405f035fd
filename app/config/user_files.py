"""Running a user's Python file: rules, a dialect, a cost model."""

import sys
from pathlib import Path
from types import ModuleType

from eggfold.engine.errors import EggfoldError, RuleError, find_last_line, format_exception


def run_file(path: Path) -> ModuleType:
    """Execute the file as a module. Like a script, it may import the files in its directory."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise RuleError(f"{path}: error: {error.strerror}") from None
    module = ModuleType(f"eggfold_user_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    directory = str(path.resolve().parent)
    sys.path.append(directory)
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except EggfoldError:
        raise
    except SyntaxError as error:
        raise RuleError(f"{error.filename}:{error.lineno}:{error.offset}: error: {error.msg}") from None
    except SystemExit as error:
        line = find_last_line(error, str(path)) or 1
        raise RuleError(f"{path}:{line}:1: error: the file calls sys.exit({error.code!r})") from None
    except Exception as error:
        raise RuleError(
            f"{path}:{find_last_line(error, str(path)) or 1}:1: error: {format_exception(error)}"
        ) from None
    finally:
        sys.path.remove(directory)
    return module
