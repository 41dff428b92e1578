#!/usr/bin/env python3
"""Minimises a program's output over the scalar inputs of its gradient: calibrate.py [SPEC]

Every job has the same seed, so the output is one function of the inputs and its gradient is exact.
"""

import math
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import throng

Vector = NDArray[np.float64]

SPEC = throng.load(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("calibration.json"))
INPUTS = SPEC["params"]["inputs"]
OUTPUT = SPEC["params"]["gradient"]["of"]
NAMES = SPEC["params"]["gradient"]["inputs"]
UNITS = np.array([abs(INPUTS[name]) or 1.0 for name in NAMES])


def evaluate(client: throng.Client, point: Vector) -> tuple[float, Vector]:
    """The output and its gradient, at a point measured in UNITS."""
    INPUTS.update(zip(NAMES, point * UNITS, strict=True))
    summary = client.run(SPEC, progress=False).summary
    return summary["outputs"][OUTPUT], np.array([summary["gradient"][name] for name in NAMES]) * UNITS


def descend(client: throng.Client, point: Vector, value: float, step: Vector) -> tuple[Vector, float, Vector]:
    """Halves the step until it leads downhill. A job that fails has left the model's domain."""
    while True:
        try:
            lower, gradient = evaluate(client, point + step)
        except throng.JobFailed:
            lower = math.inf
        if lower <= value:
            return step, lower, gradient
        step = step / 2


def minimise(client: throng.Client, point: Vector) -> Vector:
    """The method of Broyden, Fletcher, Goldfarb and Shanno."""
    value, gradient = evaluate(client, point)
    inverse_curvature = identity = np.eye(point.size)

    for iteration in range(1, 51):
        step, value, slopes = descend(client, point, value, -inverse_curvature @ gradient)
        change = slopes - gradient
        point, gradient = point + step, slopes
        print(f"iteration {iteration:2}: {OUTPUT} {value:.3g}")
        if np.abs(step).max() < 1e-3:
            break
        if step @ change > 0:
            left = identity - np.outer(step, change) / (step @ change)
            inverse_curvature = left @ inverse_curvature @ left.T + np.outer(step, step) / (step @ change)
    return point


def main() -> None:
    with throng.local() as client:
        fitted = minimise(client, np.array([INPUTS[name] for name in NAMES]) / UNITS)
    for name, number in zip(NAMES, fitted * UNITS, strict=True):
        print(f"{name} = {number:.4f}")


if __name__ == "__main__":
    main()
