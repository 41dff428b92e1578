"""examples/program/flocking.rb in Numba, on one core, with Throng's own draws.

Each tick sorts the birds into cells, so that a bird's neighbours lie in three runs of memory. Birds near an
edge are copied beyond the opposite one, so that the search never wraps. A heading is turned by a rotation,
which needs one sine where the program takes an arctangent, a sine and a cosine.
"""

import math

import numpy as np
from numba import njit, uint64
from philox import uniform, words
from timing import read_spec, report

X, Y, EAST, NORTH = range(4)
SLICES = 4  # cells to the distance that a bird sees, along x
COPY = -1  # in place of a bird's number


@njit
def hatch(birds, numbers, count, side, seed):
    for i in range(count):
        x, y, heading, _ = words(0, i, 1, seed)
        angle = -math.pi + uniform(heading) * 2 * math.pi
        birds[i] = uniform(x) * side, uniform(y) * side, math.cos(angle), math.sin(angle)
        numbers[i] = i


@njit
def add_copies(birds, numbers, count, side):
    """Gives the number of birds and copies together."""
    for axis in (X, Y):
        for i in range(count):
            if birds[i, axis] < 1 or birds[i, axis] >= side - 1:
                for field in range(4):
                    birds[count, field] = birds[i, field]
                birds[count, axis] += side if birds[i, axis] < 1 else -side
                numbers[count] = COPY
                count += 1
    return count


@njit(inline="always")
def cell_of(x, y, width):
    return uint64(int(y + 1) * width + int((x + 1) * SLICES))


@njit
def sort_into_cells(birds, numbers, count, width, starts, sky, sky_numbers):
    """Afterwards the birds of cell c are sky[starts[c]:starts[c + 1]]."""
    starts[:] = 0
    for i in range(count):
        starts[cell_of(birds[i, X], birds[i, Y], width)] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for i in range(count):
        cell = cell_of(birds[i, X], birds[i, Y], width)
        starts[cell] -= 1
        place = starts[cell]
        for field in range(4):
            sky[place, field] = birds[i, field]
        sky_numbers[place] = numbers[i]


@njit(fastmath={"contract"})
def look(sky, sky_numbers, count, width, starts, birds, numbers):
    """Lists the birds without their copies, each with the sum of the headings that it sees."""
    listed = 0
    for i in range(count):
        if sky_numbers[i] == COPY:
            continue
        x, y, east, north = sky[i, X], sky[i, Y], 0.0, 0.0
        corner = cell_of(x, y, width) - uint64(width + SLICES)
        for row in range(3):
            first = corner + uint64(row * width)
            for other in range(uint64(starts[first]), uint64(starts[first + uint64(2 * SLICES + 1)])):
                seen = np.float64((sky[other, X] - x) ** 2 + (sky[other, Y] - y) ** 2 <= 1)
                east += seen * sky[other, EAST]
                north += seen * sky[other, NORTH]
        birds[listed] = x, y, east, north
        numbers[listed] = sky_numbers[i]
        listed += 1


@njit(fastmath=True, error_model="numpy")
def fly(birds, numbers, turns, side, speed, noise, pass_number, seed):
    """Gives the flock's order. The noise is at most pi, so a turn's cosine is never negative."""
    for i in range(len(turns)):
        turns[i] = noise * (uniform(words(0, numbers[i], pass_number, seed)[0]) - 0.5)
    all_east = all_north = 0.0
    for i in range(len(turns)):
        sine = math.sin(turns[i])
        cosine = math.sqrt(1 - sine * sine)
        scale = 1 / math.sqrt(birds[i, EAST] ** 2 + birds[i, NORTH] ** 2)
        east = scale * (birds[i, EAST] * cosine - birds[i, NORTH] * sine)
        north = scale * (birds[i, EAST] * sine + birds[i, NORTH] * cosine)
        x, y = birds[i, X] + speed * east, birds[i, Y] + speed * north
        birds[i] = x - side * np.floor(x / side), y - side * np.floor(y / side), east, north
        all_east += east
        all_north += north
    return math.hypot(all_east, all_north) / len(turns)


def simulate(seed, birds, side, speed, noise, ticks):
    count, side, rows = birds, float(side), math.ceil(side) + 3
    birds, sky = np.empty((2, 4 * count, 4))
    numbers, sky_numbers = np.empty((2, 4 * count), np.int32)
    width, turns = SLICES * rows, np.empty(count)
    starts = np.empty(rows * width + 1, np.uint32)

    hatch(birds, numbers, count, side, seed)
    for tick in range(1, ticks + 1):
        with_copies = add_copies(birds, numbers, count, side)
        sort_into_cells(birds, numbers, with_copies, width, starts, sky, sky_numbers)
        look(sky, sky_numbers, with_copies, width, starts, birds, numbers)
        order = fly(birds, numbers, turns, side, speed, noise, tick + 1, seed)
    return {"order": order}


if __name__ == "__main__":
    params, seed = read_spec()
    inputs = params["inputs"]
    report(lambda: simulate(seed, **inputs | {"ticks": 1}), lambda: simulate(seed, **inputs))
