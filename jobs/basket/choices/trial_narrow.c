/* Finds a narrow range in which a comparison turns over, such as `(x - 100).abs < 0.01`. No trial path may
 * lie in it, but many pairs lie on either side. So this follows the comparison's gap downhill, from one path
 * towards others. It stays between them, and so never reaches a level that no path would. */
#include <math.h>
#include <string.h>

#include "jobs/basket/choices/trials.h"

enum {
    PATHS_A_LINE = 16,
    NARROWINGS = 40 /* each by a third */
};

/* Of the first gap. A shallower range only guards against rounding, and holds no path. */
#define LEAST_DEPTH 1e-7
/* Likewise. A gap that bends less is straight, and is least at an end. */
#define LEAST_BEND 1e-4

typedef struct Descent {
    Trials *trials;
    guint site;
    guint turn; /* among those of the site on a path */
    double first_gap;
    double *here;  /* the path that is nearest so far, and has not crossed */
    double *there; /* the other end of the line */
    double *probe; /* the latest path that was tried */
} Descent;

static bool is_of_site(const GArray *decisions, guint i, guint site)
{
    const Decision *decision = &g_array_index(decisions, Decision, i);

    return !decision->is_step && decision->site == site;
}

/* The gap so far along the line, as a share of the first. Infinite if the path does not come to the turn. */
static double margin_at(Descent *descent, double share)
{
    const GArray *decisions = descent->trials->evaluator->decisions;
    guint turn = 0;

    for (size_t i = 0; i < descent->trials->places; i++)
        descent->probe[i] = descent->here[i] + share * (descent->there[i] - descent->here[i]);
    if (isnan(trials_pay(descent->trials, descent->probe, NULL)))
        return INFINITY;
    for (guint i = 0; i < decisions->len; i++) {
        if (is_of_site(decisions, i, descent->site) && turn++ == descent->turn)
            return g_array_index(decisions, Decision, i).gap / descent->first_gap;
    }
    return INFINITY;
}

/* The share of the line at which the margin is least. */
static double lowest_share(Descent *descent, double margin_here)
{
    const double margin_there = margin_at(descent, 1);
    double low = 0;
    double high = 1;

    if (margin_there < 0 || !(margin_at(descent, 0.5) < (margin_here + margin_there) / 2 - LEAST_BEND))
        return margin_there < margin_here;
    for (int narrowing = 0; narrowing < NARROWINGS; narrowing++) {
        const double third = (high - low) / 3;

        if (margin_at(descent, low + third) <= margin_at(descent, high - third))
            high -= third;
        else
            low += third;
    }
    return low;
}

/* Starts from the first path whose comparison moves with the spots, and gives false if none does. */
static bool begin(Descent *descent)
{
    const GArray *decisions = descent->trials->evaluator->decisions;
    int nearest = -1;

    for (uint path = 0; nearest < 0 && path < descent->trials->paths / 4; path++)
        nearest = trials_nearest_turn(descent->trials, false, descent->site, path, descent->here);
    if (nearest < 0)
        return false;
    for (int i = 0; i < nearest; i++)
        descent->turn += is_of_site(decisions, (guint)i, descent->site);
    descent->first_gap = g_array_index(decisions, Decision, nearest).gap;
    return descent->first_gap != 0;
}

bool trials_cross_narrow(Trials *trials, guint site, double *outside, double *inside)
{
    g_autofree double *there = g_new(double, trials->places);
    Descent descent = {trials, site, .here = outside, .there = there, .probe = inside};
    double least = 1;

    if (!begin(&descent))
        return false;
    for (uint line = 0; line < MAX(trials->paths / PATHS_A_LINE, 2 * TRIAL_SCALES); line++) {
        trials_draw(trials, trials->paths + line, 1 << line % TRIAL_SCALES, there);

        const double margin = margin_at(&descent, lowest_share(&descent, least));
        if (margin < -LEAST_DEPTH)
            return true;
        if (margin > 0 && margin < least) {
            least = margin;
            memcpy(outside, inside, trials->places * sizeof *outside);
        }
    }
    return false;
}
