/* Time passes in spans: runs of steps within one policy year. The cohorts share a span's growth and terms,
 * and each goes through it in registers.
 *
 * A CPU has too few registers for the sums as well. It adds up the cohorts step by step in memory, and only
 * then discounts the steps and divides them among cash flow periods. A GPU sums as it goes, so there a span
 * also ends with its period. */

#define MOST_SPAN_STEPS 12
#define KEPT_STEPS (ON_GPU ? 1 : MOST_SPAN_STEPS)

/* Sums over cohorts that are not yet booked. */
typedef struct StepSums {
    Exposure exposures[KEPT_STEPS];
    COLD real in_force[KEPT_STEPS]; /* only of the steps that start a period; cleared as it is taken */
} StepSums;

typedef struct Span {
    int steps;
    Events events;
    uint period_starts;           /* a bit for each step */
    real *growth;                 /* by step */
    global const real1 *discount; /* of the first step; the next is `stride` further on */
    int stride;
    StepSums *by_step;
    Exposure cash;
    Exposure present;
} Span;

INLINE real discount_at(const Span *span, int step)
{
    return load_market(span->discount + (size_t)step * span->stride);
}

INLINE Events events_at(const Span *span, int step)
{
    return (Events){span->events.anniversary & 1 << step, span->events.ratchets & 1 << step};
}

INLINE bool starts_period(const Span *span, int step)
{
    return LEDGER && span->period_starts & 1 << step;
}

INLINE void count_in_force(Span *span, int step, real in_force)
{
    if (starts_period(span, step))
        span->by_step->in_force[ON_GPU ? 0 : step] += in_force;
}

INLINE real take_in_force(Span *span, int step)
{
    const real in_force = span->by_step->in_force[ON_GPU ? 0 : step];

    span->by_step->in_force[ON_GPU ? 0 : step] = 0;
    return in_force;
}

/* The waiting cohorts go first, and clear a step's sums as they add to them, which saves a pass. */
INLINE Exposure *exposure_at(Span *span, int step, bool withdrawing)
{
    if (!withdrawing || SHARED_PATHS)
        span->by_step->exposures[step] = (Exposure){0};
    return &span->by_step->exposures[step];
}

/* For a span in which no cohort waits. */
INLINE void clear_exposures(Span *span)
{
    for (int step = 0; !ON_GPU && !SHARED_PATHS && step < span->steps; step++)
        span->by_step->exposures[step] = (Exposure){0};
}

INLINE void expose_step(Span *span, const Terms *terms, int step, bool withdrawing, const Detail *detail)
{
#if ON_GPU
    expose(&span->cash, terms, detail, detail->in_force);
    expose(&span->present, terms, detail, detail->in_force * discount_at(span, step));
#else
    count_in_force(span, step, detail->in_force);
    expose(exposure_at(span, step, withdrawing), terms, detail, detail->in_force);
#endif
}

/* Leaves the sums of the steps from `first` up to `end` in the span. Two exposures at a time fit the
 * registers. */
INLINE void sum_steps(Span *span, int first, int end)
{
#if !ON_GPU
    span->cash = span->present = (Exposure){0};
#pragma unroll
    for (int pair = 0; pair < EXPOSURES; pair += 2) {
#pragma nounroll
        for (int step = first; step < end; step++) {
            const real discount = discount_at(span, step);
            const real *exposures = span->by_step->exposures[step].of;

#pragma unroll
            for (int i = pair; i < pair + 2; i++) {
                span->cash.of[i] += exposures[i];
                span->present.of[i] += exposures[i] * discount;
            }
        }
    }
#endif
}
