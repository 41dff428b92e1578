/* A pmean's thresholds on the device, and the widths of its steps.
 *
 * `above` has the slope 0 on almost every path. So the pmean is run sharp for its value, and again for its
 * gradient with each `above` rising smoothly over a narrow band. That is the gradient of a continuous
 * program, whatever is done with the steps' values. */
#include <math.h>

#include "jobs/program/gradient/sides.h"
#include "jobs/program/sections/section.h"

enum {
    MAX_NARROWINGS = 6,
    PLENTY_IN_BAND = 1000, /* paths on one side, so that the band may be halved and the slope stay precise */
    MAX_TRIAL_GAPS = 16 * GAP_SAMPLES /* of one threshold */
};

static const double LEAST_BIAS = 2e-3; /* of a slope, that is worth narrowing a band for */

static bool is_step(const SectionRun *run, guint own)
{
    const Threshold *threshold =
        g_ptr_array_index(run->m->code->thresholds, run->section->first_threshold + own);

    return threshold->kind == THRESHOLD_STEP;
}

static bool has_steps(const SectionRun *run)
{
    for (guint i = 0; i < run->section->thresholds; i++) {
        if (is_step(run, i))
            return true;
    }
    return false;
}

/* Runs the pmean with a setting for each threshold. */
static bool run_with(SectionRun *run, const double *settings, Mean *mean)
{
    Memory *memory = &run->m->heap.memory;
    const size_t count = run->section->thresholds;
    const size_t space = memory_allocate(memory, count);

    if (!space)
        return fail_heap_full(run->m, run->section->site);
    for (size_t i = 0; i < count; i++)
        memory_set(memory, space + i, real_value(settings[i], false), 0);
    run->launch.thresholds = (long)space;
    if (!compute_mean(run, mean))
        return false;
    memory_release(memory, space, count);
    return !run->m->err->code;
}

/* Cells that the kernels fill in the next run of the pmean. Gives their address, or 0. */
static size_t borrow_samples(SectionRun *run, size_t each, Value blank)
{
    Memory *memory = &run->m->heap.memory;
    const size_t cells = run->section->thresholds * each;
    const size_t samples = borrow(run, cells);

    if (!samples)
        return 0;
    for (size_t i = 0; i < cells; i++)
        memory_set(memory, samples + i, blank, 0);
    share_heap(run);
    memory_device_writes(memory, samples, cells);
    return samples;
}

static const Value *samples_of(SectionRun *run, long samples, size_t each, guint own)
{
    return memory_for_reading(&run->m->heap.memory, (size_t)samples, run->section->thresholds * each) +
           own * each;
}

/* With every setting 0. */
static bool run_sharp(SectionRun *run, const double *settings, Sides *sides, Mean *mean)
{
    const size_t each = 2 * (size_t)SIDE_SAMPLES;

    run->launch.sides = (long)borrow_samples(run, each, integer_value(NO_PATH));
    if (!run->launch.sides || !run_with(run, settings, mean))
        return false;
    for (guint i = 0; i < run->section->thresholds; i++)
        sides_read(samples_of(run, run->launch.sides, each, i), run->count, &sides[i]);
    run->launch.sides = 0;
    give_back(run);
    return !run->m->err->code;
}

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
static bool run_smoothed(SectionRun *run, const Sides *sides, double *widths, Mean *mean)
{
    const double held = open_bands(run, sides, widths);
    Mean smooth = {0};

    if (!run_with(run, widths, &smooth))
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
        if (!run_with(run, widths, &narrower))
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

static void note_sharp_threshold(const SectionRun *run, guint own, const Sides *sides)
{
    const Side *rarer = rarer_side(sides);
    Gradient *gradient = run->m->gradient;
    Tail *tail = &gradient->tails[run->section->first_threshold + own];

    gradient->most_paths = MAX(gradient->most_paths, run->count);
    tail->has_density |= has_density(sides);
    if (rarer->paths > tail->paths) {
        tail->paths = rarer->paths;
        tail->distance = distance_to_cross(rarer, CROSSING_PATHS);
    }
}

static bool run_first(SectionRun *run, double *settings, Mean *mean)
{
    g_autofree Sides *sides = g_new0(Sides, run->section->thresholds);

    if (!run_sharp(run, settings, sides, mean) ||
        (has_steps(run) && !run_smoothed(run, sides, settings, mean)))
        return false;
    for (guint i = 0; i < run->section->thresholds; i++) {
        if (is_step(run, i))
            g_array_append_val(run->m->gradient->widths, settings[i]);
        if (settings[i] == 0)
            note_sharp_threshold(run, i, &sides[i]);
    }
    return true;
}

/* A trial that runs more pmeans than the first run did leaves their steps sharp. */
static double next_width(Gradient *gradient)
{
    const GArray *widths = gradient->trial->widths;
    const double width =
        gradient->widths->len < widths->len ? g_array_index(widths, double, gradient->widths->len) : 0;

    g_array_append_val(gradient->widths, width);
    return width;
}

/* Adds the gap nearest to 0 on evenly spread paths, and NaN for those that never came to the threshold. */
static bool run_for_gaps(SectionRun *run, const double *settings, GArray **gaps, Mean *mean)
{
    run->launch.gaps = (long)borrow_samples(run, GAP_SAMPLES, real_value(NAN, false));
    run->launch.gap_spacing = run->count > GAP_SAMPLES ? g_bit_storage((run->count - 1) / GAP_SAMPLES) : 0;
    if (!run->launch.gaps || !run_with(run, settings, mean))
        return false;
    for (guint i = 0; i < run->section->thresholds; i++) {
        if (gaps[i]->len < MAX_TRIAL_GAPS)
            g_array_append_vals(gaps[i], samples_of(run, run->launch.gaps, GAP_SAMPLES, i), GAP_SAMPLES);
    }
    return !run->m->err->code;
}

static bool run_in_trial(SectionRun *run, double *settings, Mean *mean)
{
    const Trial *trial = run->m->gradient->trial;
    const guint first = run->section->first_threshold;

    for (guint i = 0; i < run->section->thresholds; i++)
        settings[i] = is_step(run, i) ? next_width(run->m->gradient)
                      : trial->shifts ? trial->shifts[first + i]
                                      : 0;
    return trial->gaps ? run_for_gaps(run, settings, trial->gaps + first, mean)
                       : run_with(run, settings, mean);
}

bool compute_mean_with_thresholds(SectionRun *run, Mean *mean)
{
    g_autofree double *settings = g_new0(double, run->section->thresholds);

    return run->m->gradient->trial ? run_in_trial(run, settings, mean) : run_first(run, settings, mean);
}

double pass_threshold(Machine *m, const Statement *statement)
{
    const Trial *trial = m->gradient->trial;
    const guint index = statement->threshold->index;
    const double gap = m->slots[statement->in[0]].real - m->slots[statement->in[1]].real;

    m->gradient->host_thresholds++;
    if (trial && trial->gaps && trial->gaps[index]->len < MAX_TRIAL_GAPS)
        g_array_append_val(trial->gaps[index], gap);
    return trial && trial->shifts ? trial->shifts[index] : 0;
}
