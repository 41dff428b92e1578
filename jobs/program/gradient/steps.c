/* A pmean's thresholds on the device, and the widths of its steps.
 *
 * `above` has the slope 0 on almost every path. So the pmean is run sharp for its value, and again for its
 * gradient with each `above` rising smoothly over a narrow band. That is the gradient of a continuous
 * program, whatever is done with the steps' values. */
#include <math.h>

#include "jobs/program/sections/section.h"

enum {
    MAX_NARROWINGS = 6,
    MAX_TRIAL_GAPS = 16 * GAP_SAMPLES /* of one threshold */
};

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

/* Runs the pmean with a setting for each threshold. With `gaps`, which has room for GAP_SAMPLES of each,
 * gives the gap nearest to 0 on evenly spread paths, and NaN for those that never came to it. */
static bool run_with(SectionRun *run, const double *settings, double *gaps, Mean *mean)
{
    Memory *memory = &run->m->heap.memory;
    const size_t count = run->section->thresholds;
    const size_t cells = count * (gaps ? 1 + GAP_SAMPLES : 1);
    const size_t space = memory_allocate(memory, cells);

    if (!space)
        return fail_heap_full(run->m, run->section->site);
    for (size_t i = 0; i < cells; i++)
        memory_set(memory, space + i, real_value(i < count ? settings[i] : NAN, false), 0);
    run->launch.thresholds = (long)space;
    run->launch.gaps = gaps ? (long)(space + count) : 0;
    run->launch.gap_spacing = run->count > GAP_SAMPLES ? g_bit_storage((run->count - 1) / GAP_SAMPLES) : 0;
    share_heap(run);
    memory_device_writes(memory, space + count, cells - count);

    if (!compute_mean(run, mean))
        return false;
    for (size_t i = 0; gaps && i < count * GAP_SAMPLES; i++)
        gaps[i] = memory_get(memory, space + count + i).real;
    memory_release(memory, space, cells);
    return !run->m->err->code;
}

/* As for a density estimate, the band holds a share of the paths that falls with their fifth root. That keeps
 * its bias under its standard error. In a tail, where the paths are far apart, it is no wider than in the
 * middle. */
static double half_width(double *gaps, size_t paths)
{
    size_t count = 0;

    for (size_t i = 0; i < GAP_SAMPLES; i++) {
        gaps[count] = gaps[i];
        count += isfinite(gaps[i]);
    }
    if (count < 2)
        return 0;

    const double share = pow((double)paths, -0.2);
    qsort(gaps, count, sizeof *gaps, compare_reals);
    const double spread = gaps[3 * count / 4] - gaps[count / 4];
    for (size_t i = 0; i < count; i++)
        gaps[i] = fabs(gaps[i]);
    qsort(gaps, count, sizeof *gaps, compare_reals);

    const double holding_share = gaps[(size_t)(share * (double)(count - 1))];
    return spread > 0 ? MIN(holding_share, share * spread) : holding_share;
}

/* The two share their draws, so what parts them is the smoothing's bias. */
static bool is_close(const SectionRun *run, Mean sharp, Mean smooth)
{
    const double rounding = (run->m->settings->single ? 1e-6 : 1e-12) * fabs(sharp.value);

    return !(fabs(smooth.value - sharp.value) > fmax(sharp.error, smooth.error) + rounding);
}

/* Bands that never come close are closed, and then the check for jumps has the last word. */
static bool run_smoothed(SectionRun *run, double *widths, Mean *mean)
{
    const guint count = run->section->thresholds;
    g_autofree double *gaps = g_new0(double, (size_t)count *GAP_SAMPLES);
    Mean smooth = {0};

    if (!run_with(run, widths, gaps, mean))
        return false;
    for (guint i = 0; i < count; i++)
        widths[i] = is_step(run, i) ? half_width(gaps + i * (size_t)GAP_SAMPLES, run->count) : 0;
    for (int narrowing = 0; narrowing <= MAX_NARROWINGS; narrowing++) {
        if (!run_with(run, widths, NULL, &smooth))
            return false;
        if (is_close(run, *mean, smooth)) {
            mean->origin = smooth.origin;
            break;
        }
        for (guint i = 0; i < count; i++)
            widths[i] = narrowing < MAX_NARROWINGS ? widths[i] / 2 : 0;
    }
    return true;
}

static bool run_first(SectionRun *run, double *settings, Mean *mean)
{
    Gradient *gradient = run->m->gradient;

    if (has_steps(run) ? !run_smoothed(run, settings, mean) : !run_with(run, settings, NULL, mean))
        return false;
    for (guint i = 0; i < run->section->thresholds; i++) {
        if (is_step(run, i))
            g_array_append_val(gradient->widths, settings[i]);
        if (settings[i] == 0)
            gradient->most_paths = MAX(gradient->most_paths, run->count);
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

static bool run_in_trial(SectionRun *run, double *settings, Mean *mean)
{
    const Trial *trial = run->m->gradient->trial;
    const guint first = run->section->first_threshold;
    const guint count = run->section->thresholds;
    g_autofree double *gaps = trial->gaps ? g_new0(double, (size_t)count *GAP_SAMPLES) : NULL;

    for (guint i = 0; i < count; i++)
        settings[i] = is_step(run, i) ? next_width(run->m->gradient)
                      : trial->shifts ? trial->shifts[first + i]
                                      : 0;
    if (!run_with(run, settings, gaps, mean))
        return false;
    for (guint i = 0; gaps && i < count; i++) {
        if (trial->gaps[first + i]->len < MAX_TRIAL_GAPS)
            g_array_append_vals(trial->gaps[first + i], gaps + i * (size_t)GAP_SAMPLES, GAP_SAMPLES);
    }
    return true;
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
