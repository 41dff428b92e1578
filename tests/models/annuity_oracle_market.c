/* The oracle's scenarios. Its twister is GLib's, and its normals come from erfc(). */
#include <math.h>

#include "jobs/lib/random.h"
#include "tests/models/annuity_oracle.h"

enum {
    MOST_FUNDS = 32
};

double annuity_number(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);

    return json_is_boolean(value) ? json_is_true(value) : value ? json_number_value(value) : fallback;
}

static double continuous(const json_t *params, double rate)
{
    return json_text_is(params, "compounding", "annual") ? log(1 + rate) : rate;
}

double annuity_oracle_interest(const json_t *params, double time)
{
    const json_t *curve = json_object_get(params, "rate");
    double rate = json_is_array(curve) ? 0 : continuous(params, annuity_number(params, "rate", 0.03));
    double before = 0;

    for (size_t i = 0; i < json_array_size(curve); i++) {
        const double after = json_get_number(json_array_get(curve, i), "time");
        const double next_rate = continuous(params, json_get_number(json_array_get(curve, i), "rate"));

        if (time <= after)
            return rate * before + (next_rate * after - rate * before) * (time - before) / (after - before);
        before = after;
        rate = next_rate;
    }
    return rate * time;
}

/* Newton's method, in the lower tail, where erfc() keeps its digits. */
static double normal_of(double uniform)
{
    const double tail = fmin(uniform, 1 - uniform);
    double z = 0;

    for (int i = 0; i < 100; i++) {
        const double move = (erfc(-z / M_SQRT2) / 2 - tail) / (exp(-z * z / 2) / sqrt(2 * M_PI));
        z -= move;
        if (fabs(move) < 1e-12)
            break;
    }
    return uniform < 0.5 ? z : -z;
}

static double *uniforms_of(const json_t *spec, int scenario, int per_period, int periods)
{
    const json_t *params = at(spec, "/params");
    const json_t *scenarios = at(params, "/scenarios");
    const uint64_t seed = (uint64_t)annuity_number(spec, "seed", 1);
    const bool twister = json_text_is(scenarios, "generator", "mt19937");
    const double stride =
        annuity_number(params, "years", 120) * number_at(scenarios, "/periods_per_year") * per_period;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    double *uniforms = g_new0(double, periods *per_period);

    for (int64_t skipped = 0; twister && skipped < scenario * (int64_t)stride; skipped++)
        g_rand_int(random);
    for (int i = 0; i < periods * per_period; i++)
        uniforms[i] =
            random_uniform(twister ? g_rand_int(random) : random_words(scenario, i / 4, 0, 0, seed).v[i % 4]);
    return uniforms;
}

/* For one correlation between all pairs. */
static void factor_of(double correlation, int funds, double factor[MOST_FUNDS][MOST_FUNDS])
{
    for (int i = 0; i < funds; i++) {
        for (int j = 0; j <= i; j++) {
            double rest = i == j ? 1 : correlation;
            for (int k = 0; k < j; k++)
                rest -= factor[i][k] * factor[j][k];
            factor[i][j] = i == j ? sqrt(rest) : rest / factor[j][j];
        }
    }
}

static double growth_of(const json_t *fund, bool second, double rate, double shift, double years,
                        double shock)
{
    double volatility = annuity_number(fund, "volatility", 0.2);
    double drift = annuity_number(fund, "drift", rate);

    if (second) {
        volatility = annuity_number(fund, "volatility_2", volatility);
        drift = annuity_number(fund, "drift_2", drift);
    }
    volatility += shift;
    return exp((drift - volatility * volatility / 2) * years + volatility * shock * sqrt(years));
}

double *annuity_oracle_growth(const json_t *spec, int scenario, int periods, double last_part,
                              AnnuityShift shift)
{
    const json_t *params = at(spec, "/params");
    const json_t *funds = at(params, "/funds");
    const int count = (int)json_array_size(funds);
    const bool switching = json_text_is(at(params, "/scenarios"), "model", "regime_switching");
    const double p12 = switching ? number_at(params, "/scenarios/switch/0") : 0;
    const double p21 = switching ? number_at(params, "/scenarios/switch/1") : 0;
    const double years = 1 / number_at(params, "/scenarios/periods_per_year");
    g_autofree double *uniforms = uniforms_of(spec, scenario, count + switching, periods);
    double *growth = g_new0(double, periods *count);
    double factor[MOST_FUNDS][MOST_FUNDS];
    bool second = false;

    factor_of(annuity_number(params, "correlation", 0), count, factor);
    for (int t = 0; t < periods; t++) {
        const double *u = uniforms + t * (count + switching);
        const double interest =
            annuity_oracle_interest(params, (t + 1) * years) - annuity_oracle_interest(params, t * years);
        double normals[MOST_FUNDS];

        if (switching)
            second = t == 0 ? u[count] < p12 / (p12 + p21) : second != (u[count] < (second ? p21 : p12));
        for (int i = 0; i < count; i++) {
            double shock = 0;

            normals[i] = normal_of(u[i]);
            for (int j = 0; j <= i; j++)
                shock += factor[i][j] * normals[j];
            growth[t * count + i] =
                growth_of(json_array_get(funds, i), second, interest / years + shift.rate, shift.volatility,
                          t == periods - 1 ? last_part * years : years, shock);
        }
    }
    return growth;
}
