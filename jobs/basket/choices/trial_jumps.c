/* Looks for the three ways in which a script's adjoint can miss a jump.
 *
 * A comparison or rounding may make one. Between two paths that decide it differently lies a point where it
 * turns over, and bisection finds that: at a kink the payments meet there, and at a jump they do not.
 *
 * The payments may not be linear in the result of an `above`. The adjoint takes the mean of their slopes at 0
 * and at 1 for the size of its jump. A running maximum that is tested on each date repeats one result, so a
 * product of those tests is a power of it.
 *
 * Or a cap or floor may hold an `above`'s argument at its very level, where it then has no density. */
#include <math.h>
#include <string.h>

#include "jobs/basket/choices/trials.h"

enum {
    BISECTIONS = 48,
    PATHS_A_SEARCH = 16, /* a threshold gets one bisection for so many paths */
    FEWEST_RESTING = 3   /* paths; in f32 one may meet a level by chance */
};

/* A share of the payments' size. Rounding, and a square root's steep start, stay below it. */
#define LEAST_JUMP 1e-6
#define NUDGE 1e-6
#define MOST_CURVED_SHARE 0.02
#define ROUNDED_GAP 1e-12

/* A path, as one threshold decides it. */
typedef struct Probe {
    double *spots;
    double paid;
    uint64_t outcomes; /* a hash of them all */
} Probe;

static uint64_t hash_outcomes(const GArray *decisions, guint site)
{
    uint64_t hash = 0;

    for (guint i = 0; i < decisions->len; i++) {
        const Decision *decision = &g_array_index(decisions, Decision, i);

        if (!decision->is_step && decision->site == site)
            hash = (hash + 1 + g_double_hash(&decision->outcome) +
                    (uint64_t)fmin(fabs(decision->outcome), 1e18)) *
                   0x9E3779B97F4A7C15;
    }
    return hash;
}

static void probe(Trials *trials, guint site, Probe *path)
{
    path->paid = trials_pay(trials, path->spots, NULL);
    path->outcomes = hash_outcomes(trials->evaluator->decisions, site);
}

/* Where both halves have a turning point, the one whose payments differ more is the likelier to jump. Gives
 * the size of the payments on the way, since a narrow range pays nothing at either end. */
static double bisect(Trials *trials, guint site, Probe ends[2], Probe *middle)
{
    double size = fabs(ends[0].paid) + fabs(ends[1].paid);

    for (int bisection = 0; bisection < BISECTIONS; bisection++) {
        for (size_t i = 0; i < trials->places; i++)
            middle->spots[i] = (ends[0].spots[i] + ends[1].spots[i]) / 2;
        probe(trials, site, middle);
        size = fmax(size, fabs(middle->paid));

        const bool is_like_first = fabs(middle->paid - ends[0].paid) < fabs(middle->paid - ends[1].paid);
        const int side = middle->outcomes == ends[0].outcomes   ? 0
                         : middle->outcomes == ends[1].outcomes ? 1
                                                                : !is_like_first;
        const Probe replaced = ends[side];
        ends[side] = *middle;
        *middle = replaced;
    }
    return size;
}

/* The ends are as good as one path. An `above` may jump at the same point, so where it can, the threshold is
 * turned over alone. */
static double jump_size(Trials *trials, guint site, const Probe ends[2])
{
    const GArray *second = trials->evaluator->decisions;
    const double whole = fabs(ends[1].paid - ends[0].paid);

    trials_pay(trials, ends[0].spots, NULL);

    g_autoptr(GArray) first = g_array_copy(trials->evaluator->decisions);
    trials_pay(trials, ends[1].spots, NULL);
    for (guint i = 0; i < MIN(first->len, second->len); i++) {
        const Decision a = g_array_index(first, Decision, i);
        const Decision b = g_array_index(second, Decision, i);

        if (a.is_step != b.is_step || a.site != b.site)
            break; /* Another threshold has sent them apart. */
        if (a.is_step || a.site != site || a.outcome == b.outcome)
            continue;
        if (!a.may_be_forced)
            return whole;

        const double before = trials_pay(trials, ends[0].spots, &(Forcing){i, b.outcome}) - ends[0].paid;
        const double after = trials_pay(trials, ends[1].spots, &(Forcing){i, a.outcome}) - ends[1].paid;
        return fmin(whole, fmax(fabs(before), fabs(after)));
    }
    return 0;
}

/* The ends must have been probed, and decide the threshold differently. */
static bool jumps_between(Trials *trials, guint site, Probe ends[2], Probe *middle)
{
    const double size = bisect(trials, site, ends, middle);

    return size > 0 && jump_size(trials, site, ends) > LEAST_JUMP * size;
}

static bool jumps_at(Trials *trials, guint site)
{
    g_autofree double *memory = g_new(double, 3 * trials->places);
    Probe ends[] = {{.spots = memory}, {.spots = memory + trials->places}};
    Probe middle = {.spots = memory + 2 * trials->places};
    uint searches = trials->paths / PATHS_A_SEARCH;

    for (uint path = 0; path < trials->paths && searches > 0; path += 2) {
        for (uint side = 0; side < 2; side++) {
            trials_draw(trials, path + side, side ? 1 << (path / 2 % TRIAL_SCALES) : 1, ends[side].spots);
            probe(trials, site, &ends[side]);
        }
        if (ends[0].outcomes == ends[1].outcomes || isnan(ends[0].paid + ends[1].paid))
            continue;
        searches--;
        if (jumps_between(trials, site, ends, &middle))
            return true;
    }
    if (!trials_cross_narrow(trials, site, ends[0].spots, ends[1].spots))
        return false;
    probe(trials, site, &ends[0]);
    probe(trials, site, &ends[1]);
    return ends[0].outcomes != ends[1].outcomes && jumps_between(trials, site, ends, &middle);
}

static bool is_curved_in(Trials *trials, guint step)
{
    static const double results[] = {0, NUDGE, 1 - NUDGE, 1};
    g_autofree double *spots = g_new(double, trials->places);
    double jumps = 0;
    double misses = 0;

    for (uint path = 0; path < trials->paths / 4; path++) {
        const int turn = trials_nearest_turn(trials, true, step, path, spots);
        double paid[G_N_ELEMENTS(results)];

        for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
            paid[i] = turn < 0 ? NAN : trials_pay(trials, spots, &(Forcing){(guint)turn, results[i]});

        const double miss = (paid[1] - paid[0] + paid[3] - paid[2]) / (2 * NUDGE) - (paid[3] - paid[0]);
        if (isfinite(miss)) {
            jumps += fabs(paid[3] - paid[0]) + fabs(paid[0]) * NUDGE;
            misses += miss;
        }
    }
    return fabs(misses) > MOST_CURVED_SHARE * jumps;
}

static uint turns_at_level(const GArray *decisions, guint step)
{
    uint count = 0;

    for (guint i = 0; i < decisions->len; i++) {
        const Decision *decision = &g_array_index(decisions, Decision, i);

        count += decision->is_step && decision->site == step && fabs(decision->gap) < ROUNDED_GAP;
    }
    return count;
}

/* A turn that is at its level on every path is known today, and does no harm. */
static bool rests_on_level(Trials *trials, guint step)
{
    g_autofree double *spots = g_new(double, trials->places);
    uint fewest = G_MAXUINT;
    uint paths_with_fewest = 0;

    for (uint path = 0; path < trials->paths; path++) {
        trials_draw(trials, path, path % 2 ? WIDE_SCALE : 1, spots);
        trials_pay(trials, spots, NULL);

        const uint turns = turns_at_level(trials->evaluator->decisions, step);
        paths_with_fewest = turns < fewest ? 1 : paths_with_fewest + (turns == fewest);
        fewest = MIN(fewest, turns);
    }
    return trials->paths - paths_with_fewest >= FEWEST_RESTING;
}

bool trials_check_jumps(Trials *trials, Error *err)
{
    const Payoff *payoff = trials->evaluator->payoff;

    for (guint site = 0; site < payoff->code->thresholds->len; site++) {
        const Threshold *threshold = g_ptr_array_index(payoff->code->thresholds, site);

        if (jumps_at(trials, site))
            return site_fault(
                err, ERROR_FAILED, threshold->site,
                "the payments jump here as the spots move, so their Greeks would be wrong; multiply by "
                "above(x, level) in place of the comparison, or set adjoint to \"none\"");
    }
    for (guint step = 0; step < payoff->steps->len; step++) {
        if (is_curved_in(trials, step))
            return site_fault(
                err, ERROR_FAILED, g_array_index(payoff->steps, Site, step),
                "the payments are not linear in the result of this above, so their Greeks would be "
                "wrong; multiply each outcome once by above(x, level) or by 1 minus it (for a running "
                "maximum "
                "or sum, by the latest result alone), or set adjoint to \"none\"");
    }
    for (guint step = 0; step < payoff->steps->len; step++) {
        if (rests_on_level(trials, step))
            return site_fault(
                err, ERROR_FAILED, g_array_index(payoff->steps, Site, step),
                "this above is exactly at its level on many paths, so the Greeks would be wrong; "
                "give it the value before its cap or floor, or set adjoint to \"none\"");
    }
    return true;
}
