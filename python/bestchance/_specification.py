"""A game specification as plain text, with Python's values spelled as the command takes them."""

import json
import numbers
import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from ._errors import InputError

_DEEPEST = 100
# The most items in a sequence of the rules language.
_MOST_ITEMS = 1 << 24


class GameSpec(NamedTuple):
    name: str
    rules: str
    settings: list[tuple[str, str]]
    saved: Path | None

    def setting(self, parameters: Mapping[str, Any]) -> "GameSpec":
        """The same game with these `parameters` set too."""
        check_names(parameters)
        further = [(name, spelled(value)) for name, value in parameters.items()]
        # A saved solution is matched by its exact list of settings, so only a change reorders them.
        return self._replace(settings=in_order(self.settings + further)) if further else self


def check_names(names: Iterable[str]) -> None:
    for name in names:
        if not isinstance(name, str) or name.lstrip().startswith("-"):
            raise InputError(f"{name!r} is not the name of a parameter")


def _steps(path: str) -> list[str]:
    return [step.strip().removesuffix("]") for step in re.split(r"[.\[]", path)]


def in_order(settings: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Settings with the same effect, in one form whatever way they came about."""
    kept: list[tuple[str, str]] = []
    later: set[tuple[str, ...]] = set()
    for path, text in reversed(settings):
        steps = tuple(_steps(path))
        if not any(steps[:length] in later for length in range(1, len(steps) + 1)):
            kept.append((path, text))
            later.add(steps)
    return sorted(kept[::-1], key=lambda setting: setting[0].replace("[", ".").partition(".")[0])


def spelled(value: Any) -> str:
    """`value` as text. A string is taken as spelled already, as in "2,2,10" or "1/3"."""
    return str(value) if isinstance(value, str) else literal(value)


def literal(value: Any, depth: int = 0) -> str:
    """`value` as text. A string is a text or a word."""
    if depth > _DEEPEST:
        raise InputError("a value is nested too deeply, or holds itself")
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    # A float is read as the decimal that it prints as, so 0.1 is a tenth.
    if isinstance(value, numbers.Real | Decimal):
        return str(value)
    if isinstance(value, Mapping):
        parts = (f"{literal(str(name))}: {literal(it, depth + 1)}" for name, it in value.items())
        return "{" + ", ".join(parts) + "}"
    # NumPy's truth values, and its arrays without axes.
    if getattr(value, "ndim", None) == 0:
        return literal(value[()] if value.dtype.kind == "f" else value.item(), depth + 1)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = [literal(item, depth + 1) for item in listed(value, _MOST_ITEMS)]
        return "[" + ", ".join(sorted(items) if isinstance(value, Set) else items) + "]"
    raise TypeError(f"a game has no values of the type {type(value).__name__}")


def listed(values: Iterable[Any], most: int) -> list[Any]:
    """`values`, which may have no end, unless they are more than `most`."""
    items = [item for _, item in zip(range(most + 1), values, strict=False)]
    if len(items) > most:
        raise InputError(f"there may be at most {most:,} values here")
    return items
