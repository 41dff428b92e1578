/* Sizes the density kernels that give sharp levels their Greeks; kernels/basket/payoff.cl has the method.
 *
 * A kernel's bias grows with the fourth power of its width, over the distance in which the density times the
 * jump changes. That distance is the underlying's deviation up to the date or, if less, its deviation given
 * the instrument's own dates before and after. Other instruments' dates and the time steps play no part. */
#include <math.h>

#include "jobs/basket/choices/deviation.h"
#include "jobs/lib/remarks.h"

/* A width is at most these shares of the two deviations. Each leaves a bias of under 0.3%. */
#define SHARE_OF_WHOLE 0.35
#define SHARE_OF_BRIDGE 1.6

/* At a kink in the density the bias grows with the width itself. A local surface has one at each node, and so
 * has an average that has survived a barrier. */
#define SHARE_OF_KINKED 0.12

/* A fixing and a barrier date that are nearer than this share of the mean spacing count as one, as when a
 * list has rounded the maturity. Two barrier dates never do, since each cuts the other's kernel in half. */
#define SAME_DATE 1e-3

/* A kernel narrower than this share of its level holds too few paths. */
#define LEAST_CLEARANCE 1e-4

/* An instrument's own dates. */
typedef struct Schedule {
    Times fixings;
    Times dates;
    double same; /* in years */
} Schedule;

static Schedule schedule_of(const Draft *draft, uint m)
{
    Schedule schedule = {draft_fixings(draft, m), .dates = draft_barrier_dates(draft, m)};

    schedule.same = SAME_DATE * draft_last_date(draft, m) / (schedule.fixings.count + schedule.dates.count);
    return schedule;
}

static void narrow_gap(Times times, double time, double same, double *before, double *after)
{
    const uint earlier = times_before(times, time - same);
    const uint later = times_before(times, time + same);

    *before = earlier > 0 ? fmax(*before, times.at[earlier - 1]) : *before;
    *after = later < times.count ? fmin(*after, times.at[later]) : *after;
}

/* A lognormal's density changes within its own level, however large its deviation. */
static double widest_for(const Draft *draft, uint m, double variance, double level, bool has_kinks)
{
    const double *weights = basket_weights(&draft->model, m);
    double least = 0;
    double most = 0;

    for (uint i = 0; i < draft->setup->assets; i++) {
        least = fmin(least, weights[i]);
        most = fmax(most, weights[i]);
        has_kinks |= weights[i] != 0 && draft->assets[i].form == VOLATILITY_LOCAL;
    }

    has_kinks |= draft->contracts[m].is_continuous; /* Its survival falls to 0 at the level. */

    const bool is_spread = least < 0 && most > 0;
    return (has_kinks ? SHARE_OF_KINKED : SHARE_OF_WHOLE) *
           fmin(sqrt(variance), is_spread ? INFINITY : fabs(level));
}

/* Barrier dates within `same` of the time are at it. */
static double bridge_deviation(const Schedule *schedule, const VarianceCurve *curve, double time, double same)
{
    double before = 0;
    double after = INFINITY;

    narrow_gap(schedule->fixings, time, schedule->same, &before, &after);
    narrow_gap(schedule->dates, time, same, &before, &after);

    const double since = variance_by(curve, time) - variance_by(curve, before);
    const double until = isfinite(after) ? variance_by(curve, after) - variance_by(curve, time) : 0;
    return sqrt(since > 0 && until > 0 ? since * until / (since + until) : fmax(since, until));
}

static double width_on(const Draft *draft, uint m, const VarianceCurve *curve, double level, double time,
                       double same)
{
    const Schedule schedule = schedule_of(draft, m);
    const double whole = fmin(widest_for(draft, m, variance_by(curve, time), level, false),
                              distance_to_riskless(draft, m, level, (Times){&time, 1}));
    const double bridge = SHARE_OF_BRIDGE * bridge_deviation(&schedule, curve, time, same);

    return bridge > 0 ? fmin(whole, bridge) : whole;
}

static double all_fixings(const Draft *draft, uint m)
{
    return draft->trades[m].past_count + draft->contracts[m].fixings;
}

static bool warn_of_riskless(const Draft *draft, uint m, double level, Times times)
{
    if (times.at[0] <= SAME_TIME ||
        distance_to_riskless(draft, m, level, times) > LEAST_CLEARANCE * fabs(level))
        return false;
    remarks_warn(draft->plan,
                 "%s jumps at %g, which is the forward of an asset without volatility, so its Greeks "
                 "may miss the whole jump; move the level, or give it a smoothing.",
                 draft_instrument_name(draft, m), level);
    return true;
}

static void size_barrier(const Draft *draft, uint m)
{
    const Schedule schedule = schedule_of(draft, m);
    const double level = draft->model.inputs[draft->trades[m].level];
    const VarianceCurve curve = variance_near(draft, m, level);
    BarrierDate *dates = ARRAYS_GET(draft->plan, "dates", BarrierDate) + draft->contracts[m].first_date;
    bool has_warned = false;

    for (uint k = 0; k < schedule.dates.count; k++) {
        const double time = schedule.dates.at[k];
        const double width = width_on(draft, m, &curve, level, time, SAME_TIME);
        const uint fixings = times_before(schedule.fixings, time + schedule.same) -
                             times_before(schedule.fixings, fmax(time - schedule.same, SAME_TIME));

        dates[k] = (BarrierDate){width > 0 ? 1 / width : 0, fixings / all_fixings(draft, m)};
        has_warned = has_warned || warn_of_riskless(draft, m, level, (Times){&time, 1});
    }
}

static void size_digital(const Draft *draft, uint m)
{
    const Schedule schedule = schedule_of(draft, m);
    const uint today = times_before(schedule.fixings, SAME_TIME);
    const Times open = {schedule.fixings.at + today, schedule.fixings.count - today};
    const double strike = draft->model.inputs[draft->trades[m].strike];
    Trade *trade = &draft->trades[m];

    /* The mean of the open fixings at which the digital jumps. */
    const double known = trade->past_sum + today * draft_underlying_today(draft, m);
    const double level = (strike * all_fixings(draft, m) - known) / open.count;
    const VarianceCurve curve = variance_near(draft, m, level);
    const double share = open.count / all_fixings(draft, m);

    warn_of_riskless(draft, m, level, open);
    if (open.count > 1) {
        const double widest =
            widest_for(draft, m, variance_of_mean(&curve, open), level, schedule.dates.count > 0);

        trade->width = share * fmin(widest, distance_to_riskless(draft, m, level, open));
        return;
    }

    const uint date = times_before(schedule.dates, open.at[0] - schedule.same);
    trade->width = share * width_on(draft, m, &curve, level, open.at[0], schedule.same);
    if (date < schedule.dates.count && schedule.dates.at[date] < open.at[0] + schedule.same)
        draft->contracts[m].fixing_date = date;
}

void draft_size_jumps(Draft *draft)
{
    for (uint m = 0; m < draft->setup->instruments; m++) {
        const Contract *contract = &draft->contracts[m];
        const bool has_sharp_barrier = contract->dates > 0 && !contract->barrier_has_ramp;
        const bool has_sharp_strike =
            contract->is_digital && !contract->has_ramp && draft->trades[m].decided == 0;

        if (has_sharp_barrier)
            size_barrier(draft, m);
        if (has_sharp_strike)
            size_digital(draft, m);
        draft->setup->has_jumps |= has_sharp_barrier || has_sharp_strike;
    }
}
