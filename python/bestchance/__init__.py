"""The best chance to win a game of dice and choices, and how to play for it.

>>> import bestchance
>>> game = bestchance.load("conquest", armies=10, opponent=[2, 2, 10])
>>> round(game.solve().value, 4)
0.1355

Only the names here are public. Classes other than errors are made by these functions alone.
"""

from . import _engine
from ._cell import Cell
from ._dice import Roll, dice
from ._errors import Error, InputError, LimitError
from ._game import Game, from_text, games, load, verify
from ._results import (
    Card,
    Cards,
    Comparison,
    Confusion,
    Distribution,
    Figure,
    Mistake,
    Move,
    Proof,
    Simulation,
    Stats,
    Visits,
)
from ._solution import Solution
from ._sweep import sweep
from ._sweep_result import Sweep
from ._table import Plot, Table

__version__: str = _engine.VERSION

__all__ = [
    "Card",
    "Cards",
    "Cell",
    "Comparison",
    "Confusion",
    "Distribution",
    "Error",
    "Figure",
    "Game",
    "InputError",
    "LimitError",
    "Mistake",
    "Move",
    "Plot",
    "Proof",
    "Roll",
    "Simulation",
    "Solution",
    "Stats",
    "Sweep",
    "Table",
    "Visits",
    "dice",
    "from_text",
    "games",
    "load",
    "sweep",
    "verify",
]
