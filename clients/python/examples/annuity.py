"""The value of a withdrawal guarantee on four policies, which are a DataFrame."""

import pandas as pd

import throng

policies = pd.DataFrame(
    {
        "id": ["A-1", "A-2", "A-3", "A-4"],
        "issue_age": [55, 60, 65, 70],
        "account_value": [100_000, 250_000, 80_000, 120_000],
    }
)
plan = {"rider": "gmwb", "term_years": 10, "withdrawal_rate": "10%", "rider_fee": "0.8%"}
spec = {"kind": "annuity", "params": {"policies": policies, "plans": [plan]}}

with throng.local() as client:
    result = client.run(spec)
    print(result.series("policies", columns=["id", "pv_claims", "pv_fees", "pv_net", "pv_net_stderr"]))
    print(result.series("cte"))
