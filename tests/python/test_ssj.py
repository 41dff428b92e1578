"""Throng's block in sequence-jacobian's models, against that package's own households."""

import runpy

import numpy as np
import pytest
import sequence_jacobian as sj
from sequence_jacobian.hetblocks import hh_labor, hh_sim

import throng
from support.daemon import ROOT
from throng.ssj import Households

pytestmark = pytest.mark.filterwarnings("error::throng.ResultWarning")

HANK = runpy.run_path(ROOT / "clients/python/examples/hank.py")
SAVERS = {"kind": "economy", "params": {"market": "none", "prices": {"rate": 0.02}, "income": {"std": 0.6}}}


def savers(**params):
    return SAVERS | {"params": SAVERS["params"] | params}


def chain(persistence, std, top):
    levels, _, moves = sj.grids.markov_rouwenhorst(persistence, std, 7)
    return {"e_grid": levels, "Pi": moves, "a_grid": sj.grids.agrid(amax=top, n=1000)}


def earnings(w, Transfer, e_grid):
    we = w * e_grid
    T = Transfer * e_grid
    return we, T


def labor_supply(n, e_grid):
    ne = e_grid[:, np.newaxis] * n
    return ne


def income(w, Transfer, e_grid):
    y = w * e_grid + Transfer
    return y


def test_a_rate_cut_moves_the_hank_model_as_with_the_packages_own_households(client):
    households = Households(client, ROOT / "examples/economy/hank.json")
    theirs = hh_labor.hh.add_hetinputs([earnings]).add_hetoutputs([labor_supply])
    calibration = households.calibration | chain(0.966, 0.5, 150) | {"eis": 0.5, "frisch": 0.5}

    response = HANK["respond"](households, households.calibration)
    expected = HANK["respond"](theirs, calibration)

    assert response["Y"][0] > 0.001
    assert ((response - expected).abs().max() / expected.abs().max()).max() < 1e-3
    assert response["C"].to_numpy() == pytest.approx(response["Y"].to_numpy(), abs=1e-9)


def test_the_packages_solver_finds_a_steady_state_far_from_the_first_guess(client):
    households = Households(client, SAVERS)
    theirs = hh_sim.hh.add_hetinputs([income])

    steady = households.solve_steady_state(households.calibration, {"beta": (0.9, 0.979)}, {"A": 12})
    expected = theirs.steady_state({**steady, **chain(0.9, 0.6, 300), "eis": 0.5})

    assert steady["A"] == pytest.approx(12, rel=1e-6)
    assert expected["A"] == pytest.approx(12, rel=2e-3)
    assert steady["C"] == pytest.approx(expected["C"], rel=1e-3)


def test_a_renamed_block_responds_as_the_packages_own(client):
    households = Households(client, SAVERS)
    renamed = households.remap({"r": "deposit_rate", "A": "deposits"})
    theirs = hh_sim.hh.add_hetinputs([income])
    shocks = {"Transfer": 0.01 * 0.8 ** np.arange(40), "beta": 0.001 * 0.5 ** np.arange(40)}
    rise = 0.002 * 0.9 ** np.arange(40)

    steady = renamed.steady_state(households.calibration | {"deposit_rate": 0.02})
    paths = renamed.impulse_linear(steady, shocks | {"deposit_rate": rise})
    own_steady = theirs.steady_state(households.calibration | chain(0.9, 0.6, 100) | {"eis": 0.5})
    expected = theirs.impulse_linear(own_steady, shocks | {"r": rise})

    assert paths["deposits"] == pytest.approx(expected["A"], abs=5e-3 * expected["A"].max())
    assert paths["C"] == pytest.approx(expected["C"], abs=5e-3 * abs(expected["C"]).max())


def test_beta_moves_every_type(client):
    types = [{"share": 0.75, "discount_factor": 0.92}, {"share": 0.25}]
    shifted = [{"share": 0.75, "discount_factor": 0.925}, {"share": 0.25, "discount_factor": 0.965}]
    households = Households(client, savers(types=types))

    steady = households.steady_state(households.calibration | {"beta": 0.935})

    assert households.calibration["beta"] == pytest.approx(0.93)
    assert steady["A"] == pytest.approx(client.run(savers(types=shifted)).summary["assets"], rel=2e-3)


def test_what_the_block_cannot_do_is_refused(client):
    households = Households(client, savers(labor={"frisch": 1}))
    steady = households.steady_state(households.calibration)

    with pytest.raises(throng.SpecError, match="/params/market"):
        Households(client, {"kind": "economy"})
    with pytest.raises(NotImplementedError, match="vphi"):
        households.jacobian(steady, ["vphi"], T=20)
    with pytest.raises(NotImplementedError, match="linear"):
        households.impulse_nonlinear(steady, {"r": np.zeros(20)})
    with pytest.raises(ValueError, match="rate"):
        households.steady_state(households.calibration | {"r": 0.5})
