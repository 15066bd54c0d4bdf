"""Plain results. The native part makes them, so this module imports nothing of the package."""

import html
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any


def fraction_of_bytes(numerator: bytes, denominator: bytes) -> Fraction:
    return Fraction(
        int.from_bytes(numerator, "little", signed=True), int.from_bytes(denominator, "little")
    )


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A number. It lies from `lower` to `upper`, and `value` is the middle.

    `exact` is the number itself, if that was asked for, is finite and is known.
    """

    value: float
    lower: float
    upper: float
    exact: Fraction | None

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True, kw_only=True)
class Move(Figure):
    """A legal move, and the value if it is played.

    It is `best` if no other is proved better. `weight` is how often the strategy plays it: follow
    that, since a best move may go nowhere where positions can repeat. `arguments` has the value of
    each argument by its name: a sequence is a tuple, and a word or a named record is a string.
    """

    name: str
    best: bool
    weight: float
    arguments: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def action(self) -> str:
        """Its name without the arguments, such as "attack"."""
        return self.name.partition("(")[0]


@dataclass(frozen=True, kw_only=True, repr=False)
class Printed:
    """A result that shows itself as the command prints it."""

    _text: str = field(compare=False)

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(Printed, Figure):
    """A value that shows itself so."""


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """The chance of each value that something has at the end. Endless play has none.

    `unlisted` is at least the chance of all other values. There is a `note` if the rules can end
    the game before the fields change. It says how to get the figure at the very end.

    Where the values are numbers, `at_least` and `at_most` have their cumulative chances. The
    `mean`, the standard `deviation` and the `median` are None unless they are known.
    """

    outcomes: dict[Any, Figure]
    at_least: dict[Any, Figure]
    at_most: dict[Any, Figure]
    mean: Figure | None
    deviation: Figure | None
    median: Figure | None
    unlisted: float
    note: str | None


@dataclass(frozen=True, kw_only=True)
class Visits(Figure):
    """How often play is expected to come to one kind of position.

    `only_to_end` is the part of that in which the game just ends, with nothing rolled or chosen.
    """

    only_to_end: Figure


@dataclass(frozen=True, kw_only=True, repr=False)
class Stats(Report):
    """How a game ends, and how long it takes.

    A game for a score has a `score`, and any other has `win`, `draw` and `loss`. The expected
    `visits`, `turns`, `moves` and `passes` are None if play may be `endless`. `visits` has each
    kind of position by its name, and `turns` is their total without those that only end the game.
    """

    win: Figure | None
    draw: Figure | None
    loss: Figure | None
    endless: Figure
    visits: dict[str, Visits] | None
    turns: Figure | None
    moves: Figure | None
    passes: Figure | None
    score: Distribution | None
    of: dict[str, Distribution]


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A decision where a strategy gives up `cost`, about `visits` times in a game.

    `played` and `best` say how often it and the best strategy play each move there.
    """

    position: str
    played: dict[str, float]
    best: dict[str, float]
    cost: Figure
    visits: float


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """The `decisions` where one move is `played` in place of the `best`.

    A game comes to them about `visits` times, and they cost it about `loss`.
    """

    played: str
    best: str
    loss: float
    visits: float
    decisions: int


@dataclass(frozen=True, kw_only=True)
class Card(Figure):
    """The value against the best reply of a `strategy` with so many `numbers`, and its `loss`."""

    strategy: str
    numbers: int
    loss: Figure


@dataclass(frozen=True, kw_only=True, repr=False)
class Cards(Report):
    """The best card that was found, with the fields of a `Card`. It is the last of the `cards`.

    The search is not `complete` if a limit cut it short.
    """

    strategy: str
    numbers: int
    loss: Figure
    optimum: Figure
    choices_matter: bool
    left_to_best: tuple[str, ...]
    complete: bool
    cards: tuple[Card, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Report):
    """The value of a strategy, which is `loss` worse than the `optimum` against the same opponent.

    `game_value` is that of best play by all.
    """

    optimum: Figure
    loss: Figure
    game_value: Figure
    choices_matter: bool
    may_be_endless: bool
    mistakes: tuple[Mistake, ...]
    confusions: tuple[Confusion, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Simulation(Report):
    """The solved value, beside the `mean` of some games and its 95 % confidence `interval`."""

    games: int
    mean: float
    interval: tuple[float, float]
    agrees: bool
    wins: int | None
    draws: int | None
    losses: int | None
    endless: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Proof(Report):
    """The value of a saved solution, as proved at all its `positions`.

    For `trusted` of them, the solver was trusted on an infinite value or on a loop's score.
    """

    positions: int
    trusted: int
