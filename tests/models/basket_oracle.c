#include "tests/models/basket_oracle.h"

#include <math.h>

#include "jobs/lib/random.h"

enum {
    MOST = 128 /* assets, and nodes along a surface's axis */
};

BlackScholes basket_black_scholes(European o)
{
    const double deviation = o.volatility * sqrt(o.maturity);
    const double asset = o.spot * exp(-o.dividend * o.maturity);
    const double cash = o.strike * exp(-o.rate * o.maturity);
    const double d1 = log(asset / cash) / deviation + deviation / 2;
    const double asset_leg = o.side * asset * normal_cdf(o.side * d1);
    const double cash_leg = o.side * cash * normal_cdf(o.side * (d1 - deviation));

    return (BlackScholes){asset_leg - cash_leg, asset_leg / o.spot,
                          asset * sqrt(o.maturity / (2 * M_PI)) * exp(-d1 * d1 / 2), o.maturity * cash_leg,
                          asset * exp(-d1 * d1 / 2) / (sqrt(2 * M_PI) * deviation * o.spot * o.spot)};
}

static double integrated(const json_t *curve, double time)
{
    double before = 0;
    double sum = 0;
    double rate = json_number_value(curve);

    for (size_t i = 0; i < json_array_size(curve); i++) {
        const double after = number_at(curve, "/%zu/time", i);

        rate = number_at(curve, "/%zu/rate", i);
        if (time <= after)
            return sum + (rate * after - sum) * (time - before) / (after - before);
        before = after;
        sum = rate * after;
    }
    return rate * time;
}

/* One asset over one step. */
typedef struct Slice {
    double drift;
    int count;
    double knots[MOST];
    double values[MOST];
    double bends[MOST];
} Slice;

/* By Gauss and Seidel, which the diagonal's dominance makes converge. */
static void bend_spline(Slice *s)
{
    for (int pass = 0; pass < 60; pass++) {
        for (int k = 1; k + 1 < s->count; k++) {
            const double left = s->knots[k] - s->knots[k - 1];
            const double right = s->knots[k + 1] - s->knots[k];
            const double kink =
                (s->values[k + 1] - s->values[k]) / right - (s->values[k] - s->values[k - 1]) / left;

            s->bends[k] =
                (6 * kink - left * s->bends[k - 1] - right * s->bends[k + 1]) / (2 * (left + right));
        }
    }
}

static void slice_surface(json_t *rows, double time, Slice *slice)
{
    json_t *before = json_array_get(rows, 0);
    json_t *after = before;
    const char *spot;
    json_t *value;

    for (size_t i = 1; i < json_array_size(rows) && json_get_number(after, "time") < time; i++) {
        before = after;
        after = json_array_get(rows, i);
    }

    const double span = json_get_number(after, "time") - json_get_number(before, "time");
    const double share = span > 0 ? fmin((time - json_get_number(before, "time")) / span, 1) : 0;
    json_object_foreach (before, spot, value) {
        if (g_ascii_isdigit(*spot)) {
            slice->knots[slice->count] = log(g_ascii_strtod(spot, NULL));
            slice->values[slice->count++] =
                (1 - share) * json_number_value(value) + share * json_get_number(after, spot);
        }
    }
}

static double slice_at(const Slice *s, double x)
{
    int k = 0;

    if (s->count == 1 || x <= s->knots[0])
        return s->values[0];
    if (x >= s->knots[s->count - 1])
        return s->values[s->count - 1];
    while (s->knots[k + 1] < x)
        k++;

    const double width = s->knots[k + 1] - s->knots[k];
    const double b = (x - s->knots[k]) / width;
    const double a = 1 - b;
    const double curved = (a * a * a - a) * s->bends[k] + (b * b * b - b) * s->bends[k + 1];
    return fmax(a * s->values[k] + b * s->values[k + 1] + curved * width * width / 6, 0);
}

typedef struct World {
    const json_t *params;
    uint64_t seed;
    int n;
    GArray *times;
    Slice *slices; /* [step][asset] */
    double factor[MOST][MOST];
    double starts[MOST];
    double *logs; /* of the path in hand: [time][asset] */
} World;

static json_t *dates_of(const json_t *schedule, double maturity)
{
    json_t *dates = json_is_array(schedule) ? (json_t *)schedule : kept_json(json_array());

    for (json_int_t k = 1; k <= json_integer_value(schedule); k++)
        json_array_append_new(dates, json_real(maturity * (double)k / (double)json_integer_value(schedule)));
    return dates;
}

static double next_date(const json_t *instruments, double after)
{
    double next = INFINITY;

    for (size_t m = 0; m < json_array_size(instruments); m++) {
        const json_t *instrument = json_array_get(instruments, m);
        const double maturity = json_get_number(instrument, "maturity");
        json_t *dates = json_of("[%.17g]", maturity);

        json_array_extend(dates, dates_of(json_object_get(instrument, "fixings"), maturity));
        json_array_extend(
            dates, dates_of(json_object_get(json_object_get(instrument, "barrier"), "dates"), maturity));
        for (size_t k = 0; k < json_array_size(dates); k++) {
            const double date = json_number_value(json_array_get(dates, k));
            next = date > after + 1e-9 ? fmin(next, date) : next;
        }
    }
    return next;
}

static void lay_times(World *world)
{
    const json_t *instruments = at(world->params, "/instruments");
    double from = 0;

    g_array_append_val(world->times, from);
    for (double to = next_date(instruments, 0); isfinite(to); to = next_date(instruments, to)) {
        const int cuts =
            (int)fmax(1, ceil((to - from) * json_get_number(world->params, "steps_per_year") - 1e-6));

        for (int cut = 1; cut <= cuts; cut++) {
            const double time = from + (to - from) * cut / cuts;
            g_array_append_val(world->times, time);
        }
        from = to;
    }
}

static void lay_slices(World *world)
{
    const json_t *rate = at(world->params, "/rate");

    world->slices = kept(g_new0(Slice, world->times->len * world->n));
    for (int i = 0; i < world->n; i++) {
        const json_t *asset = at(world->params, "/assets/%d", i);
        const json_t *dividend = at(asset, "/dividend");

        world->starts[i] = log(number_at(asset, "/spot"));
        for (guint step = 0; step + 1 < world->times->len; step++) {
            const double *t = &g_array_index(world->times, double, step);
            Slice *slice = &world->slices[step * world->n + i];

            slice->drift = integrated(rate, t[1]) - integrated(rate, t[0]) - integrated(dividend, t[1]) +
                           integrated(dividend, t[0]);
            if (json_object_get(asset, "volatility"))
                slice->values[slice->count++] = number_at(asset, "/volatility");
            else
                slice_surface(at(asset, "/local_volatility"), t[0], slice);
            if (json_text_is(world->params, "interpolation", "spline"))
                bend_spline(slice);
        }
    }
}

static void factor_correlation(World *world)
{
    const json_t *given = json_object_get(world->params, "correlation");

    for (int i = 0; i < world->n; i++) {
        for (int j = 0; j <= i; j++) {
            double rest = i == j                 ? 1
                          : json_is_array(given) ? number_at(given, "/%d/%d", i, j)
                                                 : json_number_value(given);

            for (int k = 0; k < j; k++)
                rest -= world->factor[i][k] * world->factor[j][k];
            world->factor[i][j] = i == j ? sqrt(rest) : rest / world->factor[j][j];
        }
    }
}

static void draw_four(const World *world, uint32_t batch, uint32_t point, uint32_t call, double *normals)
{
    const philox4x32_ctr_t words = random_words(point, call, batch, 0, world->seed);

    for (int k = 0; k < 4; k += 2) {
        const double radius = sqrt(-2 * log(random_uniform(words.v[k])));
        const double angle = 2 * M_PI * random_uniform(words.v[k + 1]);

        normals[k] = radius * cos(angle);
        normals[k + 1] = radius * sin(angle);
    }
}

static void walk(World *world, uint32_t batch, uint32_t point, double sign)
{
    const int n = world->n;
    double four[4] = {0};
    double z[MOST];

    for (int i = 0; i < n; i++)
        world->logs[i] = world->starts[i];
    for (guint step = 0; step + 1 < world->times->len; step++) {
        const double h =
            g_array_index(world->times, double, step + 1) - g_array_index(world->times, double, step);
        const double root = sqrt(h);

        for (int i = 0; i < n; i++) {
            const uint32_t draw = step * n + i;
            const double s = slice_at(&world->slices[draw], world->logs[draw]);
            double w = 0;

            if (draw % 4 == 0)
                draw_four(world, batch, point, draw / 4, four);
            z[i] = sign * four[draw % 4];
            for (int j = 0; j <= i; j++)
                w += world->factor[i][j] * z[j];
            world->logs[draw + n] =
                world->logs[draw] + world->slices[draw].drift - s * s * h / 2 + s * root * w;
        }
    }
}

static double underlying(const World *world, const json_t *instrument, const json_t *date)
{
    const json_t *weights = json_object_get(instrument, "weights");
    guint step = 0;
    double sum = 0;
    double best = -INFINITY;
    double worst = INFINITY;

    while (g_array_index(world->times, double, step) < json_number_value(date) - 1e-9)
        step++;
    for (int i = 0; i < world->n; i++) {
        const double weight = json_number_value(json_array_get(weights, i));
        const double part = weight * exp(world->logs[step * world->n + i]);

        sum += part;
        best = weight != 0 ? fmax(best, part) : best;
        worst = weight != 0 ? fmin(worst, part) : worst;
    }
    if (json_text_is(instrument, "underlying", "basket"))
        return sum;
    return json_text_is(instrument, "underlying", "best_of") ? best : worst;
}

static double smooth_step(double distance, const json_t *owner)
{
    const double width = json_get_number(owner, "smoothing");

    return width == 0 ? distance > 0 : fmin(fmax(0.5 + distance / width, 0), 1);
}

static double barrier_share(const World *world, const json_t *instrument, const json_t *barrier)
{
    const json_t *dates = json_object_get(barrier, "dates");
    const char *type = json_get_text(barrier, "type");
    double survival = !json_get_flag(barrier, "hit");

    for (size_t k = 0; k < json_array_size(dates); k++) {
        const double above =
            underlying(world, instrument, json_array_get(dates, k)) - json_get_number(barrier, "level");
        survival *= smooth_step(g_str_has_prefix(type, "up") ? -above : above, barrier);
    }
    return g_str_has_suffix(type, "out") ? survival : 1 - survival;
}

static double payoff(const World *world, const json_t *instrument)
{
    const json_t *fixings = json_object_get(instrument, "fixings");
    const json_t *past = json_object_get(instrument, "past_fixings");
    const json_t *barrier = json_object_get(instrument, "barrier");
    const char *name = json_get_text(instrument, "payoff");
    double sum = 0;

    for (size_t k = 0; k < json_array_size(fixings); k++)
        sum += underlying(world, instrument, json_array_get(fixings, k));
    for (size_t k = 0; k < json_array_size(past); k++)
        sum += json_number_value(json_array_get(past, k));

    const double above = sum / (double)(json_array_size(fixings) + json_array_size(past)) -
                         json_get_number(instrument, "strike");
    const double money = g_str_has_suffix(name, "call") ? above : -above;
    const double paid = g_str_has_prefix(name, "digital") ? smooth_step(money, instrument) : fmax(money, 0);
    return barrier ? paid * barrier_share(world, instrument, barrier) : paid;
}

static double price(World *world, json_t *instrument)
{
    const uint32_t each = (uint32_t)ceil(number_at(world->params, "/paths") / 128) * 2;
    const bool paired = json_get_flag(world->params, "antithetic");
    const double maturity = number_at(instrument, "/maturity");
    json_t *barrier = json_object_get(instrument, "barrier");
    double sum = 0;

    json_object_set(instrument, "fixings", dates_of(at(instrument, "/fixings"), maturity));
    if (barrier)
        json_object_set(barrier, "dates", dates_of(at(barrier, "/dates"), maturity));
    for (uint32_t path = 0; path < 64 * each; path++) {
        const uint32_t index = path % each;

        walk(world, path / each, paired ? index / 2 : index, paired && index % 2 ? -1 : 1);
        sum += payoff(world, instrument);
    }
    return exp(-integrated(at(world->params, "/rate"), maturity)) * sum / (64.0 * each);
}

json_t *basket_oracle_prices(const json_t *spec)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    json_t *prices = kept_json(json_array());
    World world = {.params = kept_json(json_deep_copy(at(spec, "/params"))),
                   .seed = (uint64_t)number_at(spec, "/seed"),
                   .times = times};

    world.n = (int)json_array_size(at(world.params, "/assets"));
    lay_times(&world);
    lay_slices(&world);
    factor_correlation(&world);
    world.logs = kept(g_new(double, times->len *world.n));
    for (size_t m = 0; m < json_array_size(at(world.params, "/instruments")); m++)
        json_array_append_new(prices, json_real(price(&world, at(world.params, "/instruments/%zu", m))));
    return prices;
}
