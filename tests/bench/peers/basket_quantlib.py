"""A basket call under local volatility, by QuantLib's Monte Carlo engine on one core.

Takes the specs that basket_jax.py does. QuantLib joins a surface's spots with straight lines, which costs it
less than a spline and moves the price by less than its sampling error.
"""

import json
import sys
import time
from pathlib import Path

import QuantLib as ql

TODAY = ql.Date(1, 1, 2025)
DAYS = ql.Actual365Fixed()


def flat_curve(rate):
    return ql.YieldTermStructureHandle(ql.FlatForward(TODAY, rate, DAYS))


def process_of(asset, rate):
    rows = asset["local_volatility"]
    spots = [key for key in rows[0] if key != "time"]
    nodes = ql.Matrix([[row[spot] for row in rows] for spot in spots])
    surface = ql.FixedLocalVolSurface(
        TODAY, [row["time"] for row in rows], [float(s) for s in spots], nodes, DAYS
    )
    surface.enableExtrapolation()
    unused = ql.BlackConstantVol(TODAY, ql.NullCalendar(), 0, DAYS)
    return ql.GeneralizedBlackScholesProcess(
        ql.makeQuoteHandle(asset["spot"]),
        flat_curve(asset["dividend"]),
        flat_curve(rate),
        ql.BlackVolTermStructureHandle(unused),
        ql.LocalVolTermStructureHandle(surface),
    )


def main():
    params = json.loads(Path(sys.argv[1]).read_text())["params"]
    call, n = params["instruments"][0], len(params["assets"])
    ql.Settings.instance().evaluationDate = TODAY

    correlation = [[1 if i == j else params["correlation"] for j in range(n)] for i in range(n)]
    processes = ql.StochasticProcessArray(
        [process_of(a, params["rate"]) for a in params["assets"]], correlation
    )
    payoff = ql.AverageBasketPayoff(ql.PlainVanillaPayoff(ql.Option.Call, call["strike"]), call["weights"])
    option = ql.BasketOption(payoff, ql.EuropeanExercise(TODAY + round(365 * call["maturity"])))
    steps = round(params["steps_per_year"] * call["maturity"])
    option.setPricingEngine(
        ql.MCEuropeanBasketEngine(processes, "pseudorandom", steps, requiredSamples=params["paths"], seed=1)
    )

    start = time.perf_counter()
    price = option.NPV()
    print(json.dumps({"price": price, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
