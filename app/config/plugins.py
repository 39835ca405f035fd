"""Rule packs: installed packages that provide a module of rules through an entry point."""

from importlib.metadata import entry_points
from types import ModuleType

from eggfold.engine import RuleSet
from eggfold.engine.errors import EggfoldError, RuleError, find_last_line, format_exception

ENTRY_POINT_GROUP = "eggfold.rules"


def list_installed_packs() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINT_GROUP).names)


def load_pack(name: str) -> RuleSet:
    entry = entry_points(group=ENTRY_POINT_GROUP)[name]
    try:
        loaded = entry.load()
    except EggfoldError:
        raise
    except (Exception, SystemExit) as error:
        raise RuleError(
            f"{_find_error_location(error, entry.module)}: error: rule pack {name}: {format_exception(error)}"
        ) from None
    if isinstance(loaded, ModuleType):
        return RuleSet.collect(name, [loaded])
    if not isinstance(loaded, RuleSet):
        raise RuleError(f"{entry.value}: error: rule pack {name} must name a module or a RuleSet")
    return loaded


def _find_error_location(error: BaseException, module: str) -> str:
    frame = error.__traceback__
    while frame and frame.tb_frame.f_globals.get("__name__") != module:
        frame = frame.tb_next
    file = frame and frame.tb_frame.f_code.co_filename
    return f"{file}:{find_last_line(error, file)}:1" if file else module
