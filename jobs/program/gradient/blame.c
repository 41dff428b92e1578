/* Finds the line at which an output jumps.
 *
 * The leaves stay as they are, and one line's thresholds are shifted as far as moving the leaves would move
 * their gaps. The same paths then cross them. At a kink that changes next to nothing, and at a jump it
 * changes the output by what the gradient missed. */
#include <math.h>

#include "jobs/program/gradient/trials.h"

enum {
    NEAREST_ONE_IN = 8
};

typedef struct Motion {
    double nearness;
    double shift;
} Motion;

static const Threshold *threshold_at(const Code *code, guint index)
{
    return g_ptr_array_index(code->thresholds, index);
}

static GArray **gaps_new(guint thresholds)
{
    GArray **gaps = g_new(GArray *, thresholds);

    for (guint i = 0; i < thresholds; i++)
        gaps[i] = g_array_new(FALSE, FALSE, sizeof(double));
    return gaps;
}

static int nearest_first(const void *a, const void *b)
{
    return compare_reals(&((const Motion *)a)->nearness, &((const Motion *)b)->nearness);
}

/* The median move of the gaps that are nearest to 0, or 0 with none. */
static double typical_shift(const GArray *before, const GArray *after)
{
    g_autoptr(GArray) motions = g_array_new(FALSE, FALSE, sizeof(Motion));

    for (guint i = 0; i < MIN(before->len, after->len); i++) {
        const double gap = g_array_index(before, double, i);
        const Motion motion = {fabs(gap), g_array_index(after, double, i) - gap};

        if (isfinite(motion.shift) && motion.shift != 0)
            g_array_append_val(motions, motion);
    }
    if (motions->len == 0)
        return 0;
    g_array_sort(motions, nearest_first);

    const size_t count = motions->len / NEAREST_ONE_IN + 1;
    g_autofree double *shifts = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        shifts[i] = g_array_index(motions, Motion, i).shift;
    qsort(shifts, count, sizeof *shifts, compare_reals);
    return shifts[count / 2];
}

double *find_shifts(Line *line, double reach)
{
    const Code *code = line->setup->code;
    const guint count = code->thresholds->len;
    g_autofree GArray **before = gaps_new(count);
    g_autofree GArray **after = gaps_new(count);
    double *shifts = g_new0(double, count);

    point_at(line, 0, (Trial){.gaps = before});
    if (!point_at(line, reach, (Trial){.gaps = after}).exists) {
        for (guint i = 0; i < count; i++)
            g_array_set_size(after[i], 0);
        point_at(line, -reach, (Trial){.gaps = after});
    }
    for (guint i = 0; i < count; i++) {
        if (threshold_at(code, i)->kind == THRESHOLD_SHIFTED)
            shifts[i] = typical_shift(before[i], after[i]);
        g_array_unref(before[i]);
        g_array_unref(after[i]);
    }
    return shifts;
}

/* How much the output changes from shifts of the opposite sign to these. */
static double effect_of(Line *line, const double *shifts)
{
    const guint count = line->setup->code->thresholds->len;
    g_autofree double *opposite = g_new(double, count);

    for (guint i = 0; i < count; i++)
        opposite[i] = -shifts[i];

    const Point low = point_at(line, 0, (Trial){.shifts = opposite});
    const Point high = point_at(line, 0, (Trial){.shifts = shifts});
    return low.exists && high.exists ? fabs(high.value - low.value) : 0;
}

static double effect_of_source_line(Line *line, int source_line, const double *shifts)
{
    const Code *code = line->setup->code;
    g_autofree double *own = g_new(double, code->thresholds->len);

    for (guint i = 0; i < code->thresholds->len; i++)
        own[i] = threshold_at(code, i)->site.place.line == source_line ? shifts[i] : 0;
    return effect_of(line, own);
}

double effect_of_lone_jumps(Line *line, const double *shifts)
{
    const guint count = line->setup->code->thresholds->len;
    g_autofree double *lone = g_new(double, count);

    for (guint i = 0; i < count; i++)
        lone[i] = line->first->tails[i].has_density ? 0 : shifts[i];
    return effect_of(line, lone);
}

GPtrArray *untestable_thresholds(const Code *code, const double *shifts)
{
    GPtrArray *found = g_ptr_array_new();

    for (guint i = 0; i < code->thresholds->len; i++) {
        if (shifts ? shifts[i] == 0 : threshold_at(code, i)->kind == THRESHOLD_FIXED)
            g_ptr_array_add(found, g_ptr_array_index(code->thresholds, i));
    }
    if (found->len == 0)
        g_ptr_array_extend(found, code->thresholds, NULL, NULL);
    return found;
}

GPtrArray *blame_thresholds(Line *line, const double *shifts, double least)
{
    const Code *code = line->setup->code;

    if (code->thresholds->len == 1)
        return untestable_thresholds(code, NULL);

    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    const Threshold *worst = NULL;
    for (guint i = 0; i < code->thresholds->len; i++) {
        const int source_line = threshold_at(code, i)->site.place.line;
        const bool is_new = shifts[i] != 0 && g_hash_table_add(tried, GINT_TO_POINTER(source_line));
        const double effect = is_new ? effect_of_source_line(line, source_line, shifts) : 0;

        worst = effect > least ? threshold_at(code, i) : worst;
        least = fmax(least, effect);
    }
    if (!worst)
        return untestable_thresholds(code, shifts);

    GPtrArray *blamed = g_ptr_array_new();
    g_ptr_array_add(blamed, (Threshold *)worst);
    return blamed;
}
