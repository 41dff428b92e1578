/* How far gamma and bumps move an input. A central difference is blurred by a move that is large beside the
 * distance over which delta changes, and noisy with one that is small. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/choices/deviation.h"
#include "jobs/lib/remarks.h"

/* A move of this share of that distance blurs gamma by under 0.4% at the money. */
#define SHARE_OF_DISTANCE 0.15
#define LEAST_SIZE 1e-4
#define MOST_SIZE 0.01

/* Leaves room for rounding. */
#define SHARE_OF_SAFE_MOVE 0.9

#define SPOILING_BLUR 0.03

/* Quotes that stay at their strikes are fitted again after a move, which must leave them near. */
#define SHARE_OF_FIRST_SMILE 1.5

/* A bump that is a smaller share than this of the right one crosses a sharp level on too few paths. */
#define SPOILING_BUMP_SHARE 0.03

/* The assets of a best or worst change places within the deviation of their ratio. A script may compare
 * any two. */
static double distance_to_tie(const Draft *draft, uint m, double time)
{
    const Contract *contract = &draft->contracts[m];
    const bool is_script = basket_is_script(&draft->model, m);
    double deviations[MAX_ASSETS] = {0};
    double least = INFINITY;

    for (uint i = 0; (is_script || contract->underlying != UNDERLYING_BASKET) && i < draft->setup->assets;
         i++) {
        deviations[i] = is_script || basket_is_member(contract, i)
                            ? sqrt(basket_total_variance(draft->market, i, 0, time))
                            : 0;
        for (uint j = 0; deviations[i] > 0 && j < i; j++) {
            const double variance = deviations[i] * deviations[i] + deviations[j] * deviations[j] -
                                    2 * draft_correlation(draft, i, j) * deviations[i] * deviations[j];

            least = deviations[j] > 0 && variance > 1e-12 ? fmin(least, sqrt(variance)) : least;
        }
    }
    return least;
}

/* What a move of one whole spot adds to the underlying, at most. */
static double largest_leg(const Draft *draft, uint m)
{
    const double *weights = basket_weights(&draft->model, m);
    double largest = 0;

    if (draft->contracts[m].underlying != UNDERLYING_BASKET)
        return fabs(draft_underlying_today(draft, m));
    for (uint i = 0; i < draft->setup->assets; i++)
        largest = fmax(largest, fabs(weights[i]) * draft->model.inputs[i]);
    return largest;
}

/* A script may have a level on its first date to come, for any asset. */
static double distance_of_script(const Draft *draft, uint m)
{
    const Times dates = draft_fixings(draft, m);
    const double first = dates.at[times_before(dates, SAME_TIME)];
    double least = distance_to_tie(draft, m, first);

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        const double variance = basket_total_variance(draft->market, asset, 0, first);

        least = variance > 0 ? fmin(least, sqrt(variance)) : least;
    }
    return least;
}

/* As a share of a spot: the deviation of the average, or that up to a barrier's first date unless the barrier
 * is further off. Infinite if nothing is left to chance. */
static double distance_of(const Draft *draft, uint m)
{
    const double last = draft_last_date(draft, m);

    if (last <= SAME_TIME)
        return INFINITY;
    if (basket_is_script(&draft->model, m))
        return distance_of_script(draft, m);

    const double today = draft_underlying_today(draft, m);
    const VarianceCurve curve = variance_near(draft, m, today);
    const Times dates = draft_barrier_dates(draft, m);
    double distance =
        draft->trades[m].decided == 0 ? sqrt(variance_of_mean(&curve, draft_fixings(draft, m))) : INFINITY;

    if (draft->contracts[m].is_continuous) {
        distance = fmin(distance, fabs(draft->model.inputs[draft->trades[m].level] - today));
    } else if (dates.count > 0) {
        const double first = dates.at[MIN(times_before(dates, SAME_TIME), dates.count - 1)];
        const double margin = fabs(draft->model.inputs[draft->trades[m].level] - today);

        distance = fmin(distance, fmax(sqrt(variance_by(&curve, first)), margin / 2));
    }
    return fmin(distance > 0 ? distance / largest_leg(draft, m) : INFINITY, distance_to_tie(draft, m, last));
}

static double least_distance(const Draft *draft)
{
    double least = INFINITY;

    for (uint m = 0; m < draft->setup->instruments; m++)
        least = fmin(least, distance_of(draft, m));
    return least;
}

/* The open fixings of a seasoned average must make up a move in its strike between them, so it acts on them
 * as a larger one. */
static double least_distance_for_bumps(const Draft *draft)
{
    double least = INFINITY;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        const Times fixings = draft_fixings(draft, m);
        const double open = fixings.count - times_before(fixings, SAME_TIME);
        const double share = open > 0 ? open / (draft->trades[m].past_count + fixings.count) : 1;

        least = fmin(least, share * distance_of(draft, m));
    }
    return least;
}

/* To two digits. */
static double size_for(const Draft *draft, double distance)
{
    double size = fmin(SHARE_OF_DISTANCE * distance, SHARE_OF_SAFE_MOVE * draft->safe_move);

    for (uint asset = 0; !draft->setup->sticky_moneyness && asset < draft->setup->assets; asset++) {
        if (draft->fits[asset])
            size = fmin(size,
                        SHARE_OF_FIRST_SMILE * g_array_index(draft->fits[asset]->slices, Slice, 0).deviation);
    }
    size = CLAMP(size, LEAST_SIZE, MOST_SIZE);

    const double unit = pow(10, 1 - floor(log10(size)));
    return round(size * unit) / unit;
}

static void choose_gamma_size(const Draft *draft, double distance)
{
    const double given = json_get_number(draft->spec->params, "gamma_size");
    const double right = size_for(draft, distance);
    const double move = given / distance;
    const double blur = move > 0 ? 1 - erf(move / M_SQRT2) * sqrt(M_PI / 2) / move : 0;

    draft->setup->gamma_size = given > 0 ? given : right;
    if (draft->setup->gamma_size > draft->safe_move)
        refuse(
            draft->err, given > 0 ? "/params/gamma_size" : "/params/gamma",
            "would move a spot across a level that a script tests today; leave today out of its dates, and "
            "give it the outcome as an input");
    if (given == 0)
        remarks_choose(draft->plan, "gamma_size", json_real(right));
    else if (blur > SPOILING_BLUR && right < given)
        remarks_warn(
            draft->plan,
            "A gamma_size of %g is %.2g deviations to the nearest date, which flattens gamma by about "
            "%.0f%%; leave it out, or set it to %g.",
            given, move, 100 * blur, right);
}

static void choose_sharp_bump_size(const Draft *draft, double distance)
{
    const double given = json_get_number(draft->spec->params, "bump_size");
    const double right = size_for(draft, distance);

    draft->setup->bump_size = given > 0 ? given : right;
    if (given == 0)
        remarks_choose(draft->plan, "bump_size", json_real(right));
    else if (given < SPOILING_BUMP_SHARE * right)
        remarks_warn(
            draft->plan,
            "A bump_size of %g takes almost no path across a sharp level, so the bumps can miss a jump's "
            "whole Greek; leave it out, or set it to %g.",
            given, right);
}

void draft_choose_sizes(Draft *draft)
{
    json_t *params = draft->spec->params;
    Setup *setup = draft->setup;

    if (json_get_flag(params, "gamma"))
        choose_gamma_size(draft, least_distance(draft));
    if (!setup->has_jumps) {
        json_set_default(params, "bump_size", json_real(setup->single ? 1e-3 : 1e-6));
        setup->bump_size = json_get_number(params, "bump_size");
    } else if (setup->wants_bumps) {
        choose_sharp_bump_size(draft, least_distance_for_bumps(draft));
    }
}
