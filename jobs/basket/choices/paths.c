/* How many paths a job may run. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/choices/choices.h"
#include "jobs/basket/device/footprint.h"
#include "jobs/basket/estimate/shards.h"
#include "jobs/lib/remarks.h"

#define MOST_PATHS 0x1p32
#define MAX_KEPT_BYTES 0x1p30

/* Unasked, a job takes no more paths than a CPU core prices in about five minutes. */
#define MOST_WORK 3e11

/* A spot's mean square is exp(total variance) times its squared forward. So many paths for each unit of that
 * make a call's standard error honest, and give its delta a standard error of 0.005. */
#define PATHS_FOR_TAIL 250.0
#define PATHS_FOR_DELTA 40000.0

/* Over a long time a skew spreads delta and vega further, by about this many times the total variance. */
#define SKEW_FACTOR 14.0

/* The asset whose rare high spots matter most to some instrument. */
typedef struct Tail {
    double paths_needed;
    double paths_wanted;
    uint asset;
    double variance;
} Tail;

/* A script may. */
static bool gains_without_limit(const Draft *draft, uint m, uint asset)
{
    if (basket_is_script(&draft->model, m))
        return true;

    const Contract *contract = &draft->contracts[m];
    const Trade *trade = &draft->trades[m];
    const double weight = basket_weights(&draft->model, m)[asset];
    const bool is_capped = (contract->dates > 0 || contract->is_continuous) && !contract->knocks_in &&
                           trade->safe_side * weight < 0;
    const bool is_passed_over = contract->underlying == (weight > 0 ? UNDERLYING_WORST : UNDERLYING_BEST);

    return !contract->is_digital && trade->side * weight > 0 && !is_capped && !is_passed_over;
}

static Tail heaviest_tail(const Draft *draft)
{
    Tail tail = {0};

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        double last = 0;

        for (uint m = 0; m < draft->setup->instruments; m++)
            last = gains_without_limit(draft, m, asset) ? fmax(last, draft_last_date(draft, m)) : last;

        const double variance = basket_total_variance(draft->market, asset, 0, last);
        const double square = exp(fmin(variance, 100));
        if (variance > tail.variance)
            tail = (Tail){PATHS_FOR_TAIL * square, tail.paths_wanted, asset, variance};

        const double each =
            draft->fits[asset] ? PATHS_FOR_DELTA * (1 + SKEW_FACTOR * variance) : PATHS_FOR_TAIL;
        tail.paths_wanted = fmax(tail.paths_wanted, each * square);
    }
    return tail;
}

static double most_unasked(const Setup *setup)
{
    const double kept = (double)basket_kept_bytes(setup, 1);
    const double most =
        fmin(MOST_WORK / (double)basket_path_work(setup), kept > 0 ? MAX_KEPT_BYTES / kept : INFINITY);

    return fmax(exp2(floor(log2(fmin(most, MOST_PATHS)))), USUAL_PATHS);
}

/* A tail that no affordable number of paths would reach gets the usual number, and a warning. */
static double choose_paths(Draft *draft, Tail tail)
{
    const double most = most_unasked(draft->setup);
    const double wanted = tail.paths_needed > most ? 0 : exp2(ceil(log2(tail.paths_wanted)));

    draft->setup->may_give_up = draft->setup->target_stderr > 0;

    const double paths = draft->setup->may_give_up ? most : CLAMP(wanted, USUAL_PATHS, most);
    if (paths == USUAL_PATHS && !draft->setup->may_give_up)
        json_object_set_new(draft->spec->params, "paths", json_integer(USUAL_PATHS));
    else
        remarks_choose(draft->plan, "paths", json_integer((json_int_t)paths));
    return paths;
}

static void check_kept(const Setup *setup, Error *err)
{
    const double bytes = (double)basket_kept_bytes(setup, (uint64_t)setup->batch_paths * BATCHES);

    if (bytes > MAX_KEPT_BYTES)
        refuse(
            err, "/params/adjoint",
            "\"%s\" would keep %.2f GiB between its passes, and the most is 1 GiB; use \"pathwise\", whose "
            "memory does not grow with the paths",
            basket_strategy_names[setup->strategy], bytes / MAX_KEPT_BYTES);
}

void draft_choose_paths(Draft *draft)
{
    const double given = json_get_number(draft->spec->params, "paths");
    const Tail tail = heaviest_tail(draft);
    const double paths = given > 0 ? given : choose_paths(draft, tail);

    draft->setup->batch_paths = 2 * (uint)ceil(paths / (2 * BATCHES));
    if (tail.variance > 1 && (draft->setup->may_give_up ? USUAL_PATHS : paths) < tail.paths_needed)
        remarks_warn(
            draft->plan,
            "%s has a total variance of %.3g, so much of a call's value lies on paths too rare to be "
            "drawn, and its price and standard error are likely too low; it needs about %.1g paths, or price "
            "the put and use parity.",
            draft_asset_name(draft, tail.asset), tail.variance, tail.paths_needed);
    check_kept(draft->setup, draft->err);
}
