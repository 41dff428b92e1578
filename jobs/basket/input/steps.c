/* Chooses the time steps by the bias that they leave, or says what the user's own leave.
 *
 * A local surface is simulated as given, so only shorter steps help it. A fit is also corrected: its
 * coefficients move as they would if each quote were lowered by its bias. No Greek moves the correction, so
 * the bias before it must be small too. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/basket/input/graded_steps.h"
#include "jobs/basket/input/timeline.h"
#include "jobs/basket/volatility/step_bias.h"
#include "jobs/remarks.h"

enum {
    FIRST_STEPS = 16,
    MOST_REFINEMENTS = 40,
    CORRECTIONS = 2,
    FEWEST_CORRECTED_STEPS = 3 /* fewer cannot build a skew */
};

/* In implied volatility. Below the usual volatility the first two shrink with it. */
#define MOST_BIAS 0.0004
#define MOST_UNCORRECTED_BIAS 0.003
#define USUAL_VOLATILITY 0.2
#define SPOILING_BIAS 0.0015

/* The dates at which the bias is measured: each instrument's last, and the middle of an average. */
static GArray *list_dates(const Draft *draft)
{
    const Times events = times_in(draft->events);
    GArray *dates = g_array_new(FALSE, FALSE, sizeof(double));

    for (uint m = 0; m < draft->setup->instruments; m++) {
        const Times fixings = draft_fixings(draft, m);
        const double wanted[] = {draft_last_date(draft, m),
                                 fixings.count > 0 ? fixings.at[fixings.count / 2] : 0};

        for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
            if (wanted[i] > SAME_TIME)
                g_array_append_val(dates, events.at[times_before(events, wanted[i] - SAME_TIME)]);
        }
    }
    times_merge(dates);
    return dates;
}

/* How many times too large a bias is. */
static double excess(double bias, double most, double volatility)
{
    return volatility > 0 ? bias / (most * fmin(volatility / USUAL_VOLATILITY, 1)) : 0;
}

static bool can_be_corrected(const StepBias *biases, uint count)
{
    for (uint date = 0; date < count; date++) {
        if (excess(biases[date].plain, MOST_UNCORRECTED_BIAS, biases[date].volatility) > 1)
            return false;
    }
    return true;
}

static void correct_fit(const Fit *fit, Times steps, double *at_quotes, double *corrections)
{
    g_autofree double *change = g_new(double, fit->coefficients->len);

    for (uint i = 0; i < fit->count; i++) {
        if (times_before(steps, fit->quotes[i].time - SAME_TIME) < FEWEST_CORRECTED_STEPS)
            at_quotes[i] = 0;
    }
    least_squares_push(fit->problem, at_quotes, NULL, change);
    for (uint i = 0; i < fit->coefficients->len; i++)
        corrections[i] -= change[i];
}

/* Corrects an asset's fit for the steps and measures its bias. Steps that are only on trial are not corrected
 * for if they will not do. */
static void measure_asset(const Draft *draft, uint asset, Times steps, Times dates, bool on_trial,
                          StepBias *biases)
{
    const Fit *fit = draft->fits[asset];
    g_autofree double *at_quotes = fit ? g_new(double, fit->count) : NULL;
    double *corrections = fit ? quotes_kept_fit(&draft->model, asset).corrections : NULL;

    if (fit)
        memset(corrections, 0, fit->coefficients->len * sizeof *corrections);
    basket_step_bias(draft->market, asset, steps, dates, biases, at_quotes);
    if (fit && on_trial && !can_be_corrected(biases, dates.count)) {
        for (uint date = 0; date < dates.count; date++)
            biases[date].corrected = 0;
        return;
    }
    for (int pass = 0; fit && pass < CORRECTIONS; pass++) {
        correct_fit(fit, steps, at_quotes, corrections);
        basket_step_bias(draft->market, asset, steps, dates, biases, at_quotes);
    }
}

/* Raises the steps wanted before each date whose bias is too large. They rise by powers of the root of 2, so
 * that a small move in the market seldom changes them, and with them the draws. */
static bool refine(const Draft *draft, Times steps, Times dates, double *wanted)
{
    g_autofree StepBias *biases = g_new(StepBias, dates.count);
    g_autofree double *factors = g_new0(double, dates.count);
    bool refined = false;

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->assets[asset].form == VOLATILITY_FLAT)
            continue;
        measure_asset(draft, asset, steps, dates, true, biases);
        for (uint date = 0; date < dates.count; date++) {
            const StepBias bias = biases[date];

            factors[date] =
                fmax(factors[date], fmax(excess(bias.plain, MOST_UNCORRECTED_BIAS, bias.volatility),
                                         excess(bias.corrected, MOST_BIAS, bias.volatility)));
        }
    }
    for (uint date = 0; date < dates.count; date++) {
        if (factors[date] > 1)
            wanted[date] *= exp2(ceil(2 * log2(fmin(factors[date], 8))) / 2);
        refined |= factors[date] > 1;
    }
    return refined;
}

/* The place where the steps do the most harm. */
typedef struct WorstBias {
    double bias;
    uint asset;
    double date;
    double steps_per_year; /* that would do */
} WorstBias;

/* The measure is of first order in the step, so it cannot see about one step's share of what it corrects. */
static WorstBias find_worst(const Draft *draft, Times steps, Times dates)
{
    g_autofree StepBias *biases = g_new(StepBias, dates.count);
    WorstBias worst = {0};

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->assets[asset].form == VOLATILITY_FLAT)
            continue;
        measure_asset(draft, asset, steps, dates, false, biases);
        for (uint date = 0; date < dates.count; date++) {
            const double count = times_before(steps, dates.at[date]);
            const double unseen = draft->fits[asset] ? biases[date].plain / count : 0;
            const double bias = biases[date].corrected + unseen;

            if (bias > worst.bias)
                worst = (WorstBias){bias, asset, dates.at[date], worst.steps_per_year};
            worst.steps_per_year =
                fmax(worst.steps_per_year, 1.5 * count / dates.at[date] * bias / SPOILING_BIAS);
        }
    }
    return worst;
}

static void warn_of_bias(const Draft *draft, Times steps, Times dates, bool is_given)
{
    const WorstBias worst = find_worst(draft, steps, dates);
    const double decade = pow(10, floor(log10(fmax(worst.steps_per_year, 10))) - 1);
    g_autofree char *advice =
        is_given ? g_strdup_printf("leave steps_per_year out, or set it to %.0f",
                                   ceil(worst.steps_per_year / decade) * decade)
                 : g_strdup_printf("a job has at most %d steps beyond its dates, so smooth the surface",
                                   MAX_STEPS);

    if (worst.bias > SPOILING_BIAS)
        remarks_warn(
            draft->plan,
            "The time steps bias the implied volatilities of %s by about %.2g points at time %.4g; %s.",
            draft_asset_name(draft, worst.asset), 100 * worst.bias, worst.date, advice);
}

static GArray *choose_steps(const Draft *draft, Times dates)
{
    g_auto(Grading) grading = grading_new(draft);
    g_autofree double *wanted = g_new(double, dates.count);
    GArray *times = timeline_cut_evenly(draft, 0);

    for (uint date = 0; date < dates.count; date++)
        wanted[date] = FIRST_STEPS;
    for (int refinement = 0; refinement < MOST_REFINEMENTS; refinement++) {
        GArray *finer = grading_cut(&grading, dates, wanted, timeline_most_steps(draft));

        if (!finer)
            break;
        g_array_unref(times);
        times = finer;
        if (!refine(draft, times_in(times), dates, wanted))
            return times;
    }
    warn_of_bias(draft, times_in(times), dates, false);
    return times;
}

void draft_lay_steps(Draft *draft)
{
    const json_t *given = json_object_get(draft->spec->params, "steps_per_year");
    g_autoptr(GArray) dates = list_dates(draft);
    const bool has_bias = draft->setup->powers > 0 && dates->len > 0;
    g_autoptr(GArray) times = has_bias && !given ? choose_steps(draft, times_in(dates))
                                                 : timeline_cut_evenly(draft, json_number_value(given));
    const Times steps = times_in(times);

    if (has_bias && given)
        warn_of_bias(draft, steps, times_in(dates), true);
    if (!given)
        remarks_choose(
            draft->plan, "steps_per_year",
            json_integer(has_bias ? (json_int_t)ceil((steps.count - 1) / steps.at[steps.count - 1]) : 0));
    timeline_keep(draft, steps);
}
