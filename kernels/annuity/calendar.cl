/* A policy's calendar: the terms of each policy year, and the events of each step. */

/* Times are in steps since issue. */
typedef COLD struct Calendar {
    int now;
    int year; /* of the policy, from 0 */
    int year_end;
    int ratchet_month; /* the next multiple of ratchet_months */
    int steps_per_year;
    int step_months;
    bool guarantees_rise; /* the holder is below the stop age */
} Calendar;

INLINE void open_calendar(Calendar *calendar, global const Policy *policy, global const Plan *plan,
                          int steps_per_year)
{
    const int years_done = policy->elapsed / steps_per_year;
    const int step_months = 12 / steps_per_year;
    const int period = plan->ratchet_months;

    /* Still in the year before, so that the first step begins a year like any other. */
    calendar->now = policy->elapsed;
    calendar->year = years_done - 1;
    calendar->year_end = years_done * steps_per_year;
    calendar->ratchet_month = period ? (policy->elapsed * step_months / period + 1) * period : INT_MAX;
    calendar->steps_per_year = steps_per_year;
    calendar->step_months = step_months;
}

/* What a yearly fee on the account takes of it in a step, for each unit of the fee. */
APART double charge_per_fee(double fee, int steps_per_year)
{
    return fee > 0 ? -expm1(-fee / steps_per_year) / fee : 0;
}

INLINE Terms lifelong_terms(SeldomTerms *seldom, global const Policy *policy, global const Plan *plan,
                            double rider_fee, int steps_per_year, real premium, bool audited)
{
    const double on_account = plan->fee_on_account ? rider_fee : 0;
    const double per_fee = charge_per_fee(policy->base_fee + on_account, steps_per_year);
    const double charge = (policy->base_fee + on_account) * per_fee;
    const Terms terms = {
        .seldom = seldom,
        .guarantee = plan->traits.guarantee,
        .audited = audited,
        .has_death_base = true,
        .death_ratchet = plan->death_benefit && plan->death_ratchet,
        .rider_on_account = on_account * per_fee / (1 - charge),
        .rider_on_guarantee = (rider_fee - on_account) / steps_per_year,
    };

    seldom->charge = charge;
    seldom->base_on_account = policy->base_fee * per_fee / (1 - charge);
    seldom->death_rollup = plan->death_rollup_rate;
    seldom->premium = premium;
    return terms;
}

/* Some die, and of the rest some lapse. */
INLINE Leaving leaving_terms(global const Plan *plan, double death_rate, double lapse_rate)
{
    const double rate = (1 - death_rate) * lapse_rate;
    const double cap = death_rate + rate * plan->lapse_cap;
    const Leaving leaving = {
        .level = death_rate + rate * (1 + plan->lapse_slope * plan->lapse_trigger),
        .slope = rate * plan->lapse_slope,
        .floor = death_rate + rate * plan->lapse_floor,
        .cap = cap < 1 || SHARED_PATHS ? cap : 1,
        .when_spent = death_rate,
    };
    return leaving;
}

/* On a shared path, the share that leaves is only the factor on each leg's own lapse rate. */
INLINE void set_decrements(Terms *terms, global const Plan *plan, double death_rate, double lapse_rate)
{
    if (SHARED_PATHS) {
        death_rate = 0;
        lapse_rate = 1;
    }
    terms->death_rate = death_rate;
#pragma unroll
    for (int withdrawing = 0; withdrawing < 2; withdrawing++) {
        const double scaled = lapse_rate * (withdrawing ? plan->withdrawal_lapse_factor : 1);

        terms->lapse[withdrawing] = leaving_terms(plan, 0, scaled);
        terms->lapse_or_death[withdrawing] = leaving_terms(plan, death_rate, scaled);
    }
}

/* `death_rate` and `lapse_rate` are of a step in the new year. */
INLINE void begin_year(Calendar *calendar, Terms *terms, global const Policy *policy, global const Plan *plan,
                       double death_rate, double lapse_rate)
{
    const int year = ++calendar->year;
    const double rollup = year < plan->rollup_years ? policy->rollup_rate : 0;

    calendar->year_end += calendar->steps_per_year;
    calendar->guarantees_rise = policy->issue_age + year < plan->stop_age;
    if (!calendar->guarantees_rise) {
        calendar->ratchet_month = INT_MAX;
        terms->death_ratchet = false;
    }
    terms->of_income_age = plan->traits.withdraws && policy->issue_age + year >= plan->income_age;
    set_decrements(terms, plan, death_rate, lapse_rate);
    terms->seldom->rollup_rate = plan->simple_rollup ? 0 : rollup;
    terms->seldom->simple_rollup_rate = plan->simple_rollup ? rollup : 0;
    terms->seldom->credit_multiple = year + 1 == plan->credit_year ? plan->credit_multiple : 0;
}

/* What a constant force takes in part of a step, given what it takes in the whole. */
APART double in_part(double taken, double part)
{
    return -expm1(part * log1p(-taken));
}

/* For a last step that is only this part of a whole one. The rates are a whole step's. */
INLINE void shorten_step(Terms *terms, global const Plan *plan, double part, double death_rate,
                         double lapse_rate)
{
    const double charge = in_part(terms->seldom->charge, part);
    const real1 scale =
        charge > 0 ? charge / (1 - charge) * (1 - terms->seldom->charge) / terms->seldom->charge : 0;

    terms->seldom->charge = charge;
    terms->seldom->base_on_account *= scale;
    terms->rider_on_account *= scale;
    terms->rider_on_guarantee *= part;
    set_decrements(terms, plan, in_part(death_rate, part), in_part(lapse_rate, part));
}

/* Moves on by some steps of the policy year, and gives their events. None falls after the term's end, which
 * may lie inside the last step. */
INLINE Events turn_calendar(Calendar *calendar, global const Policy *policy, global const Plan *plan,
                            int steps)
{
    const int first = calendar->now;
    Events events = {0};

    calendar->now += steps;

    const int month = min(calendar->now * calendar->step_months, policy->term_months);
    while (calendar->ratchet_month <= month) {
        events.ratchets |= 1 << ((calendar->ratchet_month - 1) * calendar->steps_per_year / 12 - first);
        calendar->ratchet_month += plan->ratchet_months;
    }
    if (month == calendar->year_end * calendar->step_months && calendar->guarantees_rise)
        events.anniversary = 1 << (steps - 1);
    return events;
}
