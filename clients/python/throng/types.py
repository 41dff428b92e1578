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
    """One table for both sexes. Give the columns `age` and `rate`, or `age`, `male` and `female`, or a
    CSV or XTbML download from the Society of Actuaries."""
    male: Table
    """Death rates for men. Give the columns `age` and `rate`, or a CSV or XTbML download from the
    Society of Actuaries."""
    female: Table
    """Death rates for women, in the same forms as for men."""
    columns: Mapping[str, str]
    """Your own headers for `age`, `rate`, `male` or `female` in these tables."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """Headers to ignore in these tables, or true to ignore every column that is not read."""
    per: int
    """The number of lives that each death rate is for. Give 1000 for rates per thousand. Default: 1."""
    makeham: Sequence[float] | NDArray[Any]
    """The a, b and c of the force of mortality a + b c^x. With neither this nor a table, they are
    0.00022, 2.7e-6 and 1.124."""
    male_improvement: float | str | Table
    """The yearly fall in death rates. Give one number, a table by age, or a table by age and calendar
    year. A rate above 0.1 must be written with a % sign. By default 0."""
    female_improvement: float | str | Table
    """The yearly fall in death rates. Give one number, a table by age, or a table by age and calendar
    year. A rate above 0.1 must be written with a % sign. By default 0."""
    table_year: int
    """The year that the death rates are for. They improve from then on."""
    improvement_years: int
    """The years of improvement up to the valuation. A table with improvement needs this or
    `table_year`."""
    multiplier: float
    """Scales every death rate. Default: 1."""


class AnnuityScenariosRates(TypedDict, total=False):
    """Adds stochastic short rates to built-in scenarios. They are fitted to the curve `rate`."""
    model: Required[Literal['hull_white']]
    """The short rate's model."""
    reversion: Required[float]
    """The yearly speed at which the short rate reverts."""
    volatility: Required[float | str]
    """The short rate's volatility, in absolute terms, so 0.01 is 100 basis points a year. A value above
    0.05 must be written with a % sign."""
    correlation: float | Mapping[str, float]
    """The correlation between the short rate and each fund. Give one number, or an object by fund name.
    A fund that you leave out has 0. Default: 0."""


class AnnuityScenarios(TypedDict, total=False):
    """The scenarios of the funds' returns."""
    model: Literal['lognormal', 'regime_switching', 'file']
    """How the scenarios are made. Default: 'lognormal'."""
    count: int
    """The number of scenarios. By default 1,000, or all of those in a file."""
    periods_per_year: Literal[12, 4, 2, 1]
    """The number of scenario periods in a year. It must be a multiple of `steps_per_year`. By default
    it equals `steps_per_year` for `lognormal`, and is otherwise 12."""
    generator: Literal['philox', 'mt19937']
    """The random number generator for built-in scenarios. Default: 'philox'."""
    switch: Sequence[float] | NDArray[Any]
    """The chances in a period of moving from regime 1 to regime 2, and of moving back. By default
    0.0398 and 0.3798 a month."""
    rates: AnnuityScenariosRates
    """Adds stochastic short rates to built-in scenarios. They are fitted to the curve `rate`."""
    values: Literal['return', 'log_return', 'factor', 'index']
    """What a file holds for each period. A factor is 1 plus the return. An index starts at period 0.
    Default: 'return'."""
    extend: Literal['repeat']
    """With `repeat`, each scenario's growth and rates start again when the file runs out. By default a
    file that is too short is refused."""
    first_period: Literal[0, 1]
    """Whether a wide file's first column of returns or factors is period 0 or period 1. By default
    Throng works it out from the numbers."""
    columns: Mapping[str, str]
    """Your own headers for `scenario`, `period`, `rate` or a fund in the long file."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """Headers to ignore in the long file, or true to ignore every column that is not read."""
    table: Table
    """Your scenarios as one long file. It has the columns `scenario`, `period`, one for each fund, and
    optionally `rate`."""
    tables: Mapping[str, File]
    """Your scenarios as wide files, one for each fund name or for `rate`. Each has no header, a row for
    each scenario, and a column for each period."""


class AnnuityAuditItem(TypedDict, total=False):
    """One policy in one scenario."""
    policy: Required[str | int]
    """The policy's id."""
    scenario: int
    """The scenario, counting from 1. Default: 1."""
    cohort: int
    """The cohort's row in `cohorts`, or 0 for a policy that is not split. By default all the policy's
    cohorts are traced."""


class AnnuityParams(TypedDict, total=False):
    """Values variable annuity guarantees by projecting each withdrawal cohort of each policy through
    every scenario."""
    policies: Required[Table]
    """The in-force file: up to 10,000,000 rows."""
    columns: Mapping[str, str]
    """Your own headers for columns of `policies`, as in `{'benefit_base': 'GB Amount'}`. An entry for
    `rider` applies to `plans`."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """Headers to ignore in `policies`, `rate` and the other tables of the business, or true to ignore
    every column that is not read."""
    plans: Table
    """The products, with their riders, fees and lapses. It has up to 1,000 rows. Without it there is
    one plan, called `default`."""
    cohorts: Table
    """When policyholders begin to withdraw, and how much: up to 100,000 rows."""
    withdrawal_rates: Table
    """Guaranteed withdrawal rates that vary with age, in the columns `plan`, `from_age` and `rate`."""
    lapse_rates: Table
    """Yearly base lapse rates that vary with the policy year, in the columns `plan`, `from_year` and
    `rate`."""
    valuation_date: str
    """The date of the valuation, as YYYY-MM-DD. Required if there are issue dates, maturity dates or a
    `mortality.table_year`."""
    age_basis: Literal['last', 'nearest']
    """Whether an age from a birth date is at the last birthday or the nearest. By default, what the
    mortality download says, and otherwise `last`."""
    date_order: Literal['dmy', 'mdy']
    """Whether the day or the month comes first in a date such as 03/04/2020."""
    skip_expired: bool
    """Leave out policies that have already run out, and list them in the series `excluded`. By default
    such a file is refused. Default: False."""
    steps_per_year: Literal[12, 4, 2, 1]
    """The number of projection steps in a year. Default: 12."""
    years: int
    """The most years to project. The job warns if guarantees are still in force then. Default: 120."""
    max_age: int
    """The age at which every policy ends. Default: 120."""
    rate: float | str | Table
    """The yearly interest rate, or a zero curve with the columns `time` and `rate`. A rate above 0.2
    must be written with a % sign. By default 0.03."""
    compounding: Literal['continuous', 'annual']
    """How `rate` and a scenario file's rates are compounded. Default: 'continuous'."""
    funds: Table
    """Up to 32 funds or indices, with the columns `name`, `fee`, `volatility`, `drift`, `volatility_2`
    and `drift_2`. Without it there is one fund, called `equity`."""
    fund_map: Table
    """The funds that policies hold, as mixes of the indices in `funds`. It has up to 256 rows, with the
    columns `fund`, `fee`, and a weight for each index."""
    correlation: float | Sequence[Sequence[float] | NDArray[Any] | Mapping[str, Any]] | NDArray[Any] | pd.DataFrame | File
    """The correlation between funds: one number for all pairs, a matrix, or a table by fund name.
    Required for several funds, unless the scenarios come from a file."""
    mortality: AnnuityMortality
    """Yearly death rates. Without a table they follow Makeham's law."""
    scenarios: AnnuityScenarios
    """The scenarios of the funds' returns."""
    greeks: Sequence[str] | NDArray[Any]
    """The Greeks to compute: any of `delta`, `delta_FUND`, `gamma`, `rho` and `vega`. Default: []."""
    key_rates: Sequence[float] | NDArray[Any]
    """Increasing times, in years, among which to split `rho`. Default: []."""
    stresses: Table
    """Up to 256 shocks, each of which repeats the valuation. The columns are `name`, `funds`,
    `fund_NAME`, `rate`, `volatility`, `mortality` and `lapse`."""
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
    """Sorts similar policies together, which is faster when there are few scenarios. Turn it off only
    to measure that. Default: True."""


class AnnuitySpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['annuity']]
    """What to simulate."""
    name: str
    """A label to show in lists of jobs."""
    seed: int
    """The seed of the random numbers. The same seed gives the same result. Default: 1."""
    precision: Literal['f64', 'f32']
    """Double or single precision on the device. Each kind says what single precision changes. Default:
    'f64'."""
    priority: int
    """A job with a higher priority goes ahead of your other jobs, even running ones. An admin's job
    also goes ahead of other owners' jobs. Default: 0."""
    device: str
    """Where to run: `any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: AnnuityParams
    """The kind's own fields."""


class BasketAsset(TypedDict, total=False):
    name: str
    """The asset's name. By default `asset_0`, `asset_1` and so on."""
    spot: Required[float]
    """Today's price."""
    volatility: float | Table
    """A flat volatility. For a surface, give `local_volatility` or `implied_volatility` instead. A
    table here is refused, since it could mean either."""
    local_volatility: Table
    """A full grid of local volatilities, with up to 128 times by 128 spots. Give the columns `time`,
    `spot` and `volatility`, or a matrix with times down and spots across."""
    implied_volatility: Table
    """Up to 5,000 quoted Black-Scholes volatilities. Give the columns `time`, `strike` and either
    `volatility` or `bid` and `ask`. Or give a matrix with times down and strikes across, which may have
    blanks."""
    strike_basis: Literal['absolute', 'spot', 'forward']
    """What the quotes' strikes are: prices, or multiples of the spot or of the forward. By default
    `absolute`."""
    dividend: float | str | Table
    """The continuous dividend yield, or a curve with the columns `time` and `rate`. A yield above 0.2
    must be written with a % sign. Default: 0."""
    cash_dividends: Table
    """Up to 1,000 rows of `time` and `amount`. The spot falls by each amount, before any fixing at that
    time. Dividends dated today or earlier are ignored. None by default."""


class BasketInstrumentBarrier(TypedDict, total=False):
    """A knock-out or knock-in. None by default."""
    type: Required[Literal['up_out', 'down_out', 'up_in', 'down_in']]
    """Whether the barrier is above or below, and whether hitting it knocks the option out or in."""
    level: Required[float]
    """The barrier's level, in the underlying's units."""
    dates: Required[int | Sequence[float | str] | NDArray[Any] | pd.DataFrame | str]
    """When the barrier is watched. Give a count or a list of times, as for `fixings`. `daily` means
    each weekday, or 252 times a year without a `valuation_date`. `continuous` needs a single asset."""
    rebate: float
    """An amount paid when a knock-out is hit, or at the maturity if a knock-in never was. It is not
    owed if `hit` is true. 0 by default."""
    smoothing: float
    """Replaces the barrier with a ramp of this width, as an overhedge. By default, or with 0, the
    barrier is sharp."""
    hit: bool
    """Whether the barrier has been hit already. Required if the underlying is past the level today, and
    otherwise false by default."""


class BasketInstrument(TypedDict, total=False):
    name: str
    """The instrument's name. By default `instrument_0`, `instrument_1` and so on."""
    payoff: Literal['call', 'put', 'digital_call', 'digital_put', 'script']
    """The payoff, which is applied to the mean of the fixings. A digital pays 1 or nothing. A script
    pays what its `source` says. Default: 'call'."""
    underlying: Literal['basket', 'best_of', 'worst_of']
    """`basket` is the sum of weight times spot. `best_of` and `worst_of` are the largest and smallest
    weight times spot, among the assets whose weight is not 0. In a file, the cell may name an asset
    instead. Default: 'basket'."""
    asset: str
    """The name of the one underlying asset, in place of `weights`. None by default."""
    weights: Sequence[float] | NDArray[Any] | str
    """A weight for each asset. They may have any sign, but may not all be 0. By default 1/n each for a
    basket, and otherwise 1."""
    strike: float
    """The strike, in the underlying's units. It may have any sign. Required, except for a script."""
    maturity: float | str
    """When it pays: years, a tenor such as `6M`, or a date. Required, except for a script that lists
    its dates."""
    fixings: int | Sequence[float | str] | NDArray[Any] | pd.DataFrame | str
    """The times at which the underlying is averaged. Give a count, which is spread evenly up to the
    maturity, a list of increasing times, or `daily`. It may be 0 only with `past_fixings`. Default:
    1."""
    past_fixings: Sequence[float] | NDArray[Any] | str
    """Values of the underlying that are already fixed, and count in the mean. None by default."""
    smoothing: float
    """Replaces a digital's jump with a ramp of this width, as an overhedge. By default, or with 0, the
    jump is sharp."""
    barrier: BasketInstrumentBarrier
    """A knock-out or knock-in. None by default."""
    barrier_type: Any
    """The same as `barrier.type`, for a column of a table."""
    barrier_level: Any
    """The same as `barrier.level`, for a column of a table."""
    barrier_dates: Any
    """The same as `barrier.dates`, for a column of a table."""
    barrier_rebate: Any
    """The same as `barrier.rebate`, for a column of a table."""
    barrier_smoothing: Any
    """The same as `barrier.smoothing`, for a column of a table."""
    barrier_hit: Any
    """The same as `barrier.hit`, for a column of a table."""
    source: str | File
    """A script's text, or a file that holds it. Required for a script."""
    inputs: Mapping[str, Any]
    """The values that a script reads with `input(:name, Type)`, by name. None by default."""
    dates: int | Sequence[float | str] | NDArray[Any] | pd.DataFrame | str
    """The dates that a script can observe, written as for `fixings`. Required for a script."""
    quantity: float
    """How many the book holds; negative if sold. Default: 1."""
    target: float
    """The price to be matched. Required for the objective `least_squares`."""
    target_weight: float
    """The weight of this instrument's squared error in the objective `least_squares`. Default: 1."""


class BasketParams(TypedDict, total=False):
    """Monte Carlo prices of options on correlated assets under local volatility, with every first-order
    Greek from one adjoint sweep."""
    valuation_date: str
    """Today's date, as YYYY-MM-DD. With it, any time may be written as a date, counted at 365 days a
    year. None by default."""
    assets: Required[Sequence[BasketAsset] | pd.DataFrame | File]
    """The assets that the instruments are written on. Give a list, or a CSV or .xlsx file with a row
    for each."""
    rate: float | str | Table
    """The continuously compounded interest rate, or a zero curve with the columns `time` and `rate`. A
    rate above 0.2 must be written with a % sign. Default: 0."""
    correlation: float | Sequence[Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame | Table
    """Required for two or more assets: one number for all pairs, an array of rows, or a table with a
    column of asset names and a column for each asset."""
    interpolation: Literal['linear', 'spline']
    """How a local volatility is interpolated between its spots, in the logarithm of the spot. Default:
    'linear'."""
    quote_tolerance: float
    """The most by which the fit may miss a quote within two standard deviations of the forward. A quote
    that is missed by more is set aside. If it is within one standard deviation, the job is refused.
    Default: 0.01."""
    sticky: Literal['strike', 'moneyness']
    """What stays fixed when a spot moves, for delta and gamma: each surface's strikes, or their ratios
    to the spot. Default: 'strike'."""
    instruments: Required[Sequence[BasketInstrument] | pd.DataFrame | File]
    """The trades to price. Give a list, or a CSV or .xlsx file with a row for each. Together they may
    have 200,000 distinct dates."""
    ignore_columns: Sequence[str] | NDArray[Any] | bool
    """Headers to ignore in the tables of assets, instruments and market data, or true to ignore every
    column that is not read. Otherwise an unknown column that looks like a term of a trade is refused.
    None by default."""
    far_levels: bool
    """True if every strike, barrier level and past fixing is a price, however far from its underlying.
    Otherwise a far one that could mean something else, such as 1.05 or 105, is refused."""
    steps_per_year: float
    """The least number of time steps a year. With 0, paths step straight from date to date. By default
    Throng chooses steps short enough for the surfaces. A job may have 10,000 steps, plus one for each
    date after its first."""
    paths: int
    """The number of paths, rounded up to a multiple of 128. With `target_stderr`, it is the most that
    may be used. By default 131,072, or more if a target or a very large variance needs them."""
    target_stderr: float
    """Adds paths until the standard error of the price is at most this. None by default."""
    sampler: Literal['random', 'sobol']
    """Pseudo-random numbers, or Sobol points with a Brownian bridge. Default: 'random'."""
    antithetic: bool
    """Runs each draw twice, the second time with its sign changed. A pair counts as two paths. Default:
    False."""
    objective: Literal['price', 'square', 'least_squares']
    """The quantity that the Greeks are derivatives of: the book's price, its square, or the weighted
    squared errors between the instruments' prices and their targets. Default: 'price'."""
    adjoint: Literal['auto', 'none', 'early', 'pathwise', 'checkpoint', 'plain']
    """The strategy for computing Greeks. `none` gives prices only. `auto` uses `early` for the
    objective `price`, and otherwise `pathwise`. Default: 'auto'."""
    instrument_greeks: bool
    """Adds each instrument's own delta and vega. It needs the objective `price`, and an `adjoint` other
    than `none`. Default: False."""
    gamma: bool
    """Adds the matrix of second derivatives by the spots, which takes two more simulations for each
    asset. It needs the objective `price`, and an `adjoint` other than `none`. Default: False."""
    gamma_size: float
    """How far gamma moves a spot each way, as a share of the spot. By default it depends on the
    standard deviation up to the nearest date, and is at most 0.01."""
    bump: Sequence[Literal['spot', 'rate', 'dividend', 'correlation', 'strike', 'barrier', 'weight', 'volatility', 'cash_dividend', 'script']] | NDArray[Any] | Literal['all']
    """The kinds of input whose Greeks to check by central differences. That takes two more simulations
    for each input. Default: []."""
    bump_size: float
    """How far a bump moves an input, as a share of the input or of 0.1, whichever is larger. By default
    1e-6, or 1e-3 in f32. With a sharp digital or barrier, the default is that of `gamma_size`, or less
    if there are past fixings."""


class BasketSpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['basket']]
    """What to simulate."""
    name: str
    """A label to show in lists of jobs."""
    seed: int
    """The seed of the random numbers. The same seed gives the same result. Default: 1."""
    precision: Literal['f64', 'f32']
    """Double or single precision on the device. Each kind says what single precision changes. Default:
    'f64'."""
    priority: int
    """A job with a higher priority goes ahead of your other jobs, even running ones. An admin's job
    also goes ahead of other owners' jobs. Default: 0."""
    device: str
    """Where to run: `any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: BasketParams
    """The kind's own fields."""


class EconomyMacro(TypedDict, total=False):
    """The aggregate shock, which is a Markov chain of macro states."""
    productivity: Sequence[float] | NDArray[Any]
    """Aggregate productivity A in each macro state. Default: [1]."""
    transition: Sequence[Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """The transition matrix, with a row for each of today's states. Each row sums to 1. Required with
    several states."""
    path: Sequence[int] | NDArray[Any]
    """The macro state in each simulated period. States count from 0. By default the path is drawn at
    random."""


class EconomyIncome(TypedDict, total=False):
    """A household's own income risk. Give `levels` and `transition`, or the parameters of an AR(1)
    process in log income."""
    levels: Sequence[float | Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """Income, or efficiency units of labour, in each of 2 to 64 income states. To make them depend on
    the macro state, give a row for each."""
    transition: Sequence[Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """The transition matrix between income states. It may instead be between pairs of macro and income
    state, with the income state varying fastest."""
    process: Literal['rouwenhorst', 'tauchen']
    """How the AR(1) process is made discrete. By default `rouwenhorst`."""
    persistence: float
    """The autocorrelation ρ of log income, per period. By default 0.9 a year."""
    std: float
    """The unconditional standard deviation of log income. By default 0.2."""
    states: int
    """The number of income states. By default 7."""
    width: float
    """For `tauchen`, how many standard deviations the states cover on each side of the mean. By default
    3."""


class EconomyFirm(TypedDict, total=False):
    """Cobb-Douglas production. For `capital` only."""
    capital_share: float
    """Capital's share of output, α. Default: 0.36."""
    depreciation_per_period: float
    """The depreciation rate δ. By default 8% a year."""


class EconomyPrices(TypedDict, total=False):
    """The prices that households face in the market `none`."""
    rate: Required[float]
    """The interest rate, per period. Without `life`, β (1 + rate) must be below 1."""
    wage: float
    """The wage for one hour, at an income level of 1. Default: 1."""
    transfer: float
    """The mean transfer to a household in each period. It may be negative. Default: 0."""
    transfer_rule: Literal['equal', 'income']
    """How the transfer is shared: equally, or in proportion to the income level times the type's
    productivity. Default: 'equal'."""


class EconomyLabor(TypedDict, total=False):
    """Households choose their hours n, which cost disutility × n^(1 + 1/frisch) / (1 + 1/frisch). Needs
    one macro state and the histogram."""
    frisch: Required[float]
    """The elasticity of hours to the wage, at a fixed marginal utility."""
    disutility: float
    """The weight on the disutility of work. Default: 1."""


class EconomyTypesItem(TypedDict, total=False):
    share: Required[float]
    """This type's share of all households. The shares must sum to 1."""
    discount_factor: float
    """This type's discount factor. By default the job's."""
    productivity: float
    """Multiplies this type's income levels. Default: 1."""


class EconomyLife(TypedDict, total=False):
    """Overlapping generations, born with no assets. For `capital` and `none`, with one macro state and
    the histogram."""
    profile: Required[Sequence[float] | NDArray[Any]]
    """A worker's efficiency at each working age."""
    retired_periods: int
    """The number of periods of retirement. With the working ages, a life has 2 to 1200 periods.
    Default: 0."""
    survival: Sequence[float] | NDArray[Any]
    """The chance of living from each age to the next. Give one for every age but the last. By default
    nobody dies early."""
    population_growth: float
    """The growth rate of the population, per period. Default: 0."""
    pension: float
    """The pension, as a share of workers' mean gross earnings. A payroll tax pays for it. Default:
    0."""


class EconomyCalibrateItem(TypedDict, total=False):
    parameter: Required[str]
    """The dotted name of a field, such as `discount_factor` or `macro.productivity.0`. The search
    starts from its value in the spec."""
    target: Required[str]
    """The dotted name of a figure in the summary, such as `interest_rate` or
    `distribution.asset_gini`."""
    value: Required[float | str]
    """The value that the target must have. It may be a percentage such as `3%`, and an `interest_rate`
    above 0.2 must be."""


class EconomyJacobians(TypedDict, total=False):
    """Adds the households' sequence-space Jacobians. Needs one macro state and the histogram."""
    periods: int
    """The horizon. Each Jacobian has this many rows and columns. Default: 300."""


class EconomyGovernment(TypedDict, total=False):
    """Taxes, debt and spending. A lump-sum transfer balances the budget. Needs one macro state and the
    histogram."""
    labor_tax: float
    """The tax rate on labour income. Default: 0."""
    capital_tax: float
    """The tax rate on the net return to capital. For `capital` only. Default: 0."""
    debt: float
    """The public debt, in goods. It stays constant. Default: 0."""
    spending: float
    """Public spending per period, in goods. Default: 0."""


class EconomyTransitionGovernment(TypedDict, total=False):
    """Permanent changes to `government`. Whatever you leave out stays the same."""
    labor_tax: float
    """The new tax rate on labour income."""
    capital_tax: float
    """The new tax rate on the net return to capital."""
    spending: float
    """The new level of spending."""


class EconomyTransition(TypedDict, total=False):
    """A surprise in period 0, after which households foresee everything. Needs one macro state and the
    histogram."""
    periods: int
    """The length of the transition. By default, as long as the economy takes to settle. At most 2000
    with `labor`."""
    government: EconomyTransitionGovernment
    """Permanent changes to `government`. Whatever you leave out stays the same."""
    productivity: Sequence[float] | NDArray[Any]
    """Factors on aggregate productivity in periods 0, 1 and so on. After the last, productivity returns
    to normal. The list must be shorter than `periods`. Default: []."""


class EconomyGrid(TypedDict, total=False):
    """The asset grid. Throng chooses whatever you leave out, by measuring its error."""
    points: int
    """The number of asset levels. Multiplied by the numbers of income states, types, ages, macro states
    and capital nodes, it may be at most 2^24."""
    max_assets: float
    """The highest asset level."""
    curvature: float
    """The spacing of the levels. 1 is even, and more packs them towards the borrowing limit."""
    capital_points: int
    """The number of nodes for aggregate capital. For `capital` with several macro states."""
    capital_span: float
    """How far those nodes reach on each side of steady-state capital, as a share of it. The lowest is
    never under a tenth of it."""


class EconomySimulation(TypedDict, total=False):
    """How households are followed through time."""
    method: Literal['histogram', 'agents']
    """Follow a continuum of households as a histogram, which has no sampling noise, or follow
    individual agents. By default `agents` if you give their number, and otherwise `histogram`."""
    agents: int
    """The number of agents, for the method `agents`. By default 10000."""
    periods: int
    """The length of the simulation. By default that of `macro.path`. Without a path it is 5000, or more
    if needed to spend 50 periods in each macro state after the burn-in."""
    burn_in: int
    """The number of early periods to leave out of means and forecasts. By default 500, or a fifth of a
    short simulation."""
    tracked: int
    """The number of agents whose whole history goes in the series `panel`. Multiplied by `periods`, it
    may be at most 2^24. Default: 0."""


class EconomySolver(TypedDict, total=False):
    """The solvers' tolerances and limits. Even with looser tolerances, Throng solves the policy to
    1e-8, and a steady state or transition to 1e-6, if it can."""
    policy_tolerance: float
    """The policy has converged when consumption changes by less than this share in an iteration.
    Default: 1e-10."""
    market_tolerance: float
    """The market has cleared when excess saving is under this share of the economy's scale. Default:
    1e-07."""
    forecast_tolerance: float
    """The forecast has converged when it is this close to the one fitted to its simulation. Default:
    1e-06."""
    max_iterations: int
    """The most iterations of each inner loop. Default: 100000."""
    max_rounds: int
    """The most rounds of the search for a forecast, or for a transition path. Default: 100."""
    allow_unconverged: bool
    """If a solver misses its tolerance, return the result with `converged` false. By default the job
    fails. Default: False."""
    damping: float
    """The weight given to the newly fitted forecast in each round. Default: 0.3."""
    initial_forecast: Sequence[float | Sequence[float] | NDArray[Any]] | NDArray[Any] | pd.DataFrame
    """The first forecast, with an entry for each macro state. For `bond` an entry is a price. For
    `capital` it is the [intercept, slope] of ln K' on ln K."""


class EconomyReport(TypedDict, total=False):
    """What the result holds."""
    prices: Sequence[float] | NDArray[Any]
    """Bond prices at which to give the series `policy`. By default each macro state's forecast."""


class EconomyParams(TypedDict, total=False):
    """Households with uninsurable income risk save in one asset, whose price clears its market. It
    covers the economies of Huggett, Aiyagari, and Krusell and Smith, with taxes and transitions."""
    market: Literal['bond', 'capital', 'none']
    """The asset that households hold: a one-period bond, or a firm's capital. With `none`, they take
    `prices` as given and no market clears. Default: 'bond'."""
    discount_factor: float
    """The discount factor β, per period. By default 0.96 a year. It may exceed 0.9999 only with
    `life`."""
    risk_aversion: float
    """Relative risk aversion γ. Marginal utility is c^-γ, so 1 is log utility. A value within 1e-6 of 1
    is taken as 1. Default: 2."""
    borrowing_limit: float | Literal['natural']
    """The most that a household may owe, in the units of income. `natural` is the most that the poorest
    household can repay. By default 1 for `bond`, and otherwise 0."""
    period_years: float
    """The length of a period, in years. It is used to report yearly interest rates, and to convert the
    yearly defaults. Default: 1."""
    macro: EconomyMacro
    """The aggregate shock, which is a Markov chain of macro states."""
    income: EconomyIncome
    """A household's own income risk. Give `levels` and `transition`, or the parameters of an AR(1)
    process in log income."""
    firm: EconomyFirm
    """Cobb-Douglas production. For `capital` only."""
    prices: EconomyPrices
    """The prices that households face in the market `none`."""
    labor: EconomyLabor
    """Households choose their hours n, which cost disutility × n^(1 + 1/frisch) / (1 + 1/frisch). Needs
    one macro state and the histogram."""
    types: Sequence[EconomyTypesItem] | pd.DataFrame
    """Permanent groups of households. Needs one macro state and the histogram."""
    life: EconomyLife
    """Overlapping generations, born with no assets. For `capital` and `none`, with one macro state and
    the histogram."""
    calibrate: Sequence[EconomyCalibrateItem] | pd.DataFrame
    """Parameters to solve for, each with a target that the steady state must meet. Needs one macro
    state and the histogram."""
    jacobians: EconomyJacobians
    """Adds the households' sequence-space Jacobians. Needs one macro state and the histogram."""
    government: EconomyGovernment
    """Taxes, debt and spending. A lump-sum transfer balances the budget. Needs one macro state and the
    histogram."""
    transition: EconomyTransition
    """A surprise in period 0, after which households foresee everything. Needs one macro state and the
    histogram."""
    grid: EconomyGrid
    """The asset grid. Throng chooses whatever you leave out, by measuring its error."""
    simulation: EconomySimulation
    """How households are followed through time."""
    solver: EconomySolver
    """The solvers' tolerances and limits. Even with looser tolerances, Throng solves the policy to
    1e-8, and a steady state or transition to 1e-6, if it can."""
    report: EconomyReport
    """What the result holds."""


class EconomySpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['economy']]
    """What to simulate."""
    name: str
    """A label to show in lists of jobs."""
    seed: int
    """The seed of the random numbers. The same seed gives the same result. Default: 1."""
    precision: Literal['f64', 'f32']
    """Double or single precision on the device. Each kind says what single precision changes. Default:
    'f64'."""
    priority: int
    """A job with a higher priority goes ahead of your other jobs, even running ones. An admin's job
    also goes ahead of other owners' jobs. Default: 0."""
    device: str
    """Where to run: `any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: EconomyParams
    """The kind's own fields."""


class ProgramGradient(TypedDict, total=False):
    """Asks for the derivatives of one output, with their standard errors. Write any jump in that output
    with `above`, or the job fails. None by default."""
    of: Required[str]
    """The name of the output to differentiate. It must be a Float."""
    inputs: Required[Sequence[str] | NDArray[Any]]
    """The names of the inputs to differentiate by. Each must be a Float or an array of Floats."""


class ProgramOptimize(TypedDict, total=False):
    """Turns off the compiler's optimisations, to measure them. None changes a result."""
    layout: Literal['soa', 'aos']
    """`soa` keeps each field in its own array. `aos` keeps each object's fields together. Default:
    'soa'."""
    reorder: bool
    """Runs the elements of `peach` class by class. Default: True."""
    fuse: bool
    """Runs many ticks in one launch where elements are independent, and merges a `pmap` into the
    section that it feeds. Default: True."""


class ProgramParams(TypedDict, total=False):
    """Your own model, written in a subset of Ruby and compiled to OpenCL. With f32, every Float has 32
    bits, in sequential code too."""
    source: Required[str | File]
    """The program's text, or a file that holds it: UTF-8, at most 256 KiB."""
    inputs: Mapping[str, Any]
    """The values that `input(:name, Type)` reads, by name. Each is a number, a Boolean, a string for a
    Symbol, or an array of those."""
    tables: Mapping[str, Table]
    """The tables that `table(:name, ...)` and `network(:name)` read, by name. Each has at most
    10,000,000 rows."""
    gradient: ProgramGradient
    """Asks for the derivatives of one output, with their standard errors. Write any jump in that output
    with `above`, or the job fails. None by default."""
    optimize: ProgramOptimize
    """Turns off the compiler's optimisations, to measure them. None changes a result."""
    max_iterations: int
    """The most loop iterations that one element may run in one pass. The job fails beyond that, which
    stops an endless loop. Default: 10000000."""


class ProgramSpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['program']]
    """What to simulate."""
    name: str
    """A label to show in lists of jobs."""
    seed: int
    """The seed of the random numbers. The same seed gives the same result. Default: 1."""
    precision: Literal['f64', 'f32']
    """Double or single precision on the device. Each kind says what single precision changes. Default:
    'f64'."""
    priority: int
    """A job with a higher priority goes ahead of your other jobs, even running ones. An admin's job
    also goes ahead of other owners' jobs. Default: 0."""
    device: str
    """Where to run: `any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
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
    """The share of its normal speed that a car keeps even in a jam. Default: 0.1."""


class TrafficOptimize(TypedDict, total=False):
    """Turns off the compiler's optimisations, to measure them. None changes a result."""
    layout: Literal['soa', 'aos']
    """`soa` keeps each field in its own array. `aos` keeps each object's fields together. Default:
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
    """The network, with at most 2,000,000 links. It is a GMNS link table, the edges that OSMnx saves,
    or a TNTP network file. A GMNS table has the columns `from_node_id`, `to_node_id` and `length`, and
    optionally `link_id`, `free_speed`, `lanes`, `directed` and `allowed_uses`."""
    nodes: Table
    """The nodes' coordinates, needed only to draw a map. Give the columns `node_id`, `x_coord` and
    `y_coord`, or the nodes that OSMnx saves."""
    length_unit: Literal['mi', 'km', 'm', 'ft']
    """The unit of the links' lengths. By default it is the unit in the file's header, as in `Length
    (km)`, metres for OSMnx, and otherwise miles. With speeds in kph, it is not assumed."""
    speed_unit: Literal['mph', 'kph']
    """The unit of the links' speeds. By default it is the unit in the column's name, as in `speed_kph`,
    and otherwise mph. With lengths in km or m, it is not assumed."""
    time_unit: Literal['min', 'h', 's']
    """The unit of the links' free-flow times. By default that of the file's header, and otherwise
    minutes."""
    default_speed_mph: float
    """The speed limit of a link whose speed is blank or 0. By default 30. Required if the table seems
    to have its speeds under an unknown header."""
    cars: int
    """The number of cars. Cars and pedestrians together must number 1 to 10,000,000. Default: 4096."""
    pedestrians: int
    """The number of pedestrians. Default: 16384."""
    ticks: int
    """The number of time steps. Default: 1000."""
    tick_seconds: float
    """The length of a tick, in seconds. A car keeps one speed for a whole tick, so the job warns if
    ticks are too long. Default: 1."""
    car_speed_mph: Sequence[float] | NDArray[Any]
    """The range from which each car's top speed is drawn. Default: [40, 80]."""
    pedestrian_speed_mph: Sequence[float] | NDArray[Any]
    """The range from which a pedestrian's speed is drawn in each tick. A negative speed walks back.
    Default: [-2, 4]."""
    weather: Literal['clear', 'rain', 'snow'] | float
    """A factor on all speeds. Give a number, or `clear` for 1, `rain` for 0.8 or `snow` for 0.6. Those
    factors are only illustrative. Default: 'clear'."""
    congestion: TrafficCongestion
    """Slows cars on a crowded street. Off by default; `{}` turns it on."""
    record_every: int
    """The number of ticks between samples of the streets. The last tick is always sampled, and there
    may be 1,000,000 samples. By default `ticks` / 100, rounded up."""
    optimize: TrafficOptimize
    """Turns off the compiler's optimisations, to measure them. None changes a result."""


class TrafficSpec(TypedDict, total=False):
    """A job to run."""
    kind: Required[Literal['traffic']]
    """What to simulate."""
    name: str
    """A label to show in lists of jobs."""
    seed: int
    """The seed of the random numbers. The same seed gives the same result. Default: 1."""
    precision: Literal['f64', 'f32']
    """Double or single precision on the device. Each kind says what single precision changes. Default:
    'f64'."""
    priority: int
    """A job with a higher priority goes ahead of your other jobs, even running ones. An admin's job
    also goes ahead of other owners' jobs. Default: 0."""
    device: str
    """Where to run: `any`, `gpu`, `cpu`, or the id of a device. Default: 'any'."""
    timeout_seconds: float | None
    """Fails the job after this much running time. Time in the queue does not count. No limit by
    default."""
    params: TrafficParams
    """The kind's own fields."""


JobSpec = AnnuitySpec | BasketSpec | EconomySpec | ProgramSpec | TrafficSpec
