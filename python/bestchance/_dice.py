"""The distribution of a roll."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from . import _engine
from ._options import Given, checked
from ._results import Distribution, Printed
from ._table import Plot

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, kw_only=True, repr=False)
class Roll(Printed, Distribution):
    """The distribution of a roll. It has a `note` if dice that explode have been cut off."""

    _svg: str = field(compare=False)

    def plot(self) -> Plot:
        """A bar for each outcome."""
        return Plot(self._svg)


def dice(roll: str, /, **options: "Unpack[Given]") -> Roll:
    """The distribution of `roll`: dice such as "4d6kh3" or "d6!", or any expression of the rules.

    The options are those of a `Game`'s methods.
    """
    return Roll(**_engine.dice(roll, checked(options)))
