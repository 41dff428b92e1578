"""The traders of walkers.rb in Numba, on one core, with Throng's own draws.

A tick's random words are made together, in a vectorised loop. Each cell is a short row of one array.
"""

import numpy as np
from numba import njit
from philox import below, words
from timing import read_spec, report

ROOM = 16  # traders in a cell; one more is an error
WORDS_A_TURN = 4  # at most: the shuffle, two for the step, and the choice of another


@njit
def draws_from(first, count, seed):
    """At least `count` words of sequential code, from the one of that number."""
    drawn = np.empty((count // 4 + 2, 4), np.uint32)
    for i in range(len(drawn)):
        drawn[i, 0], drawn[i, 1], drawn[i, 2], drawn[i, 3] = words(first // 4 + i, 0, 0, seed)
    return drawn.ravel()[first % 4 :]


@njit(inline="always")
def enter(cells, sizes, cell, trader):
    if sizes[cell] == ROOM:
        raise ValueError("a cell is full")
    cells[cell, sizes[cell]] = trader
    sizes[cell] += 1


@njit(inline="always")
def leave(cells, sizes, cell, trader):
    place = 0
    while cells[cell, place] != trader:
        place += 1
    sizes[cell] -= 1
    cells[cell, place] = cells[cell, sizes[cell]]


@njit(inline="always")
def step(place, word, side):
    place += below(word, 3) - 1
    return place + side if place < 0 else place - side if place >= side else place


@njit
def simulate(seed, side, traders, ticks):
    cells, sizes = np.empty((side * side, ROOM), np.uint16), np.zeros(side * side, np.uint8)
    x, y, coins = np.empty(traders, np.int32), np.empty(traders, np.int32), np.ones(traders, np.int32)
    drawn, used = draws_from(0, 2 * traders, seed), 2 * traders
    for trader in range(traders):
        x[trader], y[trader] = below(drawn[2 * trader], side), below(drawn[2 * trader + 1], side)
        enter(cells, sizes, y[trader] * side + x[trader], trader)

    for _ in range(ticks):
        drawn, order = draws_from(used, WORDS_A_TURN * traders, seed), np.arange(traders).astype(np.uint16)
        for taken, i in enumerate(range(traders - 1, 0, -1)):
            other = below(drawn[taken], i + 1)
            order[i], order[other] = order[other], order[i]
        taken = traders - 1
        for trader in order:
            leave(cells, sizes, y[trader] * side + x[trader], trader)
            x[trader], y[trader] = (
                step(x[trader], drawn[taken], side),
                step(y[trader], drawn[taken + 1], side),
            )
            cell = y[trader] * side + x[trader]
            company = sizes[cell]
            enter(cells, sizes, cell, trader)
            gives = (company > 0) & (coins[trader] > 0)
            coins[cells[cell, below(drawn[taken + 2], company)]] += gives
            coins[trader] -= gives
            taken += 2 + (company > 0)
        used += taken
    return (coins == 0).mean()


if __name__ == "__main__":
    params, seed = read_spec()
    inputs = params["inputs"]
    report(lambda: simulate(seed, **inputs | {"ticks": 1}), lambda: {"figure": simulate(seed, **inputs)})
