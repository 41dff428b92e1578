#include "jobs/basket/fit/spline.h"

#include <math.h>

enum {
    MOST_SPLINES = 16,
    PIECES = SPLINE_NODES - 3
};

/* Roughness is the squared curvature of each spline, plus these times the squares of other things. */
#define SLOPE_CHARGE 0.01        /* its slope, so that a lone quote gives a flat smile */
#define WING_CHARGE 6.0          /* its slope towards the ends, so that wings level off */
#define SKEW_CHANGE_CHARGE 1.0   /* its slope less the last spline's, so that a sparse expiry borrows */
#define LEVEL_CHANGE_CHARGE 0.02 /* the slope at the money, in the logarithm of time */

/* Among expiries of one quote each, one this share away tells as much about the money as a strike one
 * deviation away. Fuller expiries need less from their neighbours. */
#define NEAR_IN_TIME 0.4

static double node_spacing(void)
{
    return 2 * asinh(SPLINE_REACH / 2) / PIECES;
}

/* A mean of the volatilities, led by those nearest the money and the time. */
static double central_volatility(const Quote *quotes, uint count, double time, double window)
{
    double sum = 0;
    double weights = 0;

    for (const Quote *quote = quotes; quote < quotes + count; quote++) {
        const double deviations = quote->k / (quote->volatility * sqrt(quote->time));
        const double lag = log(quote->time / time) / window;
        const double weight = pow(0.2 + deviations * deviations + lag * lag, -2);

        sum += weight * log(quote->volatility);
        weights += weight;
    }
    return exp(sum / weights);
}

/* The total variance at the money that an expiry suggests. */
typedef struct Expiry {
    double time;
    double variance;
} Expiry;

/* Without their variances. */
static GArray *list_expiries(const Quote *quotes, uint count)
{
    GArray *expiries = g_array_new(FALSE, FALSE, sizeof(Expiry));

    for (uint i = 0; i < count; i++) {
        const Expiry expiry = {.time = quotes[i].time};

        if (i == 0 || quotes[i].time != quotes[i - 1].time)
            g_array_append_val(expiries, expiry);
    }
    return expiries;
}

/* Keeps the last, and going back from it each that is earlier by the ratio. */
static void thin_expiries(GArray *expiries, double ratio)
{
    Expiry *all = (Expiry *)expiries->data;
    guint kept = expiries->len - 1;

    for (guint i = kept; i-- > 0;) {
        if (all[i].time * ratio <= all[kept].time)
            all[--kept] = all[i];
    }
    g_array_remove_range(expiries, 0, kept);
}

/* Noise may make variance fall, but a slice needs some. */
static void guess_variances(const Quote *quotes, uint count, double window, GArray *expiries)
{
    Expiry before = {0};

    for (Expiry *expiry = (Expiry *)expiries->data; expiry < (Expiry *)expiries->data + expiries->len;
         expiry++) {
        const double rate = pow(central_volatility(quotes, count, expiry->time, window), 2);

        expiry->variance =
            fmax(rate * expiry->time, before.variance + rate * (expiry->time - before.time) / 4);
        before = *expiry;
    }
}

/* A spline serves the slices over which the variance grows by less than the ratio. Gives how many there are.
 */
static uint share_splines(const Expiry *expiries, uint count, double ratio, Slice *slices)
{
    uint splines = 0;
    double opening = 0;

    for (uint s = 0; s < count; s++) {
        const double before = s > 0 ? expiries[s - 1].variance : 0;
        const uint used = s > 0 ? slices[s - 1].coefficients : 0;
        const bool shares = expiries[s].variance < ratio * opening;

        slices[s] = (Slice){expiries[s].time,
                            expiries[s].variance,
                            sqrt((before + expiries[s].variance) / 2),
                            shares ? slices[s - 1].first_node : used,
                            used + (shares ? 1 : SPLINE_NODES),
                            shares};
        opening = shares ? opening : before;
        splines += !shares;
    }
    return splines;
}

static void start_flat(const Expiry *expiries, const Slice *slices, uint count, GArray *coefficients)
{
    for (uint s = 0; s < count; s++) {
        const Expiry before = s > 0 ? expiries[s - 1] : (Expiry){0};
        double level = log((expiries[s].variance - before.variance) / (expiries[s].time - before.time)) / 2;

        if (slices[s].has_level)
            level -= g_array_index(coefficients, double, slices[s].first_node);
        while (coefficients->len < slices[s].coefficients)
            g_array_append_val(coefficients, level);
    }
}

GArray *spline_lay_slices(const Quote *quotes, uint count, GArray *coefficients)
{
    g_autoptr(GArray) expiries = list_expiries(quotes, count);
    GArray *slices = g_array_new(FALSE, TRUE, sizeof(Slice));
    const double window = NEAR_IN_TIME * sqrt((double)expiries->len / count);
    double ratio = 1.005;

    while (expiries->len > MOST_SLICES) {
        thin_expiries(expiries, ratio);
        ratio = pow(ratio, 1.5);
    }
    guess_variances(quotes, count, window, expiries);
    g_array_set_size(slices, expiries->len);

    ratio = 1.2;
    while (share_splines((Expiry *)expiries->data, slices->len, ratio, (Slice *)slices->data) > MOST_SPLINES)
        ratio *= 1.05;
    start_flat((Expiry *)expiries->data, (Slice *)slices->data, slices->len, coefficients);
    return slices;
}

uint spline_coefficient_count(Spline spline)
{
    return spline.slices[spline.count - 1].coefficients;
}

uint spline_slice_at(Spline spline, double time)
{
    uint slice = 0;

    while (slice < spline.count && spline.slices[slice].end <= time)
        slice++;
    return slice;
}

SplineTerms spline_terms(const Slice *slice, double k)
{
    const double place =
        fmin(fmax(asinh(k / (2 * slice->deviation)) / node_spacing() + PIECES / 2.0, 0), PIECES);
    const uint piece = MIN((uint)place, PIECES - 1);
    const uint node = slice->first_node + piece;
    const double a = place - piece;
    const double b = 1 - a;

    return (SplineTerms){
        {node, node + 1, node + 2, node + 3, slice->coefficients - 1},
        {b * b * b / 6, 2.0 / 3 - a * a * (1 - a / 2), 2.0 / 3 - b * b * (1 - b / 2), a * a * a / 6,
         slice->has_level},
    };
}

double spline_sum(const SplineTerms *terms, const double *coefficients)
{
    double sum = 0;

    for (uint t = 0; t < SPLINE_TERMS; t++)
        sum += terms->weights[t] * coefficients[terms->places[t]];
    return sum;
}

typedef struct Roughness {
    double *matrix;
    uint size;
} Roughness;

/* Charges for the square of one sum of coefficients less another. */
static void charge(Roughness roughness, double price, SplineTerms sum, SplineTerms less)
{
    const SplineTerms both[] = {sum, less};

    for (uint i = 0; i < 2 * SPLINE_TERMS; i++) {
        for (uint j = 0; j < 2 * SPLINE_TERMS; j++) {
            const SplineTerms *row = &both[i / SPLINE_TERMS];
            const SplineTerms *column = &both[j / SPLINE_TERMS];

            roughness
                .matrix[row->places[i % SPLINE_TERMS] * roughness.size + column->places[j % SPLINE_TERMS]] +=
                (row == column ? price : -price) * row->weights[i % SPLINE_TERMS] *
                column->weights[j % SPLINE_TERMS];
        }
    }
}

static SplineTerms rise_after(uint node)
{
    return (SplineTerms){{node, node + 1}, {-1, 1}};
}

/* `before` is NULL for the first. */
static void charge_spline(Roughness roughness, const Slice *slice, const Slice *before)
{
    const double spacing = node_spacing();

    for (uint j = 0; j + 1 < SPLINE_NODES; j++) {
        const SplineTerms rise = rise_after(slice->first_node + j);
        const double out = fabs(2.0 * j / (SPLINE_NODES - 2) - 1);

        charge(roughness, (SLOPE_CHARGE + WING_CHARGE * pow(out, 6)) / spacing, rise, (SplineTerms){0});
        if (j > 0)
            charge(roughness, 1 / pow(spacing, 3), rise, rise_after(slice->first_node + j - 1));
        if (before)
            charge(roughness, SKEW_CHANGE_CHARGE / spacing, rise, rise_after(before->first_node + j));
    }
}

double *spline_roughness(Spline spline)
{
    const uint size = spline_coefficient_count(spline);
    const Roughness roughness = {g_new0(double, size *size), size};

    for (uint s = 0; s < spline.count; s++) {
        const Slice *slice = &spline.slices[s];
        const Slice *before = s > 0 ? slice - 1 : NULL;

        if (!slice->has_level)
            charge_spline(roughness, slice, before);
        if (before)
            charge(roughness, LEVEL_CHANGE_CHARGE / pow(fmax(log(slice->end / before->end), 0.04), 2),
                   spline_terms(slice, 0), spline_terms(before, 0));
    }
    return roughness.matrix;
}

double spline_worst_curvature(Spline spline, const double *coefficients)
{
    double worst = 0;

    for (const Slice *slice = spline.slices; slice < spline.slices + spline.count; slice++) {
        const double *nodes = &coefficients[slice->first_node];
        double sum = 0;

        for (uint j = 1; j + 1 < SPLINE_NODES; j++)
            sum += pow(nodes[j - 1] - 2 * nodes[j] + nodes[j + 1], 2);
        worst = fmax(worst, sum / pow(node_spacing(), 3));
    }
    return worst;
}
