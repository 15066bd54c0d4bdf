import json
import math
import multiprocessing
import os
import shutil
import signal
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import bestchance
import pytest
from support import ROOT, SLOW_HOARD, run

OVER = {"attackers": range(1, 5), "defenders": [1, 2]}


class Counting(Executor):
    """Does each task at once, and counts them."""

    def __init__(self):
        self.count = 0

    def submit(self, work, *arguments):
        self.count += 1
        future = Future()
        future.set_result(work(*arguments))
        return future


def solved_anew(*arguments, **options):
    executor = Counting()
    swept = bestchance.sweep(*arguments, executor=executor, output="out.jsonl", **options)
    return executor.count, swept


def processes():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, processes])
def test_every_executor_gives_the_cells_of_single_solves(pool):
    with pool() as executor:
        swept = bestchance.sweep("risk", OVER, executor=executor, exact=True)
    assert swept.cells == bestchance.sweep("risk", OVER, exact=True).cells
    assert [cell.parameters for cell in swept.cells[:2]] == [
        {"attackers": 1, "defenders": count} for count in (1, 2)
    ]
    for cell in swept.cells:
        assert cell.exact == bestchance.load("risk", cell.parameters).solve(exact=True).exact


def test_a_failing_cell_leaves_the_others_and_is_tried_again():
    over = {"attackers": [0, 1], "defenders": [1]}
    for expected in (2, 1):
        with pytest.warns(UserWarning, match="1 of 2 cells failed"):
            count, swept = solved_anew("risk", over)
        assert count == expected
    frame = swept.frame()
    assert math.isnan(frame["value"][0]) and "at least 1" in frame["error"][0]
    assert frame["value"][1] == pytest.approx(15 / 36)
    with pytest.raises(bestchance.InputError):
        swept.first(at_least=0.1)
    with pytest.raises(bestchance.InputError, match="did you mean `attackers`"):
        bestchance.sweep("risk", {"atackers": [1, 2]})


def test_a_broken_pool_fails_its_cells_and_the_next_run_solves_them():
    with processes() as pool:
        os.kill(pool.submit(os.getpid).result(), signal.SIGKILL)
        pool.submit(signal.pause).exception()
        with pytest.warns(UserWarning, match="8 of 8 cells failed"):
            bestchance.sweep("risk", OVER, executor=pool, output="out.jsonl")
    assert solved_anew("risk", OVER)[0] == 8


def test_a_file_cut_at_any_byte_resumes_to_the_same_cells():
    over = {"throws": [1, 2]}
    whole = bestchance.sweep("last_throw", over, output="whole.jsonl", exact=True)
    text = Path("whole.jsonl").read_bytes()
    ends = [place for place, byte in enumerate(text) if byte == ord("\n")]
    for length in {*range(0, len(text), 23), *ends, *(end + 1 for end in ends)}:
        Path("out.jsonl").write_bytes(text[:length])
        count, swept = solved_anew("last_throw", over, exact=True)
        assert (count, swept.cells) == (sum(end > length for end in ends[1:]), whole.cells)
        assert solved_anew("last_throw", over, exact=True)[0] == 0


def test_a_file_of_version_1_still_resumes():
    data = ROOT / "python/tests/data"
    shutil.copy(data / "sweep-1.jsonl", "out.jsonl")
    game = bestchance.load(data / "sweep-1.game", faces=[1, 2, 3])
    count, swept = solved_anew(game, {"bonus": [0, 0.5, 1], "doubled": [True]}, exact=True)
    assert (count, [cell.exact for cell in swept.cells]) == (1, [4, 5, 6])


def test_any_other_file_is_refused_and_left_whole():
    solved_anew("risk", OVER)
    own = Path("out.jsonl").read_bytes()
    later = json.dumps(json.loads(own.splitlines()[0]) | {"version": 2}).encode()
    for text, game, options, words in [
        (own, "pig", {}, "`rules`"),
        (own, bestchance.load("risk", capital=True), {}, "`settings`"),
        (own, "risk", {"exact": True}, "`exact`"),
        (later, "risk", {}, "later version"),
        (b"my notes", "risk", {}, "not the output"),
    ]:
        Path("out.jsonl").write_bytes(text)
        with pytest.raises(bestchance.InputError, match=words):
            solved_anew(game, OVER, **options)
        assert Path("out.jsonl").read_bytes() == text


def test_a_target_that_is_met_exactly_is_settled_by_fractions():
    rules = "param n = 1\nposition a { if uniform(1, 10) <= n { win }; lose }\nstart a"
    swept = bestchance.sweep(bestchance.from_text(rules), {"n": range(11)})
    for target, first in [(0.3, 3), (Fraction(3, 10) + Fraction(1, 10**30), 4)]:
        assert swept.first(at_least=target).parameters == {"n": first}
    assert swept.first(at_most=-1) is None


def test_the_picture_is_that_of_the_command():
    theirs = run("plot", "risk", "--over", "attackers=1..4", "--over", "defenders=1,2").stdout
    assert bestchance.sweep("risk", OVER).plot().svg == theirs


def test_the_same_sweep_resumes_however_it_is_spelled():
    first = bestchance.load("risk", capital=True, zombies=True)
    second = bestchance.load("risk", zombies=False).with_parameters(zombies=True, capital=True)
    with pytest.raises(bestchance.InputError):
        solved_anew(first, OVER, at="nowhere")
    assert first == second and solved_anew(first, OVER)[0] == 8
    assert solved_anew(second, dict(reversed(OVER.items())))[0] == 0
    with pytest.raises(bestchance.InputError, match="is a part of"):
        bestchance.sweep("conquest", {"opponent[0]": [1], "opponent": [[2]]})


def test_cells_are_written_while_others_are_handed_out():
    class Stopping(Counting):
        def submit(self, *task):
            if self.count == 3:
                raise KeyboardInterrupt
            return super().submit(*task)

    with pytest.raises(KeyboardInterrupt):
        bestchance.sweep("risk", OVER, executor=Stopping(), output="out.jsonl")
    assert solved_anew("risk", OVER)[0] == 5


def test_each_cell_gets_the_memory_asked_for_however_little_seems_free():
    assert not bestchance.sweep("risk", OVER, max_memory="1000TB").failed


def test_a_cell_that_runs_out_of_time_leaves_the_others():
    with pytest.warns(UserWarning, match="1 of 2 cells failed"):
        swept = bestchance.sweep(bestchance.from_text(SLOW_HOARD), {"most": [-1, 3]}, timeout=2)
    endless, short = swept.cells
    assert isinstance(endless.error, bestchance.LimitError) and "time limit" in str(endless.error)
    assert short.value == 1


def test_a_cancelled_cell_fails():
    class Cancelling(Executor):
        def submit(self, *task):
            future = Future()
            future.cancel()
            return future

    with pytest.warns(UserWarning, match="8 of 8 cells failed"):
        bestchance.sweep("risk", OVER, executor=Cancelling())


def test_a_model_keeps_its_verdicts_and_its_warning():
    text = "dtmc const double p; module m x: [0..2]; [] x=0 -> p:(x'=1) + 1-p:(x'=2); endmodule"
    model = bestchance.from_text(text).with_property("P>0.2 [ F x=1 ]")
    with pytest.warns(UserWarning, match="deadlock"):
        solved_anew(model, {"p": [0.2, 0.3]})
    assert list(solved_anew(model, {"p": [0.2, 0.3]})[1].frame()["holds"]) == [False, True]


def test_three_axes_are_searched_in_order_between_two_ends():
    rules = """param a = 0; param b = 0; param c = 0
        position p { if uniform(1, 1000) <= 100 * a + 10 * b + c { win }; lose }; start p"""
    swept = bestchance.sweep(
        bestchance.from_text(rules), {"a": [0, 2, 1], "b": [0, 1], "c": [1, 2]}
    )
    assert [round(1000 * it.value) for it in swept.cells[:5]] == [1, 2, 11, 12, 201]
    assert swept.first(at_least=0.102, at_most=0.102).parameters == {"a": 1, "b": 0, "c": 2}
    assert swept.first(at_least=-math.inf) is swept.first(at_most=math.inf) is swept.cells[0]
    assert swept.first(at_least=math.inf) is swept.first(at_most=Fraction(-1, 17)) is None
    with pytest.raises(bestchance.InputError, match="one axis or two"):
        swept.plot()
    with pytest.raises(bestchance.InputError, match="250,000 cells"):
        bestchance.sweep("risk", {"attackers": range(501), "defenders": range(500)})


def test_an_infinite_value_reaches_an_infinite_end():
    rules = (
        "goal lowest score; param n = 0; position p { score 1; if n == 0 { end }; goto p }; start p"
    )
    swept = bestchance.sweep(bestchance.from_text(rules), {"n": [0, 1]})
    assert swept.first(at_least=math.inf) is swept.first(at_least=2) is swept.cells[1]


def test_a_part_may_vary_after_its_whole():
    game, over = (
        bestchance.load("conquest", armies=5),
        {"opponent": [[1, 1], [1, 2]], "opponent[0]": [3]},
    )
    expected = bestchance.sweep(game, {"opponent": [[3, 1], [3, 2]]}).cells
    for executor in (None, Counting()):
        cells = bestchance.sweep(game, over, executor=executor).cells
        assert [it.value for it in cells] == [it.value for it in expected]
