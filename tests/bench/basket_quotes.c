/* Fitting a skewed surface whose quotes have noise of 0.2 points, from a week to five years. */
#include <math.h>

#include "tests/bench/bench.h"
#include "tests/models/basket_specs.h"

#define QUOTES "/params/assets/0/implied_volatility"
#define RATE 0.03

static const Ssvi smile = {0.2, -0.7, 1};

/* Expiries are whole days, since QuantLib takes dates. The option lasts to the last one, and has so few paths
 * that the job's time is that of the fit, its time steps and the vega per quote. */
static json_t *fitting_job(int expiries, int strikes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    json_t *job = BASKET_JOB("'assets': [{'spot': 100, 'implied_volatility': []}], 'rate': %g, 'paths': 128,"
                             "'instruments': [{'strike': 100, 'maturity': 5}]",
                             RATE);

    for (int e = 0; e < expiries; e++) {
        const double time = round(7 * pow(5 * 365 / 7.0, e / (expiries - 1.0))) / 365;

        for (int i = 0; i < strikes; i++) {
            const double k = (5.0 * i / (strikes - 1) - 3) * smile.level * sqrt(time);

            json_array_append_new(at(job, QUOTES),
                                  json_pack("{s:f, s:f, s:f}", "time", time, "strike",
                                            100 * exp(RATE * time + k), "volatility",
                                            ssvi_volatility(smile, time, k) + 0.002 * normal_draw(random)));
        }
    }
    return job;
}

/* Root mean squares over the near quotes. The second shows how much of the noise a fit has kept. */
static void report_errors(const char *whose, const json_t *quotes, const json_t *fitted)
{
    double from_quotes = 0;
    double from_smile = 0;
    double count = 0;

    for (size_t i = 0; i < json_array_size(fitted); i++) {
        const double time = number_at(quotes, "/time/%zu", i);
        const double k = log(number_at(quotes, "/strike/%zu", i) / 100) - RATE * time;

        if (!json_is_true(at(quotes, "/near/%zu", i)))
            continue;
        from_quotes += pow(number_at(fitted, "/%zu", i) - number_at(quotes, "/quoted/%zu", i), 2);
        from_smile += pow(number_at(fitted, "/%zu", i) - ssvi_volatility(smile, time, k), 2);
        count++;
    }
    bench_report(text_of("%s, miss of the quotes", whose), 100 * sqrt(from_quotes / count), "points");
    bench_report(text_of("%s, miss of the true smile", whose), 100 * sqrt(from_smile / count), "points");
}

static void race_fit(const char *size, const json_t *job)
{
    const json_t *quotes = at(basket_run(job), "/series/quotes");

    bench_contest("Local volatility fit", size, bench_job_seconds(job));
    report_errors("Throng", quotes, at(quotes, "/fitted"));

    const json_t *peer = bench_python_peer("basket_andreasen_huge.py", job);
    if (!peer)
        return;
    bench_peer("QuantLib", ONE_CORE, number_at(peer, "/seconds"));
    report_errors("QuantLib", quotes, at(peer, "/fitted"));
}

BENCH(fit_few, "basket-fit-150")
{
    race_fit("150 quotes", fitting_job(10, 15));
}

BENCH(fit_many, "basket-fit-1,500")
{
    race_fit("1,500 quotes", fitting_job(30, 50));
}
