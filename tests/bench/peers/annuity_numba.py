"""The annuity recursion in Numba, on one core, with Throng's own scenarios.

The innermost loop runs over a block of scenarios, and is vectorised. A policy's fund mix is worked out once
for all its cohorts, those that still wait are carried as one, and a block whose accounts are all spent is
finished as a level pension. It gives present values but no cash flows, and its time leaves out the reading.
"""

from collections import namedtuple

import numpy as np
from annuity_tables import MAX_AGE, read_portfolio
from numba import njit, uint64
from philox import uniform, words
from scipy.special import ndtri
from timing import read_spec, report

LANES = 40
TINY = 1e-100  # divides in place of an empty account
# Where each row starts in a cohort's state. One flat array lets the compiler see that rows do not overlap.
ACCOUNT, BASE, BALANCE, DEATH_BASE, IN_FORCE, RATE, CLAIMS, FEES, STATE_SIZE = range(0, 9 * LANES, LANES)

Terms = namedtuple("Terms", "step value ratchets anniversary kept death lapse idle_rate guaranteed excess")
Steps = namedtuple("Steps", "count growth discounts pensions")
tuned = njit(fastmath=True, error_model="numpy")
inlined = njit(fastmath=True, error_model="numpy", forceinline=True)


@njit
def uniforms(scenarios, count, seed):
    drawn = np.empty((scenarios, count))
    for scenario in range(scenarios):
        for i in range(count // 4):
            for j, word in enumerate(words(scenario, i, 0, seed)):
                drawn[scenario, 4 * i + j] = uniform(word)
    return drawn


def make_market(params, seed, blocks, months):
    """The funds' growth after fees, as [block][month][fund][lane], and the discount factors."""
    times, rates = np.array([(0, 0)] + [(row["time"], row["rate"]) for row in params["rate"]]).T
    ends = np.arange(months + 1) / 12
    interest = np.where(ends > times[-1], rates[-1] * ends, np.interp(ends, times, rates * times))
    volatility, fee = np.array([(fund["volatility"], fund["fee"]) for fund in params["funds"]]).T
    loadings = volatility[:, None] * np.linalg.cholesky(params["correlation"]) / 12**0.5
    normals = ndtri(uniforms(blocks * LANES, months * len(fee), seed)).reshape(blocks, LANES, months, -1)
    drift = np.diff(interest)[:, None] - (volatility**2 / 2 + fee) / 12
    growth = np.exp(drift + normals @ loadings.T)
    return np.ascontiguousarray(growth.transpose(0, 2, 3, 1)), np.exp(-interest[1:])


@tuned
def mix_funds(holdings, rebalance, funds, levels, count, growth):
    """The account's growth in each step. `levels` is the funds' growth since the valuation."""
    source, shares, before = funds if rebalance else levels, holdings / holdings.sum(), np.ones(LANES)
    for step in range(count):
        for lane in range(LANES):
            growth[step, lane] = shares[0] * source[step, 0, lane]
        for fund in range(1, len(shares)):
            share = shares[fund]
            for lane in range(LANES):
                growth[step, lane] += share * source[step, fund, lane]
        for lane in range(0 if rebalance else LANES):
            growth[step, lane], before[lane] = growth[step, lane] / before[lane], growth[step, lane]


@inlined
def advance(state, growth, plan, terms, rollup, with_excess, with_rises):
    """One month of a block. Callers give the last two as constants, so the usual month has neither part."""
    is_gmwb, is_none, (simple, compound, credit) = plan.gmwb, plan.none, rollup
    account_fee = (1 - terms.kept) * plan.account * plan.rider_fee / (plan.base_fee + plan.rider_fee)
    guarantee_fee = 0.0 if plan.account else plan.rider_fee / 12
    slope, floor, cap = plan.lapse_slope, plan.lapse_floor, plan.lapse_cap
    intercept, withdrawing_lapse = 1 + slope * plan.lapse_trigger, terms.lapse * plan.withdrawal_lapse_factor
    death_rise = 1 + plan.death_rollup_rate * terms.anniversary
    death_ratchet, when_empty = plan.death_ratchet * terms.anniversary, np.float64(terms.idle_rate > 0)

    for i in range(LANES):
        account, base, balance = state[ACCOUNT + i], state[BASE + i], state[BALANCE + i]
        death_base, in_force, rate = state[DEATH_BASE + i], state[IN_FORCE + i], state[RATE + i]
        rate = max(rate, terms.idle_rate if account + rate == 0 else 0.0)
        taken = rate * base * (when_empty if account == 0 else terms.guaranteed)
        taken = min(taken, balance) if is_gmwb else taken

        account *= growth[terms.step, i]
        fee = account * account_fee
        account = account * terms.kept - taken
        shortfall, account = max(-account, 0.0), max(account, 0.0)
        balance, death_base = max(balance - taken, 0.0), max(death_base - taken, 0.0)
        if with_excess:
            left = 1 - min(terms.excess * rate * base, account) / max(account, TINY)
            account, base, balance, death_base = (
                account * left,
                base * left,
                balance * left,
                death_base * left,
            )

        charge = min(guarantee_fee * (balance if is_gmwb else death_base if is_none else base), account)
        account -= charge
        if with_rises:
            risen = max(base * compound + simple, credit) if rate == 0 else base
            risen = max(risen, account * terms.ratchets)
            base, balance = risen, balance + risen - base
            death_base = max(death_base * death_rise, account * death_ratchet)

        claim = (1 - terms.death) * shortfall + terms.death * max(death_base - account, 0.0)
        state[CLAIMS + i] += terms.value * in_force * claim
        state[FEES + i] += terms.value * in_force * (fee + charge)
        moneyness = (balance if is_gmwb else death_base if is_none else base) / max(account, TINY)
        lapse = min(max(intercept - slope * moneyness, floor), cap) if account > 0 else 0.0
        in_force *= (1 - terms.death) * (1 - lapse * (withdrawing_lapse if rate > 0 else terms.lapse))
        state[ACCOUNT + i], state[BALANCE + i], state[DEATH_BASE + i] = account, balance, death_base
        state[IN_FORCE + i], state[RATE + i] = in_force, rate
        if with_excess or with_rises:
            state[BASE + i] = base


@inlined
def is_spent(state):
    left = 0.0
    for i in range(LANES):
        left += state[ACCOUNT + i] + state[DEATH_BASE + i] + (state[RATE + i] == 0)
    return left == 0


@inlined
def rollup_of(plan, premium, year):
    """What an anniversary adds to a waiting cohort's base, multiplies it by, and raises it to."""
    rate = plan.rollup_rate if year < plan.rollup_years else 0.0
    credit = plan.credit_multiple * premium if year + 1 == plan.credit_year else 0.0
    return (rate * premium, 1.0, credit) if plan.simple else (0.0, 1 + rate, credit)


@tuned
def project(state, first, end, utilization, weight, policy, portfolio, steps):
    """Takes a cohort through the steps from `first` up to `end`. A cohort that waits has no utilization."""
    plan, growth, discounts = portfolio.plans[policy.plan], steps.growth, steps.discounts
    kept = np.exp(-(plan.base_fee + plan.account * plan.rider_fee) / 12)
    ratchet, step = int(plan.ratchet_months), first
    while step < end:
        year = (policy.duration + step) // 12
        age = policy.issue_age + year
        has_income = (plan.gmwbl or plan.gmwb) and age >= plan.income_age
        if plan.gmwbl and has_income and end == steps.count and is_spent(state):
            for i in range(LANES):
                pension = state[IN_FORCE + i] * state[RATE + i] * state[BASE + i]
                state[CLAIMS + i] += weight * pension * steps.pensions[step]
            return
        death = portfolio.deaths[policy.female, age, year - policy.duration // 12]
        lapse = portfolio.lapses[policy.plan, year + 1]
        idle_rate = portfolio.withdrawal_rates[policy.plan, age] if has_income else 0.0
        guaranteed = min(utilization, 1.0) if has_income else 0.0
        year_end = 12 * (year + 1) - policy.duration
        for month in range(step, min(year_end, end)):
            anniversary = month + 1 == year_end
            ratchets = ratchet > 0 and (policy.duration + month + 1) % ratchet == 0
            rollup = rollup_of(plan, policy.premium, year) if anniversary else (0.0, 1.0, 0.0)
            rates = kept, death, lapse, idle_rate, guaranteed, utilization - guaranteed
            terms = Terms(uint64(month), weight * discounts[month], ratchets, anniversary, *rates)
            if (anniversary or ratchets) and age < plan.stop_age:
                advance(state, growth, plan, terms, rollup, True, True)
            elif utilization > guaranteed:
                advance(state, growth, plan, terms, rollup, True, False)
            else:
                advance(state, growth, plan, terms, rollup, False, False)
        step = year_end


@tuned
def finish(state, first, utilization, weight, policy, portfolio, steps, totals):
    """Takes a cohort to the policy's end, pays what is due at maturity, and adds up its present values."""
    plan = portfolio.plans[policy.plan]
    project(state, first, steps.count, utilization, weight, policy, portfolio, steps)
    for i in range(LANES):
        totals[0, i] += state[CLAIMS + i]
        totals[1, i] += state[FEES + i]
    if not (plan.gmwb or plan.gmab):
        return
    year = (policy.duration + steps.count - 1) // 12
    for i in range(LANES):
        account, owed = state[ACCOUNT + i], state[(BALANCE if plan.gmwb else BASE) + i]
        # The last step's lapses have been taken out already, but they come after maturity.
        factor = 1 - plan.lapse_slope * (owed / max(account, TINY) - plan.lapse_trigger)
        lapse = min(max(factor, plan.lapse_floor), plan.lapse_cap) * portfolio.lapses[policy.plan, year + 1]
        lapse *= (account > 0) * (plan.withdrawal_lapse_factor if state[RATE + i] > 0 else 1.0)
        survivors = weight * state[IN_FORCE + i] / (1 - lapse)
        totals[0, i] += steps.discounts[steps.count - 1] * survivors * max(owed - account, 0.0)


@tuned
def value_policy(policy, account, portfolio, steps, totals):
    plan, waiting = portfolio.plans[policy.plan], np.zeros(STATE_SIZE)
    waiting[ACCOUNT:BASE], waiting[BASE:DEATH_BASE], waiting[IN_FORCE:RATE] = account, policy.premium, 1
    waiting[DEATH_BASE:IN_FORCE] = policy.premium * plan.death_benefit
    step, weight = 0, 1.0
    for cohort in portfolio.cohorts[policy.first_cohort : policy.last_cohort + 1]:
        start = 12 * cohort.start_year - policy.duration
        if start >= steps.count:
            break
        project(waiting, step, start, 0.0, weight, policy, portfolio, steps)
        step, weight, state = start, weight - cohort.weight, waiting.copy()
        age = max(policy.issue_age + cohort.start_year, int(plan.income_age))
        for i in range(LANES):
            state[RATE + i] = state[RATE + i] or portfolio.withdrawal_rates[policy.plan, age]
        state[CLAIMS:] = 0
        finish(state, start, cohort.utilization, cohort.weight, policy, portfolio, steps, totals)
    if weight < 1e-12:  # Every cohort has started, so only the flows so far count.
        step, weight = steps.count, 0.0
    finish(waiting, step, 0.0, weight, policy, portfolio, steps, totals)


@tuned
def pension_values(policy, deaths, discounts, count):
    """For each step, the present value of 1 a month from then on, to one who is alive at its start."""
    values = np.zeros(count + 1)
    for step in range(count - 1, -1, -1):
        year = (policy.duration + step) // 12
        death = deaths[policy.female, policy.issue_age + year, year - policy.duration // 12]
        values[step] = (1 - death) * (discounts[step] + values[step + 1])
    return values


@tuned
def value_portfolio(portfolio, funds, levels, discounts):
    """Present values of claims and of rider fees, as [block][flow][lane]."""
    totals, growth = np.zeros((len(funds), 2, LANES)), np.empty((len(discounts), LANES))
    counts, pensions = [], []
    for policy in portfolio.policies:
        years = min(MAX_AGE - policy.issue_age, int(portfolio.plans[policy.plan].term_years))
        counts.append(12 * years - policy.duration)
        pensions.append(pension_values(policy, portfolio.deaths, discounts, counts[-1]))
    for block in range(len(funds)):
        for i, policy in enumerate(portfolio.policies):
            holdings, rebalance = portfolio.holdings[i], portfolio.plans[policy.plan].rebalance > 0
            mix_funds(holdings, rebalance, funds[block], levels[block], counts[i], growth)
            steps = Steps(counts[i], growth, discounts, pensions[i])
            value_policy(policy, holdings.sum(), portfolio, steps, totals[block])
    return totals


def value(params, seed, portfolio, scenarios):
    months = 12 * (MAX_AGE - portfolio.policies["issue_age"].min())
    funds, discounts = make_market(params, seed, -(-scenarios // LANES), months)
    totals = value_portfolio(portfolio, funds, funds.cumprod(axis=1), discounts)
    claims, fees = totals.transpose(1, 0, 2).reshape(2, -1)[:, :scenarios].mean(axis=1)
    return {"pv_claims": claims, "pv_fees": fees}


if __name__ == "__main__":
    params, seed = read_spec()
    portfolio = read_portfolio(params)
    report(
        lambda: value(params, seed, portfolio, 1),
        lambda: value(params, seed, portfolio, params["scenarios"]["count"]),
    )
