#!/usr/bin/env python3
"""Fits the local surface of calibration.json to its targets: calibrate.py [PATH_OF_THRONG]

Every job has the same seed, so the objective is one smooth function and its gradient is exact.
"""

import json
import subprocess
import sys
from pathlib import Path

THRONG = sys.argv[1] if len(sys.argv) > 1 else "throng"
SPEC = json.loads(Path(__file__).with_name("calibration.json").read_text())
SURFACE = SPEC["params"]["assets"][0]["local_volatility"]
NODES = [(row, spot) for row in SURFACE for spot in row if spot != "time"]


def evaluate(volatilities: list[float]) -> tuple[float, list[float]]:
    """The objective, and its derivative by each node."""
    for (row, spot), volatility in zip(NODES, volatilities, strict=True):
        row[spot] = volatility
    run = subprocess.run(
        [THRONG, "run", "-", "--json"], input=json.dumps(SPEC), text=True, capture_output=True
    )
    if run.returncode != 0:
        sys.exit(run.stderr)
    result = json.loads(run.stdout)
    return result["summary"]["objective"], result["series"]["greeks"]["value"][-len(NODES) :]


def dot(left: list[float], right: list[float]) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def main() -> None:
    volatilities = [row[spot] for row, spot in NODES]
    objective, gradient = evaluate(volatilities)
    step = 1e-4

    for iteration in range(1, 21):
        moved = [max(v - step * g, 0.01) for v, g in zip(volatilities, gradient, strict=True)]
        objective, slopes = evaluate(moved)
        print(f"iteration {iteration:2}: objective {objective:.6f}")

        # Barzilai and Borwein's rule: the last move shows the curvature.
        move = [a - b for a, b in zip(moved, volatilities, strict=True)]
        change = [a - b for a, b in zip(slopes, gradient, strict=True)]
        step = abs(dot(move, change)) / dot(change, change)
        volatilities, gradient = moved, slopes
    print(json.dumps(SURFACE))


if __name__ == "__main__":
    main()
