/* Chooses the time steps by the bias that they leave, or says what the user's own leave. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/choices/correction.h"
#include "jobs/basket/choices/graded_steps.h"
#include "jobs/basket/choices/timeline.h"
#include "jobs/lib/remarks.h"

enum {
    FEW_DATES = 64,
    FIRST_STEPS = 16,
    /* A bridge holds its step's volatility all the way to the level. On an index's skew that leaves up to 2 /
     * N of a knock-out's price with N steps, and no European option shows it. */
    BRIDGE_STEPS = 512,
    MOST_FACTOR = 8, /* of one refinement */
    MOST_REFINEMENTS = 40
};

/* The biases, in implied volatility, that chosen steps may leave: in a price, and before a fit's correction.
 * Below the usual volatility they shrink with it. */
#define MOST_BIAS 0.0005
#define MOST_UNCORRECTED_BIAS 0.003
#define USUAL_VOLATILITY 0.2

/* The biases that earn the user's own steps a warning. The second is a share of the volatility. Greeks
 * are off by one to three times that share. */
#define SPOILING_BIAS 0.0015
#define SPOILING_UNCORRECTED_SHARE 0.03
#define GREEKS_OVER_SHARE 1.5

/* The bias changes slowly with the date, so of a large book's only those this far apart are measured. */
#define DATE_RATIO 1.05

static void thin_out(GArray *dates)
{
    double *all = (double *)dates->data;
    guint kept = 1;

    for (guint i = 1; i < dates->len; i++) {
        if (i + 1 == dates->len || all[i + 1] > DATE_RATIO * all[kept - 1])
            all[kept++] = all[i];
    }
    g_array_set_size(dates, kept);
}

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
    if (dates->len > FEW_DATES)
        thin_out(dates);
    return dates;
}

/* With quotes held at their strikes, gamma is off by about the share that the bias has of the volatility at
 * any earlier expiry, however short. So those are measured too. */
static void add_expiries(const Draft *draft, GArray *dates)
{
    const double last = g_array_index(dates, double, dates->len - 1);

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->fits[asset])
            basket_volatility_times(draft->market, asset, dates);
    }
    times_merge(dates);
    g_array_set_size(dates, times_before(times_in(dates), last + SAME_TIME));
}

static bool gamma_needs_expiries(const Draft *draft)
{
    return json_get_flag(draft->spec->params, "gamma") && !draft->setup->sticky_moneyness;
}

/* How many times too large a bias is. */
static double excess_of(StepBias bias, double most)
{
    return bias.volatility > 0 ? bias.largest / (most * fmin(bias.volatility / USUAL_VOLATILITY, 1)) : 0;
}

static bool any_exceeds(const StepBias *biases, uint count, double most)
{
    for (uint date = 0; date < count; date++) {
        if (excess_of(biases[date], most) > 1)
            return true;
    }
    return false;
}

/* A slice is corrected for all its steps, so a date inside one needs shorter steps after it too. */
static void share_within_slices(const Fit *fit, Times dates, double *factors)
{
    const Spline spline = fit_spline(fit);
    uint slice = spline.count;
    double factor = 0;

    for (uint date = 0; date < dates.count; date++) {
        const uint own = spline_slice_at(spline, dates.at[date] - SAME_TIME);
        const bool is_inside = own < spline.count && dates.at[date] < spline.slices[own].end - SAME_TIME;
        const double before = factors[date];

        factors[date] = fmax(before, factor);
        factor = !is_inside ? 0 : own == slice ? factors[date] : before;
        slice = own;
    }
}

/* Raises each date's factor to that by which an asset needs more steps before it. A plain bias falls in
 * proportion to the steps, and what a correction leaves falls faster. */
static void ask_for_steps(const Draft *draft, BiasQuestion question, double *factors)
{
    const Fit *fit = draft->fits[question.asset];
    const uint count = question.dates.count;
    g_autofree StepBias *biases = g_new(StepBias, count);

    correction_clear(draft, question, biases);
    if (!fit || any_exceeds(biases, count, MOST_UNCORRECTED_BIAS)) {
        for (uint date = 0; date < count; date++)
            factors[date] =
                fmax(factors[date], excess_of(biases[date], fit ? MOST_UNCORRECTED_BIAS : MOST_BIAS));
        return;
    }

    correction_apply(draft, question, biases);
    for (uint date = 0; date < count; date++)
        factors[date] = fmax(factors[date], sqrt(excess_of(biases[date], MOST_BIAS)));
    share_within_slices(fit, question.dates, factors);
}

/* Raises the steps wanted before each date whose bias is too large. They rise by powers of the root of 2, so
 * that a small move in the market seldom changes them, and with them the draws. */
static bool refine(const Draft *draft, Times steps, Times dates, double *wanted)
{
    g_autofree double *factors = g_new0(double, dates.count);
    bool needs_more = false;

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->assets[asset].form != VOLATILITY_FLAT)
            ask_for_steps(draft, (BiasQuestion){asset, steps, .dates = dates}, factors);
    }
    for (uint date = 0; date < dates.count; date++) {
        if (factors[date] > 1)
            wanted[date] *= exp2(ceil(2 * log2(fmin(factors[date], MOST_FACTOR))) / 2);
        needs_more |= factors[date] > 1;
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

    correction_clear(draft, question, plain);
    question.is_exact = any_exceeds(plain, dates.count, SPOILING_BIAS);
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

    if (draft->fits[harm.asset] && gamma_needs_expiries(draft))
        g_string_append(text, "that spoils the gamma of later ones too; ");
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

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->assets[asset].form != VOLATILITY_FLAT)
            note_harm(draft, (BiasQuestion){asset, steps, .dates = dates}, &worst);
    }
    if (worst.excess > 1)
        warn_of_harm(draft, worst, steps.at[steps.count - 1], is_given);
}

static bool has_bridges_on_surface(const Draft *draft, uint m)
{
    const Contract *contract = &draft->contracts[m];

    return contract->is_continuous && draft->assets[contract->asset].form != VOLATILITY_FLAT &&
           draft->trades[m].maturity > SAME_TIME;
}

static void warn_of_long_bridges(const Draft *draft, Times steps)
{
    for (uint m = 0; m < draft->setup->instruments; m++) {
        const uint count = times_before(steps, draft->trades[m].maturity - SAME_TIME);

        if (has_bridges_on_surface(draft, m) && count < BRIDGE_STEPS / 4) {
            remarks_warn(
                draft->plan,
                "The continuous barrier of %s has only %u steps, which on a steep skew can bias its price by "
                "%.0f%%; leave steps_per_year out, or set it to %.0f.",
                draft_instrument_name(draft, m), count, fmin(200.0 / count, 100),
                ceil(BRIDGE_STEPS / draft->trades[m].maturity));
            return;
        }
    }
}

static GArray *choose_steps(const Draft *draft, Times dates)
{
    g_auto(Grading) grading = grading_new(draft);
    g_autofree double *wanted = g_new(double, dates.count);
    GArray *times = timeline_cut_evenly(draft, 0);

    for (uint date = 0; date < dates.count; date++)
        wanted[date] = FIRST_STEPS;
    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (has_bridges_on_surface(draft, m))
            wanted[times_before(dates, draft->trades[m].maturity - 2 * SAME_TIME)] = BRIDGE_STEPS;
    }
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

    if (has_bias && gamma_needs_expiries(draft))
        add_expiries(draft, dates);

    g_autoptr(GArray) times = has_bias && !given ? choose_steps(draft, times_in(dates))
                                                 : timeline_cut_evenly(draft, json_number_value(given));
    const Times steps = times_in(times);

    if (has_bias && given) {
        make_do_with(draft, steps, times_in(dates), true);
        warn_of_long_bridges(draft, steps);
    }
    if (!given)
        remarks_choose(
            draft->plan, "steps_per_year",
            json_integer(has_bias ? (json_int_t)ceil((steps.count - 1) / steps.at[steps.count - 1]) : 0));
    timeline_keep(draft, steps);
}
