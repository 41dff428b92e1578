"""A call on a basket of three shares, with its Greeks. The correlations are a DataFrame."""

import pandas as pd

import throng

spots = {"ACME": 100, "BOLT": 95, "CORE": 105}
correlation = pd.DataFrame(
    [[1, 0.5, 0.3], [0.5, 1, 0.4], [0.3, 0.4, 1]], index=list(spots), columns=list(spots)
)
spec = {
    "kind": "basket",
    "params": {
        "assets": [{"name": name, "spot": spot, "volatility": 0.2} for name, spot in spots.items()],
        "correlation": correlation,
        "rate": 0.03,
        "instruments": [{"strike": 100, "maturity": 1}],
    },
}

with throng.local() as client:
    result = client.run(spec)
    print(f"price {result.summary['price']:.3f} ± {result.summary['price_stderr']:.3f}")
    print(result.series("greeks", columns=["input", "name", "other", "value", "stderr"]))
