"""Fits one asset's quotes by QuantLib's Andreasen-Huge, and prints each quote's fitted volatility.

The grid, splines and optimiser are QuantLib's defaults. Each quote is fitted as its out-of-the-money option.
"""

import json
import sys
import time
from pathlib import Path

import QuantLib as ql
from basket_quantlib import TODAY, flat_curve


def calibration_set(quotes):
    options = ql.CalibrationSet()
    for quote in quotes:
        payoff = ql.PlainVanillaPayoff(ql.Option.Call, quote["strike"])
        option = ql.VanillaOption(payoff, ql.EuropeanExercise(TODAY + round(365 * quote["time"])))
        options.push_back((option, ql.SimpleQuote(quote["volatility"])))
    return options


def main():
    params = json.loads(Path(sys.argv[1]).read_text())["params"]
    asset = params["assets"][0]
    quotes = asset["implied_volatility"]
    ql.Settings.instance().evaluationDate = TODAY

    method = ql.AndreasenHugeVolatilityInterpl
    market = ql.makeQuoteHandle(asset["spot"]), flat_curve(params["rate"]), flat_curve(0)
    fit = method(calibration_set(quotes), *market, method.CubicSpline, method.CallPut)

    start = time.perf_counter()
    fit.calibrationError()
    seconds = time.perf_counter() - start

    surface = ql.AndreasenHugeVolatilityAdapter(fit)
    fitted = [surface.blackVol(quote["time"], quote["strike"], True) for quote in quotes]
    print(json.dumps({"fitted": fitted, "seconds": seconds}))


if __name__ == "__main__":
    main()
