"""Parsing of a user's file into a pydantic model, with errors that name the file and the key."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from eggfold.engine.errors import OptionError, format_suggestion


class TomlTable(BaseModel):
    """A TOML table. No value is coerced and no key is ignored, since that would hide typos."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


def read_toml[Model: BaseModel](path: Path, model: type[Model]) -> Model:
    try:
        text = path.read_text("utf-8-sig")
        return model.model_validate(tomllib.loads(text))
    except OSError as error:
        raise OptionError(f"{path}: error: cannot read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise OptionError(f"{path}: error: this is not UTF-8 text") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OptionError(f"{path}: error: this is not TOML: {error}") from None
    except ValidationError as error:
        known_keys = re.findall(r"'(\w+)': \{", str(model.model_json_schema()))
        lines = [
            f"{path}{_find_line_suffix(text, detail['loc'])}: error: "
            f"{format_validation_error(detail, known_keys)}"
            for detail in error.errors()
        ]
        raise OptionError("\n".join(lines)) from None


def format_validation_error(error: Any, known_keys: Sequence[str] = ()) -> str:
    """Format one pydantic error as a single line."""
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])[:200]
    key = key.removeprefix(".")
    if error["type"] == "extra_forbidden":
        name = str(error["loc"][-1])
        hint = (
            "; does it belong in another table?"
            if name in known_keys
            else format_suggestion(name, known_keys)
        )
        return f"unknown key {key}{hint}"
    if error["type"] == "missing":
        return f"the key {key} is missing"
    message: str = error["msg"].removeprefix("Value error, ")
    is_scalar = key and isinstance(error["input"], str | int | float)
    return f"{key}: " * bool(key) + message + (f", not {error['input']!r:.80}" if is_scalar else "")


def _find_line_suffix(text: str, keys: Sequence[str | int]) -> str:
    """Return `:line` for the innermost of `keys` that is set exactly once; tomllib keeps no locations."""
    for key in reversed(keys):
        pattern = rf"""(?m)^[ \t\[]*["']?{re.escape(str(key))}["']?[ \t]*[=\]]"""
        if len(matches := list(re.finditer(pattern, text))) == 1:
            return f":{text.count(chr(10), 0, matches[0].start()) + 1}"
    return ""
