"""argparse, extended by two conventions of LLVM's command lines."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

_SINGLE_DASH_FLAG = re.compile(r"(-[a-z][a-z0-9]*(?:-[a-z0-9]+)+)(?:=.*)?", re.DOTALL)


class AttachedValue(argparse.Action):
    """Store the value of `--flag=VALUE`, or `const` for a bare `--flag`. Never consume the next argument."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, value or self.const)


class CommandParser(argparse.ArgumentParser):
    def parse_command(self, arguments: Sequence[str]) -> argparse.Namespace:
        end = arguments.index("--") if "--" in arguments else len(arguments)
        return self.parse_args([*map(self._normalize_argument, arguments[:end]), *arguments[end:]])

    def _normalize_argument(self, argument: str) -> str:
        actions = self._option_string_actions
        if isinstance(actions.get(argument), AttachedValue):
            return f"{argument}="
        # argparse would parse -one-shot-bufferize as -o with a file name.
        if (flag := _SINGLE_DASH_FLAG.fullmatch(argument)) and flag[1] not in actions:
            self.error(f"unrecognized arguments: {argument}")
        return argument
