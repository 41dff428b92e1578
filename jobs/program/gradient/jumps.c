/* Checks a gradient against central differences on the same draws.
 *
 * A pathwise derivative is blind to the paths that cross a jump, but a difference sees them. Between two
 * points of a continuous output, even with a kink, the difference lies between the slopes at the two ends.
 * What lies outside is the excess. When the interval is halved, an excess from curvature or from many kinks
 * shrinks, and one from jumps does not. */
#include <math.h>

#include "base/json.h"
#include "jobs/lib/remarks.h"
#include "jobs/program/gradient/trials.h"

enum {
    HALVINGS = 6,
    MANY_THRESHOLDS = 50 /* in sequential code, which is then a simulation of its own */
};

/* Of the slope: an excess under either does not matter. */
static const double STANDARD_ERRORS = 1;
static const double SHARE_OF_SLOPE = 1e-3;

static const double MOST_REACH = 0.02;
static const double FAR_REACH = 0.25;
static const double MOST_REACH_INTO_TAIL = 0.5;

typedef enum Direction {
    ALL_UP,
    MIXED,
    FLAT_ONLY, /* the leaves whose slope is exactly 0, where a jump would hide under the others' errors */
    DIRECTIONS
} Direction;

typedef struct Inquiry {
    Line line;
    json_t *summary;
    Point centre;
    double reach;    /* as a share of each leaf */
    double size;     /* of the slope's terms, without their signs */
    double rounding; /* of the output */
} Inquiry;

static const Leaf *leaf_at(const Gradient *gradient, guint index)
{
    return &g_array_index(gradient->leaves, Leaf, index);
}

static Point point_of(const Line *line, const Gradient *gradient, double distance)
{
    double slopes[BATCHES + 1] = {0};

    for (guint i = 0; i < MIN(gradient->leaves->len, line->first->leaves->len); i++) {
        for (int batch = 0; batch <= BATCHES; batch++)
            slopes[batch] += line->steps[i] * leaf_at(gradient, i)->slopes[batch];
    }
    return (Point){isfinite(slopes[ALL_PATHS]), distance, gradient->value, slopes[ALL_PATHS],
                   slope_error(slopes)};
}

Point point_at(Line *line, double distance, Trial trial)
{
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(double));
    g_auto(Error) fault = {0};

    for (guint i = 0; i < line->first->leaves->len; i++)
        g_array_append_vals(offsets, &(double){distance * line->steps[i]}, 1);
    trial.offsets = offsets;
    trial.widths = line->first->widths;

    g_autoptr(Gradient) gradient = line->err->code ? NULL : run_trial(line->setup, &trial, &fault);
    if (gradient)
        return point_of(line, gradient, distance);
    if (fault.code == ERROR_FAILED)
        error_clear(&line->refusal);
    if (fault.code)
        error_move(fault.code == ERROR_FAILED ? &line->refusal : line->err, &fault);
    return (Point){0};
}

/* Enough paths must cross a threshold for a difference to see them: about twice the root of their number. */
static double reach_for(const Setup *setup, const Gradient *gradient)
{
    const double least = setup->settings->single ? 4e-3 : 1e-4;
    const double on_device = gradient->most_paths > 0 ? 0.5 / sqrt((double)gradient->most_paths) : 0;
    const double on_host = gradient->host_thresholds >= MANY_THRESHOLDS ? 0.01 : 0;

    return CLAMP(MAX(on_device, on_host), least, MOST_REACH);
}

static bool is_flat(const Leaf *leaf)
{
    return leaf->slopes[ALL_PATHS] == 0 && slope_error(leaf->slopes) == 0;
}

/* The weights are spread by irrational steps, so that no two leaves' jumps cancel in both ALL_UP and MIXED.
 */
static double step_of(const Leaf *leaf, guint index, Direction direction)
{
    const double scale = leaf->value != 0 ? fabs(leaf->value) : 1;
    const double weight = 1 - 0.75 * fmod(index * (direction == MIXED ? M_SQRT2 : (sqrt(5) - 1) / 2), 1);

    if (direction == FLAT_ONLY && !is_flat(leaf))
        return 0;
    return scale * (direction == MIXED && fmod(index * M_E, 1) >= 0.5 ? -weight : weight);
}

static bool adds_anything(const Gradient *gradient, Direction direction)
{
    guint flat = 0;

    for (guint i = 0; i < gradient->leaves->len; i++)
        flat += is_flat(leaf_at(gradient, i));
    if (direction == FLAT_ONLY)
        return flat > 0 && flat < gradient->leaves->len;
    return gradient->leaves->len > (direction == MIXED ? 1 : 0);
}

static double tolerance(const Inquiry *inquiry, Point a, Point b)
{
    const double error = fmax(inquiry->centre.slope_error, fmax(a.slope_error, b.slope_error));

    return fmax(STANDARD_ERRORS * error, SHARE_OF_SLOPE * inquiry->size);
}

static double distance_outside(double value, double a, double b)
{
    return fmax(0, fmax(fmin(a, b) - value, value - fmax(a, b)));
}

/* 0 when it does not matter, or either point is missing. */
static double excess(const Inquiry *inquiry, Point a, Point b)
{
    const double length = b.distance - a.distance;

    if (!a.exists || !b.exists)
        return 0;

    const double outside = distance_outside((b.value - a.value) / length, a.slope, b.slope);
    return outside > tolerance(inquiry, a, b) + inquiry->rounding / length ? outside : 0;
}

/* The excess on the worse side of the middle point, if it outlasts the halvings; else 0. */
static double lasting_excess(Inquiry *inquiry, Point low, Point middle, Point high)
{
    const double first = fmax(excess(inquiry, low, middle), excess(inquiry, middle, high));

    for (int halving = 0;; halving++) {
        if (excess(inquiry, low, middle) > excess(inquiry, middle, high))
            high = middle;
        else
            low = middle;
        if (excess(inquiry, low, high) <= first / 2)
            return 0;
        if (halving == HALVINGS)
            return first;
        middle = point_at(&inquiry->line, (low.distance + high.distance) / 2, (Trial){0});
    }
}

/* As where `if rate == 0` gives a formula's limit: the output is smooth, but the branch taken has another
 * slope. */
static bool is_special_case(Inquiry *inquiry, Point low, Point high)
{
    const double odd = distance_outside(inquiry->centre.slope, low.slope, high.slope);

    if (!low.exists || !high.exists ||
        odd <= fmax(tolerance(inquiry, low, high), 4 * fabs(high.slope - low.slope)))
        return false;

    const Point near = point_at(&inquiry->line, high.distance / (1 << HALVINGS), (Trial){0});
    return near.exists && fabs(near.slope - inquiry->centre.slope) > odd / 2;
}

static const char *remedy_for(const Threshold *threshold)
{
    if (threshold->kind == THRESHOLD_STEP)
        return "`above` could not be smoothed, since too few paths come to it or too many are at its very "
               "level";
    return "inside pmean, multiply by above(x, level) in place of a test of x >= level; otherwise leave the "
           "input out of `gradient`";
}

static bool fail_at_thresholds(const Inquiry *inquiry, GPtrArray *blamed, const char *cause, Point low,
                               Point high)
{
    g_autoptr(GPtrArray) owned = blamed;
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    const Threshold *first = g_ptr_array_index(blamed, 0);

    g_string_printf(text, "%s %s here", json_get_text(inquiry->line.first->request, "of"), cause);
    for (guint i = 0; i < blamed->len; i++) {
        const int line = ((const Threshold *)g_ptr_array_index(blamed, i))->site.place.line;

        if (g_hash_table_add(lines, GINT_TO_POINTER(line)) && i > 0)
            g_string_append_printf(text, " or at line %d", line);
    }
    g_string_append_printf(text,
                           ", which the gradient misses: a small change of the inputs moves it by %.3g, and "
                           "the gradient says %.3g; %s",
                           high.value - low.value, inquiry->centre.slope * (high.distance - low.distance),
                           remedy_for(first));
    return inquiry->line.err->code ? false
                                   : site_fault(inquiry->line.err, ERROR_FAILED, first->site, text->str);
}

static void warn_unchecked(const Inquiry *inquiry)
{
    summary_warn(
        inquiry->summary,
        "The gradient could not be checked for jumps, since the program fails when its inputs move by "
        "%.2g%% either way: %s. Let it take inputs that are so near.",
        100 * inquiry->reach,
        inquiry->line.refusal.code ? error_detail(&inquiry->line.refusal) : "its slope is not finite");
}

/* A program may refuse inputs on one side, as of a bound. The other side then serves alone. */
static bool check_line(Inquiry *inquiry)
{
    Line *line = &inquiry->line;
    Point low = {0};
    Point high = {0};

    for (int attempt = 0; attempt < 2 && !low.exists && !high.exists; attempt++) {
        inquiry->reach /= attempt ? 1 << HALVINGS : 1;
        low = point_at(line, -inquiry->reach, (Trial){0});
        high = point_at(line, inquiry->reach, (Trial){0});
    }
    if (!low.exists && !high.exists)
        warn_unchecked(inquiry);

    const double missed = lasting_excess(inquiry, low, inquiry->centre, high) * inquiry->reach;
    if (missed > 0) {
        g_autofree double *shifts = find_shifts(line, inquiry->reach);

        return fail_at_thresholds(inquiry, blame_thresholds(line, shifts, missed / 10), "jumps",
                                  low.exists ? low : inquiry->centre, high.exists ? high : inquiry->centre);
    }
    if (is_special_case(inquiry, low, high))
        return fail_at_thresholds(inquiry, untestable_thresholds(line->setup->code, NULL),
                                  "has a formula for these very inputs", low, high);
    return !line->err->code;
}

static bool is_thin(const Tail *tail, double reach)
{
    return tail->has_density && tail->paths > 0 && tail->paths * reach < CROSSING_PATHS;
}

/* Where a level has few paths on one side, as a small chance has, a short move takes none of them across.
 * Gives a move that would, or 0. */
static double reach_into_tails(Inquiry *inquiry)
{
    const Tail *tails = inquiry->line.first->tails;
    g_autofree double *shifts = NULL;
    double reach = 0;

    for (guint i = 0; i < inquiry->line.setup->code->thresholds->len; i++) {
        if (!is_thin(&tails[i], inquiry->reach))
            continue;
        if (!shifts)
            shifts = find_shifts(&inquiry->line, inquiry->reach);
        if (shifts[i] != 0)
            reach = fmax(reach, inquiry->reach * tails[i].distance / fabs(shifts[i]));
    }
    return fmin(reach, MOST_REACH_INTO_TAIL);
}

static bool any_has_density(const Gradient *gradient, const GPtrArray *thresholds)
{
    for (guint i = 0; i < thresholds->len; i++) {
        if (gradient->tails[((const Threshold *)g_ptr_array_index(thresholds, i))->index].has_density)
            return true;
    }
    return false;
}

/* A long move may cross a lone jump, as of a count or in sequential code, which is nothing to the slope here.
 * Only a threshold that single paths cross all along the way counts. */
static bool check_long_move(Inquiry *inquiry, double reach, bool needs_both_sides)
{
    Line *line = &inquiry->line;
    const Point centre = inquiry->centre;
    const Point low = point_at(line, -reach, (Trial){0});
    const Point high = point_at(line, reach, (Trial){0});
    const bool has_smooth_side = (low.exists && excess(inquiry, low, centre) == 0) ||
                                 (high.exists && excess(inquiry, centre, high) == 0);

    if (needs_both_sides && has_smooth_side)
        return !line->err->code;

    const double missed = lasting_excess(inquiry, low, centre, high) * reach;
    g_autofree double *shifts = missed > 0 ? find_shifts(line, reach) : NULL;
    if (!shifts || effect_of_lone_jumps(line, shifts) > missed / 10)
        return !line->err->code;

    g_autoptr(GPtrArray) blamed = blame_thresholds(line, shifts, missed / 10);
    if (!any_has_density(line->first, blamed))
        return !line->err->code;
    return fail_at_thresholds(inquiry, g_steal_pointer(&blamed), "jumps", low.exists ? low : centre,
                              high.exists ? high : centre);
}

static bool check_tails(Inquiry *inquiry)
{
    const double reach = reach_into_tails(inquiry);

    return reach > inquiry->reach ? check_long_move(inquiry, reach, false) : !inquiry->line.err->code;
}

/* A short move may also miss a jump because an input is small beside the gap's spread, or because few of the
 * paths that cross have anything at stake. */
static bool check_far(Inquiry *inquiry)
{
    const Line *line = &inquiry->line;

    return !any_has_density(line->first, line->setup->code->thresholds) ||
           check_long_move(inquiry, FAR_REACH, true);
}

static bool check_direction(const Setup *setup, const Gradient *gradient, Direction direction,
                            json_t *summary, Error *err)
{
    g_autofree double *steps = g_new(double, gradient->leaves->len);
    Inquiry inquiry = {{setup, gradient, steps, .err = err}, summary, .reach = reach_for(setup, gradient)};

    for (guint i = 0; i < gradient->leaves->len; i++) {
        steps[i] = step_of(leaf_at(gradient, i), i, direction);
        inquiry.size += fabs(steps[i] * leaf_at(gradient, i)->slopes[ALL_PATHS]);
    }
    /* A slope of 0 with no error claims much, and a level in a tail is crossed by few paths. */
    if (inquiry.size == 0 && gradient->most_paths > 0)
        inquiry.reach = MOST_REACH;
    inquiry.rounding = (setup->settings->single ? 1e-6 : 1e-11) * (fabs(gradient->value) + inquiry.size);

    /* With steps, the first run gave the sharp value, and trials give the smooth one. */
    inquiry.centre = gradient->widths->len > 0 ? point_at(&inquiry.line, 0, (Trial){0})
                                               : point_of(&inquiry.line, gradient, 0);

    const bool is_sound =
        check_line(&inquiry) && check_tails(&inquiry) && (direction == MIXED || check_far(&inquiry));
    error_clear(&inquiry.line.refusal);
    return is_sound;
}

bool check_for_jumps(const Setup *setup, const Gradient *gradient, json_t *summary, Error *err)
{
    if (gradient->most_paths == 0 && gradient->host_thresholds == 0)
        return true;
    for (Direction direction = 0; direction < DIRECTIONS; direction++) {
        if (adds_anything(gradient, direction) && !check_direction(setup, gradient, direction, summary, err))
            return false;
    }
    return true;
}
