"""The Asian call of asian.rb in Numba, on one core, with NumPy's fastest generator and its ziggurat.

Paths go in blocks. Numba does not vectorise `exp`, so a step's growth is a polynomial, which is exact to
rounding for the small moves of one step.
"""

import math

import numpy as np
from numba import njit
from timing import read_spec, report

BLOCK = 512
TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


@njit(fastmath=True)
def advance(levels, totals, normals, drift, deviation):
    for i in range(len(levels)):
        move, growth = drift + deviation * normals[i], 0.0
        for coefficient in TAYLOR:
            growth = growth * move + coefficient
        levels[i] *= growth
        totals[i] += levels[i]


@njit
def price(generator, spot, strike, rate, volatilities, paths):
    step, paid = 1 / len(volatilities), 0.0
    for first in range(0, paths, BLOCK):
        count = min(BLOCK, paths - first)
        levels, totals = np.full(count, float(spot)), np.zeros(count)
        for volatility in volatilities:
            drift, deviation = (rate - volatility**2 / 2) * step, volatility * math.sqrt(step)
            advance(levels, totals, generator.standard_normal(count), drift, deviation)
        paid += np.maximum(totals * step - strike, 0).sum()
    return math.exp(-rate) * paid / paths


if __name__ == "__main__":
    params, seed = read_spec()
    inputs = params["inputs"] | {"volatilities": np.array(params["inputs"]["volatilities"])}
    generator = np.random.Generator(np.random.SFC64(seed))
    report(lambda: price(generator, **inputs | {"paths": 1}), lambda: {"price": price(generator, **inputs)})
