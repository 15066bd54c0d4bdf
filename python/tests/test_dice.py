"""`bestchance.dice`, and the figures that it shares with `stats`."""

import pickle
from collections import Counter
from fractions import Fraction
from itertools import product

import bestchance
import pytest


def test_a_roll_has_the_chances_of_its_throws() -> None:
    ways = Counter(sum(sorted(throw)[1:]) for throw in product(range(1, 7), repeat=4))
    roll = bestchance.dice("4d6kh3", exact=True)
    assert {total: it.exact for total, it in roll.outcomes.items()} == {
        total: Fraction(count, 1296) for total, count in ways.items()
    }
    assert roll.at_least[17].exact == Fraction(ways[17] + ways[18], 1296)
    assert roll.at_most[18].exact == 1
    assert roll.mean and roll.mean.exact == Fraction(15869, 1296)
    assert roll.median and roll.median.value == 12
    assert "At least" in repr(roll)
    assert roll.plot().svg.startswith("<svg")
    assert pickle.loads(pickle.dumps(roll)) == roll


def test_an_exploding_die_has_bounds_and_no_fractions() -> None:
    roll = bestchance.dice("d6!")
    assert roll.mean and roll.mean.lower <= 4.2 <= roll.mean.upper < roll.mean.lower + 1e-9
    assert roll.note and "cut off" in roll.note
    with pytest.raises(bestchance.InputError, match="cut off"):
        bestchance.dice("d6!", exact=True)


def test_a_bad_roll_and_a_limit_are_raised() -> None:
    with pytest.raises(bestchance.InputError, match="4d6kh3"):
        bestchance.dice("2d6 +")
    with pytest.raises(bestchance.LimitError):
        bestchance.dice("3000d3000", timeout=0.1)


def test_stats_has_the_same_figures() -> None:
    game = bestchance.from_text("goal highest score\nposition p { score 2d6; end }\nstart p")
    score, roll = game.stats(exact=True).score, bestchance.dice("2d6", exact=True)
    assert score
    assert (score.at_least, score.at_most) == (roll.at_least, roll.at_most)
    assert (score.deviation, score.median) == (roll.deviation, roll.median)
