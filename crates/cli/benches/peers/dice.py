"""Times icepool on `COUNT SIDES KEPT [DEPTH]`. It prints the mean and the seconds as JSON."""

import json
import sys
import time

import icepool


def main(count: int, sides: int, kept: int, depth: int = 0) -> None:
    started = time.perf_counter()
    die = icepool.d(sides).explode(depth=depth) if depth else icepool.d(sides)
    mean = float(die.highest(count, kept).mean())
    print(json.dumps({"value": mean, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
