"""The result of a sweep."""

import html
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from . import _engine
from ._cell import Cell
from ._errors import Error
from ._optional import frame
from ._options import Options
from ._specification import GameSpec, spelled
from ._table import Plot, Show, plot_of

if TYPE_CHECKING:
    import pandas

_MOST_ROWS = 40


@dataclass(frozen=True, repr=False)
class Sweep:
    """A cell for each combination of the values in `axes`. The last axis runs fastest."""

    axes: dict[str, list[Any]]
    cells: tuple[Cell, ...]
    _spec: GameSpec
    _at: str | None
    _options: Options

    @property
    def failed(self) -> tuple[Cell, ...]:
        """The cells that have an error."""
        return tuple(cell for cell in self.cells if cell.error is not None)

    def frame(self) -> "pandas.DataFrame":
        """A row for each cell: its parameters, `value`, `lower`, `upper`, `move` and `error`.

        There is also `exact` with fractions, and `holds` with a threshold.
        A parameter with one of these names gets a `_` added.
        """
        own = ["value", "lower", "upper", *["exact"] * self._options.exact]
        own += ["holds"] * any(cell.holds is not None for cell in self.cells) + ["move"]
        answers = {name: [getattr(cell, name) for cell in self.cells] for name in own}
        answers["error"] = [_message(cell) for cell in self.cells]
        columns = {}
        for name in self.axes:
            heading = name
            while heading in answers or (heading != name and heading in self.axes):
                heading += "_"
            columns[heading] = [cell.parameters[name] for cell in self.cells]
        return frame(columns | answers)

    def first(
        self, *, at_least: float | Fraction | None = None, at_most: float | Fraction | None = None
    ) -> Cell | None:
        """The first cell whose value is within these ends, if there is one.

        Where bounds do not tell, fractions do. An earlier cell that failed raises its error.
        """
        if at_least is None and at_most is None:
            raise TypeError("`first` needs `at_least` or `at_most`")
        place = self._native().first(self.cells, _end(at_least), _end(at_most), self._options)
        return None if place is None else self.cells[place]

    def _native(self) -> _engine.Sweep:
        return native_sweep(self._spec, self.axes, self._at, self._options)

    def plot(self, show: Show = "value") -> Plot:
        """A picture of the values or of the best moves, with the first axis across."""
        cells = [
            None if it.error else (it.lower, it.upper, it.move, it.weight, it.tie)
            for it in self.cells
        ]
        return plot_of(self._native().table(cells), show)

    def _rows(self) -> list[list[str]]:
        rows = [[*self.axes, "value", "move"]]
        for cell in self.cells[:_MOST_ROWS]:
            value = _message(cell) or _engine.shown(cell.lower, cell.upper)
            rows.append([*map(spelled, cell.parameters.values()), value, cell.move or ""])
        if len(self.cells) > _MOST_ROWS:
            rows.append([f"and {len(self.cells) - _MOST_ROWS:,} more", *[""] * (len(rows[0]) - 1)])
        return rows

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        def line(row: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(it)}</{tag}>" for it in row) + "</tr>"

        headings, *rows = self._rows()
        return f"<table>{line(headings, 'th')}{''.join(line(row, 'td') for row in rows)}</table>"


def native_sweep(
    spec: GameSpec, axes: dict[str, list[Any]], at: str | None, options: Options
) -> _engine.Sweep:
    """The engine's sweep, which checks the axes and orders the cells. It cannot be pickled."""
    texts = [(name, [spelled(it) for it in values]) for name, values in axes.items()]
    return _engine.Sweep(spec, texts, at, options)


def _end(number: float | Fraction | None) -> Fraction | float | None:
    """A float counts as the decimal that it prints as."""
    if number is None:
        return None
    return float(number) if math.isinf(number) else Fraction(str(number))


def _message(cell: Cell) -> str | None:
    if cell.error is None:
        return None
    return cell.error.message if isinstance(cell.error, Error) else repr(cell.error)
