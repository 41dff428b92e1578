/* Gives each threshold of a pmean its setting, and samples the paths that come to it. */
#include "jobs/program/gradient/thresholds.h"

#include <math.h>

enum {
    MAX_TRIAL_GAPS = 16 * GAP_SAMPLES /* of one threshold */
};

bool is_step(const SectionRun *run, guint own)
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

bool compute_mean_at(SectionRun *run, const double *settings, Mean *mean)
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
    if (!run->launch.sides || !compute_mean_at(run, settings, mean))
        return false;
    for (guint i = 0; i < run->section->thresholds; i++)
        sides_read(samples_of(run, run->launch.sides, each, i), run->count, &sides[i]);
    run->launch.sides = 0;
    give_back(run);
    return !run->m->err->code;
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
        (has_steps(run) && !smooth_steps(run, sides, settings, mean)))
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
    if (!run->launch.gaps || !compute_mean_at(run, settings, mean))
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
                       : compute_mean_at(run, settings, mean);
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
