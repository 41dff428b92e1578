/* A policy on its way through a scenario: its calendar, its fund mix and its cohorts.
 *
 * Time passes in spans: runs of steps with the same terms, and with events in the last step only. The cohorts
 * share a span's growth and terms, and each goes through it in registers. Those that have not begun to
 * withdraw are all on one path, and are carried as one contract. */

enum {
    BATCH = 8 /* cohorts that move together; a policy with more takes several turns */
};

/* The job's tables. Death rates are [sex][age at valuation][years since], lapse rates [plan][policy year],
 * both for one step. Holdings are [place][fund]. */
typedef struct Tables {
    global const Policy *policies;
    global const double *holdings;
    global const Cohort *cohorts;
    global const Plan *plans;
    global const Fees *fees;
    global const double *death_rates;
    global const double *lapse_rates;
} Tables;

/* Fund mix */

/* FUND_SLOTS is at least the number of funds. Loops over a few slots unroll, and keep the mix in registers.
 */
#if FUND_SLOTS <= 4
#define UNROLL_FUNDS _Pragma("unroll")
#define FUNDS_END(funds) FUND_SLOTS
#else
#define UNROLL_FUNDS
#define FUNDS_END(funds) (funds)
#endif

typedef struct Mix {
    real *held; /* by fund, in proportion to its value */
    real total;
    bool fixed;
} Mix;

/* Returns the account. An empty one counts as all in the first fund. */
INLINE real open_mix(Mix *mix, Bundle bundle, const Work *work, global const double *holdings, bool rebalance)
{
    real account = 0;

    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(work->funds); fund++) {
        mix->held[fund] = fund < work->funds ? to_real(bundle_holding(bundle, work, holdings, fund)) : 0;
        account += mix->held[fund];
    }
    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(work->funds); fund++)
        mix->held[fund] = choose(account > 0, mix->held[fund] / account, fund == 0 ? 1 : 0);
    mix->total = 1;
    mix->fixed = rebalance || work->funds == 1;
    return account;
}

/* Gives the mix's value after the step whose row of the market this is. */
INLINE real step_mix(Mix *mix, int funds, global const real1 *market, bool fixed)
{
    real total = 0;

    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(funds); fund++) {
        if (fund > 0 && fund >= funds)
            continue;

        const real grown = mix->held[fund] * load_market(market + fund * TILE);

        total = fund == 0 ? grown : total + grown;
        if (!fixed)
            mix->held[fund] = grown;
    }
    return total;
}

/* Writes the account's growth after its charge in each step of a span, whose first row of the market this is.
 */
INLINE void grow_mix(Mix *mix, int funds, global const real1 *market, int steps, real1 charge, real *growth)
{
    const int stride = (funds + 1) * TILE;

    for (int step = 0; mix->fixed && step < steps; step++) {
        const real gross = step_mix(mix, funds, market + step * stride, true);

        growth[step] = gross - gross * charge;
    }
    for (int step = 0; !mix->fixed && step < steps; step++) {
        const real total = step_mix(mix, funds, market + step * stride, false);

        growth[step] = (total - total * charge) / mix->total;
        mix->total = total;
    }
}

/* Once a year is often enough to keep a float in range. */
INLINE void rescale_mix(Mix *mix, int funds)
{
    if (mix->fixed)
        return;

    const real scale = 1 / mix->total;
    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(funds); fund++)
        mix->held[fund] *= scale;
    mix->total *= scale;
}

/* Calendar */

/* Times are in steps since issue. */
typedef struct Calendar {
    int now;
    int year; /* of the policy, from 0 */
    int year_end;
    int next_ratchet;
    int maturity;
    int steps_per_year;
    bool guarantees_rise; /* the holder is below the stop age */
} Calendar;

typedef struct Span {
    int steps;
    Events events;
    real *growth;                 /* by step */
    global const real1 *discount; /* of the first step; the next is `stride` further on */
    int stride;
    Exposure cash;
    Exposure present;
} Span;

/* The first step from now that holds a multiple of ratchet_months. */
INLINE int next_ratchet(const Calendar *calendar, global const Plan *plan)
{
    if (plan->ratchet_months == 0)
        return INT_MAX;

    const int step_months = 12 / calendar->steps_per_year;
    const int month = (calendar->now * step_months / plan->ratchet_months + 1) * plan->ratchet_months;
    return (month + step_months - 1) / step_months;
}

INLINE Calendar open_calendar(global const Policy *policy, global const Plan *plan, int steps_per_year)
{
    const int years_done = policy->elapsed / steps_per_year;
    const bool pays_at_maturity = plan->rider == RIDER_GMWB || plan->rider == RIDER_GMAB;

    /* Still in the year before, so that the first span begins a year like any other. */
    Calendar calendar = {
        .now = policy->elapsed,
        .year = years_done - 1,
        .year_end = years_done * steps_per_year,
        .maturity = pays_at_maturity ? policy->term_years * steps_per_year : INT_MAX,
        .steps_per_year = steps_per_year,
    };
    calendar.next_ratchet = next_ratchet(&calendar, plan);
    return calendar;
}

INLINE Terms lifelong_terms(global const Plan *plan, global const Fees *fees, real premium, bool audited)
{
    const double charge = fees->base_on_account + fees->rider_on_account;
    const Terms terms = {
        .rider = plan->rider,
        .audited = audited,
        .death_ratchet = plan->death_benefit && plan->death_ratchet,
        .charge = charge,
        .base_on_account = fees->base_on_account / (1 - charge),
        .rider_on_account = fees->rider_on_account / (1 - charge),
        .rider_on_guarantee = fees->rider_on_guarantee,
        .death_rollup = plan->death_rollup_rate,
        .premium = premium,
    };
    return terms;
}

INLINE Lapse lapse_terms(global const Plan *plan, double rate)
{
    const double cap = rate * plan->lapse_cap;
    const Lapse lapse = {
        .level = rate * (1 + plan->lapse_slope * plan->lapse_trigger),
        .slope = rate * plan->lapse_slope,
        .floor = rate * plan->lapse_floor,
        .cap = cap < 1 ? cap : 1,
    };
    return lapse;
}

INLINE void begin_year(Calendar *calendar, Terms *terms, global const Policy *policy, global const Plan *plan,
                       global const double *death_rates, global const double *lapse_rates)
{
    const int year = ++calendar->year;
    const double rollup = year < plan->rollup_years ? plan->rollup_rate : 0;

    calendar->year_end += calendar->steps_per_year;
    calendar->guarantees_rise = policy->issue_age + year < plan->stop_age;
    if (!calendar->guarantees_rise)
        calendar->next_ratchet = INT_MAX;
    terms->death_rate = death_rates[year];
    terms->lapse[0] = lapse_terms(plan, lapse_rates[year]);
    terms->lapse[1] = lapse_terms(plan, lapse_rates[year] * plan->withdrawal_lapse_factor);
    terms->rollup_rate = plan->simple_rollup ? 0 : rollup;
    terms->simple_rollup_rate = plan->simple_rollup ? rollup : 0;
    terms->credit_multiple = year + 1 == plan->credit_year ? plan->credit_multiple : 0;
}

/* Moves to the next event, or by `most` steps if that is less. */
INLINE void measure_span(Calendar *calendar, global const Plan *plan, int most, Span *span)
{
    span->steps = min(most, min(calendar->year_end, calendar->next_ratchet) - calendar->now);
    calendar->now += span->steps;
    span->events.anniversary = calendar->now == calendar->year_end && calendar->guarantees_rise;
    span->events.ratchets = calendar->now == calendar->next_ratchet;
    span->events.matures = calendar->now == calendar->maturity;
    if (span->events.ratchets)
        calendar->next_ratchet = next_ratchet(calendar, plan);
}

/* The policy's death rates, by policy year. */
INLINE global const double *death_rates_of(const Tables *tables, global const Policy *policy, int years_done)
{
    return tables->death_rates + (policy->female * AGES + policy->issue_age + years_done) * AGES - years_done;
}

/* Cohorts */

typedef struct Family {
    global const Cohort *cohorts;
    int count;
    int started; /* the first so many are withdrawing; `waiting` carries the rest */
    Contract waiting;
    Contract *withdrawing;
    Withdrawal *withdrawals;
} Family;

INLINE double waiting_weight(const Family *family)
{
    double weight = 0;

    for (int i = family->started; i < family->count; i++)
        weight += family->cohorts[i].weight;
    return weight;
}

INLINE void open_family(Family *family, const Amounts *amounts, real account)
{
    family->waiting.account = account;
    family->waiting.base = to_real(amounts->benefit_base);
    family->waiting.balance = to_real(amounts->balance);
    family->waiting.death_base = to_real(amounts->death_base);
    family->waiting.in_force = to_real(amounts->count * waiting_weight(family));
}

/* Gives each cohort whose time has come a contract of its own. */
INLINE void start_cohorts(Family *family, int year)
{
    while (family->started < family->count && family->cohorts[family->started].start <= year) {
        const double before = waiting_weight(family);
        const int i = family->started++;

        family->withdrawing[i] = family->waiting;
        family->withdrawing[i].in_force *= (real1)(family->cohorts[i].weight / before);
        family->waiting.in_force *= (real1)(waiting_weight(family) / before);
    }
}

INLINE void set_withdrawals(Family *family, bool of_income_age, double step_years)
{
    for (int i = 0; i < family->started; i++) {
        const double utilization = family->cohorts[i].utilization;
        const double guaranteed = !of_income_age ? 0 : utilization < 1 ? utilization : 1;
        const double rate = family->cohorts[i].rate * step_years;

        family->withdrawals[i].guaranteed = guaranteed * rate;
        family->withdrawals[i].excess = (utilization - guaranteed) * rate;
    }
}

INLINE real family_in_force(const Family *family)
{
    real sum = family->waiting.in_force;

    for (int i = 0; i < family->started; i++)
        sum += family->withdrawing[i].in_force;
    return sum;
}

INLINE Detail take_span_step(Contract *contract, const Terms *terms, const Withdrawal *withdrawal, Span *span,
                             int step, Events events)
{
    const Detail detail = take_step(contract, terms, events, span->growth[step], withdrawal);
    const real discount = load_market(span->discount + step * span->stride);

    expose(&span->cash, &detail, events, withdrawal != 0, detail.in_force);
    expose(&span->present, &detail, events, withdrawal != 0, detail.in_force * discount);
    return detail;
}

INLINE void take_plain_steps(Contract *contract, const Terms *terms, const Withdrawal *withdrawal, Span *span,
                             int steps)
{
    const Events none = {false, false, false};

    for (int step = 0; step < steps; step++)
        take_span_step(contract, terms, withdrawal, span, step, none);
}

INLINE void take_empty_steps(Contract *contract, const Terms *terms, const Withdrawal *withdrawal, Span *span,
                             int steps)
{
    for (int step = 0; step < steps; step++) {
        const Detail detail = take_empty_step(contract, terms, withdrawal);
        const real discounted = detail.in_force * load_market(span->discount + step * span->stride);

        span->cash.shortfall += detail.in_force * detail.shortfall;
        span->cash.at_death += detail.in_force * detail.at_death;
        span->present.shortfall += discounted * detail.shortfall;
        span->present.at_death += discounted * detail.at_death;
    }
}

/* Returns the detail of the last step. */
INLINE Detail cross_span(Contract *stored, const Terms *terms, const Withdrawal *withdrawal, Span *span)
{
    const int last = span->steps - 1;
    const Withdrawal no_excess = {withdrawal ? withdrawal->guaranteed : 0, 0};
    Contract contract = *stored;

    /* A constant excess of 0 lets the compiler see that the benefit base stands still. */
    if (withdrawal && !ON_GPU && !any_lane(contract.account > 0))
        take_empty_steps(&contract, terms, withdrawal, span, last);
    else if (withdrawal && withdrawal->excess == 0)
        take_plain_steps(&contract, terms, &no_excess, span, last);
    else
        take_plain_steps(&contract, terms, withdrawal, span, last);

    const Detail detail = take_span_step(&contract, terms, withdrawal, span, last, span->events);

    /* Only a gmwb pays by its balance. Dropping it here removes all its arithmetic from the other riders. */
    if (terms->rider != RIDER_GMWB && !terms->audited)
        contract.balance = 0;
    *stored = contract;
    return detail;
}

/* Returns the detail of the last cohort, which in an audit is the only one. */
INLINE Detail cross_span_as(int rider, Family *family, Terms terms, Span *span)
{
    Detail detail = {0};

    terms.rider = rider;
    for (int i = 0; rider != RIDER_NONE && i < family->started; i++) {
        const Withdrawal withdrawal = family->withdrawals[i];
        detail = cross_span(&family->withdrawing[i], &terms, &withdrawal, span);
    }
    if (family->started < family->count)
        detail = cross_span(&family->waiting, &terms, 0, span);
    return detail;
}

/* Naming the rider as a constant gives each guarantee loops of its own, with no choice in them. A gmab's
 * guarantee is the benefit base, as a gmwbl's is. */
INLINE Detail family_cross_span(Family *family, const Terms *terms, Span *span)
{
    if (terms->rider == RIDER_GMWB)
        return cross_span_as(RIDER_GMWB, family, *terms, span);
    if (terms->rider == RIDER_NONE)
        return cross_span_as(RIDER_NONE, family, *terms, span);
    return cross_span_as(RIDER_GMWBL, family, *terms, span);
}
