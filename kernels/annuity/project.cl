/* Projects policies through a block of scenarios, for the valuation and for the audit alike.
 *
 * Every other pass wants only each policy's present values, and is built with LEDGER as 0. It has no cash
 * flows to sum. */

/* Where a work-item's results go. Flows are summed in `real` for a span, and in double beyond. */
typedef COLD struct Books {
    global double *ledger; /* the item's own columns; null unless this is the valuation itself */
    int cash_row;          /* the first of the present period's */
    int year_row;
    doubles present[FLOWS]; /* of the policy in hand */
    global double *trace;   /* [step][TRACE_COLUMNS]; null unless this is an audit */
    int traced_lane;
} Books;

INLINE void post(Books *books, int row, doubles amount)
{
    if (LEDGER && books->ledger)
        add_by_scenario(books->ledger + row * TILE, amount);
}

INLINE void book_flow(Books *books, int flow, real cash, real present)
{
    post(books, books->cash_row + flow, to_doubles(cash));
    books->present[flow] += to_doubles(present);
}

INLINE void book_sums(Books *books, const Span *span, const Terms *terms)
{
    real cash[FLOWS];
    real present[FLOWS];

    find_flows(&span->cash, terms, cash);
    find_flows(&span->present, terms, present);
#pragma unroll
    for (int flow = 0; flow < FLOWS; flow++) {
        if (flow != MATURITY_CLAIMS)
            book_flow(books, flow, cash[flow], present[flow]);
    }
    post(books, books->year_row,
         to_doubles(present[WITHDRAWAL_CLAIMS] + present[DEATH_CLAIMS] - present[RIDER_FEES]));
}

/* To the cash flow period and the year of a step. */
INLINE void turn_books(Books *books, const Work *work, int step)
{
    books->cash_row = work->first_cashflow_row + step / work->steps_per_period * CASHFLOW_COLUMNS;
    books->year_row = FLOWS + step / work->steps_per_year;
}

/* How many steps, from this one of the projection, lie in its cash flow period. */
INLINE int left_in_period(const Work *work, int step)
{
    return LEDGER ? work->steps_per_period - step % work->steps_per_period : MOST_SPAN_STEPS;
}

/* A bit for each step from this one on that starts a period. */
INLINE uint period_starts(const Work *work, int step)
{
    return work->steps_per_period == 1 ? ~0U : 1U << left_in_period(work, step) % work->steps_per_period;
}

/* The span starts at that step of the projection. */
INLINE void book_span(Books *books, const Work *work, Span *span, const Terms *terms, int step)
{
#pragma nounroll
    for (int first = 0, end; first < span->steps; first = end) {
        end = ON_GPU ? span->steps : min(first + left_in_period(work, step + first), span->steps);
        turn_books(books, work, step + first);
        if (starts_period(span, first))
            post(books, books->cash_row + IN_FORCE, to_doubles(take_in_force(span, first)));
        sum_steps(span, first, end);
        book_sums(books, span, terms);
    }
}

INLINE void book_maturity(Books *books, int step, Maturity maturity, real discount)
{
    book_flow(books, MATURITY_CLAIMS, maturity.claims, maturity.claims * discount);
    post(books, books->year_row, to_doubles(maturity.claims * discount));
    if (books->trace) {
        global double *row = books->trace + step * TRACE_COLUMNS;

        row[TRACE_FLOWS + MATURITY_CLAIMS] = lane_of(maturity.claims, books->traced_lane);
        row[TRACE_ANNUITY_DUE] = lane_of(maturity.annuity_due, books->traced_lane);
    }
}

INLINE void store_values(Bundle bundle, const Work *work, doubles claims, doubles fees, global double *values)
{
    const size_t stride = KEPT_VALUES * work->width;

    store_by_policy(bundle, claims, values + VALUE_CLAIMS * work->width, stride);
    store_by_policy(bundle, fees, values + VALUE_FEES * work->width, stride);
}

/* `values` is the first policy's, in the first leg. */
INLINE void close_legs(Legs *legs, Bundle bundle, const Work *work, global double *values)
{
    for (Leg *leg = legs->leg; leg < legs->leg + legs->count; leg++) {
        store_values(bundle, work, leg->claims, leg->fees, values);
        leg->claims = leg->fees = 0;
        values += (size_t)work->policies * KEPT_VALUES * work->width;
    }
}

/* `values` is the first policy's. */
INLINE void close_books(Books *books, Bundle bundle, const Work *work, global double *values)
{
    const COLD doubles *present = books->present;
    const doubles claims = present[WITHDRAWAL_CLAIMS] + present[DEATH_CLAIMS] + present[MATURITY_CLAIMS];

#pragma unroll
    for (int flow = 0; flow < FLOWS; flow++)
        post(books, flow, present[flow]);
    store_values(bundle, work, claims, present[RIDER_FEES], values);
}

INLINE void trace_step(Books *books, int step, const Family *family, const Terms *terms, const Span *span,
                       const Detail *detail)
{
    const Contract closing = (family->started ? family->payees : family->waiting)->contract;
    real row[TRACE_COLUMNS] = {
        [TRACE_IN_FORCE] = detail->in_force,
        [TRACE_GROWTH] = span->growth[0] / (1 - terms->seldom->charge),
        [TRACE_ACCOUNT_BOP] = detail->charged,
        [TRACE_BASE_FEE] = terms->seldom->base_on_account * detail->charged,
        [TRACE_WITHDRAWAL] = detail->withdrawal,
        [TRACE_SHORTFALL] = detail->shortfall,
        [TRACE_EXCESS] = detail->excess,
        [TRACE_RIDER_FEE] = terms->rider_on_account * detail->charged + detail->guarantee_fee,
        [TRACE_ACCOUNT] = closing.account,
        [TRACE_BENEFIT_BASE] = closing.base,
        [TRACE_BALANCE] = closing.balance,
        [TRACE_DEATH_BASE] = closing.death_base,
        [TRACE_DEATH_RATE] = terms->death_rate,
        [TRACE_LAPSE_RATE] = detail->lapse_rate,
        [TRACE_DISCOUNT] = load_lanes(span->discount),
    };

    find_flows(&span->cash, terms, row + TRACE_FLOWS);
    for (int column = 0; column < TRACE_COLUMNS; column++)
        books->trace[step * TRACE_COLUMNS + column] = lane_of(row[column], books->traced_lane);
}

/* Takes up to BATCH of the policy's cohorts from valuation to its last step. */
INLINE void project_cohorts(const Work *work, const Tables *tables, Bundle bundle, int first_cohort,
                            int count, global const real1 *market, bool traced, Books *books, Legs *legs)
{
    global const Policy *COLD policy = bundle.first;
    const Bundle own = {policy, bundle.size};
    const Amounts amounts = bundle_amounts(own);
    global const Plan *COLD plan = &tables->plans[policy->plan];
    const int years_done = policy->elapsed / work->steps_per_year;
    const double trial_fee = tables->trials[policy->plan].rider_fee;
    const int whole_steps = policy->steps - (policy->short_months > 0);
    const int stride = work->step_rows * TILE;

    /* Arrays that are indexed by a variable stand apart, so that the structs can live in registers. The
     * waiting contract has an extra place among the payees, so that it is loaded and stored once a span. As a
     * variable it would be spilled at every step. */
    COLD real held[FUND_SLOTS];
    uchar held_funds[FUND_SLOTS];
    Payee payees[BATCH + 1];
    real growth[MOST_SPAN_STEPS];
    StepSums by_step = {0};
    Mix mix = {held, held_funds};
    Family family = {tables->cohorts + first_cohort, count, .waiting = &payees[WAITING], .payees = payees,
                     .legs = legs};
    Calendar calendar;
    SeldomTerms seldom;
    Terms terms = lifelong_terms(&seldom, policy, plan, trial_fee < 0 ? policy->rider_fee : trial_fee,
                                 work->steps_per_year, to_real(amounts.premium), traced);

    open_calendar(&calendar, policy, plan, work->steps_per_year);
    fill_slots(&mix, own, work, tables->holdings, tables->fund_scales);
    open_family(&family, &amounts, open_mix(&mix, plan->rebalance));

    for (int step = 0; step < policy->steps;) {
        if (calendar.now >= calendar.year_end) {
            const int year = calendar.year + 1;

            begin_year(&calendar, &terms, policy, plan, death_rate_in(tables, policy, year - years_done),
                       lapse_rate_in(tables, policy, year));
            begin_family_year(&family, &terms, &calendar, withdrawal_rate_in(tables, policy, year));
            rescale_mix(&mix);
            if (SHARED_PATHS)
                set_leg_decrements(legs, work, tables, policy, year, 1);
        }
        if (step == whole_steps) {
            const double part = (double)policy->short_months / calendar.step_months;

            if (SHARED_PATHS)
                set_leg_decrements(legs, work, tables, policy, calendar.year, part);
            shorten_step(&terms, plan, part, death_rate_in(tables, policy, calendar.year - years_done),
                         lapse_rate_in(tables, policy, calendar.year));
            market += (policy->short_row - step) * stride;
        }

        const int most = traced ? 1 : ON_GPU ? left_in_period(work, step) : MOST_SPAN_STEPS;
        Span span = {.steps = clamp(min(whole_steps - step, calendar.year_end - calendar.now), 1, most),
                     .period_starts = period_starts(work, step),
                     .growth = growth,
                     .discount = market + work->funds * TILE,
                     .stride = stride,
                     .by_step = &by_step};
        Detail detail = {0};

        span.events = turn_calendar(&calendar, policy, plan, span.steps);
        if (family.started == family.count)
            clear_exposures(&span);
        if (has_accounts(&family)) {
            grow_mix(&mix, market, stride, span.steps, terms.seldom->charge, growth);
            detail = family_cross_span(&family, &terms, &span);
        }
        if (family.has_pensions)
            pay_pensions(&family, &terms, &span);
        if (!SHARED_PATHS)
            book_span(books, work, &span, &terms, step);
        if (traced)
            trace_step(books, step, &family, &terms, &span, &detail);
        step += span.steps;
        market += span.steps * span.stride;
    }

    if (plan->traits.pays_at_maturity && calendar.now == policy->term_step) {
        global const real1 *discount = market - stride + work->funds * TILE;

        if (SHARED_PATHS)
            mature_in_legs(work, tables, policy, &family, terms, discount);
        else
            book_maturity(books, policy->steps - 1, mature(work, tables, policy, &family, &terms, discount),
                          load_market(discount));
    }
}

#define TABLE_ARGUMENTS                                                                   \
    global const Policy *restrict policies, global const double *restrict holdings,       \
        global const double *restrict fund_scales, global const Cohort *restrict cohorts, \
        global const Plan *restrict plans, global const FeeTrial *restrict trials,        \
        global const Life *restrict lives, global const double *restrict lapse_rates,     \
        global const double *restrict withdrawal_rates, global const Rates *restrict rates
#define TABLES                                                                                               \
    {                                                                                                        \
        policies, holdings, fund_scales, cohorts, plans, trials, lives, lapse_rates, withdrawal_rates, rates \
    }

/* One work-item takes a chunk of the policies through LANES scenarios, or through one if ACROSS_POLICIES. Its
 * chunk is every `chunks`-th run of the sort, so that chunks cost about the same.
 *
 * It has ledger columns to itself, at chunk x width + scenario, so nothing is shared and the order of every
 * sum is fixed. `values` is [leg][policy][KEPT_VALUES][width]. With SHARED_PATHS one launch takes every leg.
 */
kernel void project(Work work, TABLE_ARGUMENTS, global const real1 *restrict market, uint leg,
                    global double *restrict ledger, global double *restrict values)
{
    const int items_per_chunk = ACROSS_POLICIES ? work.scenarios : work.width / LANES;
    const int chunk = get_global_id(0) / items_per_chunk;
    const int scenario = get_global_id(0) % items_per_chunk * (ACROSS_POLICIES ? 1 : LANES);
    if (chunk >= work.chunks)
        return;

    const Tables tables = TABLES;
    const int run = ACROSS_POLICIES ? 32 * LANES : 1;
    const size_t stride = KEPT_VALUES * work.width;
    Legs legs = {work.legs};

    market += tiled(scenario, work.scenario_rows);
    ledger = ledger ? ledger + tiled(chunk * work.width + scenario, work.ledger_rows) : 0;
    values += leg * work.policies * stride + scenario;

    for (int start = chunk * run; start < work.policies; start += work.chunks * run) {
        for (int i = start, end = min(start + run, work.policies); i < end;) {
            const Bundle bundle = bundle_at(&policies[work.first_policy + i], end - i);
            const int count = trials[bundle.first->plan].idle ? 0 : bundle.first->cohort_count;
            Books books = {.ledger = ledger};

            for (int done = 0; done < count; done += BATCH)
                project_cohorts(&work, &tables, bundle, bundle.first->first_cohort + done,
                                min(count - done, (int)BATCH), market, false, &books,
                                SHARED_PATHS ? &legs : 0);
            if (SHARED_PATHS)
                close_legs(&legs, bundle, &work, values + i * stride);
            else
                close_books(&books, bundle, &work, values + i * stride);
            i += bundle.size;
        }
    }
}

#if LEDGER
/* One work-item writes out every step of one cohort of work.first_policy, in one scenario of a tile. */
kernel void trace_cohort(Work work, TABLE_ARGUMENTS, global const real1 *restrict market, uint cohort,
                         uint scenario, global double *restrict trace)
{
    const Tables tables = TABLES;
    Books books = {.trace = trace, .traced_lane = scenario % LANES};

    project_cohorts(&work, &tables, bundle_at(&policies[work.first_policy], 1), cohort, 1,
                    market + scenario / LANES * LANES, true, &books, 0);
}
#endif
