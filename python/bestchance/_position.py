"""A position that is given by Python's values, as the text that the engine reads."""

from collections.abc import Mapping, Sequence
from typing import Any

from ._errors import InputError
from ._specification import literal


def written(
    kinds: Mapping[str, list[str]],
    name: str | None,
    values: Sequence[Any],
    named: Mapping[str, Any],
) -> str:
    """`kinds` has the fields of each kind of position. Whatever else is `named` has been seen."""
    for word in [*([] if name is None else [name]), *named]:
        if not word.isidentifier():
            raise InputError(f"{word!r} is not a name: give either one text, or names and values")
    name = _only_kind(kinds, named) if name is None else name
    fields = kinds.get(name, list(named))
    given = [literal(value) for value in values]
    given += [f"{field}={literal(named[field])}" for field in fields if field in named]
    seen = [f"{roll}={literal(value)}" for roll, value in named.items() if roll not in fields]
    return " ".join([f"{name}({', '.join(given)})", *seen])


def _only_kind(kinds: Mapping[str, list[str]], named: Mapping[str, Any]) -> str:
    """Of the kinds whose fields are all named, the one that has the most."""
    fitting = {name: len(fields) for name, fields in kinds.items() if set(fields) <= set(named)}
    best = [name for name, count in fitting.items() if count == max(fitting.values()) > 0]
    if len(best) == 1:
        return best[0]
    listed = ", ".join(f"{name}({', '.join(kinds[name])})" for name in best or kinds)
    fault = "several positions have these fields" if best else "no position has just these fields"
    raise InputError(f"{fault}, so name one of {listed}")
