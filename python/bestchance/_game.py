"""Rules with their parameters, and all that can be asked of them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _engine
from ._errors import InputError
from ._options import Given, Limits, Options, checked, whole
from ._results import Cards, Comparison, Proof, Simulation, Stats
from ._solution import Solution, SolverCache
from ._specification import GameSpec, in_order

if TYPE_CHECKING:
    from typing_extensions import Unpack

File = str | os.PathLike[str]

_LARGEST = 2**64 - 1


@dataclass(frozen=True, repr=False)
class Game:
    """Rules or a PRISM model, with their parameters. It never changes, and it pickles.

    Each method that solves takes these options:

    exact: Also give values as fractions.
    precision: The widest that bounds may be, as a share of the value. The default is 1e-9.
    threads: The most threads. The answer is the same for any number.
    max_memory: Raise LimitError at this many bytes, or at a size such as "2GiB".
    timeout: Raise LimitError after this many seconds.
    """

    _spec: GameSpec
    # The file that the game was read from, which saving must spare.
    _origin: Path | None = field(default=None, compare=False)

    def __hash__(self) -> int:
        return hash((self._spec.rules, *self._spec.settings))

    def __repr__(self) -> str:
        shown = (f"{name}={value}" for name, value in self._spec.settings if name != "--props")
        return f"<bestchance.Game {' '.join([self.name, *shown])}>"

    @property
    def name(self) -> str:
        """The name of the built-in game, or of the file."""
        return self._spec.name.removeprefix("<").removesuffix(">")

    @property
    def rules(self) -> str:
        """The text of the rules."""
        return self._spec.rules

    @property
    def parameters(self) -> dict[str, Any]:
        """Each parameter's value, as a copy."""
        return _engine.Solver(self._spec, Options()).parameters()

    def with_parameters(
        self, parameters: Mapping[str, Any] | None = None, /, **more: Any
    ) -> "Game":
        """This game with other parameters. A mapping can name parts, as in {"red.hp": 90}."""
        spec = self._spec.setting({**(parameters or {}), **more})
        # A model may leave its constants open until it is solved.
        if not _engine.is_model(spec):
            _engine.Solver(spec, Options()).read()
        return replace(self, _spec=spec)

    def with_property(self, text: str | None = None, *, file: File | None = None) -> "Game":
        """This model with a property: its `text`, or its name or number in a `file` of them."""
        if text is None and file is None:
            raise TypeError("`with_property` needs a text or a file")
        others = [setting for setting in self._spec.settings if setting[0] != "--prop"]
        spec = GameSpec(*_engine.with_property(self._spec._replace(settings=others), text, file))
        return replace(self, _spec=spec._replace(settings=in_order(spec.settings)))

    def check(self, **limits: "Unpack[Limits]") -> bool:
        """Runs the rules near the start, and raises InputError at a mistake.

        It tells whether that covered every position that play can reach.
        """
        return _engine.Solver(self._spec, checked(limits, Limits)).check()

    def solve(
        self,
        at: str | None = None,
        *,
        mod: int | None = None,
        save: File | None = None,
        **options: "Unpack[Given]",
    ) -> Solution:
        """The value and the moves at the start, or else `at` a position such as "turn(41, 49, 22)".

        `mod` asks for the value modulo that prime too. `save` writes the whole solution to a file.
        """
        modulus = None if mod is None else str(whole("mod", mod, 2, _LARGEST))
        cache = SolverCache(self._spec, self._origin, replace(checked(options), modulus=modulus))
        return cache.solve(at, save)

    def stats(
        self,
        of: str | Iterable[str] = (),
        *,
        strategy: File = "best",
        against: File | None = None,
        side: str | None = None,
        at: str | None = None,
        **options: "Unpack[Given]",
    ) -> Stats:
        """How the game ends and how long it takes, with the distribution `of` each expression.

        The other arguments are those of `compare`.
        """
        finals = [of] if isinstance(of, str) else list(of)
        solver = _engine.Solver(self._spec, checked(options))
        return solver.stats((strategy, against, side, at), finals)

    def compare(
        self,
        strategy: File = "random",
        *,
        against: File | None = None,
        side: str | None = None,
        at: str | None = None,
        top: int = 10,
        **options: "Unpack[Given]",
    ) -> Comparison:
        """How `strategy` does for `side`, with its `top` mistakes.

        A strategy is "best", "random", a text such as "if pot < 20 { roll } else { hold }", or the
        Path of a file with one. Unless it is played `against` another, it meets the best reply.
        """
        solver = _engine.Solver(self._spec, checked(options))
        return solver.compare((strategy, against, side, at), min(whole("top", top, 0), 2**31))

    def card(
        self,
        size: int | None = None,
        *,
        use: str | Iterable[str] = (),
        best: str | Iterable[str] = (),
        side: str | None = None,
        at: str | None = None,
        **options: "Unpack[Given]",
    ) -> Cards:
        """A strategy for `side` with at most `size` numbers in it, or by default a few of them.

        It may `use` these expressions, and leaves the choices with the moves in `best` to the best
        strategy. After a time-out it gives the best card so far.
        """
        given, left = ([names] if isinstance(names, str) else list(names) for names in (use, best))
        most = None if size is None else min(whole("size", size, 0), 2**31)
        return _engine.Solver(self._spec, checked(options)).card((side, at), most, (given, left))

    def simulate(
        self,
        games: int = 10_000,
        *,
        seed: int = 1,
        strategy: File = "best",
        against: File | None = None,
        side: str | None = None,
        at: str | None = None,
        **options: "Unpack[Given]",
    ) -> Simulation:
        """Plays `games` games. The other arguments are those of `compare`."""
        games, seed = whole("games", games, 1, _LARGEST), whole("seed", seed, 0, _LARGEST)
        solver = _engine.Solver(self._spec, checked(options))
        return solver.simulate((strategy, against, side, at), games, seed)


def games() -> dict[str, str]:
    """The name of each built-in game, and a line about it."""
    return dict(_engine.games())


def load(game: File, parameters: Mapping[str, Any] | None = None, /, **more: Any) -> Game:
    """A built-in game by its name, or else a rules file, a PRISM model or a saved solution.

    The other arguments set its parameters.
    """
    if isinstance(game, str) and ("\n" in game or "{" in game) and not os.path.exists(game):
        raise InputError(
            "`load` takes a name or a path. For the rules themselves, use `from_text`."
        )
    is_built_in = isinstance(game, str) and game in games()
    origin = None if is_built_in else Path(game).absolute()
    # A Path is always a file, even if it has the name of a built-in game.
    is_shadowed = origin is not None and os.fspath(game) in games()
    spec = GameSpec(*_engine.open_spec(origin if origin and is_shadowed else game))
    return Game(spec, origin).with_parameters(parameters, **more)


def from_text(rules: str, parameters: Mapping[str, Any] | None = None, /, **more: Any) -> Game:
    """The game of the text `rules`, which may be a PRISM model. The rest is as for `load`."""
    is_model = re.search(r"^[^#\n]*\bendmodule\b", rules, re.MULTILINE)
    name = "model.prism" if is_model else "rules.game"
    return Game(GameSpec(*_engine.spec_of_text(name, rules))).with_parameters(parameters, **more)


def verify(file: File, **limits: "Unpack[Limits]") -> Proof:
    """Proves a saved solution right, or raises InputError with a position where it is wrong."""
    return _engine.verify(file, checked(limits, Limits))
