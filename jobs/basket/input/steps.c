/* Chooses the time steps by the bias that they leave, or says what the user's own leave. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/correction.h"
#include "jobs/basket/input/graded_steps.h"
#include "jobs/basket/input/timeline.h"
#include "jobs/remarks.h"

enum {
    FIRST_STEPS = 16,
    MOST_REFINEMENTS = 40
};

/* The biases, in implied volatility, that chosen steps may leave: in a price, and before a fit's correction.
 * Below the usual volatility they shrink with it. */
#define MOST_BIAS 0.0004
#define MOST_UNCORRECTED_BIAS 0.003
#define USUAL_VOLATILITY 0.2

/* The biases that earn the user's own steps a warning. The second is a share of the volatility. Greeks
 * are off by one to three times that share. */
#define SPOILING_BIAS 0.0015
#define SPOILING_UNCORRECTED_SHARE 0.03
#define GREEKS_OVER_SHARE 1.5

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

/* Raises each date's factor to how many times too large its bias is. Says whether any bias is too large. */
static bool note_excess(const StepBias *biases, uint count, double most, double *factors)
{
    bool is_too_large = false;

    for (uint date = 0; date < count; date++) {
        const double scale = fmin(biases[date].volatility / USUAL_VOLATILITY, 1);
        const double excess = scale > 0 ? biases[date].largest / (most * scale) : 0;

        factors[date] = fmax(factors[date], excess);
        is_too_large |= excess > 1;
    }
    return is_too_large;
}

/* Raises the steps wanted before each date whose bias is too large. They rise by powers of the root of 2, so
 * that a small move in the market seldom changes them, and with them the draws. */
static bool refine(const Draft *draft, Times steps, Times dates, double *wanted)
{
    g_autofree StepBias *biases = g_new(StepBias, dates.count);
    g_autofree double *factors = g_new0(double, dates.count);
    bool needs_more = false;

    for (BiasQuestion question = {0, steps, .dates = dates}; question.asset < draft->setup->assets;
         question.asset++) {
        if (draft->assets[question.asset].form == VOLATILITY_FLAT)
            continue;
        correction_clear(draft, question, biases);
        if (draft->fits[question.asset] && note_excess(biases, dates.count, MOST_UNCORRECTED_BIAS, factors)) {
            needs_more = true;
            continue;
        }
        correction_apply(draft, question, biases);
        needs_more |= note_excess(biases, dates.count, MOST_BIAS, factors);
    }
    for (uint date = 0; date < dates.count; date++) {
        if (factors[date] > 1)
            wanted[date] *= exp2(ceil(2 * log2(fmin(factors[date], 8))) / 2);
    }
    return needs_more;
}

/* Where the steps do the most harm. */
typedef struct Harm {
    double excess; /* over what earns a warning */
    uint asset;
    double date;
    double bias;
    double uncorrected_share;
    double steps_per_year; /* that would do for all assets and dates */
} Harm;

static void note_harm(const Draft *draft, BiasQuestion question, Harm *worst)
{
    const Times dates = question.dates;
    g_autofree StepBias *plain = g_new(StepBias, dates.count);
    g_autofree double *factors = g_new0(double, dates.count);

    correction_clear(draft, question, plain);
    question.is_exact = note_excess(plain, dates.count, SPOILING_BIAS, factors);
    if (question.is_exact)
        correction_clear(draft, question, plain);

    g_autofree StepBias *left = g_memdup2(plain, dates.count * sizeof *plain);
    correction_apply(draft, question, left);
    for (uint date = 0; date < dates.count; date++) {
        const double share = draft->fits[question.asset] ? plain[date].largest / plain[date].volatility : 0;
        const double excess = fmax(left[date].largest / SPOILING_BIAS, share / SPOILING_UNCORRECTED_SHARE);
        const double pace = times_before(question.steps, dates.at[date]) / dates.at[date];

        if (excess > worst->excess)
            *worst = (Harm){excess, question.asset,       dates.at[date], left[date].largest,
                            share,  worst->steps_per_year};
        worst->steps_per_year = fmax(worst->steps_per_year, 2 * pace * excess);
    }
}

static void warn_of_harm(const Draft *draft, Harm harm, double horizon, bool is_given)
{
    const double unit = pow(10, floor(log10(fmax(harm.steps_per_year, 10))) - 1);
    const double advised = ceil(harm.steps_per_year / unit) * unit;
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "The time steps bias options on %s that end at time %.4g: ",
                    draft_asset_name(draft, harm.asset), harm.date);
    if (harm.bias > SPOILING_BIAS)
        g_string_append_printf(text, "their prices by up to %.2f volatility points; ", 100 * harm.bias);
    else
        g_string_append_printf(text, "their Greeks by up to about %.0f%%; ",
                               100 * GREEKS_OVER_SHARE * harm.uncorrected_share);

    if (!is_given)
        g_string_append(text, "the job has the most steps that it may, so smooth the surface.");
    else if (advised * horizon < MAX_STEPS)
        g_string_append_printf(text, "leave steps_per_year out, or set it to %.0f.", advised);
    else
        g_string_append(text, "leave steps_per_year out, so that they are short only where they must be.");
    remarks_warn(draft->plan, "%s", text->str);
}

/* Corrects the fits for steps that could not be chosen freely. */
static void make_do_with(const Draft *draft, Times steps, Times dates, bool is_given)
{
    Harm worst = {0};

    for (BiasQuestion question = {0, steps, .dates = dates}; question.asset < draft->setup->assets;
         question.asset++) {
        if (draft->assets[question.asset].form != VOLATILITY_FLAT)
            note_harm(draft, question, &worst);
    }
    if (worst.excess > 1)
        warn_of_harm(draft, worst, steps.at[steps.count - 1], is_given);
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
    make_do_with(draft, times_in(times), dates, false);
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
        make_do_with(draft, steps, times_in(dates), true);
    if (!given)
        remarks_choose(
            draft->plan, "steps_per_year",
            json_integer(has_bias ? (json_int_t)ceil((steps.count - 1) / steps.at[steps.count - 1]) : 0));
    timeline_keep(draft, steps);
}
