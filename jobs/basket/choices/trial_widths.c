/* Sizes the density kernel of each turn of each `above`, as jumps.c does for built-in levels.
 *
 * Its gap is x less the level. A width must be small beside the spread of the gap, beside any edge of the
 * gap's density, and beside the distance at which a neighbouring step turns over, since that changes the
 * jump. trial_bias.c then tests it. */
#include <math.h>

#include "jobs/basket/choices/trials.h"

enum {
    MOST_TURNS = 1 << 14, /* later ones take the last's width */
    NEIGHBOURS = 6,       /* each way, in the order that the steps are met */
    MANY_TURNS = 24,      /* of which the last alone matters little */
    FEWEST_GAPS = 8,
    FEWEST_WIDE_GAPS = 3
};

/* Shares of the gap's deviation. */
#define SHARE_OF_WHOLE 0.3
#define SHARE_OF_KINKED 0.12
#define LEAST_SHARE 0.02
#define LEAST_SHARE_AT_BOUND 1e-3
#define SAME_LEVEL 1e-6
/* And of the distance to an edge or to a neighbour. */
#define SHARE_OF_DISTANCE 0.8
/* A kernel holds no more of the paths than this. */
#define MOST_HELD 0.3

#define NORMAL_QUARTILES 1.349 /* from the first to the third, in deviations */

typedef struct Turns {
    GArray *all;      /* Turn, in the order that they were first met */
    GPtrArray *found; /* for each step, the places of its turns in that */
    uint paths;       /* the ordinary ones among the samples */
    uint samples;
} Turns;

static double *gaps_of(Turns *turns, guint step, guint turn)
{
    GArray *places = turns->found->pdata[step];

    if (turn == places->len) {
        const Turn added = {step, turn, g_new(double, turns->samples)};

        for (uint sample = 0; sample < turns->samples; sample++)
            added.gaps[sample] = NAN;
        g_array_append_val(places, turns->all->len);
        g_array_append_val(turns->all, added);
    }
    return g_array_index(turns->all, Turn, g_array_index(places, guint, turn)).gaps;
}

static void sample_gaps(Trials *trials, Turns *turns)
{
    const GArray *decisions = trials->evaluator->decisions;
    g_autofree double *spots = g_new(double, trials->places);

    for (uint sample = 0; sample < turns->samples; sample++) {
        g_autofree guint *met = g_new0(guint, turns->found->len);

        trials_draw_sample(trials, sample, spots);
        trials_pay(trials, spots, NULL);
        for (guint i = 0; i < decisions->len; i++) {
            const Decision *decision = &g_array_index(decisions, Decision, i);

            if (decision->is_step && met[decision->site] < MOST_TURNS)
                gaps_of(turns, decision->site, met[decision->site]++)[sample] = decision->gap;
        }
    }
}

/* Writes the finite gaps in rising order, and gives how many. */
static uint sort_gaps(const double *gaps, uint count, double *sorted)
{
    uint finite = 0;

    for (uint i = 0; i < count; i++) {
        if (isfinite(gaps[i]))
            sorted[finite++] = gaps[i];
    }
    qsort(sorted, finite, sizeof *sorted, compare_reals);
    return finite;
}

static double deviation_of(const double *sorted, uint count)
{
    const double quartiles = sorted[3 * count / 4] - sorted[count / 4];

    return quartiles > 0 ? quartiles / NORMAL_QUARTILES : (sorted[count - 1] - sorted[0]) / 4;
}

/* A density that ends abruptly, as that of a running minimum does, has many gaps close to its last. */
static double distance_to_edge(const double *sorted, uint count, double deviation)
{
    const uint crowd = MAX(count / 32, 3);
    const bool is_floor = sorted[crowd] - sorted[0] < 0.1 * deviation;
    const bool is_ceiling = sorted[count - 1] - sorted[count - 1 - crowd] < 0.1 * deviation;

    return fmin(is_floor ? fabs(sorted[0]) : INFINITY, is_ceiling ? fabs(sorted[count - 1]) : INFINITY);
}

/* A cap or floor gathers paths at one gap, which no kernel may reach however narrow that makes it. */
static double distance_to_atom(const double *sorted, uint count)
{
    double least = INFINITY;

    for (uint i = 2; i < count; i++)
        least = sorted[i] == sorted[i - 2] ? fmin(least, fabs(sorted[i])) : least;
    return least;
}

/* How far from 0 the one gap lies, as a root mean square, when the other is 0: by regression on it. */
static double distance_to_neighbour(const double *own, const double *other, uint paths)
{
    double count = 0;
    double means[2] = {0};
    double own_squares = 0;
    double other_squares = 0;
    double products = 0;

    for (uint path = 0; path < paths; path++) {
        const double a = own[path] - means[0];
        const double b = other[path] - means[1];

        if (!isfinite(a + b))
            continue;
        count++;
        means[0] += a / count;
        means[1] += b / count;
        own_squares += a * (own[path] - means[0]);
        other_squares += b * (other[path] - means[1]);
        products += a * (other[path] - means[1]);
    }
    if (count < FEWEST_GAPS || other_squares <= 0)
        return INFINITY;

    const double slope = products / other_squares;
    return hypot(means[0] - slope * means[1], sqrt(fmax(own_squares - slope * products, 0) / count));
}

/* Two steps at one level share their jump correctly at any width. */
static double distance_to_neighbours(const Turns *turns, guint own, double deviation)
{
    const Turn *all = (Turn *)turns->all->data;
    double least = INFINITY;

    for (guint other = own - MIN(own, NEIGHBOURS); other <= own + NEIGHBOURS && other < turns->all->len;
         other++) {
        const double distance = distance_to_neighbour(all[own].gaps, all[other].gaps, turns->paths);

        least = distance > SAME_LEVEL * deviation ? fmin(least, distance) : least;
    }
    return least;
}

/* Atoms and bounds lie where they do at any volatility, so every sample may show them. */
static double widest_within_bounds(const Turns *turns, const double *gaps, double deviation)
{
    g_autofree double *sorted = g_new(double, turns->samples);
    const uint count = sort_gaps(gaps, turns->samples, sorted);
    const double bound = fmin(fabs(sorted[0]), fabs(sorted[count - 1]));

    return SHARE_OF_DISTANCE *
           fmin(distance_to_atom(sorted, count), fmax(bound, LEAST_SHARE_AT_BOUND * deviation));
}

/* 0 for a gap that is already known; NaN for one that too few paths reach. A gap that is reached or moves
 * only in a tail is measured on the wide paths. */
static double width_of(const Turns *turns, guint own, double share)
{
    const double *gaps = g_array_index(turns->all, Turn, own).gaps;
    g_autofree double *sorted = g_new(double, turns->paths);
    uint count = sort_gaps(gaps, turns->paths, sorted);
    const bool is_in_tail = count < FEWEST_GAPS || sorted[0] == sorted[count - 1];

    if (is_in_tail)
        count = sort_gaps(gaps + turns->paths, turns->paths, sorted);
    if (count < FEWEST_WIDE_GAPS)
        return NAN;

    const double deviation = deviation_of(sorted, count) / (is_in_tail ? WIDE_SCALE : 1);
    const double edge = is_in_tail ? INFINITY : distance_to_edge(sorted, count, deviation);
    const double distance = fmin(edge, distance_to_neighbours(turns, own, deviation));
    for (uint i = 0; i < count; i++)
        sorted[i] = fabs(sorted[i]);
    qsort(sorted, count, sizeof *sorted, compare_reals);

    const double width =
        fmin(fmin(share * deviation, SHARE_OF_DISTANCE * distance), sorted[(uint)(MOST_HELD * count)]);
    return fmin(fmax(width, LEAST_SHARE * deviation), widest_within_bounds(turns, gaps, deviation));
}

/* A turn that few paths reach takes the width of the nearest that more do. */
static void fill_in_turns(double *widths, guint count)
{
    for (guint turn = 1; turn < count; turn++)
        widths[turn] = isnan(widths[turn]) ? widths[turn - 1] : widths[turn];
    for (guint turn = count - 1; turn-- > 0;)
        widths[turn] = isnan(widths[turn]) ? widths[turn + 1] : widths[turn];
}

/* Testing every turn would take too long. The first and the last often differ from the rest, which are
 * narrowed as far as both of them need. */
static void remove_bias(Trials *trials, const Turns *turns, const GArray *places, double *widths)
{
    const Turn *all = (Turn *)turns->all->data;
    const guint *place = (guint *)places->data;
    guint first = 0;
    guint end = places->len;

    while (first < end && !(widths[first] > 0))
        first++;
    while (first < end && !(widths[end - 1] > 0))
        end--;
    if (first == end)
        return;

    const guint last = end - 1;
    const double early = trials_unbiased_share(trials, &all[place[first]], widths[first]);
    if (early == 1 && last - first >= MANY_TURNS)
        return;

    const double late = last > first ? trials_unbiased_share(trials, &all[place[last]], widths[last]) : early;
    for (guint turn = first; turn <= last; turn++)
        widths[turn] *= turn == first ? early : turn == last ? late : fmax(early, late);
}

static bool has_local_surface(const Draft *draft)
{
    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->assets[asset].form == VOLATILITY_LOCAL)
            return true;
    }
    return false;
}

static void append_steepness(Trials *trials, const Turns *turns, guint most, GArray *steepness)
{
    const double share = has_local_surface(trials->draft) ? SHARE_OF_KINKED : SHARE_OF_WHOLE;
    g_autofree double *widths = g_new0(double, most);

    for (guint step = 0; step < turns->found->len; step++) {
        const GArray *places = turns->found->pdata[step];

        for (guint turn = 0; turn < most; turn++)
            widths[turn] =
                turn < places->len ? width_of(turns, g_array_index(places, guint, turn), share) : NAN;
        remove_bias(trials, turns, places, widths);
        fill_in_turns(widths, most);
        for (guint turn = 0; turn < most; turn++) {
            const double inverse = widths[turn] > 0 ? 1 / widths[turn] : 0;

            g_array_append_val(steepness, inverse);
        }
    }
}

uint trials_size_steps(Trials *trials, GArray *steepness)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Turn));
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Turns turns = {all, found, trials->paths, trials_samples(trials)};
    guint most = 1;

    while (found->len < trials->evaluator->payoff->steps->len)
        g_ptr_array_add(found, g_array_new(FALSE, FALSE, sizeof(guint)));
    if (found->len > 0)
        sample_gaps(trials, &turns);
    for (guint i = 0; i < all->len; i++)
        most = MAX(most, g_array_index(all, Turn, i).turn + 1);
    append_steepness(trials, &turns, most, steepness);
    for (guint i = 0; i < all->len; i++)
        g_free(g_array_index(all, Turn, i).gaps);
    return most;
}
