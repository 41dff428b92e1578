# `make docs` writes this from schema/.
# fmt: off
# ruff: noqa: E501, RUF001, RUF002
"""The fields of each kind's spec, for editors and type checkers. At run time each class is a plain dict."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd
from numpy.typing import NDArray
from typing_extensions import Required, TypedDict

File = os.PathLike[str] | pd.DataFrame | Mapping[str, Any]
Table = File | Sequence[Mapping[str, Any]]


class AnnuityMortality(TypedDict, total=False):
    """Yearly death rates. Without a table they follow Makeham's law."""
    table: Table
    """For both sexes: `age` with `rate`, or with `male` and `female`; or the SOA's CSV or XTbML
    download."""
    male: Table
    """`age`, `rate`; or the SOA's CSV or XTbML download."""
    female: Table
    """`age`, `rate`; or the SOA's CSV or XTbML download."""
    columns: Mapping[str, str]
    """The tables' own header for `age`, `rate`, `male` or `female`."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """Headers of these tables that are not data of ours; or true for all that are not read."""
    per: int
    """The lives that the tables' death rates are for: 1000 for rates per mille. Default: 1."""
    makeham: Sequence[float] | NDArray[Any]
    """a, b and c of the force of mortality a + b c^x. Without it or a table: 0.00022, 2.7e-6, 1.124."""
    male_improvement: float | str | Table
    """The yearly fall in death rates: one number, or a table by age, or by age and calendar year. Above
    0.1 it needs its % sign. 0 if left out."""
    female_improvement: float | str | Table
    """The yearly fall in death rates: one number, or a table by age, or by age and calendar year. Above
    0.1 it needs its % sign. 0 if left out."""
    table_year: int
    """The year that the death rates are of, from which they improve."""
    improvement_years: int
    """Years of improvement up to the valuation. A table that improves needs this or `table_year`."""
    multiplier: float
    """Scales every death rate. Default: 1."""


class AnnuityScenariosRates(TypedDict, total=False):
    """Stochastic short rates, fitted to the curve `rate`, for a built-in model."""
    model: Required[Literal['hull_white']]
    """The short rate's model."""
    reversion: Required[float]
    """The yearly speed at which the short rate reverts."""
    volatility: Required[float | str]
    """Of the short rate, in absolute terms: 0.01 is 100 basis points a year. Above 0.05 it needs its %
    sign."""
    correlation: float | Mapping[str, float]
    """Of the rate's shock with each fund's: one number, or an object by fund, in which a fund that is
    left out has 0. Default: 0."""


class AnnuityScenarios(TypedDict, total=False):
    """The funds' returns."""
    model: Literal['lognormal', 'regime_switching', 'file']
    """Where they come from. Default: 'lognormal'."""
    count: int
    """1,000 if left out; for a file, all that it has."""
    periods_per_year: Literal[12, 4, 2, 1]
    """A multiple of `steps_per_year`. If left out, the same for `lognormal` and 12 otherwise."""
    generator: Literal['philox', 'mt19937']
    """The random numbers of a built-in model. Default: 'philox'."""
    switch: Sequence[float] | NDArray[Any]
    """The chances in a period of moving from regime 1 to 2, and from 2 to 1. If left out, 0.0398 and
    0.3798 a month."""
    rates: AnnuityScenariosRates
    """Stochastic short rates, fitted to the curve `rate`, for a built-in model."""
    values: Literal['return', 'log_return', 'factor', 'index']
    """What a file holds for each period. A factor is 1 plus the return. An index starts at period 0.
    Default: 'return'."""
    extend: Literal['repeat']
    """How to go on past a file's end: `repeat` cycles each scenario's growth and rates."""
    first_period: Literal[0, 1]
    """The period of a wide file's first column of returns or factors. If left out, its numbers show
    which."""
    columns: Mapping[str, str]
    """The long file's own header for `scenario`, `period`, `rate` or a fund."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """Headers of the long file that are not data of ours; or true for all that are not read."""
    table: Table
    """A long file: `scenario`, `period`, a column for each fund, and perhaps `rate`."""
    tables: Mapping[str, File]
    """Wide files, by fund name or `rate`: no header, a row for each scenario, a column for each
    period."""


class AnnuityAuditItem(TypedDict, total=False):
    """One policy in one scenario."""
    policy: Required[str | int]
    """Its id."""
    scenario: int
    """From 1. Default: 1."""
    cohort: int
    """Its row in `cohorts`, or 0 for the policy's own. All of them if left out."""


class AnnuityParams(TypedDict, total=False):
    """Values variable annuity guarantees by projecting each withdrawal cohort of each policy through
    every scenario."""
    policies: Required[Table]
    """The in-force file: up to 10,000,000 rows."""
    columns: Mapping[str, str]
    """The policy file's own header for any of our column names, and the plans' for `rider`."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """Headers that are not data of ours, in `policies` and the tables beside it; or true for all that
    are not read."""
    plans: Table
    """Riders, fees and behaviour by plan: up to 1,000 rows. Without it there is one plan, `default`."""
    cohorts: Table
    """When policyholders begin to withdraw, and how much: up to 100,000 rows."""
    withdrawal_rates: Table
    """`plan`, `from_age`, `rate`: the guaranteed yearly share of the benefit base."""
    lapse_rates: Table
    """`plan`, `from_year`, `rate`: the yearly lapse rate before its dynamic factor."""
    valuation_date: str
    """YYYY-MM-DD. Required with an issue date, a maturity date or `mortality.table_year`."""
    age_basis: Literal['last', 'nearest']
    """The birthday from which an issue age is worked out. If left out, the one that the SOA's download
    of death rates states, or else `last`."""
    date_order: Literal['dmy', 'mdy']
    """Settles dates like 03/04/2020."""
    skip_expired: bool
    """List policies with no step left in the series `excluded`, instead of refusing the file. Default:
    False."""
    steps_per_year: Literal[12, 4, 2, 1]
    """Steps of the projection in a year. Default: 12."""
    years: int
    """The most years to project. It warns if guarantees are still in force. Default: 120."""
    max_age: int
    """The age at which every policy ends. Default: 120."""
    rate: float | str | Table
    """The yearly interest rate, or a zero curve of `time` and `rate`. Above 0.2 it needs its % sign.
    0.03 if left out."""
    compounding: Literal['continuous', 'annual']
    """Of `rate` and of a scenario file's rates. Default: 'continuous'."""
    funds: Table
    """Up to 32 rows: `name`, `fee`, `volatility`, `drift`, `volatility_2`, `drift_2`. Without it there
    is one fund, `equity`."""
    fund_map: Table
    """The funds that policies hold, as mixes of `funds`: up to 256 rows of `fund`, `fee`, and a weight
    under each name in `funds`."""
    correlation: float | Sequence[Sequence[float] | NDArray[Any] | Mapping[str, Any]] | NDArray[Any] | pd.DataFrame | File
    """Between funds: one number for all pairs, a matrix, or a table by fund name. Required for several
    funds, unless scenarios come from a file."""
    mortality: AnnuityMortality
    """Yearly death rates. Without a table they follow Makeham's law."""
    scenarios: AnnuityScenarios
    """The funds' returns."""
    greeks: Sequence[str] | NDArray[Any]
    """Any of `delta`, `delta_FUND`, `gamma`, `rho` and `vega`. Default: []."""
    key_rates: Sequence[float] | NDArray[Any]
    """Rising times, in years, among which to split `rho`. Default: []."""
    stresses: Table
    """Up to 256 rows, each the valuation again: `name`, `funds`, `fund_NAME`, `rate`, `volatility`,
    `mortality`, `lapse`."""
    fair_fee: bool
    """Find for each plan the rider fee at which its net value is 0. Default: False."""
    audit: Sequence[AnnuityAuditItem] | pd.DataFrame
    """Policies to trace step by step, in the series `audit` and the workbook `audit.xlsx`. Default:
    []."""
    cte_levels: Sequence[float] | NDArray[Any]
    """Levels of the conditional tail expectations. Default: [0.7, 0.98]."""
    cashflow_period: Literal['year', 'step']
    """What a row of the series `cashflows` covers. Default: 'year'."""
    sort: bool
    """Project like policies together. False keeps the file's order, to measure what that is worth.
    Default: True."""


class AnnuitySpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['annuity']]
    """What to simulate."""
    name: str
    """A label for people."""
    seed: int
    """The key of every random draw. Default: 1."""
    precision: Literal['f64', 'f32']
    """The width of floating-point numbers on the device. Each kind says what f32 changes. Default:
    'f64'."""
    priority: int
    """Higher goes ahead of your other jobs, even running ones. An admin's also goes ahead of other
    owners'. Default: 0."""
    device: str
    """`any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: AnnuityParams
    """The kind's own fields."""


class BasketAsset(TypedDict, total=False):
    name: str
    """By default `asset_0`, `asset_1`, ..."""
    spot: Required[float]
    """Today's price."""
    volatility: float | Table
    """A flat volatility. An asset has this or one of the next two; a table here is refused, since it
    could be either."""
    local_volatility: Table
    """A full grid of up to 128 times by 128 spots: the columns `time`, `spot` and `volatility`, or a
    matrix with times down and spots across."""
    implied_volatility: Table
    """Up to 5,000 Black-Scholes quotes: the columns `time`, `strike` and `volatility`, or `bid` and
    `ask` in its place; or a matrix with times down and strikes across, which may have blanks."""
    strike_basis: Literal['absolute', 'spot', 'forward']
    """What the quotes' strikes are: prices, or multiples of the spot or of the forward. By default
    `absolute`."""
    dividend: float | Table
    """The continuous dividend yield, or a curve of them like `rate`. Default: 0."""
    cash_dividends: Table
    """Up to 1,000 rows of `time` and `amount`. The spot falls by each, before any fixing at that time.
    Those up to today are ignored. None by default."""


class BasketInstrumentBarrier(TypedDict, total=False):
    """A knock-out or knock-in. None by default."""
    type: Required[Literal['up_out', 'down_out', 'up_in', 'down_in']]
    """Which way the underlying must cross, and what that does."""
    level: Required[float]
    """In the underlying's units."""
    dates: Required[int | Sequence[float | str] | NDArray[Any] | pd.DataFrame | str]
    """When it is watched: a count or increasing times, as for `fixings`; `daily`, on each weekday, or
    252 times a year without a `valuation_date`; or `continuous`, on one asset."""
    rebate: float
    """Paid when a knock-out is hit, or at the maturity if a knock-in never was. Not owed with `hit`. 0
    by default."""
    smoothing: float
    """The width of a ramp at the level, as an overhedge. By default, or with 0, the level is sharp."""
    hit: bool
    """Whether it has been touched already. Required if the underlying is past the level today, and
    otherwise false by default."""


class BasketInstrument(TypedDict, total=False):
    name: str
    """By default `instrument_0`, `instrument_1`, ..."""
    payoff: Literal['call', 'put', 'digital_call', 'digital_put', 'script']
    """What is paid on the mean of the fixings. A digital pays 1, and a script what its `source` says.
    Default: 'call'."""
    underlying: Literal['basket', 'best_of', 'worst_of']
    """The sum of weight times spot, or the largest or smallest of those among the assets whose weight
    is not 0. Default: 'basket'."""
    asset: str
    """The name of the one underlying asset, in place of `weights`. None by default."""
    weights: Sequence[float] | NDArray[Any] | str
    """One for each asset, of any sign, not all 0. By default 1/n each for a basket, and otherwise 1."""
    strike: float
    """In the underlying's units, of any sign. Required, except for a script."""
    maturity: float | str
    """When it pays: years, a tenor such as `6M`, or a date. Required, except for a script that lists
    its dates."""
    fixings: int | Sequence[float | str] | NDArray[Any] | pd.DataFrame | str
    """The times whose underlyings are averaged: a count, spread evenly up to the maturity, increasing
    times, or `daily`. None only with `past_fixings`. Default: 1."""
    past_fixings: Sequence[float] | NDArray[Any] | str
    """Values of the underlying that are already fixed, and count in the mean. None by default."""
    smoothing: float
    """For a digital, the width of a ramp that replaces its jump, as an overhedge. By default, or with
    0, the jump is sharp."""
    barrier: BasketInstrumentBarrier
    """A knock-out or knock-in. None by default."""
    barrier_type: Any
    """`barrier.type`, as a table's column."""
    barrier_level: Any
    """`barrier.level`, as a table's column."""
    barrier_dates: Any
    """`barrier.dates`, as a table's column."""
    barrier_rebate: Any
    """`barrier.rebate`, as a table's column."""
    barrier_smoothing: Any
    """`barrier.smoothing`, as a table's column."""
    barrier_hit: Any
    """`barrier.hit`, as a table's column."""
    source: str | File
    """A script's text, or a file that holds it. Required for a script."""
    inputs: Mapping[str, Any]
    """What a script's `input(:name, Type)` reads, by name. None by default."""
    dates: int | Sequence[float | str] | NDArray[Any] | pd.DataFrame | str
    """The dates of a script's path, as for `fixings`. Required for a script."""
    quantity: float
    """How many the book holds; negative if sold. Default: 1."""
    target: float
    """The price to be matched. Required for the objective `least_squares`."""
    target_weight: float
    """The weight of its squared miss. Default: 1."""


class BasketParams(TypedDict, total=False):
    """Monte Carlo prices of options on correlated assets under local volatility, with every first-order
    Greek from one adjoint sweep."""
    valuation_date: str
    """Today, as YYYY-MM-DD. With it any time may be a date, at 365 days a year. None by default."""
    assets: Required[Sequence[BasketAsset] | pd.DataFrame | File]
    """What the instruments are written on: a list, or a CSV or .xlsx file with a row for each."""
    rate: float | Table
    """The continuously compounded interest rate, or a zero curve with the columns `time` and `rate`.
    Default: 0."""
    correlation: float | Sequence[Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame | Table
    """Required for two or more assets: one number for all pairs, an array of rows, or a table with a
    column of asset names and a column for each asset."""
    interpolation: Literal['linear', 'spline']
    """How a local volatility runs between its spots, in the logarithm of the spot. Default:
    'linear'."""
    quote_tolerance: float
    """The most by which the fit may miss a quote within two standard deviations of the forward. Past it
    the quote is set aside or, within one deviation, the job is refused. Default: 0.01."""
    sticky: Literal['strike', 'moneyness']
    """What a spot's move leaves fixed, for delta and gamma: each surface's strikes, or their ratios to
    the spot. Default: 'strike'."""
    instruments: Required[Sequence[BasketInstrument] | pd.DataFrame | File]
    """The book: a list, or a CSV or .xlsx file with a row for each. It may have 200,000 distinct
    dates."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """The columns of those two files that are not terms, or true for all that are not read. Any other
    that looks like one is refused. None by default."""
    steps_per_year: float
    """The least number of time steps a year; 0 steps straight from date to date. By default they are as
    short as the surfaces need, where they need them. A job has at most 10,000 steps, and one more for
    each date after its first."""
    paths: int
    """Rounded up to a multiple of 128. With `target_stderr`, the most that may run. By default 131,072,
    or more if a target or a very large variance needs them."""
    target_stderr: float
    """Stops after the first round whose `price_stderr` is at most this. None by default."""
    sampler: Literal['random', 'sobol']
    """Philox draws, or shifted Sobol points with a Brownian bridge. Default: 'random'."""
    antithetic: bool
    """Runs each draw twice, the second time with its sign changed. A pair counts as two paths. Default:
    False."""
    objective: Literal['price', 'square', 'least_squares']
    """What the Greeks are derivatives of: the book's price, its square, or the weighted squared misses
    of the instruments' targets. Default: 'price'."""
    adjoint: Literal['auto', 'none', 'early', 'pathwise', 'checkpoint', 'plain']
    """How the Greeks are found; `none` gives prices only. `auto` is `early` for the objective `price`,
    and otherwise `pathwise`. Default: 'auto'."""
    instrument_greeks: bool
    """Adds each instrument's own delta and vega. Needs an adjoint and the objective `price`. Default:
    False."""
    gamma: bool
    """Adds the matrix of second derivatives by the spots, at two more passes for each asset. Needs an
    adjoint and the objective `price`. Default: False."""
    gamma_size: float
    """The share of a spot by which gamma moves it each way. By default it follows the standard
    deviation to the nearest date, up to 0.01."""
    bump: Sequence[Literal['spot', 'rate', 'dividend', 'correlation', 'strike', 'barrier', 'weight', 'volatility', 'cash_dividend', 'script']] | NDArray[Any] | Literal['all']
    """The kinds of input whose Greeks are checked by central differences, at two more passes for each
    input. Default: []."""
    bump_size: float
    """A bump's step, as a share of the input's size or of 0.1, whichever is larger. By default 1e-6, or
    1e-3 in f32; in a book with a sharp level, that of `gamma_size`, or less beside past fixings."""


class BasketSpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['basket']]
    """What to simulate."""
    name: str
    """A label for people."""
    seed: int
    """The key of every random draw. Default: 1."""
    precision: Literal['f64', 'f32']
    """The width of floating-point numbers on the device. Each kind says what f32 changes. Default:
    'f64'."""
    priority: int
    """Higher goes ahead of your other jobs, even running ones. An admin's also goes ahead of other
    owners'. Default: 0."""
    device: str
    """`any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: BasketParams
    """The kind's own fields."""


class EconomyMacro(TypedDict, total=False):
    """The aggregate state, a Markov chain."""
    productivity: Sequence[float] | NDArray[Any]
    """A, in each macro state. Default: [1]."""
    transition: Sequence[Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """A row for each of today's states, summing to 1. Needed with several states."""
    path: Sequence[int] | NDArray[Any]
    """The state of each period, from 0. Drawn from the seed by default."""


class EconomyIncome(TypedDict, total=False):
    """A household's own risk: `levels` and `transition`, or else an AR(1) process in log income."""
    levels: Sequence[float | Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """Income, or efficiency units of labour, in each of 2 to 64 states; or a row of them for each macro
    state."""
    transition: Sequence[Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """Between income states; or between pairs of macro and income state, income varying fastest."""
    process: Literal['rouwenhorst', 'tauchen']
    """How the AR(1) process is made discrete. By default `rouwenhorst`."""
    persistence: float
    """ρ, per period. By default 0.9 a year."""
    std: float
    """The unconditional standard deviation of log income. By default 0.2."""
    states: int
    """By default 7."""
    width: float
    """For `tauchen`, the standard deviations that the states span on each side. By default 3."""


class EconomyFirm(TypedDict, total=False):
    """Cobb-Douglas production. For `capital` only."""
    capital_share: float
    """α. Default: 0.36."""
    depreciation_per_period: float
    """δ. By default 8% a year."""


class EconomyPrices(TypedDict, total=False):
    """For the market `none`."""
    rate: Required[float]
    """Interest, per period. Without `life`, β (1 + rate) must be below 1."""
    wage: float
    """For an hour at an income level of 1. Default: 1."""
    transfer: float
    """The mean that a household gets each period; it may be negative. Default: 0."""
    transfer_rule: Literal['equal', 'income']
    """The same for all, or in proportion to the income level times the type's productivity. Default:
    'equal'."""


class EconomyLabor(TypedDict, total=False):
    """Households choose their hours n, which cost disutility × n^(1 + 1/frisch) / (1 + 1/frisch). Needs
    one macro state and the histogram."""
    frisch: Required[float]
    """The elasticity of hours to the wage, at a fixed marginal utility."""
    disutility: float
    """The weight of work. Default: 1."""


class EconomyTypesItem(TypedDict, total=False):
    share: Required[float]
    """Of all households. The shares sum to 1."""
    discount_factor: float
    """By default the job's."""
    productivity: float
    """A factor on the income level. Default: 1."""


class EconomyLife(TypedDict, total=False):
    """Overlapping generations, born with no assets. For `capital` and `none`, with one macro state and
    the histogram."""
    profile: Required[Sequence[float] | NDArray[Any]]
    """A worker's efficiency at each working age."""
    retired_periods: int
    """The ages that follow. With the working ones, 2 to 1200. Default: 0."""
    survival: Sequence[float] | NDArray[Any]
    """The chance of living from each age to the next, so one fewer than all ages. By default nobody
    dies early."""
    population_growth: float
    """Per period. Default: 0."""
    pension: float
    """As a share of workers' mean gross earnings. A payroll tax pays for it. Default: 0."""


class EconomyCalibrateItem(TypedDict, total=False):
    parameter: Required[str]
    """A dotted name in the params, such as `discount_factor` or `macro.productivity.0`. Its value there
    is the first guess."""
    target: Required[str]
    """A dotted name in the summary, such as `interest_rate` or `distribution.asset_gini`."""
    value: Required[float]
    """What the target is to be."""


class EconomyJacobians(TypedDict, total=False):
    """Adds the households' sequence-space Jacobians. Needs one macro state and the histogram."""
    periods: int
    """Each Jacobian's rows and columns. Default: 300."""


class EconomyGovernment(TypedDict, total=False):
    """Taxes, debt and spending. A lump-sum transfer balances the budget. Needs one macro state and the
    histogram."""
    labor_tax: float
    """The share of labour income taken. Default: 0."""
    capital_tax: float
    """The share of the net return taken. For `capital` only. Default: 0."""
    debt: float
    """In goods; constant. Default: 0."""
    spending: float
    """In goods, per period. Default: 0."""


class EconomyTransitionGovernment(TypedDict, total=False):
    """What changes, for ever. The rest stays as in `government`."""
    labor_tax: float
    """The new rate."""
    capital_tax: float
    """The new rate."""
    spending: float
    """The new amount."""


class EconomyTransition(TypedDict, total=False):
    """A surprise at period 0, after which all is foreseen. Needs one macro state and the histogram."""
    periods: int
    """By default, as many as it takes to settle. At most 2000 with `labor`."""
    government: EconomyTransitionGovernment
    """What changes, for ever. The rest stays as in `government`."""
    productivity: Sequence[float] | NDArray[Any]
    """Factors on A in periods 0, 1, ...; 1 afterwards. Fewer than `periods`. Default: []."""


class EconomyGrid(TypedDict, total=False):
    """Where policies and distributions are kept. Throng chooses whatever is left out, by measuring its
    error."""
    points: int
    """Asset levels. Times income states, types, ages, macro states and capital nodes, at most 2^24."""
    max_assets: float
    """The last level."""
    curvature: float
    """1 spaces the levels evenly; more crowds them towards the borrowing limit."""
    capital_points: int
    """Nodes of aggregate capital, for `capital` with several macro states."""
    capital_span: float
    """How far the nodes reach on each side of the stationary capital, as a share of it. Below it they
    stop at a tenth."""


class EconomySimulation(TypedDict, total=False):
    """How households are followed through time."""
    method: Literal['histogram', 'agents']
    """A histogram of a continuum, which has no sampling noise, or individual agents. By default
    `agents` if their number is given, and otherwise `histogram`."""
    agents: int
    """How many, with method `agents`. By default 10000."""
    periods: int
    """By default the length of `macro.path`; or 5000, and more until 50 kept periods are in each macro
    state."""
    burn_in: int
    """The first periods, which means and forecasts leave out. By default 500, or a fifth of a path too
    short for that."""
    tracked: int
    """Agents whose every period is in the series `panel`. Times `periods`, at most 2^24. Default: 0."""


class EconomySolver(TypedDict, total=False):
    """When the loops stop. Whatever a tolerance allows, the policy is solved to 1e-8 and a stationary
    market or a transition to 1e-6, if they can be."""
    policy_tolerance: float
    """The largest relative change in consumption. Default: 1e-10."""
    market_tolerance: float
    """Excess saving, over the economy's scale. Default: 1e-07."""
    forecast_tolerance: float
    """The largest gap between a forecast and its fit. Default: 1e-06."""
    max_iterations: int
    """Of each inner loop. Default: 100000."""
    max_rounds: int
    """Of the forecast loop, and of a transition's. Default: 100."""
    allow_unconverged: bool
    """Returns a result that missed a stop, with `converged` false, where the job would fail. Default:
    False."""
    damping: float
    """The weight of a round's fit in the next forecast. Default: 0.3."""
    initial_forecast: Sequence[float | Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """For each of several macro states: a price (`bond`), or [intercept, slope] of ln K' on ln K
    (`capital`)."""


class EconomyReport(TypedDict, total=False):
    """What the result holds."""
    prices: Sequence[float] | NDArray[Any]
    """Bond prices at which to give the series `policy`. By default each macro state's forecast."""


class EconomyParams(TypedDict, total=False):
    """Households with uninsurable income risk save in one asset, whose price clears its market: the
    economies of Huggett, Aiyagari, and Krusell and Smith, with taxes and transitions."""
    market: Literal['bond', 'capital', 'none']
    """The asset: a one-period bond, or a firm's capital. With `none`, `prices` are given and no market
    clears. Default: 'bond'."""
    discount_factor: float
    """β, per period. By default 0.96 a year. At most 0.9999 without `life`."""
    risk_aversion: float
    """γ: marginal utility is c^-γ, so 1 is log utility. A value within 1e-6 of 1 is taken as 1.
    Default: 2."""
    borrowing_limit: float | Literal['natural']
    """The most that a household may owe, in goods; or `natural`, the most that the poorest can repay.
    By default 1 for `bond`, and otherwise 0."""
    period_years: float
    """A period's length. It turns prices into yearly interest rates, and the yearly defaults into a
    period's. Default: 1."""
    macro: EconomyMacro
    """The aggregate state, a Markov chain."""
    income: EconomyIncome
    """A household's own risk: `levels` and `transition`, or else an AR(1) process in log income."""
    firm: EconomyFirm
    """Cobb-Douglas production. For `capital` only."""
    prices: EconomyPrices
    """For the market `none`."""
    labor: EconomyLabor
    """Households choose their hours n, which cost disutility × n^(1 + 1/frisch) / (1 + 1/frisch). Needs
    one macro state and the histogram."""
    types: Sequence[EconomyTypesItem] | pd.DataFrame
    """Kinds of household, fixed for life. Needs one macro state and the histogram."""
    life: EconomyLife
    """Overlapping generations, born with no assets. For `capital` and `none`, with one macro state and
    the histogram."""
    calibrate: Sequence[EconomyCalibrateItem] | pd.DataFrame
    """Parameters to find so that the stationary economy meets as many targets. Needs one macro state
    and the histogram."""
    jacobians: EconomyJacobians
    """Adds the households' sequence-space Jacobians. Needs one macro state and the histogram."""
    government: EconomyGovernment
    """Taxes, debt and spending. A lump-sum transfer balances the budget. Needs one macro state and the
    histogram."""
    transition: EconomyTransition
    """A surprise at period 0, after which all is foreseen. Needs one macro state and the histogram."""
    grid: EconomyGrid
    """Where policies and distributions are kept. Throng chooses whatever is left out, by measuring its
    error."""
    simulation: EconomySimulation
    """How households are followed through time."""
    solver: EconomySolver
    """When the loops stop. Whatever a tolerance allows, the policy is solved to 1e-8 and a stationary
    market or a transition to 1e-6, if they can be."""
    report: EconomyReport
    """What the result holds."""


class EconomySpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['economy']]
    """What to simulate."""
    name: str
    """A label for people."""
    seed: int
    """The key of every random draw. Default: 1."""
    precision: Literal['f64', 'f32']
    """The width of floating-point numbers on the device. Each kind says what f32 changes. Default:
    'f64'."""
    priority: int
    """Higher goes ahead of your other jobs, even running ones. An admin's also goes ahead of other
    owners'. Default: 0."""
    device: str
    """`any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: EconomyParams
    """The kind's own fields."""


class ProgramGradient(TypedDict, total=False):
    """Asks for the derivatives of one output, with their standard errors. The job fails at a jump that
    they would miss; `above` is the step to use. None by default."""
    of: Required[str]
    """The name of an output that is a Float."""
    inputs: Required[Sequence[str] | NDArray[Any]]
    """The names of inputs that are Floats or arrays of Floats."""


class ProgramOptimize(TypedDict, total=False):
    """The compiler's optimisations. None changes a result."""
    layout: Literal['soa', 'aos']
    """`soa` keeps a column for each field; `aos` keeps each object's fields together. Default:
    'soa'."""
    reorder: bool
    """Runs the elements of `peach` class by class. Default: True."""
    fuse: bool
    """Runs many ticks in one launch where elements are independent, and merges a `pmap` into the
    section that it feeds. Default: True."""


class ProgramParams(TypedDict, total=False):
    """Your own model, in a subset of Ruby whose parallel sections are compiled to OpenCL. With f32,
    every Float is rounded to 32 bits, in sequential code too."""
    source: Required[str | File]
    """The program's text, or a file that holds it: UTF-8, at most 256 KiB."""
    inputs: Mapping[str, Any]
    """What `input(:name, Type)` reads, by name: numbers, Booleans, strings for Symbols, and arrays of
    those."""
    tables: Mapping[str, Table]
    """What `table(:name, ...)` and `network(:name)` read, by name. Each has at most 10,000,000 rows."""
    gradient: ProgramGradient
    """Asks for the derivatives of one output, with their standard errors. The job fails at a jump that
    they would miss; `above` is the step to use. None by default."""
    optimize: ProgramOptimize
    """The compiler's optimisations. None changes a result."""
    max_iterations: int
    """The loop turns allowed one element in one pass. More fail the job, so an endless loop ends.
    Default: 10000000."""


class ProgramSpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['program']]
    """What to simulate."""
    name: str
    """A label for people."""
    seed: int
    """The key of every random draw. Default: 1."""
    precision: Literal['f64', 'f32']
    """The width of floating-point numbers on the device. Each kind says what f32 changes. Default:
    'f64'."""
    priority: int
    """Higher goes ahead of your other jobs, even running ones. An admin's also goes ahead of other
    owners'. Default: 0."""
    device: str
    """`any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: ProgramParams
    """The kind's own fields."""


class TrafficCongestion(TypedDict, total=False):
    """Slows cars on a crowded street. Off by default; `{}` turns it on."""
    jam_cars_per_lane_mile: float
    """The density at which traffic would stand still. Default: 200."""
    min_speed_factor: float
    """The share of its free speed that a car always keeps. Default: 0.1."""


class TrafficOptimize(TypedDict, total=False):
    """The compiler's optimisations. None changes a result."""
    layout: Literal['soa', 'aos']
    """`soa` keeps a column for each field; `aos` keeps each object's fields together. Default:
    'soa'."""
    reorder: bool
    """Runs the elements of `peach` class by class. Default: True."""
    fuse: bool
    """Runs many ticks in one launch where elements are independent, and merges a `pmap` into the
    section that it feeds. Default: True."""


class TrafficParams(TypedDict, total=False):
    """Cars and pedestrians that wander a street network at random. With f32, positions and miles are
    rounded to 32 bits at every step."""
    links: Required[Table]
    """The network, of at most 2,000,000 links: a GMNS link table with `from_node_id`, `to_node_id`,
    `length` and perhaps `link_id`, `free_speed`, `lanes`, `directed` and `allowed_uses`; the edges that
    OSMnx saves; or a TNTP network file."""
    nodes: Table
    """Where the nodes lie, for a map: `node_id`, `x_coord` and `y_coord`; or the nodes that OSMnx
    saves. It changes no figure."""
    length_unit: Literal['mi', 'km', 'm', 'ft']
    """The unit of the links' lengths. By default that of a TNTP file's header, metres for OSMnx, and
    otherwise miles."""
    speed_unit: Literal['mph', 'kph']
    """The unit of the links' speeds. By default that in the column's name, as in `speed_kph`, and
    otherwise mph; but it is required beside lengths in km or m."""
    time_unit: Literal['min', 'h', 's']
    """The unit of a TNTP file's free-flow times. By default that of its header, and otherwise
    minutes."""
    default_speed_mph: float
    """The speed of a link that gives none, or 0. By default 30, unless the table has speeds in a column
    that is not read."""
    cars: int
    """With the pedestrians, 1 to 10,000,000 agents. Default: 4096."""
    pedestrians: int
    """Agents whose speed is drawn afresh in each tick. Default: 16384."""
    ticks: int
    """The number of steps. Default: 1000."""
    tick_seconds: float
    """The length of a step, in seconds. A car keeps one speed through a step, so a long one may warn.
    Default: 1."""
    car_speed_mph: Sequence[float] | NDArray[Any]
    """The range from which each car's top speed is drawn. Default: [40, 80]."""
    pedestrian_speed_mph: Sequence[float] | NDArray[Any]
    """The range from which a pedestrian's speed is drawn in each tick. A negative speed walks back.
    Default: [-2, 4]."""
    weather: Literal['clear', 'rain', 'snow'] | float
    """A factor on all speeds: `clear` is 1, `rain` 0.8 and `snow` 0.6, which are illustrative; or a
    number. Default: 'clear'."""
    congestion: TrafficCongestion
    """Slows cars on a crowded street. Off by default; `{}` turns it on."""
    record_every: int
    """Takes a sample after every such tick, and after the last; at most 1,000,000 samples. By default
    `ticks` / 100, rounded up."""
    optimize: TrafficOptimize
    """The compiler's optimisations. None changes a result."""


class TrafficSpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['traffic']]
    """What to simulate."""
    name: str
    """A label for people."""
    seed: int
    """The key of every random draw. Default: 1."""
    precision: Literal['f64', 'f32']
    """The width of floating-point numbers on the device. Each kind says what f32 changes. Default:
    'f64'."""
    priority: int
    """Higher goes ahead of your other jobs, even running ones. An admin's also goes ahead of other
    owners'. Default: 0."""
    device: str
    """`any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: TrafficParams
    """The kind's own fields."""


JobSpec = AnnuitySpec | BasketSpec | EconomySpec | ProgramSpec | TrafficSpec
