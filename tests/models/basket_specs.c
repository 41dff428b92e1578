#include "tests/models/basket_specs.h"

#include <math.h>

#define PICK(random, ...) \
    (LIST(__VA_ARGS__)[g_rand_int_range(random, 0, G_N_ELEMENTS(LIST(__VA_ARGS__)) - 1)])

static double between(GRand *random, double low, double high)
{
    return g_rand_double_range(random, low, high);
}

static json_t *random_curve(GRand *random)
{
    json_t *curve = json_array();

    for (int node = 0; node < 3; node++) {
        const double time = 0.4 * node + between(random, 0.05, 0.35);
        json_array_append(curve, json_of("{'time': %.3f, 'rate': %.4f}", time, between(random, -0.01, 0.06)));
    }
    return kept_json(curve);
}

/* Rough enough for the spline to dip below 0 now and then. */
static json_t *random_surface(GRand *random, const char *const *spots)
{
    json_t *rows = json_array();

    for (int time = 0; time < 3; time++) {
        json_t *row = json_of("{'time': %.3f}", 0.35 * time + between(random, 0, 0.3));

        for (const char *const *spot = spots; *spot; spot++)
            json_object_set_new(row, *spot, json_real(between(random, 0.02, 0.45)));
        json_array_append(rows, row);
    }
    return kept_json(rows);
}

static json_t *random_instrument(GRand *random)
{
    json_t *instrument =
        json_of("{'payoff': '%s'}", PICK(random, "call", "put", "digital_call", "digital_put"));

    json_object_set_new(instrument, "underlying", json_string(PICK(random, "basket", "best_of", "worst_of")));
    json_object_set(instrument, "fixings", json_of("%s", PICK(random, "1", "3", "[0, 0.21, 0.5]")));
    json_object_set_new(instrument, "strike", json_real(between(random, 90, 110)));
    json_object_set_new(instrument, "maturity", json_real(between(random, 0.5, 1.4)));
    json_object_set_new(instrument, "quantity", json_real(between(random, -2, 2)));
    json_object_set_new(instrument, "target", json_real(between(random, 0, 5)));
    if (g_str_has_prefix(json_get_text(instrument, "payoff"), "digital"))
        json_object_set_new(instrument, "smoothing", json_real(2));
    if (g_rand_boolean(random)) {
        const bool sums = json_text_is(instrument, "underlying", "basket");
        json_object_set(instrument, "weights", json_of(sums ? "[0.8, -0.3, 0.5]" : "[1.05, 0, 0.97]"));
    }
    if (g_rand_boolean(random))
        json_object_set(instrument, "past_fixings", json_of("[97, 104.5]"));
    if (g_rand_boolean(random)) {
        const char *type = PICK(random, "up_out", "down_out", "up_in", "down_in");

        json_object_set(instrument, "barrier",
                        json_of("{'type': '%s', 'level': %d, 'dates': %s, 'smoothing': 6}", type,
                                *type == 'u' ? 113 : 88, PICK(random, "4", "[0.1, 0.45]")));
    }
    return instrument;
}

json_t *basket_random_job(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    json_t *job = BASKET_JOB(
        "'assets': [{'spot': 100}, {'spot': 95, 'volatility': 0.3, 'dividend': 0.01}, {'spot': 104}],"
        "'correlation': [[1, 0.5, -0.3], [0.5, 1, 0.2], [-0.3, 0.2, 1]], 'instruments': [],"
        "'interpolation': 'spline', 'steps_per_year': 6, 'paths': 1100");
    json_t *params = at(job, "/params");

    json_object_set_new(job, "seed", json_integer(seed));
    json_object_set_new(params, "antithetic", json_boolean(seed % 2));
    json_object_set(params, "rate", random_curve(random));
    json_object_set(at(params, "/assets/0"), "dividend", random_curve(random));
    json_object_set(at(params, "/assets/0"), "local_volatility",
                    random_surface(random, LIST("70", "92", "100", "104", "130")));
    json_object_set(at(params, "/assets/2"), "local_volatility",
                    random_surface(random, LIST("85", "101", "120")));
    for (int m = 0; m < 4; m++)
        json_array_append(at(params, "/instruments"), random_instrument(random));
    return job;
}

json_t *basket_made_sharp(const json_t *job)
{
    json_t *copy = kept_json(json_deep_copy(job));
    json_t *instrument;
    size_t m;

    json_array_foreach (at(copy, "/params/instruments"), m, instrument) {
        json_object_del(instrument, "smoothing");
        json_object_del(json_object_get(instrument, "barrier"), "smoothing");
    }
    return copy;
}

guint32 basket_draws(guint32 usual)
{
    const char *wanted = g_getenv("THRONG_DRAWS");

    return wanted ? (guint32)g_ascii_strtoull(wanted, NULL, 10) : usual;
}

double normal_draw(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));

    return radius * cos(2 * M_PI * g_rand_double(random));
}

double ssvi_volatility(Ssvi smile, double time, double k)
{
    const double central = smile.level * smile.level * time;
    const double x = k * smile.wings / sqrt(central * (1 + central));

    return sqrt(central / 2 * (1 + smile.skew * x + sqrt(x * x + 2 * smile.skew * x + 1)) / time);
}

json_t *basket_run(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

json_t *basket_with_text(const json_t *spec, const char *pointer, const char *text)
{
    json_t *copy = changed(spec, pointer, "{}");

    json_object_set_new(at(copy, "%s", pointer), "text", json_string(text));
    return copy;
}

json_t *basket_numbers(const json_t *outcome)
{
    json_t *result = kept_json(json_deep_copy(result_in(outcome)));

    for (const char *const *key = LIST("seconds", "price_seconds", "tape_bytes", "adjoint", "converged");
         *key; key++)
        json_object_del(at(result, "/summary"), *key);
    return result;
}

void basket_assert_estimate(const json_t *outcome, const char *value, const char *error, double expected,
                            double slack)
{
    const double found = number_at(outcome, "%s", value);
    const double spread = number_at(outcome, "%s", error);

    if (!(fabs(found - expected) <= 4 * spread + slack))
        fail_test("%s is %.8g ± %.2g, not %.8g ± %.2g", value, found, spread, expected, slack);
}

void basket_assert_row(const json_t *outcome, const char *column, size_t row, double expected, double slack)
{
    const bool has_twin = g_str_has_prefix(column, "instrument_greeks");
    const char *errors = has_twin ? text_of("%s_stderr", column)
                                  : text_of("%s/stderr", (char *)kept(g_path_get_dirname(column)));

    basket_assert_estimate(outcome, text_of("/series/%s/%zu", column, row),
                           text_of("/series/%s/%zu", errors, row), expected, slack);
}

void basket_assert_quiet(const json_t *outcome)
{
    assert_json_equal(at(outcome, "/summary/warnings"), json_of("[]"));
}
