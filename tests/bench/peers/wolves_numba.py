"""examples/program/wolf-sheep.rb in Numba, on one core, with Throng's own draws.

Animals are packed in narrow arrays, and a patch is one byte. A contest's lots are drawn only where two
animals want the same thing, and the sheep are listed only on patches that hold a wolf.
"""

from collections import namedtuple

import numpy as np
from numba import njit, uint32
from philox import below, draw, uniform, words
from timing import read_spec, report

GRAZED = 255  # in place of a patch's wait, until the grass has grown
NOBODY = -1
SHEEP_MEAL, WOLF_MEAL = 4.0, 20.0
PASSES_A_TICK = 7

Herd = namedtuple("Herd", "x y energy")


@njit
def sow(side, regrowth, seed):
    waits = np.empty(side * side, np.uint8)
    for i in range(len(waits)):
        is_green, wait, _, _ = words(0, i, 1, seed)
        waits[i] = 0 if uniform(is_green) < 0.5 else 1 + below(wait, regrowth)
    return waits


@njit
def release(count, side, meal, pass_number, seed):
    herd = Herd(np.empty(count, np.int16), np.empty(count, np.int16), np.empty(count))
    for i in range(count):
        x, y, energy, _ = words(0, i, pass_number, seed)
        herd.x[i], herd.y[i] = below(x, side), below(y, side)
        herd.energy[i] = 1 + uniform(energy) * (2 * meal - 1)
    return herd


@njit(inline="always")
def wrap(place, side):
    return place + side if place < 0 else place - side if place >= side else place


@njit
def wander(herd, side, pass_number, seed):
    """Gives the patch that each animal comes to."""
    x, y, energy = herd
    patches = np.empty(len(x), np.uint32)
    for i in range(len(x)):
        across, down, _, _ = words(0, i, pass_number, seed)
        x[i], y[i] = wrap(x[i] + below(across, 3) - 1, side), wrap(y[i] + below(down, 3) - 1, side)
        energy[i] -= 1
        patches[i] = y[i] * side + x[i]
    return patches


@njit
def graze(patches, waits, winners, pass_number, seed):
    fed, claimants, count = np.zeros(len(patches), np.bool_), np.empty(len(patches) + 1, np.uint32), uint32(0)
    for i in range(len(patches)):
        claimants[count] = i
        count += uint32(waits[patches[i]] == 0)
    for i in claimants[:count]:
        patch = patches[i]
        if waits[patch] == GRAZED:
            if draw(0, i, pass_number, seed) >= draw(0, winners[patch], pass_number, seed):
                continue
            fed[winners[patch]] = False
        waits[patch], winners[patch], fed[i] = GRAZED, i, True
    return fed


@njit
def grow(waits, regrowth):
    """Gives the number of green patches."""
    for i in range(len(waits)):
        waits[i] = np.uint8(regrowth) if waits[i] == GRAZED else np.uint8(waits[i] - (waits[i] > 0))
    return len(waits) - np.count_nonzero(waits)


@njit
def list_prey(sheep_patches, wolf_patches, has_wolf, firsts):
    """Chains the sheep on each wolf's patch in order, from firsts[patch] through the array that it gives."""
    following = np.empty(len(sheep_patches), np.int32)
    for patch in wolf_patches:
        has_wolf[patch], firsts[patch] = True, NOBODY
    for i in range(len(sheep_patches) - 1, -1, -1):
        if has_wolf[sheep_patches[i]]:
            following[i], firsts[sheep_patches[i]] = firsts[sheep_patches[i]], i
    for patch in wolf_patches:
        has_wolf[patch] = False
    return following


@njit
def hunt(patches, firsts, following, pass_number, seed):
    """Gives which wolves have fed, and which sheep are eaten."""
    fed, eaters = np.zeros(len(patches), np.bool_), np.full(len(following), NOBODY, np.int32)
    for wolf in range(len(patches)):
        prey, count = firsts[patches[wolf]], 0
        while prey != NOBODY:
            prey, count = following[prey], count + 1
        if count == 0:
            continue
        choice, lot, _, _ = words(0, wolf, pass_number, seed)
        prey = firsts[patches[wolf]]
        for _ in range(below(choice, count)):
            prey = following[prey]
        if eaters[prey] != NOBODY:
            if lot >= draw(1, eaters[prey], pass_number, seed):
                continue
            fed[eaters[prey]] = False
        eaters[prey], fed[wolf] = wolf, True
    return fed, eaters != NOBODY


@njit
def live(energy, fed, meal, fertility, pass_number, seed):
    expecting = np.empty(len(energy), np.bool_)
    for i in range(len(energy)):
        after_meal = energy[i] + meal * fed[i]
        expecting[i] = (after_meal > 0) & (uniform(words(0, i, pass_number, seed)[0]) < fertility)
        energy[i] = after_meal * (0.5 if expecting[i] else 1.0)
    return expecting


@njit
def next_generation(herd, expecting, eaten):
    room, count = len(eaten) + np.count_nonzero(expecting) + 1, uint32(0)
    x, y, energy = np.empty(room, np.int16), np.empty(room, np.int16), np.empty(room)
    for i in range(len(eaten)):
        x[count], y[count], energy[count] = herd.x[i], herd.y[i], herd.energy[i]
        count += uint32((herd.energy[i] > 0) & ~eaten[i])
    for i in range(len(eaten)):
        if expecting[i] and not eaten[i]:
            x[count], y[count], energy[count] = herd.x[i], herd.y[i], herd.energy[i]
            count += uint32(1)
    return Herd(x[:count], y[:count], energy[:count])


def simulate(seed, side, sheep, wolves, regrowth_ticks, sheep_fertility, wolf_fertility, ticks):
    waits = sow(side, regrowth_ticks, seed)
    sheep, wolves = release(sheep, side, SHEEP_MEAL, 2, seed), release(wolves, side, WOLF_MEAL, 3, seed)
    on_patch, has_wolf = np.empty(len(waits), np.int32), np.zeros(len(waits), np.bool_)

    for first_pass in range(4, 4 + PASSES_A_TICK * ticks, PASSES_A_TICK):
        sheep_patches = wander(sheep, side, first_pass, seed)
        fed = graze(sheep_patches, waits, on_patch, first_pass + 1, seed)
        ewes = live(sheep.energy, fed, SHEEP_MEAL, sheep_fertility, first_pass + 2, seed)
        grass = grow(waits, regrowth_ticks)

        wolf_patches = wander(wolves, side, first_pass + 4, seed)
        following = list_prey(sheep_patches, wolf_patches, has_wolf, on_patch)
        fed, eaten = hunt(wolf_patches, on_patch, following, first_pass + 5, seed)
        mothers = live(wolves.energy, fed, WOLF_MEAL, wolf_fertility, first_pass + 6, seed)

        sheep = next_generation(sheep, ewes, eaten)
        wolves = next_generation(wolves, mothers, np.zeros_like(mothers))
    return {"sheep": len(sheep.x), "wolves": len(wolves.x), "grass": grass}


if __name__ == "__main__":
    params, seed = read_spec()
    inputs = params["inputs"]
    report(lambda: simulate(seed, **inputs | {"ticks": 1}), lambda: simulate(seed, **inputs))
