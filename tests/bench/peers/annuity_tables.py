"""Reads the benchmark's annuity spec into the arrays of annuity_numba.py. Steps are monthly, to age 120."""

import csv
from collections import namedtuple

import numpy as np

MAX_AGE = 120
NEVER = 10_000
WORDS = {"yes": 1, "no": 0, "Y": 1, "N": 0}
PLAN_DEFAULTS = {
    "term_years": NEVER,
    "base_fee": 0,
    "rider_fee": 0.01,
    "withdrawal_rate": 0.05,
    "income_age": 0,
    "rollup_rate": 0,
    "rollup_years": 10,
    "credit_year": 0,
    "credit_multiple": 2,
    "ratchet_months": 0,
    "stop_age": 130,
    "death_benefit": 0,
    "death_rollup_rate": 0,
    "death_ratchet": 0,
    "rebalance": 0,
    "lapse_rate": 0,
    "lapse_slope": 1.25,
    "lapse_trigger": 1.1,
    "lapse_floor": 0.5,
    "lapse_cap": 1,
    "withdrawal_lapse_factor": 1,
}
PLAN_FLAGS = {
    "gmwbl": "rider",
    "gmwb": "rider",
    "gmab": "rider",
    "none": "rider",
    "account": "fee_basis",
    "simple": "rollup_type",
}
PLAN = np.dtype([(name, "f8") for name in PLAN_DEFAULTS] + [(name, "?") for name in PLAN_FLAGS], align=True)
POLICY = np.dtype(
    [(name, "i8") for name in ("plan", "female", "issue_age", "duration", "first_cohort", "last_cohort")]
    + [("premium", "f8")]
)
COHORT = np.dtype([("start_year", "i8"), ("utilization", "f8"), ("weight", "f8")])

Portfolio = namedtuple("Portfolio", "plans policies holdings cohorts deaths lapses withdrawal_rates")


def value_of(cell):
    try:
        return float(cell[:-1]) / 100 if cell.endswith("%") else float(cell)
    except ValueError:
        return WORDS.get(cell, cell)


def rows_of(table):
    rows = table if isinstance(table, list) else csv.DictReader(table["text"].splitlines())
    return [{name: value_of(str(cell)) for name, cell in row.items() if cell != ""} for row in rows]


def banded(rows, plan, threshold, rate):
    """A plan's rate at each age or policy year."""
    rates = np.full(MAX_AGE + 2, plan[rate], float)
    own = [row for row in rows if row.get("plan") == plan["plan"]]
    for row in sorted(own or [row for row in rows if "plan" not in row], key=lambda row: row[threshold]):
        rates[int(row[threshold]) :] = row["rate"]
    return rates


def monthly(yearly_rate):
    return 1 - (1 - yearly_rate) ** (1 / 12)


def death_rates(mortality):
    """Makeham's monthly rates, by sex, age, and years since the valuation."""
    ages = np.arange(MAX_AGE)
    yearly = 1 - np.exp(-0.00022 - 2.7e-6 * 1.124**ages * 0.124 / np.log(1.124))
    falls = mortality["male_improvement"], mortality["female_improvement"]
    return monthly(np.array([np.outer(yearly, (1 - fall) ** ages) for fall in falls]))


def cohorts_of(policy, plan, rules):
    """In the order in which they start to withdraw."""
    if plan["rider"] in ("gmab", "none"):
        return [(NEVER, 1, 1)]
    age, found = policy["issue_age"], []
    for rule in rules:
        start = NEVER if rule.get("never") else max(rule.get("wait_years", 0), rule.get("start_age", 0) - age)
        fits_age = rule.get("issue_age_min", 0) <= age <= rule.get("issue_age_max", 130)
        if fits_age and rule["qualified"] == policy["qualified"] and 12 * start >= policy["duration_months"]:
            found.append((start, rule.get("utilization", 1), rule["weight"]))
    total = sum(weight for _, _, weight in found)
    return sorted((start, utilization, weight / total) for start, utilization, weight in found)


def plan_record(plan):
    flags = [plan.get(column) == word for word, column in PLAN_FLAGS.items()]
    return (*(plan[name] for name in PLAN_DEFAULTS), *flags)


def read_portfolio(params):
    plans = [PLAN_DEFAULTS | row for row in rows_of(params["plans"])]
    rules, rows = rows_of(params["cohorts"]), rows_of(params["policies"])
    names, policies, cohorts = [plan["plan"] for plan in plans], [], []
    for row in rows:
        plan, first = names.index(row["plan"]), len(cohorts)
        cohorts += cohorts_of(row, plans[plan], rules)
        life = row["sex"] == "F", row["issue_age"], row["duration_months"]
        policies.append((plan, *life, first, len(cohorts) - 1, row["premium"]))

    lapses, withdrawals = rows_of(params["lapse_rates"]), rows_of(params["withdrawal_rates"])
    return Portfolio(
        np.array([plan_record(plan) for plan in plans], PLAN),
        np.array(policies, POLICY),
        np.array([[row[f"fund_{fund['name']}"] for fund in params["funds"]] for row in rows]),
        np.array(cohorts, COHORT),
        death_rates(params["mortality"]),
        monthly(np.array([banded(lapses, plan, "from_year", "lapse_rate") for plan in plans])),
        np.array([banded(withdrawals, plan, "from_age", "withdrawal_rate") for plan in plans]) / 12,
    )
