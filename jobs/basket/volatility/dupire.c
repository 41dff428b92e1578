/* Dupire's formula on total variance w, which is linear in time at a fixed forward moneyness k:
 *
 *     local variance = (dw/dt) / ((1 - k w' / 2w)^2 - w'^2 (1 / w + 1 / 4) / 4 + w'' / 2)
 *
 * dw/dt is taken across a whole step, so a step that straddles an expiry gets the right mean. w' and w'' are
 * differences on the grid that is simulated, so no wiggle of a smile can hide between its knots. */
#include "jobs/basket/volatility/dupire.h"

#include <math.h>

#include "jobs/basket/volatility/euler_bias.h"
#include "jobs/basket/volatility/smile.h"

enum {
    GRID_POINTS = EVEN_CELLS + 3 /* the knots, and one more at each end for the differences */
};

/* In standard deviations: how far a grid reaches, and how far out a bound is worth a warning. */
#define REACH 3.5
#define LIKELY 2.5

/* A patch ends when its last step is this many times as late as its first. */
#define PATCH_GROWTH 1.5

#define LEAST_DENOMINATOR 0.04
#define LEAST_SHARE_OF_VOLATILITY 0.05

/* The total variance at a time, as a blend of two smiles. */
typedef struct Mix {
    uint smiles[2];
    double weights[2];
} Mix;

/* A patch's knots. They follow from the inputs as given, so that a bump does not move them. */
typedef struct Lattice {
    double low;
    double spacing;
    double volatility; /* implied, at the money */
} Lattice;

typedef struct Builder {
    Surface *surface;
    const Market *market;
    uint asset;
    uint expiries;
    Smile *smiles;
    Smile *given_smiles;
    Chain unused; /* takes what is worked out from the given smiles */
    Lattice lattice;
    Traced (*on_lattice)[GRID_POINTS]; /* each smile's variances, once they are needed */
} Builder;

static Smile *fit_smiles(const Builder *builder, Chain *chain, const double *inputs)
{
    const Model *model = builder->market->model;
    const Asset *shape = &model->assets[builder->asset];
    const Label *quotes = &model->labels[shape->nodes.first];
    g_autofree CurveNode *nodes = basket_curve_nodes(inputs, model->labels, shape->dividend);
    g_autofree Traced *volatilities = g_new(Traced, shape->nodes.count);
    Smile *smiles = g_new(Smile, builder->expiries);
    Traced forwards[MAX_AXIS];

    for (uint quote = 0; quote < shape->nodes.count; quote++)
        volatilities[quote] = chain_node(chain, inputs[shape->nodes.first + quote], NULL, 0);
    for (uint e = 0; e < builder->expiries; e++) {
        const double time = quotes[e * shape->spots].time;
        const double carry = curve_integral(basket_curve(nodes, model->setup->kinds[INPUT_RATE]), time) -
                             curve_integral(basket_curve(nodes, shape->dividend), time);

        forwards[e] = chain_node(chain, log(inputs[builder->asset]) + carry, NULL, 0);
    }
    for (uint e = 0; e < builder->expiries; e++) {
        smile_fit(&smiles[e], chain, &quotes[e * shape->spots], &volatilities[e * shape->spots], shape->spots,
                  forwards[e]);
    }
    return smiles;
}

static uint expiries_up_to(const Builder *builder, double time)
{
    uint count = 0;

    while (count < builder->expiries && builder->smiles[count].time <= time)
        count++;
    return count;
}

/* Before the first expiry and after the last, the implied volatility holds. */
static Mix mix_at(const Builder *builder, double time)
{
    const uint next = expiries_up_to(builder, time);

    if (next == 0 || next == builder->expiries) {
        const uint nearest = next == 0 ? 0 : next - 1;
        return (Mix){{nearest, nearest}, {time / builder->smiles[nearest].time, 0}};
    }

    const double before = builder->smiles[next - 1].time;
    const double share = (time - before) / (builder->smiles[next].time - before);
    return (Mix){{next - 1, next}, {1 - share, share}};
}

static double given_deviation(Builder *builder, double time, double moneyness)
{
    const Mix mix = mix_at(builder, time);
    double variance = 0;

    for (int i = 0; i < 2; i++) {
        const Smile *smile = &builder->given_smiles[mix.smiles[i]];
        variance += mix.weights[i] * smile_variance(smile, &builder->unused, moneyness).value;
    }
    return sqrt(fmax(variance, 1e-12 * time));
}

/* REACH deviations out, by the smile's own deviation there. */
static double reach_of(Builder *builder, double time, double direction)
{
    const double central = given_deviation(builder, time, 0);
    double deviation = central;

    for (int pass = 0; pass < 3; pass++) {
        const double there = given_deviation(builder, time, direction * REACH * deviation);
        deviation = CLAMP(there, central / 2, 2 * central);
    }
    return direction * (REACH * deviation + central * central / 2);
}

static void lay_lattice(Builder *builder, double time)
{
    const double low = reach_of(builder, time, -1);

    builder->lattice = (Lattice){
        .low = low,
        .spacing = (reach_of(builder, time, 1) - low) / EVEN_CELLS,
        .volatility = given_deviation(builder, time, 0) / sqrt(time),
    };
    for (uint e = 0; e < builder->expiries; e++)
        builder->on_lattice[e][0].node = 0;
}

static double moneyness_of(const Lattice *lattice, int point)
{
    return lattice->low + (point - 1) * lattice->spacing;
}

static void variances_at(Builder *builder, double time, Traced *variances)
{
    Chain *chain = &builder->surface->chain;
    const Mix mix = mix_at(builder, time);

    for (int i = 0; i < 2; i++) {
        Traced *known = builder->on_lattice[mix.smiles[i]];
        const bool is_new = known[0].node == 0;

        for (int point = 0; is_new && point < GRID_POINTS; point++) {
            known[point] = smile_variance(&builder->smiles[mix.smiles[i]], chain,
                                          moneyness_of(&builder->lattice, point));
        }
    }
    for (int point = 0; point < GRID_POINTS; point++) {
        variances[point] =
            chain_sum(chain, TERMS({mix.weights[0], builder->on_lattice[mix.smiles[0]][point]},
                                   {mix.weights[1], builder->on_lattice[mix.smiles[1]][point]}));
    }
}

static void note_stray(Builder *builder, double time, double moneyness)
{
    const Market *market = builder->market;
    const double spot =
        market->inputs[builder->asset] * exp(basket_carry(market, builder->asset, time) + moneyness);
    Strays *strays = &builder->surface->strays;

    if (fabs(moneyness) > LIKELY * given_deviation(builder, time, 0))
        return;
    if (strays->count++ == 0)
        *strays = (Strays){1, time, time, spot, spot};
    strays->last_time = time;
    strays->low_spot = fmin(strays->low_spot, spot);
    strays->high_spot = fmax(strays->high_spot, spot);
}

/* Dupire's denominator, and its derivatives by the three variances that it is made from. */
typedef struct Denominator {
    double value;
    double by[3];
} Denominator;

static Denominator denominator_at(double k, const double w[3], double spacing)
{
    const double slope = (w[2] - w[0]) / (2 * spacing);
    const double bend = 1 / (2 * spacing * spacing);
    const double lean = 1 - k * slope / (2 * w[1]);
    const double spread = (1 / w[1] + 0.25) / 4;
    const double by_level = (lean * k * slope + slope * slope / 4) / (w[1] * w[1]);
    const double by_slope = (-lean * k / w[1] - 2 * slope * spread) / (2 * spacing);

    return (Denominator){lean * lean - slope * slope * spread + bend * (w[0] - 2 * w[1] + w[2]),
                         {bend - by_slope, by_level - 2 * bend, bend + by_slope}};
}

/* `start` and `end` are the variances at the step's two ends, from the point before the knot. */
static Traced local_volatility(Builder *builder, const double *times, double k, const Traced *start,
                               const Traced *end)
{
    const double gain = end[1].value - start[1].value;
    double middle[3];

    for (int i = 0; i < 3; i++)
        middle[i] = (start[i].value + end[i].value) / 2;

    Denominator below = denominator_at(k, middle, builder->lattice.spacing);
    const bool too_thin = !(middle[1] > 0 && below.value >= LEAST_DENOMINATOR);
    if (too_thin)
        below = (Denominator){.value = LEAST_DENOMINATOR};

    const double free = sqrt(fmax(gain, 0) / (times[1] - times[0]) / below.value);
    const double bounded =
        CLAMP(free, LEAST_SHARE_OF_VOLATILITY * builder->lattice.volatility, 2 * MAX_VOLATILITY);
    if (too_thin || bounded != free)
        note_stray(builder, times[1], k);

    Term terms[6] = {0};
    for (int i = 0; bounded == free && i < 3; i++) {
        const double through_middle = -free * below.by[i] / (4 * below.value);
        const double through_gain = i == 1 ? free / (2 * gain) : 0;

        terms[2 * i] = (Term){through_middle - through_gain, start[i]};
        terms[2 * i + 1] = (Term){through_middle + through_gain, end[i]};
    }
    return chain_node(&builder->surface->chain, bounded, terms, G_N_ELEMENTS(terms));
}

/* A step sees nothing finer than its own deviation, so the bias is differenced over that. */
static int knots_in_a_step(const Builder *builder, double length)
{
    const double knots = builder->lattice.volatility * sqrt(length) / builder->lattice.spacing;

    return (int)CLAMP(round(knots), 1, EVEN_CELLS);
}

static void fit_step(Builder *builder, uint step, Cubic *pieces)
{
    Chain *chain = &builder->surface->chain;
    const Lattice *lattice = &builder->lattice;
    const double *times = builder->market->model->times;
    const int apart = knots_in_a_step(builder, times[step + 1] - times[step]);
    const EulerStep euler = euler_step(times, step, lattice->spacing, apart);
    Traced start[GRID_POINTS];
    Traced end[GRID_POINTS];
    Traced exact[EVEN_CELLS + 1];
    Traced unbiased[EVEN_CELLS + 1];
    double knots[EVEN_CELLS + 1];

    variances_at(builder, times[step], start);
    variances_at(builder, times[step + 1], end);
    for (int knot = 0; knot <= EVEN_CELLS; knot++)
        exact[knot] = local_volatility(builder, &times[step], moneyness_of(lattice, knot + 1), &start[knot],
                                       &end[knot]);

    for (int knot = 0; knot <= EVEN_CELLS; knot++) {
        const Traced around[] = {exact[MAX(knot - apart, 0)], exact[knot],
                                 exact[MIN(knot + apart, EVEN_CELLS)]};
        const Traced middle = chain_sum(chain, TERMS({0.5, start[knot + 1]}, {0.5, end[knot + 1]}));

        knots[knot] = knot;
        unbiased[knot] = euler_unbias(chain, &euler, moneyness_of(lattice, knot + 1), around, middle);
    }
    cubic_fit(chain, knots, unbiased, EVEN_CELLS + 1, false, pieces);
}

/* The local volatility jumps at each expiry, so no patch crosses one. */
static uint last_step_of_patch(const Builder *builder, uint first)
{
    const Model *model = builder->market->model;
    const uint next = expiries_up_to(builder, model->times[first] + SAME_TIME);
    const double expiry = next < builder->expiries ? builder->smiles[next].time : INFINITY;
    const double end = fmin(expiry + SAME_TIME, PATCH_GROWTH * model->times[first + 1]);
    uint last = first;

    while (last + 1 < model->setup->steps && model->times[last + 2] <= end)
        last++;
    return last;
}

static void add_patch(Builder *builder, uint first, uint last)
{
    const double *times = builder->market->model->times;
    Surface *surface = builder->surface;
    Cubic start[EVEN_CELLS];
    Cubic end[EVEN_CELLS];

    lay_lattice(builder, times[last + 1]);
    fit_step(builder, first, start);
    if (last > first)
        fit_step(builder, last, end);

    const uint first_cell = surface_add_cells(surface, start, last > first ? end : start, EVEN_CELLS);
    const double opening = times[first] + times[first + 1];
    for (uint step = first; step <= last; step++) {
        const double elapsed = times[step] + times[step + 1] - opening;

        surface->patches[step] = (Patch){first_cell, EVEN_CELLS, EVEN_GRID};
        surface->moves[step] = (Move){
            .blend = last > first ? elapsed / (times[last] + times[last + 1] - opening) : 0,
            .origin = basket_carry(builder->market, builder->asset, times[step]) + builder->lattice.low,
            .scale = 1 / builder->lattice.spacing,
        };
    }
}

void surface_from_implied(Surface *surface, const Market *market, uint asset)
{
    const Model *model = market->model;
    Builder builder = {surface, market, asset,
                       .expiries = model->assets[asset].nodes.count / model->assets[asset].spots};

    chain_init(&builder.unused);
    builder.smiles = fit_smiles(&builder, &surface->chain, market->inputs);
    builder.given_smiles = fit_smiles(&builder, &builder.unused, model->inputs);
    builder.on_lattice = g_malloc_n(builder.expiries, sizeof *builder.on_lattice);
    surface->forwards = builder.expiries;

    for (uint first = 0; first < model->setup->steps;) {
        const uint last = last_step_of_patch(&builder, first);

        add_patch(&builder, first, last);
        first = last + 1;
    }

    g_free(builder.on_lattice);
    g_free(builder.given_smiles);
    g_free(builder.smiles);
    chain_clear(&builder.unused);
}

double surface_implied_at(const Surface *surface, uint step, double x)
{
    const Move move = surface->moves[step];
    const double place = CLAMP((x - move.origin) * move.scale, 0, EVEN_CELLS);
    const uint cell = MIN((uint)place, EVEN_CELLS - 1);
    const uint first = (surface->patches[step].first_cell + cell) * 2 * surface->powers;
    const Traced *start = &g_array_index(surface->coefficients, Traced, first);
    const Traced *change = start + surface->powers;

    return start[0].value + move.blend * change[0].value +
           (place - cell) * (start[1].value + move.blend * change[1].value);
}
