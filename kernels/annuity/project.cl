/* Projects policies through a block of scenarios, for the valuation and for the audit alike. */

/* Where a work-item's results go. Flows are summed in `real` for a span, and in double beyond. */
typedef struct Books {
    global double *ledger; /* the item's own columns; null unless this is the valuation itself */
    int cash_row;          /* the first of the present period's */
    int year_row;
    doubles present[FLOWS]; /* of the policy in hand */
    global double *trace;   /* [step][TRACE_COLUMNS]; null unless this is an audit */
    int traced_lane;
} Books;

INLINE void post(Books *books, int row, doubles amount)
{
    if (books->ledger)
        add_by_scenario(books->ledger + row * TILE, amount);
}

INLINE void book_flow(Books *books, int flow, real cash, real present)
{
    post(books, books->cash_row + flow, to_doubles(cash));
    books->present[flow] += to_doubles(present);
}

INLINE void book_span(Books *books, const Span *span, const Terms *terms)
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

    real net = present[WITHDRAWAL_CLAIMS] + present[DEATH_CLAIMS] - present[RIDER_FEES];
    if (span->matures) {
        const real claims = maturity_claims(span, terms);
        const real discounted = claims * discount_at(span, span->steps - 1);

        book_flow(books, MATURITY_CLAIMS, claims, discounted);
        net += discounted;
    }
    post(books, books->year_row, to_doubles(net));
}

/* `values` is the first policy's, and the next one's are `stride` further on. */
INLINE void close_books(Books *books, Bundle bundle, const Work *work, global double *values, size_t stride)
{
    const doubles *present = books->present;
    const doubles claims = present[WITHDRAWAL_CLAIMS] + present[DEATH_CLAIMS] + present[MATURITY_CLAIMS];

#pragma unroll
    for (int flow = 0; flow < FLOWS; flow++)
        post(books, flow, present[flow]);
    store_by_policy(bundle, claims, values + VALUE_CLAIMS * work->width, stride);
    store_by_policy(bundle, present[RIDER_FEES], values + VALUE_FEES * work->width, stride);
}

INLINE void trace_step(Books *books, int step, const Family *family, const Terms *terms, const Span *span,
                       const Detail *detail)
{
    const Contract closing = (family->started ? family->payees : family->waiting)->contract;
    real row[TRACE_COLUMNS] = {
        [TRACE_IN_FORCE] = detail->in_force,
        [TRACE_GROWTH] = span->growth[0] / (1 - terms->charge),
        [TRACE_ACCOUNT_BOP] = detail->charged,
        [TRACE_BASE_FEE] = terms->base_on_account * detail->charged,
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
    row[TRACE_FLOWS + MATURITY_CLAIMS] = maturity_claims(span, terms);
    for (int column = 0; column < TRACE_COLUMNS; column++)
        books->trace[step * TRACE_COLUMNS + column] = lane_of(row[column], books->traced_lane);
}

/* Takes up to BATCH of the policy's cohorts from valuation to its last step. */
INLINE void project_cohorts(const Work *work, const Tables *tables, Bundle bundle, int first_cohort,
                            int count, global const real1 *market, bool traced, Books *books)
{
    global const Policy *policy = bundle.first;
    const Amounts amounts = bundle_amounts(bundle);
    global const Plan *plan = &tables->plans[policy->plan];
    global const double *lapse_rates = tables->lapse_rates + policy->plan * AGES;
    global const double *death_rates = death_rates_of(tables, policy, policy->elapsed / work->steps_per_year);
    global const double *withdrawal_rates =
        tables->withdrawal_rates + policy->plan * AGES + policy->issue_age;
    const int whole_steps = policy->steps - (policy->short_months > 0);
    const int stride = (work->funds + 1) * TILE;

    /* Arrays that are indexed by a variable stand apart, so that the structs can live in registers. The
     * waiting contract has an extra place among the payees, so that it is loaded and stored once a span. As a
     * variable it would be spilled at every step. */
    real held[FUND_SLOTS];
    Payee payees[BATCH + 1];
    real growth[12];
    Mix mix = {.held = held};
    Family family = {tables->cohorts + first_cohort, count, .waiting = &payees[BATCH], .payees = payees};
    Calendar calendar = open_calendar(policy, plan, work->steps_per_year);
    Terms terms = lifelong_terms(plan, &tables->fees[policy->plan], to_real(amounts.premium), traced);

    open_family(&family, &amounts, open_mix(&mix, bundle, work, tables->holdings, plan->rebalance));

    books->cash_row = work->first_cashflow_row;
    books->year_row = FLOWS;
    for (int step = 0, year_end = work->steps_per_year; step < policy->steps;) {
        const int period_end = min(step + work->steps_per_period, policy->steps);

        post(books, books->cash_row + IN_FORCE, to_doubles(family_in_force(&family)));
        while (step < period_end) {
            if (calendar.now >= calendar.year_end) {
                begin_year(&calendar, &terms, policy, plan, death_rates, lapse_rates);
                begin_family_year(&family, &terms, &calendar, withdrawal_rates[calendar.year]);
            }
            if (step == whole_steps) {
                shorten_step(&terms, plan, (double)policy->short_months / calendar.step_months,
                             death_rates[calendar.year], lapse_rates[calendar.year]);
                market += (policy->short_row - step) * stride;
            }

            const int left = min(min(period_end, whole_steps) - step, calendar.year_end - calendar.now);
            Span span = {.steps = traced ? 1 : max(left, 1),
                         .growth = growth,
                         .discount = market + work->funds * TILE,
                         .stride = stride};
            Detail detail = {0};

            span.events = turn_calendar(&calendar, plan, span.steps);
            span.matures = calendar.now == calendar.maturity;
            if (has_accounts(&family)) {
                grow_mix(&mix, work->funds, market, span.steps, terms.charge, growth);
                detail = family_cross_span(&family, &terms, &span);
            }
            if (family.has_pensions)
                pay_pensions(&family, &terms, &span);
            book_span(books, &span, &terms);
            if (traced)
                trace_step(books, step, &family, &terms, &span, &detail);
            step += span.steps;
            market += span.steps * span.stride;
        }

        books->cash_row += CASHFLOW_COLUMNS;
        if (step == year_end) {
            year_end += work->steps_per_year;
            books->year_row++;
            rescale_mix(&mix, work->funds);
        }
    }
}

#define TABLE_ARGUMENTS                                                              \
    global const Policy *restrict policies, global const double *restrict holdings,  \
        global const Cohort *restrict cohorts, global const Plan *restrict plans,    \
        global const Fees *restrict fees, global const double *restrict death_rates, \
        global const double *restrict lapse_rates, global const double *restrict withdrawal_rates

/* One work-item takes a chunk of the policies through LANES scenarios, or through one if ACROSS_POLICIES. Its
 * chunk is every `chunks`-th run of the sort, so that chunks cost about the same.
 *
 * It has ledger columns to itself, at chunk x width + scenario, so nothing is shared and the order of every
 * sum is fixed. `values` is [leg][policy][KEPT_VALUES][width]. */
kernel void project(Work work, TABLE_ARGUMENTS, global const real1 *restrict market, uint leg,
                    global double *restrict ledger, global double *restrict values)
{
    const int items_per_chunk = ACROSS_POLICIES ? work.scenarios : work.width / LANES;
    const int chunk = get_global_id(0) / items_per_chunk;
    const int scenario = get_global_id(0) % items_per_chunk * (ACROSS_POLICIES ? 1 : LANES);
    if (chunk >= work.chunks)
        return;

    const Tables tables = {policies, holdings,    cohorts,     plans,
                           fees,     death_rates, lapse_rates, withdrawal_rates};
    const int run = ACROSS_POLICIES ? 32 * LANES : 1;
    const size_t stride = KEPT_VALUES * work.width;

    market += tiled(scenario, work.scenario_rows);
    ledger = ledger ? ledger + tiled(chunk * work.width + scenario, work.ledger_rows) : 0;
    values += leg * work.policies * stride + scenario;

    for (int start = chunk * run; start < work.policies; start += work.chunks * run) {
        for (int i = start, end = min(start + run, work.policies); i < end;) {
            const Bundle bundle = bundle_at(&policies[work.first_policy + i], end - i);
            const int count = fees[bundle.first->plan].idle ? 0 : bundle.first->cohort_count;
            Books books = {.ledger = ledger};

            for (int done = 0; done < count; done += BATCH)
                project_cohorts(&work, &tables, bundle, bundle.first->first_cohort + done,
                                min(count - done, (int)BATCH), market, false, &books);
            close_books(&books, bundle, &work, values + i * stride, stride);
            i += bundle.size;
        }
    }
}

/* One work-item writes out every step of one cohort of work.first_policy, in one scenario of a tile. */
kernel void trace_cohort(Work work, TABLE_ARGUMENTS, global const real1 *restrict market, uint cohort,
                         uint scenario, global double *restrict trace)
{
    const Tables tables = {policies, holdings,    cohorts,     plans,
                           fees,     death_rates, lapse_rates, withdrawal_rates};
    Books books = {.trace = trace, .traced_lane = scenario % LANES};

    project_cohorts(&work, &tables, bundle_at(&policies[work.first_policy], 1), cohort, 1,
                    market + scenario / LANES * LANES, true, &books);
}
