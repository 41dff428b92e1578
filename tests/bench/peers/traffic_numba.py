"""The traffic model in Numba, on one core, with Throng's own draws.

Takes a resolved spec whose links are two-way, open to all and written inline. Cars and pedestrians have
arrays of their own. Each tick is one vectorised loop, and then a scalar one for the few who cross a node.
Pedestrians affect nobody, so they go from one sample to the next in blocks that stay in the cache.
"""

from collections import namedtuple

import numpy as np
from numba import njit
from philox import below, draw, uniform, words
from timing import read_spec, report

BLOCK = 128

Streets = namedtuple("Streets", "length limit room first_exit exit_count")
Rules = namedtuple("Rules", "hours weather walk_low walk_high congested least_factor seed")
Agents = namedtuple("Agents", "number street position length top miles")


def read_streets(params):
    """Gives the streets, and the list in which each street's exits lie side by side."""
    links = params["links"]
    ends = np.array([[int(link["from_node_id"]), int(link["to_node_id"])] for link in links])
    origin, end = ends.ravel(), ends[:, ::-1].ravel()
    length, limit, lanes = (
        np.repeat([float(link[name]) for link in links], 2) for name in ("length", "free_speed", "lanes")
    )
    jam = params.get("congestion", {}).get("jam_cars_per_lane_mile", 1)
    leaving = np.bincount(origin)
    streets = Streets(length, limit, jam * length * lanes, (np.cumsum(leaving) - leaving)[end], leaving[end])
    return streets, np.argsort(origin, kind="stable")


@njit
def place(is_car, lengths, low, high, seed):
    count, drawn = len(is_car), 0
    street, position, top = np.empty(count, np.uint32), np.empty(count), np.zeros(count)
    for i in range(count):
        street[i] = below(draw(drawn, 0, 0, seed), len(lengths))
        position[i] = uniform(draw(drawn + 1, 0, 0, seed)) * lengths[street[i]]
        if is_car[i]:
            top[i] = low + (high - low) * uniform(draw(drawn + 2, 0, 0, seed))
        drawn += 2 + is_car[i]
    return Agents(np.arange(count).astype(np.uint32), street, position, lengths[street], top, np.zeros(count))


@njit(inline="always")
def cross(agents, i, drawn, tick, streets, exits, seed):
    """Takes an agent over every node that it has passed, and counts them."""
    crossings = 0
    while agents.position[i] >= agents.length[i]:
        here = agents.street[i]
        choice = below(draw(drawn + crossings, agents.number[i], tick, seed), streets.exit_count[here])
        agents.position[i] -= agents.length[i]
        agents.street[i] = exits[streets.first_exit[here] + choice]
        agents.length[i] = streets.length[agents.street[i]]
        crossings += 1
    return crossings


@njit(error_model="numpy")
def walk(walkers, first_tick, last_tick, streets, exits, rules):
    crossings, spread = 0, rules.walk_high - rules.walk_low
    for start in range(0, len(walkers.number), BLOCK):
        block = slice(start, start + BLOCK)
        number, position = walkers.number[block], walkers.position[block]
        length, miles = walkers.length[block], walkers.miles[block]
        for tick in range(first_tick, last_tick + 1):
            arrivals = 0
            for i in range(len(number)):
                speed = rules.walk_low + spread * uniform(words(0, number[i], tick, rules.seed)[0])
                step = max(speed * rules.weather * rules.hours, -position[i])
                position[i] += step
                miles[i] += step
                arrivals += position[i] >= length[i]
            for i in range(len(number) if arrivals else 0):
                if position[i] >= length[i]:
                    crossings += cross(walkers, start + i, 1, tick, streets, exits, rules.seed)
    return crossings


@njit(error_model="numpy")
def drive(cars, first_tick, last_tick, streets, exits, rules):
    crossings = 0
    street, position, length, miles = cars.street, cars.position, cars.length, cars.miles
    free = np.minimum(streets.limit[street], cars.top) * rules.weather
    crowd = np.bincount(street, minlength=len(streets.length))
    factor, arrived = np.ones(len(crowd)), np.empty(len(street) + 1, np.uint32)
    for tick in range(first_tick, last_tick + 1):
        for s in range(len(crowd) if rules.congested else 0):
            factor[s] = max(rules.least_factor, 1 - (crowd[s] - 1) / streets.room[s])
        arrivals = np.uint64(0)
        for i in range(len(street)):
            step = free[i] * factor[street[i]] * rules.hours
            position[i] += step
            miles[i] += step
            arrived[arrivals] = i
            arrivals += np.uint64(position[i] >= length[i])
        for i in arrived[:arrivals]:
            crowd[street[i]] -= 1
            crossings += cross(cars, i, 0, tick, streets, exits, rules.seed)
            crowd[street[i]] += 1
            free[i] = min(streets.limit[street[i]], cars.top[i]) * rules.weather
    return crossings


def simulate(params, seed, ticks):
    streets, exits = read_streets(params)
    congestion = params.get("congestion", {})
    rules = Rules(
        params["tick_seconds"] / 3600,
        params["weather"],
        *map(float, params["pedestrian_speed_mph"]),
        bool(congestion),
        congestion.get("min_speed_factor", 0.0),
        seed,
    )
    count = params["cars"] + params["pedestrians"]
    is_car = np.diff(np.arange(count + 1) * params["cars"] // count) > 0
    everyone = place(is_car, streets.length, *params["car_speed_mph"], seed)
    cars, walkers = (Agents(*(column[chosen] for column in everyone)) for chosen in (is_car, ~is_car))

    crossings, loads = 0, np.zeros((2, len(exits)))
    for first in range(1, ticks + 1, params["record_every"]):
        last = min(first + params["record_every"] - 1, ticks)
        crossings += drive(cars, first, last, streets, exits, rules)
        crossings += walk(walkers, first, last, streets, exits, rules)
        loads += [np.bincount(agents.street, minlength=len(exits)) for agents in (cars, walkers)]
    return {"crossings": crossings, "car_miles": cars.miles.sum(), "pedestrian_miles": walkers.miles.sum()}


if __name__ == "__main__":
    params, seed = read_spec()
    report(lambda: simulate(params, seed, 1), lambda: simulate(params, seed, params["ticks"]))
