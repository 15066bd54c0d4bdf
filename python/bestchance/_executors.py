"""Where the cells of a sweep are solved: on the engine's own threads, or on an executor."""

import threading
import uuid
from collections.abc import Generator
from concurrent.futures import Executor, Future
from contextlib import closing
from queue import SimpleQueue
from typing import Any

from . import _engine
from ._cell import STOPS, Cell, solve_cell
from ._options import Options
from ._specification import GameSpec

# Each cell with its place.
Cells = Generator[tuple[int, Cell], None, None]

# Enough to keep a large cluster busy, and too few to swamp its scheduler.
_MOST_PENDING = 10_000


def solve_locally(sweep: _engine.Sweep, places: list[int], options: Options) -> Cells:
    """Yields each cell as the engine finishes it. Closing the generator cancels the rest."""
    with closing(sweep.solve(places, options)) as running:
        while solved := running.next_cell():
            place, outcome = solved
            if isinstance(outcome, Exception):
                yield place, Cell(parameters={}, error=outcome)
            else:
                fields, warning = outcome
                yield place, Cell(parameters={}, **fields, _warning=warning)


def solve_on(
    executor: Any,
    spec: GameSpec,
    settings: dict[int, list[tuple[str, str]]],
    at: str | None,
    options: Options,
) -> Cells:
    """Yields each cell as `executor` finishes it. Closing the generator cancels the rest."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise TypeError("`executor` must be one of `concurrent.futures`, or a Dask client")
    name, stop = uuid.uuid4().hex, threading.Event()
    STOPS[name] = stop
    futures: dict[Future[Cell], int] = {}
    # Unlike `as_completed`, a callback also hears of a future that its executor has cancelled.
    ended: SimpleQueue[Future[Cell]] = SimpleQueue()

    def take() -> tuple[int, Cell]:
        future = ended.get()
        return futures.pop(future), _outcome(future)

    try:
        for place, own in settings.items():
            cell_spec = spec._replace(settings=spec.settings + own)
            future = _submitted(executor, cell_spec, at, options, name)
            futures[future] = place
            future.add_done_callback(ended.put)
            while not ended.empty() or len(futures) >= _MOST_PENDING:
                yield take()
        while futures:
            yield take()
    finally:
        for future in futures:
            future.cancel()
        stop.set()
        # STOPS is weak, so each future keeps the event alive for a cell that is just starting.
        for future in futures:
            future.add_done_callback(lambda _: stop)


def _submitted(executor: Executor, *task: Any) -> Future[Cell]:
    """An executor that is broken or shut down fails the cell, as it does those that it holds."""
    try:
        return executor.submit(solve_cell, *task)
    # Dask's ClosedClientError is no RuntimeError, and Dask need not be installed.
    except Exception as error:
        lost: Future[Cell] = Future()
        lost.set_exception(error)
        return lost


def _outcome(future: Future[Cell]) -> Cell:
    try:
        return future.result()
    except Exception as error:
        return Cell(parameters={}, error=error)
