"""A parameter sweep: has the cells solved that its journal lacks, and gathers them."""

import os
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ._errors import InputError
from ._executors import solve_locally, solve_on
from ._game import Game, load
from ._journal import Journal, head_of
from ._options import Given, checked
from ._solution import axis_values
from ._specification import check_names, spelled
from ._sweep_result import Sweep, native_sweep

if TYPE_CHECKING:
    from distributed import Client
    from typing_extensions import Unpack


def sweep(
    game: Game | str | os.PathLike[str],
    over: Mapping[str, Iterable[Any]],
    *,
    at: str | None = None,
    executor: "Executor | Client | None" = None,
    output: str | os.PathLike[str] | None = None,
    **options: "Unpack[Given]",
) -> Sweep:
    """Solves `game` for each combination of the values in `over`, such as {"armies": range(1, 21)}.

    `executor` is any of `concurrent.futures`, or a Dask client. Without one, all cores here work.
    Each cell is added to the file `output` as it is solved, and those already there are not solved
    again. A cell that fails has an `error`, and the others are kept. The options are those of
    `Game`, and the limits are for each cell.
    """
    spec, chosen = (game if isinstance(game, Game) else load(game))._spec, checked(options)
    if not isinstance(over, Mapping) or not over:
        raise TypeError('`over` must name the parameters to vary, as in {"armies": range(1, 21)}')
    check_names(over)
    axes = {name: axis_values(name, values) for name, values in over.items()}
    native = native_sweep(spec, axes, at, chosen)
    steps = native.steps()
    texts = [[(name, spelled(value)) for value in values] for name, values in axes.items()]
    settings = [[axis[step] for axis, step in zip(texts, it, strict=True)] for it in steps]
    keys = [tuple(sorted(it)) for it in settings]

    with ExitStack() as stack:
        journal, done = None, {}
        if output is not None:
            journal = stack.enter_context(closing(Journal(output, head_of(spec, at, chosen))))
            done = journal.cells
        missing = list({key: place for place, key in enumerate(keys) if key not in done}.values())
        if executor is None:
            solved = solve_locally(native, missing, chosen)
        else:
            solved = solve_on(executor, spec, {it: settings[it] for it in missing}, at, chosen)
        for place, cell in stack.enter_context(closing(solved)):
            done[keys[place]] = cell
            if journal and cell.error is None:
                journal.add(dict(keys[place]), cell)

    cells = tuple(
        replace(
            done[key],
            parameters={name: axes[name][step] for name, step in zip(axes, own, strict=True)},
        )
        for key, own in zip(keys, steps, strict=True)
    )
    return _reported(Sweep(axes, cells, spec, at, chosen))


def _reported(result: Sweep) -> Sweep:
    """Warns of cells that failed. If every cell has an InputError, the first is raised."""
    warning = next((cell._warning for cell in result.cells if cell._warning), None)
    if warning:
        warnings.warn(warning, stacklevel=3)
    failed = result.failed
    if not failed:
        return result
    error = failed[0].error
    if error and all(isinstance(cell.error, InputError) for cell in result.cells):
        raise error
    count = f"{len(failed)} of {len(result.cells)} cells failed"
    warnings.warn(f"{count}, the first at {failed[0].parameters}:\n{error}", stacklevel=3)
    return result
