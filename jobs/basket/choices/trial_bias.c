/* Narrows the kernel of an `above` until it has no bias from the script's own shape.
 *
 * The spread of a gap does not show that the jump has a kink near the level, as at a strike beside a barrier,
 * or that the gap bends there. A chord between two paths on either side of the level does. Along it, the
 * kernel times the jump should integrate to the jump at the level, over the gap's slope. */
#include <math.h>

#include "jobs/basket/choices/trials.h"

enum {
    PATHS_A_CHORD = 16,
    FEWEST_CHORDS = 12,
    MOST_BISECTIONS = 32,
    MOST_HALVINGS = 20,
    POINTS_A_WIDTH = 4
};

#define MOST_BIAS 0.004 /* as a share of the jump */
/* A kink that lies elsewhere on each chord is smoothed by the paths, and its errors take either sign. */
#define STANDARD_ERRORS 2.3
/* A share of a chord. A kernel that spans less would hold too few paths. */
#define LEAST_SPAN 5e-4
/* A share of the width. A gap that changes by no more is taken to be straight. */
#define BRACKET (1.0 / 32)

/* Straight in the logarithms of the spots. The gap is below 0 at its start, and not at its end. */
typedef struct Chord {
    Trials *trials;
    const Turn *turn;
    double *start;
    double *growth; /* the logarithm of the end over the start */
    double *spots;  /* of the latest point */
    double end_gaps[2];
} Chord;

typedef struct ChordPoint {
    double gap; /* NaN if the path does not come to the turn */
    double paid;
    guint decision;
} ChordPoint;

/* Sums over chords. */
typedef struct Bias {
    double jumps;
    double errors;
    double squared_errors;
} Bias;

static ChordPoint point_at(Chord *chord, double share)
{
    const GArray *decisions = chord->trials->evaluator->decisions;
    guint turn = 0;

    for (size_t i = 0; i < chord->trials->places; i++)
        chord->spots[i] = chord->start[i] * exp(share * chord->growth[i]);

    const double paid = trials_pay(chord->trials, chord->spots, NULL);
    for (guint i = 0; i < decisions->len; i++) {
        const Decision *decision = &g_array_index(decisions, Decision, i);

        if (decision->is_step && decision->site == chord->turn->step && turn++ == chord->turn->turn)
            return (ChordPoint){decision->gap, paid, i};
    }
    return (ChordPoint){.gap = NAN};
}

/* The point must be the latest. */
static double jump_at(Chord *chord, ChordPoint point)
{
    const bool is_above = point.gap >= 0;

    if (isnan(point.gap))
        return 0;

    const double other = trials_pay(chord->trials, chord->spots, &(Forcing){point.decision, !is_above});
    return is_above ? point.paid - other : other - point.paid;
}

/* Gives the share of the chord at which the gap is 0, and its slope there. NaN if it does not pass
 * through 0. */
static double find_level(Chord *chord, double width, double *slope)
{
    double shares[] = {0, 1};
    double gaps[] = {chord->end_gaps[0], chord->end_gaps[1]};

    for (int bisection = 0; bisection < MOST_BISECTIONS && !isnan(gaps[0]); bisection++) {
        const double middle = (shares[0] + shares[1]) / 2;
        const double gap = point_at(chord, middle).gap;

        shares[gap >= 0] = middle;
        gaps[gap >= 0] = gap;
        *slope = (gaps[1] - gaps[0]) / (shares[1] - shares[0]);
        if (gaps[1] - gaps[0] < BRACKET * width)
            return shares[0] - gaps[0] / *slope;
    }
    return NAN;
}

static double kernel_shape(double x)
{
    return fabs(x) < 1 ? DENSITY_SHAPE(1 - x * x) : 0;
}

static void add_chord(Chord *chord, double width, Bias *bias)
{
    double slope = 0;
    const double level = find_level(chord, width, &slope);
    double weights = 0;
    double sum = 0;

    if (isnan(level) || width < LEAST_SPAN * slope)
        return;
    for (int i = -POINTS_A_WIDTH - 1; i <= POINTS_A_WIDTH; i++) {
        const double x = (i + 0.5) / POINTS_A_WIDTH;
        const ChordPoint point = point_at(chord, level + x * width / slope);
        const double weight = kernel_shape(point.gap / width);

        weights += kernel_shape(x);
        sum += weight != 0 ? weight * jump_at(chord, point) : 0;
    }

    const double jump = jump_at(chord, point_at(chord, level));
    const double error = sum / weights - jump;
    if (isfinite(error))
        *bias = (Bias){bias->jumps + fabs(jump), bias->errors + error, bias->squared_errors + error * error};
}

/* The next sample after that one whose gap is on that side. It starts again if they are few. -1 for none. */
static int next_on_side(const Trials *trials, const Turn *turn, int sample, bool is_above)
{
    const int count = (int)trials_samples(trials);

    for (int step = 1; step <= count; step++) {
        const double gap = turn->gaps[(sample + step) % count];

        if (is_above ? gap >= 0 : gap < 0)
            return (sample + step) % count;
    }
    return -1;
}

static void lay_chord(Chord *chord, uint below, uint above)
{
    trials_draw_sample(chord->trials, below, chord->start);
    trials_draw_sample(chord->trials, above, chord->growth);
    for (size_t i = 0; i < chord->trials->places; i++)
        chord->growth[i] = chord->start[i] > 0 ? log(chord->growth[i] / chord->start[i]) : 0;
    chord->end_gaps[0] = chord->turn->gaps[below];
    chord->end_gaps[1] = chord->turn->gaps[above];
}

static bool is_biased(Trials *trials, const Turn *turn, double width)
{
    g_autofree double *memory = g_new(double, 3 * trials->places);
    Chord chord = {trials, turn, memory, memory + trials->places, .spots = memory + 2 * trials->places};
    Bias bias = {0};
    int below = -1;
    int above = -1;

    for (uint i = 0; i < MAX(trials->paths / PATHS_A_CHORD, FEWEST_CHORDS); i++) {
        below = next_on_side(trials, turn, below, false);
        above = next_on_side(trials, turn, above, true);
        if (below < 0 || above < 0)
            return false;
        lay_chord(&chord, (uint)below, (uint)above);
        add_chord(&chord, width, &bias);
    }
    return fabs(bias.errors) > fmax(MOST_BIAS * bias.jumps, STANDARD_ERRORS * sqrt(bias.squared_errors));
}

double trials_unbiased_share(Trials *trials, const Turn *turn, double width)
{
    double share = 1;

    for (int i = 0; width > 0 && i < MOST_HALVINGS && is_biased(trials, turn, share * width); i++)
        share /= 2;
    return share;
}
