"""A one-asset HANK model's response to a cut in the policy rate. Needs the extra `ssj`.

Throng solves the households of its example `economy/hank`, and sequence-jacobian the rest of the model.
"""

# sequence-jacobian has no type hints, and reads a block's outputs from the names that it returns.
# mypy: disable-error-code="import-untyped, misc"

from typing import Any

import numpy as np
import pandas as pd
import sequence_jacobian as sj

import throng
from throng.ssj import Households

QUARTERS = 300
RATE_CUT = -0.0025 * 0.61 ** np.arange(QUARTERS)
ECONOMY = {"Y": 1.0, "inflation": 0.0, "rstar": 0.005, "B": 5.6, "markup": 1.2, "kappa": 0.1, "phi": 1.5}


@sj.simple
def central_bank(inflation: Any, rstar: Any, phi: float) -> Any:
    r = (1 + rstar(-1) + phi * inflation(-1)) / (1 + inflation) - 1
    return r


@sj.simple
def transfers(Y: Any, w: Any, r: Any, B: float) -> Any:
    """Profits, less the tax that pays the interest on the public debt. Output takes as much labour."""
    Transfer = Y - w * Y - r * B
    return Transfer


@sj.simple
def equilibrium(
    A: Any, NE: Any, Y: Any, B: float, inflation: Any, w: Any, markup: float, kappa: float, r: Any
) -> Any:
    excess_saving = A - B
    excess_labor = NE - Y
    phillips_curve = kappa * (w - 1 / markup) + inflation(+1) / (1 + r(+1)) - inflation
    return excess_saving, excess_labor, phillips_curve


def respond(households: Any, calibration: dict[str, float]) -> pd.DataFrame:
    """Each variable's departure from the steady state, by quarter."""
    model = sj.create_model([households, central_bank, transfers, equilibrium])
    steady = model.steady_state(calibration | ECONOMY)
    paths = model.solve_impulse_linear(
        steady,
        ["w", "Y", "inflation"],
        ["excess_saving", "excess_labor", "phillips_curve"],
        {"rstar": RATE_CUT},
    )
    return pd.DataFrame({name: paths[name] for name in ["Y", "C", "w", "inflation", "r"]})


if __name__ == "__main__":
    with throng.local() as client:
        households = Households(client, throng.example("economy/hank"))
        print((100 * respond(households, households.calibration)).head(8).round(3))
