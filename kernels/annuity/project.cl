/* Projects policies through a block of scenarios, for the valuation and for the audit alike. */

/* Where a work-item's results go. Flows are summed in `real` for at most a year, and in double beyond. */
typedef struct Books {
    global double *ledger; /* the item's own columns; null unless this is the valuation itself */
    doubles claims;        /* present values of the policy in hand */
    doubles fees;
    global double *trace; /* [step][TRACE_COLUMNS]; null unless this is an audit */
    int traced_lane;
} Books;

INLINE void post(Books *books, int row, doubles amount)
{
    if (books->ledger)
        store_lanes(load_lanes(books->ledger + row * TILE) + amount, books->ledger + row * TILE);
}

INLINE void close_period(Books *books, int first_row, real cash[FLOWS])
{
#pragma unroll
    for (int flow = 0; flow < FLOWS; flow++) {
        post(books, first_row + flow, to_doubles(cash[flow]));
        cash[flow] = 0;
    }
}

INLINE void close_year(Books *books, int year, real present[FLOWS])
{
    const doubles claims =
        to_doubles(present[WITHDRAWAL_CLAIMS] + present[DEATH_CLAIMS] + present[MATURITY_CLAIMS]);
    const doubles fees = to_doubles(present[RIDER_FEES]);

    books->claims += claims;
    books->fees += fees;
    post(books, FLOWS + year, claims - fees);
#pragma unroll
    for (int flow = 0; flow < FLOWS; flow++) {
        post(books, flow, to_doubles(present[flow]));
        present[flow] = 0;
    }
}

INLINE void trace_step(Books *books, int step, const Family *family, const Terms *terms, const Detail *detail,
                       real growth, const real flows[FLOWS], real discount)
{
    const Contract closing = family->started ? family->withdrawing[0] : family->waiting;
    real row[TRACE_COLUMNS] = {
        [TRACE_IN_FORCE] = detail->in_force,
        [TRACE_GROWTH] = growth,
        [TRACE_ACCOUNT_BOP] = detail->charged,
        [TRACE_BASE_FEE] = terms->base_on_account * detail->grown,
        [TRACE_WITHDRAWAL] = detail->withdrawal,
        [TRACE_SHORTFALL] = detail->shortfall,
        [TRACE_EXCESS] = detail->excess,
        [TRACE_RIDER_FEE] = terms->rider_on_account * detail->grown + detail->guarantee_fee,
        [TRACE_ACCOUNT] = closing.account,
        [TRACE_BENEFIT_BASE] = closing.base,
        [TRACE_BALANCE] = closing.balance,
        [TRACE_DEATH_BASE] = closing.death_base,
        [TRACE_DEATH_RATE] = terms->death_rate,
        [TRACE_LAPSE_RATE] = detail->lapse_rate,
        [TRACE_DISCOUNT] = discount,
    };

    for (int flow = 0; flow < FLOWS; flow++)
        row[TRACE_FLOWS + flow] = flows[flow];
    for (int column = 0; column < TRACE_COLUMNS; column++)
        books->trace[step * TRACE_COLUMNS + column] = lane_of(row[column], books->traced_lane);
}

/* Takes up to BATCH of the policy's cohorts from valuation to its last step. */
INLINE void project_cohorts(const Work *work, const Tables *tables, global const Policy *policy,
                            int first_cohort, int count, global const real1 *market, bool traced,
                            Books *books)
{
    global const Plan *plan = &tables->plans[policy->plan];
    global const double *lapse_rates = tables->lapse_rates + policy->plan * AGES;
    global const double *death_rates = death_rates_of(tables, policy, policy->elapsed / work->steps_per_year);
    const double step_years = 1.0 / work->steps_per_year;

    /* Arrays that are indexed by a variable stand apart, so that the structs can live in registers. */
    real held[MAX_FUNDS];
    Contract withdrawing[BATCH];
    Withdrawal withdrawals[BATCH];
    Mix mix = {.held = held};
    Family family = {tables->cohorts + first_cohort, count, .withdrawing = withdrawing,
                     .withdrawals = withdrawals};
    Calendar calendar = open_calendar(policy, plan, work->steps_per_year);
    Terms terms = lifelong_terms(plan, &tables->fees[policy->plan]);
    real cash[FLOWS] = {0};
    real present[FLOWS] = {0};

    open_family(
        &family, policy,
        open_mix(&mix, work, tables->holdings + (size_t)policy->place * work->funds, plan->rebalance));

    for (int step = 0, year = 0, cash_row = work->first_cashflow_row; step < policy->steps;) {
        const int period_end = min(step + work->steps_per_period, policy->steps);

        post(books, cash_row + IN_FORCE, to_doubles(family_in_force(&family)));
        for (; step < period_end; step++, market += (work->funds + 1) * TILE) {
            if (calendar.month >= calendar.year_end) {
                begin_year(&calendar, &terms, policy, plan, death_rates, lapse_rates);
                start_cohorts(&family, calendar.year);
                set_withdrawals(&family, policy->issue_age + calendar.year >= plan->income_age, step_years);
            }
            begin_step(&calendar, &terms, plan);

            const real growth = grow_mix(&mix, work->funds, market);
            const real discount = load_lanes(market + work->funds * TILE);
            Exposure exposure = {0};
            const Detail detail = step_family(&family, &terms, growth, &exposure);
            real flows[FLOWS];

            step_flows(&exposure, &terms, flows);
#pragma unroll
            for (int flow = 0; flow < FLOWS; flow++) {
                cash[flow] += flows[flow];
                present[flow] += discount * flows[flow];
            }
            if (traced)
                trace_step(books, step, &family, &terms, &detail, growth, flows, discount);
        }

        close_period(books, cash_row, cash);
        cash_row += CASHFLOW_COLUMNS;
        if (step == (year + 1) * work->steps_per_year || step == policy->steps) {
            close_year(books, year++, present);
            rescale_mix(&mix, work->funds);
        }
    }
}

#define TABLE_ARGUMENTS                                                              \
    global const Policy *restrict policies, global const double *restrict holdings,  \
        global const Cohort *restrict cohorts, global const Plan *restrict plans,    \
        global const Fees *restrict fees, global const double *restrict death_rates, \
        global const double *restrict lapse_rates

/* One work-item takes every `chunks`-th policy through LANES scenarios.
 *
 * It has ledger columns to itself, at chunk x width + scenario, so nothing is shared and the order of every
 * sum is fixed. `values` is [leg][policy][KEPT_VALUES][width]. */
kernel void project(Work work, TABLE_ARGUMENTS, global const real1 *restrict market, uint leg,
                    global double *restrict ledger, global double *restrict values)
{
    const size_t column = get_global_id(0) * LANES;
    const int chunk = column / work.width;
    const int scenario = column % work.width;
    if (chunk >= work.chunks)
        return;

    const Tables tables = {policies, holdings, cohorts, plans, fees, death_rates, lapse_rates};
    market += tiled(scenario, work.steps * (work.funds + 1));

    for (int i = chunk; i < work.policies; i += work.chunks) {
        global const Policy *policy = &policies[work.first_policy + i];
        global double *out = values + ((size_t)leg * work.policies + i) * KEPT_VALUES * work.width + scenario;
        const int count = fees[policy->plan].idle ? 0 : policy->cohort_count;
        Books books = {.ledger = ledger ? ledger + tiled(column, work.ledger_rows) : 0};

        for (int done = 0; done < count; done += BATCH)
            project_cohorts(&work, &tables, policy, policy->first_cohort + done,
                            min(count - done, (int)BATCH), market, false, &books);
        store_lanes(books.claims, out + VALUE_CLAIMS * work.width);
        store_lanes(books.fees, out + VALUE_FEES * work.width);
    }
}

/* One work-item writes out every step of one cohort of work.first_policy, in one scenario of a tile. */
kernel void trace_cohort(Work work, TABLE_ARGUMENTS, global const real1 *restrict market, uint cohort,
                         uint scenario, global double *restrict trace)
{
    const Tables tables = {policies, holdings, cohorts, plans, fees, death_rates, lapse_rates};
    Books books = {.trace = trace, .traced_lane = scenario % LANES};

    project_cohorts(&work, &tables, &policies[work.first_policy], cohort, 1,
                    market + scenario / LANES * LANES, true, &books);
}
