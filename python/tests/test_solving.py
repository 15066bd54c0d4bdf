import math
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import bestchance
import numpy
import pytest
from support import HOARD, ROOT, SLOW_HOARD, run, run_json

COIN = """dtmc const double p;
module coin s: [0..2]; [] s=0 -> p: (s'=1) + 1-p: (s'=2); [] s>0 -> true; endmodule"""


def test_the_answer_is_that_of_the_command():
    solution = bestchance.load("conquest", armies=10, opponent=[2, 2, 10]).solve()
    line = ["solve", "conquest", "-p", "armies=10", "-p", "opponent=2,2,10"]
    theirs = run_json(*line)
    assert (solution.lower, solution.upper) == (theirs["lower"], theirs["upper"])
    assert solution.value == pytest.approx(0.135522357802, abs=1e-12)
    assert [(it.name, it.lower, it.best) for it in solution.moves] == [
        (it["name"], it["lower"], it["best"]) for it in theirs["moves"]
    ]
    assert f"{solution}\n" == run(*line).stdout


def test_fractions_may_be_negative_and_longer_than_python_reads():
    rules = """goal highest score
    position at(n: 0 to 6000) { if n == 6000 { score -1; end }; if d6 == 1 { end }; goto at(n + 1) }
    start at(0)"""
    solution = bestchance.from_text(rules).solve(exact=True, mod=1_000_000_007)
    assert solution.exact == -(Fraction(5, 6) ** 6000)
    assert (
        solution.residue == -pow(5 * pow(6, -1, 1_000_000_007), 6000, 1_000_000_007) % 1_000_000_007
    )
    assert "Exactly: -" in repr(solution)


@pytest.mark.parametrize(
    "tenth",
    [0.1, "1/10", "0.1", Fraction(1, 10), Decimal("0.1"), numpy.float32(0.1), numpy.array(0.1)],
)
def test_a_number_is_what_it_prints_as(tenth):
    game = bestchance.from_text("param p = 0.5\nposition a { if chance(p) { win }; lose }\nstart a")
    assert game.with_parameters(p=tenth).solve(exact=True).exact == Fraction(1, 10)
    assert game.with_parameters(p=1e-30).solve(exact=True).exact == Fraction(1, 10**30)


@pytest.mark.parametrize(
    "stacks", [(1, 2, 3), {1, 2, 3}, range(1, 4), numpy.arange(1, 4), "1,2,3", iter([1, 2, 3])]
)
def test_a_list_has_many_forms(stacks):
    assert bestchance.load("conquest", opponent=stacks).parameters["opponent"] == [1, 2, 3]


def test_parameters_may_be_records_parts_truths_and_the_names_of_arguments():
    rules = """param game = {name: "a", size: 1}
    param rules = false
    position a { if rules and game.name == "é, \\"b\\"" and d6 <= game.size { win }; lose }
    start a"""
    game = bestchance.from_text(rules, game={"name": 'é, "b"', "size": 2}, rules=numpy.True_)
    assert game.solve(exact=True).exact == Fraction(1, 3)
    assert game.with_parameters({"game.size": 3}).solve(exact=True).exact == Fraction(1, 2)
    assert game.with_parameters(game.parameters).solve() == game.solve()


def test_every_built_in_game_takes_its_own_parameters_back():
    for name in bestchance.games():
        given = bestchance.load(name).parameters
        assert bestchance.load(name, given).parameters == given


def test_a_game_and_a_solution_pickle_without_their_file():
    Path("own.game").write_text(bestchance.load("last_throw").rules)
    game = bestchance.load(Path("own.game"), throws=2)
    solution = game.solve(exact=True)
    assert solution.at("throwing(2) die=4").move == "keep"
    Path("own.game").unlink()
    game, solution = pickle.loads(pickle.dumps((game, solution)))
    assert game.solve(exact=True).exact == solution.exact == Fraction(17, 4)
    assert solution.at("throwing(2) die=3").move == "again"


def test_a_path_is_a_file_whatever_its_name():
    Path("pig").write_text("position a { lose }\nstart a")
    assert bestchance.load(Path("pig")).solve().value == 0
    assert "target" in bestchance.load("pig").parameters


def test_a_saved_solution_opens_here_and_in_the_command():
    game = bestchance.load("last_throw", throws=2)
    game.solve(exact=True).save("one.solution")
    run("solve", "last_throw", "--exact", "--save", "other.solution")
    assert bestchance.verify("one.solution").exact == Fraction(17, 4)
    assert run_json("solve", "one.solution", "--exact")["exact"] == "17/4"
    opened = bestchance.load("other.solution", throws=2)
    assert opened.solve(exact=True).exact == Fraction(17, 4)


def test_saving_spares_the_rules():
    Path("own.txt").write_text(rules := "position a { win }\nstart a")
    with pytest.raises(bestchance.InputError, match="would overwrite"):
        bestchance.load("own.txt").solve(save="own.txt")
    assert Path("own.txt").read_text() == rules


def test_saving_replaces_only_its_own_kind():
    solution = bestchance.load("last_throw").solve()
    for name, text in [("notes", "Buy dice."), ("model.txt", COIN), ("rules.svg", HOARD)]:
        Path(name).write_text(text)
        with pytest.raises(bestchance.InputError, match="would overwrite"):
            solution.save(name)
        assert Path(name).read_text() == text
    Path("link").symlink_to("solved.svg")
    solution.save("link")
    for name in ["rules.svg", "solved.svg"]:
        with pytest.raises(bestchance.InputError, match="would overwrite"):
            solution.table("left", x_values=[1, 2]).plot().save(name)
    assert Path("link").is_symlink() and bestchance.verify("solved.svg").positions > 0


def test_a_string_is_read_as_the_command_reads_it():
    with pytest.raises(bestchance.InputError, match="could be one number, or two"):
        bestchance.load("conquest", opponent="1,050")
    assert bestchance.load("conquest", opponent=[1, 200]).parameters["opponent"] == [1, 200]
    game = bestchance.from_text("param p = 0.1\nposition a { win }\nstart a", p="50%")
    assert game.parameters == {"p": Fraction(1, 2)}
    saved = bestchance.load(ROOT / "crates/cli/tests/command/data/commas.solution")
    assert (saved.solve().value, saved.parameters["counts"]) == (60, [1, 50])


def test_a_model_takes_its_property_and_constants_in_any_order():
    model = bestchance.from_text(COIN).with_property("P>0.2 [ F s=1 ]")
    solution = model.with_parameters(p=0.25).solve()
    assert (solution.value, solution.holds) == (0.25, True)
    Path("coin.props").write_text('"a": P=? [ F s=1 ];\n"b": P=? [ F s=2 ];')
    model = bestchance.from_text(COIN, p=0.25)
    assert model.check()
    assert model.with_property("b", file="coin.props").solve().value == 0.75
    assert model.with_property('"b" / "a"', file="coin.props").solve(exact=True).exact == 3
    assert model.with_property("E [ X s=2 ]").solve().holds
    Path("one.props").write_text("P=? [ F s=2 ]")
    earlier = model.with_property("P=? [ F s=1 ]")
    assert earlier.with_property(file="one.props").solve().value == 0.75
    with pytest.warns(UserWarning, match="deadlock"):
        stuck = bestchance.from_text(COIN.replace("[] s>0 -> true;", ""), p=0.5)
        stuck.with_property("P=? [ F s=1 ]").solve()


def test_hidden_choices_and_infinite_scores():
    mixed = bestchance.load("goofspiel", cards=3).solve("round({1,2,3}, {1,2,3}, {1,2,3}) prize=2")
    assert sum(it.weight for it in mixed.opponent_moves) == pytest.approx(1)
    endless = bestchance.from_text("goal lowest score\nposition a { score 1; goto a }\nstart a")
    assert (endless.solve().value, endless.solve(exact=True).exact) == (math.inf, None)


def test_a_mistake_has_the_excerpt_of_the_command():
    Path("typo.game").write_text("position over { win }\nstart ovr")
    with pytest.raises(ValueError) as caught:
        bestchance.load("typo.game")
    error = pickle.loads(pickle.dumps(caught.value))
    assert f"{error}\n" == run("solve", "typo.game").stderr
    assert (error.file, error.line, error.column) == ("typo.game", 2, 7)


def test_a_limit_keeps_the_bounds_so_far():
    with pytest.raises(bestchance.LimitError, match="memory limit"):
        bestchance.from_text(HOARD).solve(max_memory="8MB")
    # A slow machine may use up a short time before it has solved anything.
    for power in range(10):
        with pytest.raises(bestchance.LimitError, match="time limit") as caught:
            bestchance.from_text(SLOW_HOARD).solve(timeout=2**power)
        if caught.value.lower:
            break
    assert (caught.value.lower, caught.value.upper) == (pytest.approx(0.5), 1)


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda pig: pig.with_parameters(targit=5), ValueError, "did you mean `target`"),
        (lambda pig: pig.with_parameters(target=None), TypeError, "NoneType"),
        (lambda pig: pig.with_parameters(target=math.nan), ValueError, "target"),
        (lambda pig: pig.with_parameters(target=range(10**12)), ValueError, "at most"),
        (lambda pig: pig.with_parameters(target=holding_itself()), ValueError, "holds itself"),
        (lambda pig: pig.with_parameters({"--prop": 1}), ValueError, "not the name"),
        (lambda pig: pig.solve(target=5), TypeError, "with_parameters"),
        (lambda pig: pig.solve(precision=0), ValueError, "precision"),
        (lambda pig: pig.solve(threads=0), ValueError, "threads"),
        (lambda pig: pig.solve(timeout=-1), ValueError, "timeout"),
        (lambda pig: pig.solve(max_memory="lots"), ValueError, "2GiB"),
        (lambda pig: pig.solve(mod=10), ValueError, "not a prime"),
        (lambda pig: pig.solve("turn(1)"), ValueError, "3 fields"),
        (lambda pig: pig.compare("hold"), ValueError, "not legal"),
        (lambda pig: pig.simulate(0), ValueError, "games"),
        (lambda pig: pig.solve().table("mee"), ValueError, "did you mean `me`"),
        (lambda pig: pig.solve().table("me", x_values=[]), ValueError, "at least one"),
        (lambda pig: pig.solve().table("me").plot().save("a.png"), ValueError, "SVG"),
        (lambda pig: bestchance.from_text(COIN, p=1).solve(), ValueError, "`with_property`"),
        (lambda pig: bestchance.load("pog"), ValueError, "did you mean `pig`"),
        (lambda pig: bestchance.load(pig.rules), ValueError, "from_text"),
        (lambda pig: bestchance.verify("nothing.solution"), ValueError, "nothing.solution"),
    ],
)
def test_bad_input_says_why(call, kind, words):
    with pytest.raises(kind, match=words):
        call(bestchance.load("pig", target=8))


def test_a_position_may_be_given_by_values() -> None:
    pig = bestchance.load("pig", target=20).solve()
    wanted = pig.at("turn(4, 9, 7)")
    assert pig.at("turn", 4, 9, 7) == pig.at("turn", 4, pot=7, you=9) == wanted
    assert pig.at(pot=7, me=4, you=9) == wanted
    assert bestchance.load("last_throw").solve().at(left=1, die=5).value == 5
    box = bestchance.load("shut_the_box", tiles=4).solve()
    assert box.at(open={1, 2, 3}, total=3) == box.at("rolled([1, 2, 3], 3)")
    for wrong, message in [
        ({"me": 1}, "no position has just these fields"),
        ({"me": 1, "you": 2, "pot": 99}, "99"),
        ({"me": 1, "you": 2, "pot": "3), x=(1"}, "whole number"),
        ({"me": 1, "you": 2, "pot": 3, "die": 4}, "no decision"),
    ]:
        with pytest.raises(bestchance.InputError, match=message):
            pig.at(**wrong)


def test_a_move_has_its_arguments_as_values() -> None:
    box = bestchance.load("shut_the_box", tiles=4).solve()
    moves = box.at("rolled", range(1, 5), 3).moves
    assert {(it.action, it.arguments["some"]) for it in moves} == {("shut", (3,)), ("shut", (1, 2))}
    assert box.moves[0].arguments == {}
    duel = bestchance.load("duel").solve()
    assert {"move": "Fire Blast"} in [move.arguments for move in duel.moves]


def test_a_game_with_secrets_is_asked_by_what_a_side_knows():
    game = bestchance.load("kuhn")
    solution = game.solve(exact=True)
    assert solution.exact == Fraction(-1, 18)
    facing = solution.at("first, holding 2, after check, bet")
    assert {state: it.exact for state, it in facing.beliefs.items()} == {
        "b=3": Fraction(3, 4),
        "b=1": Fraction(1, 4),
    }
    rows = solution.strategy()
    shares = rows.groupby(["player", "history"]).exact_weight.sum()
    assert len(shares) == 12 and set(shares) == {1}
    assert game.compare("random", exact=True).exact == Fraction(-5, 12)
    assert game.simulate(games=2000).agrees
    with pytest.raises(bestchance.InputError, match="`stats` does not apply"):
        game.stats()
