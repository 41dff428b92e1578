"""A capital economy with one macro state, and its transition if it has one, by sequence-jacobian.

Takes a resolved spec with Rouwenhorst income, no borrowing and no government. Prints the capital of each
period, and the seconds of a second, warm solve.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import sequence_jacobian as sj
from sequence_jacobian.hetblocks.hh_sim import hh


def income(w, e_grid):
    y = w * e_grid
    return y


@sj.simple
def firm(K, Z, alpha, delta):
    r = alpha * Z * K(-1) ** (alpha - 1) - delta
    w = (1 - alpha) * Z * K(-1) ** alpha
    return r, w


@sj.simple
def market(A, K):
    excess = A - K
    return excess


def solve(params):
    risk, grid = params["income"], params["grid"]
    levels, _, moves = sj.grids.markov_rouwenhorst(risk["persistence"], risk["std"], risk["states"])
    alpha, delta = params["firm"]["capital_share"], params["firm"]["depreciation_per_period"]
    beta = params["discount_factor"]
    calibration = {
        "Z": 1.0,
        "alpha": alpha,
        "delta": delta,
        "beta": beta,
        "eis": 1 / params["risk_aversion"],
        "e_grid": levels,
        "Pi": moves,
        "a_grid": grid["max_assets"] * np.linspace(0, 1, grid["points"]) ** grid["curvature"],
    }
    model = sj.create_model([hh.add_hetinputs([income]), firm, market])
    riskless = (alpha / (1 / beta - 1 + delta)) ** (1 / (1 - alpha))
    bracket = {"K": (1.03 * riskless, 1.5 * riskless)}
    steady = model.solve_steady_state(calibration, bracket, {"excess": 0.0}, solver="brentq", ttol=1e-8)
    if "transition" not in params:
        return [steady["K"]]

    shock = np.zeros(params["transition"]["periods"])
    factors = np.array(params["transition"]["productivity"])
    shock[: len(factors)] = factors - 1
    path = model.solve_impulse_nonlinear(steady, ["K"], ["excess"], {"Z": shock}, tol=5e-7, verbose=False)
    return [steady["K"], *(steady["K"] + path["K"][:-1])]


if __name__ == "__main__":
    params = json.loads(Path(sys.argv[1]).read_text())["params"]
    solve(params | {"grid": params["grid"] | {"points": 100}})
    start = time.perf_counter()
    capital = solve(params)
    print(json.dumps({"capital": capital, "seconds": time.perf_counter() - start}))
