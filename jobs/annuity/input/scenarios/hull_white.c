#include "jobs/annuity/input/scenarios/hull_white.h"

#include <math.h>

#include "base/json.h"
#include "base/spelling.h"

static const char POINTER[] = "/params/scenarios/rates";
static const char CORRELATION_POINTER[] = "/params/scenarios/rates/correlation";

enum {
    SERIES_TERMS = 25
};

/* The model
 *
 * With B(s) = (1 - exp(-reversion s)) / reversion, the deviation's integral over t years takes the volatility
 * times the integral of B(t - s) dW(s). The closed forms for its moments cancel when u = reversion x t is
 * small, so they then give way to their series. */

static double duration(double reversion, double years)
{
    return -expm1(-reversion * years) / reversion;
}

/* The integral of B, over t squared. */
static double mean_factor(double u)
{
    double sum = 0;
    double term = 1.0 / 2;

    if (u >= 1)
        return (u + expm1(-u)) / (u * u);
    for (int n = 2; n < SERIES_TERMS; n++) {
        sum += term;
        term *= -u / (n + 1);
    }
    return sum;
}

/* The integral of B squared, over t cubed. */
static double square_factor(double u)
{
    double sum = 0;
    double term = 1.0 / 6;

    if (u >= 1)
        return (u + 2 * expm1(-u) - expm1(-2 * u) / 2) / (u * u * u);
    for (int n = 3; n < SERIES_TERMS; n++) {
        sum += term * (ldexp(1, n - 1) - 2);
        term *= -u / (n + 1);
    }
    return sum;
}

/* The integral is regressed on W's increment. The deviation's own noise is the volatility times that
 * increment, less the reversion times the integral's. */
static RateMove move_over(double reversion, double volatility, double years)
{
    const double mean = mean_factor(reversion * years);
    const double scale = volatility * years * sqrt(years);
    const RateResponse integral = {duration(reversion, years), scale * mean,
                                   scale * sqrt(square_factor(reversion * years) - mean * mean)};
    const RateResponse deviation = {exp(-reversion * years),
                                    volatility * sqrt(years) - reversion * integral.to_shock,
                                    -reversion * integral.to_bridge};

    return (RateMove){deviation, integral};
}

static void tabulate(double reversion, double volatility, Rates *rates)
{
    for (int month = 0; month < CURVE_MONTHS; month++) {
        const double years = month / 12.0;

        rates->convexity[month] =
            volatility * volatility * years * years * years * square_factor(reversion * years) / 2;
    }
    for (int years = 0; years < AGES; years++)
        rates->durations[years] = duration(reversion, years);
    for (int months = 1; months <= 12; months++)
        rates->moves[months] = move_over(reversion, volatility, months / 12.0);
}

/* The spec */

static bool read_correlations(Draft *draft, json_t *value, double correlations[MAX_FUNDS])
{
    g_autofree const char **funds = arrays_get_texts(draft->job, "fund_names");
    const char *name;
    json_t *own;
    bool valid = true;

    for (int i = 0; funds[i]; i++)
        correlations[i] = json_number_value(json_is_object(value) ? json_object_get(value, funds[i]) : value);
    json_object_foreach (value, name, own) {
        g_autofree char *pointer = json_pointer_to(CORRELATION_POINTER, name);

        if (name_index(funds, name) < 0)
            valid = refuse(draft->err, pointer, "is not in `funds`, where the nearest is \"%.80s\"",
                           spelling_nearest(name, funds));
    }
    return valid;
}

/* The rate's row of the Cholesky factor, had it come after the funds. */
static bool find_loadings(Draft *draft, const double *correlations, Rates *rates)
{
    const int count = draft->settings->generator.funds;
    const double *factor = ARRAYS_GET(draft->job, "factor", double);
    Fund *funds = ARRAYS_GET(draft->job, "funds", Fund);
    double explained = 0;

    for (int i = 0; i < count; i++) {
        double rest = correlations[i];

        for (int j = 0; j < i; j++)
            rest -= factor[i * count + j] * funds[j].rate_loading;
        funds[i].rate_loading = rest / factor[i * count + i];
        explained += funds[i].rate_loading * funds[i].rate_loading;
    }
    rates->own_loading = sqrt(MAX(1 - explained, 0));
    return explained <= 1 + 1e-10 ||
           refuse(draft->err, CORRELATION_POINTER,
                  "cannot hold beside the funds' own `correlation`; it could at %.3g times its size",
                  floor(1000 / sqrt(explained)) / 1000);
}

bool hull_white_read(Draft *draft)
{
    const json_t *spec = json_object_get(json_object_get(draft->spec->params, "scenarios"), "rates");
    Rates *rates = ARRAYS_GET(draft->job, "rates", Rates);
    double correlations[MAX_FUNDS] = {0};
    double volatility = 0;

    if (!spec)
        return true;
    if (draft->settings->source == SOURCE_FILE)
        return refuse(draft->err, POINTER, "is for built-in scenarios; a file gives its rates as `rate`");
    if (!rate_read(json_object_get(spec, "volatility"), "/params/scenarios/rates/volatility",
                   (RateLimits){.max = 1, .max_bare = 0.05}, &volatility, draft->err) ||
        !read_correlations(draft, json_object_get(spec, "correlation"), correlations) ||
        !find_loadings(draft, correlations, rates))
        return false;

    draft->settings->generator.stochastic_rates = true;
    tabulate(json_get_number(spec, "reversion"), volatility, rates);
    return true;
}
