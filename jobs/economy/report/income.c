#include "jobs/economy/report/income.h"

#include <math.h>

#include "base/json.h"
#include "jobs/lib/remarks.h"
#include "jobs/lib/series.h"

static const double PROCESS_TOLERANCE = 0.1;

/* Of log income; both are NaN with a level of 0. */
typedef struct Process {
    double persistence;
    double std;
} Process;

static Process process_of(const Model *model)
{
    const unsigned states = model->incomes;
    double mean = 0;
    double variance = 0;
    double covariance = 0;

    for (unsigned e = 0; e < states; e++)
        mean += model->income_shares[e] * log(model->levels[e]);
    for (unsigned e = 0; e < states; e++) {
        const double deviation = log(model->levels[e]) - mean;

        variance += model->income_shares[e] * deviation * deviation;
        for (unsigned f = 0; f < states; f++)
            covariance += model->income_shares[e] * model->income_moves[e * states + f] * deviation *
                          (log(model->levels[f]) - mean);
    }
    return (Process){covariance / variance, sqrt(variance)};
}

static void warn_if_far(Process chain, const json_t *asked, json_t *summary)
{
    const Process wanted = {json_get_number(asked, "persistence"), json_get_number(asked, "std")};

    if (json_object_get(asked, "process") &&
        (fabs(chain.std / wanted.std - 1) > PROCESS_TOLERANCE ||
         fabs((1 - chain.persistence) / (1 - wanted.persistence) - 1) > PROCESS_TOLERANCE))
        summary_warn(summary,
                     "The chain of %d income states has a persistence of %.6g and a std of %.4g, for the %g "
                     "and %g that were "
                     "asked. Set income.process to \"rouwenhorst\", which meets both exactly.",
                     (int)json_get_integer(asked, "states"), chain.persistence, chain.std, wanted.persistence,
                     wanted.std);
}

bool report_income(const Model *average, const json_t *asked, json_t *summary, Sink *out, Error *err)
{
    const Process chain = process_of(average);
    Series *series = series_begin("income", average->incomes);
    int64_t *states = series_integers(series, "state");
    double *levels = series_reals(series, "level");
    double *shares = series_reals(series, "share");

    for (unsigned e = 0; e < average->incomes; e++) {
        states[e] = e;
        levels[e] = average->levels[e];
        shares[e] = average->income_shares[e];
    }
    json_object_set_new(summary, "income",
                        json_pack("{s:o, s:o}", "persistence", json_real_or_null(chain.persistence), "std",
                                  json_real_or_null(chain.std)));
    warn_if_far(chain, asked, summary);
    return series_end(series, out, err);
}
