"""How the interest rate of Aiyagari's economy falls as households grow more cautious."""

import throng

spec = {
    "kind": "economy",
    "params": {"market": "capital", "income": {"persistence": 0.6, "std": 0.4}},
}

with throng.local() as client:
    sweep = client.submit_sweep(spec, {"/params/risk_aversion": [1, 3, 5]}).wait()
    print(sweep.table(["interest_rate", "distribution.asset_gini"]).to_string(index=False))
