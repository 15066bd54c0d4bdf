import csv
import math
import pickle
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import bestchance
import pytest
from IPython.core.formatters import DisplayFormatter
from support import run


def test_stats_give_the_known_figure_for_a_capital():
    risk = bestchance.load("risk", attackers=30, defenders=15, capital=True)
    losses = risk.stats("attackers - attacking").of["attackers - attacking"]
    assert losses.outcomes[12].value == pytest.approx(0.0222128001707278, rel=1e-9)


def test_stats_name_visits_and_note_an_early_end():
    stats = bestchance.load("last_throw", throws=2).stats(exact=True)
    assert stats.visits["throwing"].exact == Fraction(3, 2)
    rules = """position fight(hp: 1 to 6) { let left = hp - d6; if left <= 0 { lose }; win }
    start fight(3)"""
    assert "win with hp" in bestchance.from_text(rules).stats("hp").of["hp"].note
    assert bestchance.load("duel").stats("red_hp").of["red_hp"].note is None


def test_stats_compare_and_simulate_agree_on_two_throws():
    game = bestchance.load("last_throw", throws=2)
    stats = game.stats(exact=True)
    assert (stats.score.outcomes[3].exact, stats.moves.exact) == (Fraction(1, 12), Fraction(3, 2))
    Path("timid.strategy").write_text("keep")
    compared = game.compare(Path("timid.strategy"), exact=True, top=2)
    assert (compared.exact, compared.loss.exact) == (Fraction(7, 2), Fraction(3, 4))
    assert [(it.position, it.best) for it in compared.mistakes] == [
        (f"throwing(left=2) die={die}", {"again": 1}) for die in (1, 2)
    ]
    assert game.compare("timid.strategy", exact=True).exact == compared.exact
    with pytest.raises(bestchance.InputError, match=r"cannot read `bold\.strategy`"):
        game.compare("bold.strategy")
    sample = game.simulate(500, seed=3)
    assert sample.interval[0] < 4.25 < sample.interval[1]
    assert sample == game.simulate(500, seed=3) != game.simulate(500, seed=4)


def test_a_table_is_indexed_by_its_axes_in_order():
    pig = bestchance.load("pig", target=12).solve()
    table = pig.table("you", "pot", y_values=[0, 9])
    assert (table.values.shape, table.axes["you"]) == ((13, 2), list(range(13)))
    asked = pig.at("turn(me=0, you=7, pot=9)")
    assert table.lower[7, 1] <= asked.upper and asked.lower <= table.upper[7, 1]
    assert table.moves[7, 1] == asked.move
    assert table.values[7, 0] < table.values[7, 1]


def test_a_solution_outlives_a_bad_question_and_a_limit():
    rules = "position at(n) { if n <= 0 { win }; goto at(n + 1) }\nstart at(0)"
    solution = bestchance.from_text(rules).solve(max_memory="50MB")
    for position, error in [("at(1)", bestchance.LimitError), ("ot(1)", bestchance.InputError)]:
        with pytest.raises(error):
            solution.at(position)
        assert solution.at("at(-1)").value == 1


def test_the_strategy_has_the_rows_of_export():
    frame = bestchance.load("shut_the_box", tiles=5).solve(exact=True).strategy()
    text = run("export", "shut_the_box", "-p", "tiles=5", "--exact").stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert len(rows) > 20
    assert list(frame["exact"]) == [Fraction(row["exact"]) for row in rows]
    assert list(frame["move"].fillna("")) == [row["move"] for row in rows]


def test_a_field_with_gaps_keeps_its_digits_and_its_own_column():
    rules = "position a { goto b(9007199254740993) }\nposition b(value) { win }\nstart a"
    frame = bestchance.from_text(rules).solve().strategy()
    assert list(frame["value_"].dropna()) == [2**53 + 1]
    assert list(frame["value"]) == [1, 1]


def test_results_show_themselves_in_jupyter_with_names_as_text():
    rules = """param tag = "<b>"
    position a(n: 0 to 2) { choose { say(word in [tag]) { win } } }
    start a(0)"""
    game = bestchance.from_text(rules)
    solution, swept = game.solve(), bestchance.sweep(game, {"tag": ["<b>", "<i>"]})
    for result in [solution, swept]:
        page = DisplayFormatter().format(result)[0]["text/html"]
        assert "&lt;b&gt;" in page and "<b>" not in page
    for result in [solution.table("n"), solution.table("n").plot("move"), swept.plot()]:
        picture = ElementTree.fromstring(DisplayFormatter().format(result)[0]["image/svg+xml"])
        assert picture.tag.endswith("svg")


def test_an_infinite_cell_stays_infinite():
    rules = """goal lowest score
    param p = 0.5
    position a { score 1; if chance(p) { end }; goto a }
    start a"""
    for _ in range(2):
        swept = bestchance.sweep(bestchance.from_text(rules), {"p": [0, 1]}, output="out.jsonl")
        assert [cell.value for cell in swept.cells] == [math.inf, 1]
        assert "inf" in repr(swept).splitlines()[1]


def test_a_table_pickles_with_its_fractions_and_pictures():
    solution = bestchance.load("last_throw", throws=2).solve(exact=True)
    table = solution.table("die")
    copy = pickle.loads(pickle.dumps(table))
    assert list(copy.exact) == [Fraction(7, 2)] * 3 + [4, 5, 6]
    assert copy.plot("move") == table.plot("move") != table.plot()


def test_a_card_has_the_value_that_compare_gives():
    game = bestchance.load("pig", target=15)
    found = game.card(2, use="me + pot")
    compared = game.compare(found.strategy)
    assert (found.value, found.loss, found.complete) == (compared.value, compared.loss, True)
    assert found.numbers <= 2 and found.cards[-1].strategy == found.strategy
    assert found.strategy.splitlines()[0] in str(found)
    assert game.card(best="hold").left_to_best == ("hold", "roll")
    with pytest.raises(bestchance.InputError, match="size"):
        game.card(-1)


def test_mistakes_are_summed_by_move():
    (only,) = bestchance.load("last_throw", throws=2).compare("keep").confusions
    assert (only.played, only.best, only.decisions) == ("keep", "again", 3)
    assert only.loss == pytest.approx(0.75)
