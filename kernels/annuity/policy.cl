/* A policy on its way through a scenario: its calendar, its fund mix and its cohorts.
 *
 * The cohorts move in step with each other, so that they share the growth, the terms and the discounting.
 * Those that have not begun to withdraw are all on one path, and are carried as one contract. */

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

typedef struct Mix {
    real *held; /* by fund, in proportion to its value */
    real total;
    bool fixed;
} Mix;

INLINE double holding(const Work *work, global const double *holdings, int fund)
{
    return holdings[fund] * (work->scaled_funds >> fund & 1 ? work->fund_scale : 1);
}

/* Returns the account. */
INLINE double open_mix(Mix *mix, const Work *work, global const double *holdings, bool rebalance)
{
    double account = 0;

    for (int fund = 0; fund < work->funds; fund++)
        account += holding(work, holdings, fund);
    for (int fund = 0; fund < work->funds; fund++)
        mix->held[fund] = (real1)(account > 0 ? holding(work, holdings, fund) / account : fund == 0);
    mix->total = 1;
    mix->fixed = rebalance || work->funds == 1;
    return account;
}

/* The account's growth over a step whose row of the market this is. */
INLINE real grow_mix(Mix *mix, int funds, global const real1 *market)
{
    real total = 0;

    if (mix->fixed) {
        for (int fund = 0; fund < funds; fund++)
            total += mix->held[fund] * load_lanes(market + fund * TILE);
        return total;
    }
    for (int fund = 0; fund < funds; fund++) {
        mix->held[fund] *= load_lanes(market + fund * TILE);
        total += mix->held[fund];
    }

    const real growth = total / mix->total;
    mix->total = total;
    return growth;
}

/* Once a year is often enough to keep a float in range, and keeps a division out of the chain of steps. */
INLINE void rescale_mix(Mix *mix, int funds)
{
    if (mix->fixed)
        return;

    const real scale = 1 / mix->total;
    for (int fund = 0; fund < funds; fund++)
        mix->held[fund] *= scale;
    mix->total *= scale;
}

/* Calendar */

typedef struct Calendar {
    int year;     /* of the policy, from 0 */
    int month;    /* since issue, at the end of the latest step */
    int year_end; /* these three are months too */
    int next_ratchet;
    int maturity;
    int step_months;
    bool guarantees_rise; /* the holder is below the stop age */
} Calendar;

INLINE int ratchet_after(int month, int every)
{
    return every > 0 ? (month / every + 1) * every : INT_MAX;
}

INLINE Calendar open_calendar(global const Policy *policy, global const Plan *plan, int steps_per_year)
{
    const int step_months = 12 / steps_per_year;
    const int month = policy->elapsed * step_months;
    const bool pays_at_maturity = plan->rider == RIDER_GMWB || plan->rider == RIDER_GMAB;

    /* Set at the end of the year before, so that the first step begins a year like any other. */
    const Calendar calendar = {
        .year = month / 12 - 1,
        .month = month,
        .year_end = month / 12 * 12,
        .next_ratchet = ratchet_after(month, plan->ratchet_months),
        .maturity = pays_at_maturity ? 12 * policy->term_years : INT_MAX,
        .step_months = step_months,
    };
    return calendar;
}

INLINE Terms lifelong_terms(global const Plan *plan, global const Fees *fees)
{
    const Terms terms = {
        .rider = plan->rider,
        .death_ratchet = plan->death_benefit && plan->death_ratchet,
        .base_on_account = fees->base_on_account,
        .rider_on_account = fees->rider_on_account,
        .charge = fees->base_on_account + fees->rider_on_account,
        .rider_on_guarantee = fees->rider_on_guarantee,
        .death_rollup = plan->death_rollup_rate,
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

    calendar->year_end += 12;
    calendar->guarantees_rise = policy->issue_age + year < plan->stop_age;
    terms->death_rate = death_rates[year];
    terms->lapse[0] = lapse_terms(plan, lapse_rates[year]);
    terms->lapse[1] = lapse_terms(plan, lapse_rates[year] * plan->withdrawal_lapse_factor);
    terms->rollup_rate = plan->simple_rollup ? 0 : rollup;
    terms->rollup_amount = plan->simple_rollup ? rollup * policy->premium : 0;
    terms->credit = year + 1 == plan->credit_year ? plan->credit_multiple * policy->premium : 0;
}

INLINE void begin_step(Calendar *calendar, Terms *terms, global const Plan *plan)
{
    calendar->month += calendar->step_months;

    const bool ratchet_due = calendar->month >= calendar->next_ratchet;
    while (calendar->month >= calendar->next_ratchet)
        calendar->next_ratchet += plan->ratchet_months;
    terms->ratchets = ratchet_due && calendar->guarantees_rise;
    terms->anniversary = calendar->month == calendar->year_end && calendar->guarantees_rise;
    terms->matures = calendar->month == calendar->maturity;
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

INLINE void open_family(Family *family, global const Policy *policy, double account)
{
    family->waiting.account = (real1)account;
    family->waiting.base = (real1)policy->benefit_base;
    family->waiting.balance = (real1)policy->balance;
    family->waiting.death_base = (real1)policy->death_base;
    family->waiting.in_force = (real1)(policy->count * waiting_weight(family));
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

/* Returns the detail of the last cohort, which is all that an audit has. */
INLINE Detail step_family(Family *family, const Terms *terms, real growth, Exposure *exposure)
{
    Detail detail = {0};

    for (int i = 0; i < family->started; i++)
        detail = take_step(&family->withdrawing[i], terms, growth, &family->withdrawals[i], exposure);
    if (family->started < family->count)
        detail = take_step(&family->waiting, terms, growth, 0, exposure);
    return detail;
}
