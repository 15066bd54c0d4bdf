"""OpenSpiel's CFR+ on the game `sys.argv[1]`, until its exploitability is at most 1e-3.

Only the iterations are timed, and not the checks between them.
"""

import json
import sys
import time

import pyspiel

EXPLOITABILITY = 1e-3
ITERATIONS_PER_CHECK = 10


def main() -> None:
    game = pyspiel.load_game(sys.argv[1])
    solver, seconds = pyspiel.CFRPlusSolver(game), 0.0
    while True:
        started = time.perf_counter()
        for _ in range(ITERATIONS_PER_CHECK):
            solver.evaluate_and_update_policy()
        seconds += time.perf_counter() - started
        policy = solver.average_policy()
        if pyspiel.exploitability(game, policy) <= EXPLOITABILITY:
            break
    returns = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)
    print(json.dumps({"value": returns[0], "seconds": seconds}))


main()
