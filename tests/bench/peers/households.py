"""Households who choose their hours at given prices, and all their Jacobians, by sequence-jacobian.

Takes a resolved spec with Rouwenhorst income, no borrowing, and transfers that follow income. Prints the
first entry of one Jacobian, and the seconds of a second, warm solve.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import sequence_jacobian as sj
from sequence_jacobian.hetblocks.hh_labor import hh


def earnings(w, transfer, e_grid):
    we = w * e_grid
    T = transfer * e_grid
    return we, T


def labor_supply(n, e_grid):
    ne = e_grid[:, np.newaxis] * n
    return ne


def solve(params):
    risk, grid, prices = params["income"], params["grid"], params["prices"]
    levels, _, moves = sj.grids.markov_rouwenhorst(risk["persistence"], risk["std"], risk["states"])
    calibration = {
        "r": prices["rate"],
        "w": prices["wage"],
        "transfer": prices["transfer"],
        "beta": params["discount_factor"],
        "eis": 1 / params["risk_aversion"],
        "frisch": params["labor"]["frisch"],
        "vphi": params["labor"]["disutility"],
        "e_grid": levels,
        "Pi": moves,
        "a_grid": grid["max_assets"] * np.linspace(0, 1, grid["points"]) ** grid["curvature"],
    }
    households = hh.add_hetinputs([earnings]).add_hetoutputs([labor_supply])
    steady = households.steady_state(calibration)
    return households.jacobian(steady, ["r", "w", "transfer", "beta"], T=params["jacobians"]["periods"])


if __name__ == "__main__":
    params = json.loads(Path(sys.argv[1]).read_text())["params"]
    solve(params | {"grid": params["grid"] | {"points": 100}, "jacobians": {"periods": 10}})
    start = time.perf_counter()
    jacobians = solve(params)
    print(
        json.dumps({"consumption_by_wage": jacobians["C"]["w"][0, 0], "seconds": time.perf_counter() - start})
    )
