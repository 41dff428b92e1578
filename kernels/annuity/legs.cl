/* Legs that differ only in their deaths and lapses, which the host launches together with SHARED_PATHS as 1.
 *
 * Neither changes what happens to a contract that stays, so a cohort's path is taken once, with nobody
 * leaving. It keeps its opening in-force, and records the flows of one contract in each step of a span. Each
 * leg then goes through that record with its own decrements. This is for a CPU. */

typedef struct Leg {
    doubles claims; /* these two are present values, of the policy in hand */
    doubles fees;
    real persisting[BATCH + 1];      /* by cohort: the share that has neither died nor lapsed */
    real last_persisting[BATCH + 1]; /* at the start of the latest step */
    real pensions;
    real1 death_rate; /* these two are of the present step */
    real1 lapse_rate;
} Leg;

typedef struct Legs {
    int count;
    Leg leg[MAX_LEGS];
} Legs;

INLINE void open_legs(Legs *legs)
{
    for (Leg *leg = legs->leg; leg < legs->leg + legs->count; leg++) {
        leg->persisting[WAITING] = 1;
        leg->pensions = 0;
    }
}

INLINE void start_in_legs(Legs *legs, int cohort)
{
    for (Leg *leg = legs->leg; leg < legs->leg + legs->count; leg++)
        leg->persisting[cohort] = leg->persisting[WAITING];
}

/* `pensions` would be due in a step if none of the cohort had left. */
INLINE void grant_in_legs(Legs *legs, int cohort, real pensions)
{
    for (Leg *leg = legs->leg; leg < legs->leg + legs->count; leg++)
        leg->pensions += pensions * leg->persisting[cohort];
}

/* For steps of that policy year which are this part of a whole one. */
INLINE void set_leg_decrements(Legs *legs, const Work *work, const Tables *tables,
                               global const Policy *policy, int year, double part)
{
    const int years = year - policy->elapsed / work->steps_per_year;

    for (int i = 0; i < legs->count; i++) {
        const Tables own = tables_of_leg(tables, work, i);
        const double death_rate = death_rate_in(&own, policy, years);
        const double lapse_rate = lapse_rate_in(&own, policy, year);

        legs->leg[i].death_rate = part < 1 ? in_part(death_rate, part) : death_rate;
        legs->leg[i].lapse_rate = part < 1 ? in_part(lapse_rate, part) : lapse_rate;
    }
}

#if SHARED_PATHS
INLINE void follow_in_leg(Leg *leg, int cohort, real in_force, const Span *span)
{
    const real1 surviving = 1 - leg->death_rate;
    const real1 lapsing = surviving * leg->lapse_rate;
    real persisting = leg->persisting[cohort];
    real last = persisting;
    real claims = 0;
    real fees = 0;

#pragma nounroll
    for (int step = 0; step < span->steps; step++) {
        const real *record = span->by_step->exposures[step].of;
        const real weight = persisting * discount_at(span, step);

        claims +=
            weight * (surviving * record[EXPOSED_SHORTFALL] + leg->death_rate * record[EXPOSED_AT_DEATH]);
        fees += weight * record[EXPOSED_FEES];
        last = persisting;
        persisting -= persisting * lesser(leg->death_rate + lapsing * record[EXPOSED_TO_LAPSE], 1);
    }
    leg->persisting[cohort] = persisting;
    leg->last_persisting[cohort] = last;
    leg->claims += to_doubles(in_force * claims);
    leg->fees += to_doubles(in_force * fees);
}
#endif

/* The span holds the record of this cohort. */
INLINE void follow_in_legs(Legs *legs, int cohort, real in_force, const Span *span)
{
#if SHARED_PATHS
    for (Leg *leg = legs->leg; leg < legs->leg + legs->count; leg++)
        follow_in_leg(leg, cohort, in_force, span);
#endif
}

INLINE void pay_in_legs(Legs *legs, const Span *span)
{
    for (Leg *leg = legs->leg; leg < legs->leg + legs->count; leg++) {
        real pensions = leg->pensions;
        real claims = 0;

#pragma nounroll
        for (int step = 0; step < span->steps; step++) {
            pensions -= pensions * leg->death_rate;
            claims += pensions * discount_at(span, step);
        }
        leg->pensions = pensions;
        leg->claims += to_doubles(claims);
    }
}
