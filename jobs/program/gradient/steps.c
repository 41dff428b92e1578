/* The widths of a pmean's steps.
 *
 * `above` has the slope 0 on almost every path. So the pmean is run sharp for its value, and again for its
 * gradient with each `above` rising smoothly over a narrow band. That is the gradient of a continuous
 * program, whatever is done with the steps' values. */
#include <math.h>

#include "jobs/program/gradient/thresholds.h"

enum {
    MAX_NARROWINGS = 6,
    PLENTY_IN_BAND = 1000 /* paths on one side, so that the band may be halved and the slope stay precise */
};

static const double LEAST_BIAS = 2e-3; /* of a slope, that is worth narrowing a band for */

/* The two share their draws, so what parts them is the smoothing's bias, and the noise of the paths in the
 * bands. That noise is about the variance that smoothing takes away. A strict test allows only for it, so
 * that other noise cannot hide a band which is wider than the range between two levels. */
static bool is_close(const SectionRun *run, Mean sharp, Mean smooth, bool is_strict)
{
    const double rounding = (run->m->settings->single ? 1e-6 : 1e-12) * fabs(sharp.value);
    const double error = fmax(sharp.error, smooth.error);
    const double band_noise = sqrt(fabs(sharp.error * sharp.error - smooth.error * smooth.error));

    return !(fabs(smooth.value - sharp.value) > (is_strict ? fmin(error, 3 * band_noise) : error) + rounding);
}

static bool slopes_part(const double *wide, const double *narrow, double standard_errors)
{
    double changes[BATCHES + 1];

    for (int batch = 0; batch <= BATCHES; batch++)
        changes[batch] = narrow[batch] - wide[batch];
    return fabs(changes[ALL_PATHS]) >
           fmax(standard_errors * slope_error(changes), LEAST_BIAS * fabs(wide[ALL_PATHS]));
}

/* A kink or another level within a band biases the slopes well before the value. Among many slopes some part
 * by chance, so they are allowed more. */
static bool slopes_agree(const Tape *tape, Mean wide, Mean narrow)
{
    g_autoptr(GHashTable) wide_slopes = tape_estimates_of(tape, wide.origin);
    g_autoptr(GHashTable) narrow_slopes = tape_estimates_of(tape, narrow.origin);
    const double standard_errors = 3 + log(MAX(g_hash_table_size(wide_slopes), 1)) / 2;
    GHashTableIter each;
    void *by;
    void *slopes;

    g_hash_table_iter_init(&each, wide_slopes);
    while (g_hash_table_iter_next(&each, &by, &slopes)) {
        const double *other = g_hash_table_lookup(narrow_slopes, by);

        if (other && slopes_part(slopes, other, standard_errors))
            return false;
    }
    return true;
}

static void scale_widths(const SectionRun *run, double *widths, double factor)
{
    for (guint i = 0; i < run->section->thresholds; i++)
        widths[i] *= factor;
}

/* Gives how many paths the fullest band holds on its rarer side. */
static double open_bands(const SectionRun *run, const Sides *sides, double *widths)
{
    double held = 0;

    for (guint i = 0; i < run->section->thresholds; i++) {
        widths[i] = is_step(run, i) ? band_half_width(&sides[i]) : 0;
        held = fmax(held, widths[i] > 0 ? band_paths(&sides[i]) : 0);
    }
    return held;
}

/* Bands that never come close are closed, and then the check for jumps has the last word. */
bool smooth_steps(SectionRun *run, const Sides *sides, double *widths, Mean *mean)
{
    const double held = open_bands(run, sides, widths);
    Mean smooth = {0};

    if (!compute_mean_at(run, widths, &smooth))
        return false;
    for (int narrowing = 0;; narrowing++) {
        const bool has_plenty = narrowing < MAX_NARROWINGS && ldexp(held, -narrowing) > PLENTY_IN_BAND;
        const bool is_near = is_close(run, *mean, smooth, has_plenty);
        Mean narrower = {0};

        if (is_near && !has_plenty)
            break;
        scale_widths(run, widths, narrowing < MAX_NARROWINGS ? 0.5 : 0);
        if (narrowing == MAX_NARROWINGS)
            return true;
        if (!compute_mean_at(run, widths, &narrower))
            return false;
        if (is_near && slopes_agree(run->m->gradient->tape, smooth, narrower)) {
            scale_widths(run, widths, 2);
            break;
        }
        smooth = narrower;
    }
    mean->origin = smooth.origin;
    return true;
}
