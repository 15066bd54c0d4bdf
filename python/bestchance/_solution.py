"""A solved position, from which others can be asked about."""

import os
import re
import threading
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from . import _engine
from ._errors import InputError
from ._optional import frame, library
from ._options import Options
from ._position import written
from ._results import Figure, Move, Report
from ._specification import GameSpec, listed, spelled
from ._table import Table

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")

MOST_CELLS = 250_000


class SolverCache:
    """Keeps a native solver between questions. A copy, or a forked process, makes a new one."""

    def __init__(self, spec: GameSpec, origin: Path | None, options: Options) -> None:
        self.spec, self.origin, self.options = spec, origin, options
        self._forget()

    def _forget(self) -> None:
        self._process, self._lock = os.getpid(), threading.Lock()
        self._solver: _engine.Solver | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return SolverCache, (self.spec, self.origin, self.options)

    def use(self, work: Callable[[_engine.Solver], T]) -> T:
        if self._process != os.getpid():
            self._forget()
        with self._lock:
            solver, self._solver = self._solver or _engine.Solver(self.spec, self.options), None
            try:
                result = work(solver)
            except InputError:
                # Unlike a limit or an interrupt, a mistake leaves the solver usable.
                self._solver = solver
                raise
            # The time may have run out just as the work ended.
            self._solver = None if solver.is_stopped() else solver
            return result

    def solve(self, at: str | None, save: str | os.PathLike[str] | None) -> "Solution":
        """Solves on a thread of its own, which keeps nothing."""
        target = None if save is None else (save, self.origin)
        return self.solution(at, *_engine.Solver(self.spec, self.options).solve(at, target))

    def solution(self, at: str | None, fields: dict[str, Any], warning: str | None) -> "Solution":
        if warning:
            warnings.warn(warning, stacklevel=4)
        return Solution(**fields, _cache=self, _at=at)


@dataclass(frozen=True, kw_only=True, repr=False)
class Solution(Report):
    """What a position is worth under best play, and the `moves` that are open there.

    There are no moves if a roll comes first. If both players choose at once, the other's are
    `opponent_moves`. `residue` is the value modulo the prime that was asked for, `holds` tells
    whether a model's threshold is met, and `positions` counts those that were evaluated. If the
    game has no largest position, `cut_off` says what the bounds rest on. In a game with secrets,
    `beliefs` has the chance of each way that the hidden things may be, for the side that chooses.
    """

    residue: int | None
    holds: bool | None
    cut_off: str | None = field(compare=False)
    moves: tuple[Move, ...]
    opponent_moves: tuple[Move, ...]
    beliefs: dict[str, Figure] = field(compare=False)
    positions: int = field(compare=False)
    _cache: SolverCache = field(compare=False)
    _at: str | None = field(compare=False)

    @property
    def move(self) -> str | None:
        """The name of the move that the strategy plays most."""
        return max(self.moves, key=lambda move: move.weight).name if self.moves else None

    def at(self, position: str | None = None, /, *values: Any, **named: Any) -> "Solution":
        """The solution at a position: `at("turn", 41, 49, 22)`, or `at("throwing", left=3, die=5)`.

        Keywords are fields, or rolls that the choice has seen. They alone will do if they fit only
        one kind of position. So will a text such as "turn(41, 49, 22)", or in a game with secrets
        "second, holding 2, after bet". The values that this needs are kept for later questions.
        """
        if position is not None and not isinstance(position, str):
            raise TypeError('the name of the position comes first, as in `at("turn", 41, 49, 22)`')
        if position is None or values or named:
            kinds = dict(self._cache.use(lambda it: it.positions()))
            text = written(kinds, position, values, named)
        else:
            text = position
        return self._cache.solution(text, *self._cache.use(lambda it: it.ask(text)))

    def table(
        self,
        x: str,
        y: str | None = None,
        *,
        x_values: Iterable[Any] | None = None,
        y_values: Iterable[Any] | None = None,
    ) -> Table:
        """The answers as one or two fields or named rolls of this position vary.

        Without values, each takes all of its range.
        """
        if y is None and y_values is not None:
            raise InputError("`y_values` needs the name `y`")
        given = {
            name: axis_values(name, values)
            for name, values in [(x, x_values), (y, y_values)]
            if name is not None and values is not None
        }

        def axis(name: str) -> tuple[str, list[str]]:
            return name, [spelled(value) for value in given.get(name, [])]

        table = self._cache.use(lambda it: it.table(self._at, axis(x), axis(y) if y else None))
        found = {name: [_read(text) for text in texts] for name, texts in table.axes()}
        return Table(table, found | given)

    def strategy(self) -> "pandas.DataFrame":
        """The move and the value at every decision that play can reach from this position."""
        library("pandas")
        return frame(self._cache.use(lambda it: it.columns(self._at)))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the whole solution to `file`, which `load` then opens.

        That takes another solve. `Game.solve(save=file)` does both in one.
        """
        cache = self._cache
        SolverCache(cache.spec, cache.origin, replace(cache.options, modulus=None)).solve(
            self._at, file
        )


def axis_values(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"the values of `{name}` must be a list, a range or the like")
    found = listed(values, MOST_CELLS)
    if not found:
        raise InputError(f"`{name}` needs at least one value")
    return found


def _read(text: str) -> Any:
    return (
        int(text)
        if re.fullmatch(r"-?\d+", text)
        else {"true": True, "false": False}.get(text, text)
    )
