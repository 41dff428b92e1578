/* Fits each asset's quotes, and tells the user of those that could not be believed. */
#include <math.h>

#include "base/json.h"
#include "base/parallel.h"
#include "jobs/basket/choices/choices.h"
#include "jobs/lib/remarks.h"

enum {
    MOST_NAMED = 10 /* of an asset's stale quotes */
};

/* The schema's default. */
#define USUAL_TOLERANCE 0.01

/* A trade that outlasts the quotes by more than this ratio is priced on a guess. */
#define MOST_EXTRAPOLATION 1.1

/* What is said about one asset's quotes. */
typedef struct Quoted {
    Draft *draft;
    uint asset;
    const Label *labels;
    const WrittenQuote *written;
    Quote *quotes;
    uint count;
    double tolerance;
    const Curves *curves;
} Quoted;

static Quoted quoted_of(Draft *draft, uint asset, const Curves *curves)
{
    const Span nodes = draft->assets[asset].nodes;
    const Quoted quoted = {draft,
                           asset,
                           &draft->model.labels[nodes.first],
                           &g_array_index(draft->written, WrittenQuote, nodes.first),
                           g_new0(Quote, nodes.count),
                           nodes.count,
                           json_get_number(draft->spec->params, "quote_tolerance"),
                           curves};

    quotes_follow_inputs(&draft->model, curves, asset, quoted.quotes);
    for (uint i = 0; i < nodes.count; i++) {
        quoted.quotes[i].time = quoted.labels[i].time;
        quoted.quotes[i].half_spread =
            quoted.written[i].half_spread * quotes_pure(&draft->model, curves, asset, i).by_quote;
    }
    return quoted;
}

static void fit_asset(void *task)
{
    const Quoted *quoted = task;

    quoted->draft->fits[quoted->asset] = fit_quotes(quoted->quotes, quoted->count, quoted->tolerance);
}

static double as_quoted(const Quoted *quoted, uint i)
{
    return quoted->draft->model.inputs[quoted->draft->assets[quoted->asset].nodes.first + i];
}

/* The caller frees it. */
static char *describe(const Quoted *quoted, uint i)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "time %.6g and strike %.6g", quoted->labels[i].time, quoted->written[i].strike);
    if (quoted->written[i].strike != quoted->labels[i].spot)
        g_string_append_printf(text, " (%.6g)", quoted->labels[i].spot);
    g_string_append_printf(
        text, " is %.4g%%, but the fit puts it at %.4g%%", 100 * as_quoted(quoted, i),
        100 * quotes_fitted(&quoted->draft->model, quoted->curves, quoted->asset, quoted->quotes, i));
    return g_string_free(text, FALSE);
}

static void append_neighbour(const Quoted *quoted, uint i, GString *text)
{
    g_string_append_printf(text, "%s%.4g%% at time %.6g and strike %.6g", text->len > 0 ? ", " : "",
                           100 * as_quoted(quoted, i), quoted->labels[i].time, quoted->written[i].strike);
}

/* The quote nearest in moneyness at the expiry before, for a direction of -1, or after. */
static uint across_expiries(const Quoted *quoted, uint own, int direction)
{
    const Quote *quotes = quoted->quotes;
    uint nearest = NO_QUOTE;

    for (uint i = own; i < quoted->count; i += direction) {
        if (quotes[i].time == quotes[own].time)
            continue;
        if (nearest != NO_QUOTE && quotes[i].time != quotes[nearest].time)
            break;
        if (nearest == NO_QUOTE ||
            fabs(quotes[i].k - quotes[own].k) < fabs(quotes[nearest].k - quotes[own].k))
            nearest = i;
    }
    return nearest;
}

static void refuse_mistaken(const Quoted *quoted, uint own)
{
    const Quote *quotes = quoted->quotes;
    const uint others[] = {own - 1, own + 1, across_expiries(quoted, own, -1),
                           across_expiries(quoted, own, 1)};
    g_autofree char *quote = describe(quoted, own);
    g_autoptr(GString) neighbours = g_string_new(NULL);
    Draft *draft = quoted->draft;

    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (others[i] < quoted->count && (i >= 2 || quotes[others[i]].time == quotes[own].time))
            append_neighbour(quoted, others[i], neighbours);
    }
    refuse(draft->err, draft_pointer(draft, "assets/%u/implied_volatility", quoted->asset),
           "row %zu: the quote at %s: a typing error, or a butterfly or calendar arbitrage. Its neighbours "
           "are %s. "
           "Correct or remove it, or raise quote_tolerance from %g to %.3g",
           quoted->written[own].row, quote, neighbours->len > 0 ? neighbours->str : "none", quoted->tolerance,
           ceil(1020 * quote_miss(&quotes[own])) / 1000);
    error_locate(draft->err, "row", json_integer((json_int_t)quoted->written[own].row));
}

static void warn_of_stale(const Quoted *quoted)
{
    const char *name = draft_asset_name(quoted->draft, quoted->asset);
    uint stale = 0;

    for (uint i = 0; i < quoted->count; i++) {
        if (!quoted->quotes[i].is_set_aside || stale++ >= MOST_NAMED)
            continue;

        g_autofree char *quote = describe(quoted, i);
        remarks_warn(
            quoted->draft->plan,
            "The quote of %s at %s, so it was set aside; correct it, or raise quote_tolerance to keep it.",
            name, quote);
    }
    if (stale > MOST_NAMED)
        remarks_warn(quoted->draft->plan,
                     "In all, %u quotes of %s were set aside; the series quotes marks them.", stale, name);
}

static void warn_of_loose_tolerance(const Quoted *quoted)
{
    const uint worst = quotes_worst_missed(quoted->quotes, quoted->count, USUAL_TOLERANCE);

    if (worst == NO_QUOTE)
        return;

    g_autofree char *quote = describe(quoted, worst);
    remarks_warn(quoted->draft->plan,
                 "The quote of %s at %s; quote_tolerance lets that miss pass, where %g would not.",
                 draft_asset_name(quoted->draft, quoted->asset), quote, USUAL_TOLERANCE);
}

static void warn_of_poor_vega(const Quoted *quoted)
{
    g_autofree double *responses = g_new(double, quoted->count);
    const uint worst = fit_worst_vega(quoted->draft->fits[quoted->asset], responses);

    if (worst == NO_QUOTE)
        return;

    g_autofree char *quote = describe(quoted, worst);
    remarks_warn(quoted->draft->plan,
                 "The quote of %s at %s and cannot follow a move in it, so vega there is %.2f times "
                 "Black-Scholes's; look for an arbitrage between it and its neighbours.",
                 draft_asset_name(quoted->draft, quoted->asset), quote, responses[worst]);
}

static void warn_of_extrapolation(const Quoted *quoted)
{
    const Draft *draft = quoted->draft;
    const double expiry = quoted->labels[quoted->count - 1].time;
    double last = 0;

    for (uint m = 0; m < draft->setup->instruments; m++) {
        if (basket_is_member(&draft->contracts[m], quoted->asset))
            last = fmax(last, draft_last_date(draft, m));
    }
    if (last > MOST_EXTRAPOLATION * expiry)
        remarks_warn(
            draft->plan,
            "The quotes of %s end at time %.4g, and its last smile is carried on to time %.4g; add quotes "
            "that reach so far.",
            draft_asset_name(draft, quoted->asset), expiry, last);
}

static void judge_fit(const Quoted *quoted)
{
    Draft *draft = quoted->draft;
    const uint mistaken = quotes_worst_missed(quoted->quotes, quoted->count, quoted->tolerance);

    if (mistaken != NO_QUOTE) {
        refuse_mistaken(quoted, mistaken);
        return;
    }
    warn_of_stale(quoted);
    warn_of_loose_tolerance(quoted);
    warn_of_poor_vega(quoted);
    warn_of_extrapolation(quoted);
    quotes_keep_fit(draft->plan, quoted->curves, quoted->asset, draft->fits[quoted->asset]);
}

/* No share that pays its dividends in full could have these quotes. */
static bool check_dividends(Draft *draft, const Curves *curves, uint asset)
{
    const Span nodes = draft->assets[asset].nodes;

    if (basket_escrow(curves, asset, 0) >= curves->inputs[asset])
        return refuse(draft->err, draft_pointer(draft, "assets/%u/cash_dividends", asset),
                      "are worth %.6g up to the last expiry, which is more than the spot",
                      basket_escrow(curves, asset, 0));
    for (uint i = 0; i < nodes.count; i++) {
        if (quotes_pure(&draft->model, curves, asset, i).is_impossible)
            return refuse(
                draft->err, draft_pointer(draft, "assets/%u/implied_volatility", asset),
                "row %zu: the quote at strike %.6g needs the share to fall below the cash_dividends "
                "still to come, which are then worth %.6g; remove it, or give the far dividends as a yield",
                g_array_index(draft->written, WrittenQuote, nodes.first + i).row,
                curves->labels[nodes.first + i].spot,
                basket_escrow(curves, asset, curves->labels[nodes.first + i].time));
    }
    return true;
}

void draft_fit_quotes(Draft *draft)
{
    const Model *model = &draft->model;
    g_auto(Curves) curves = basket_curves(model->setup, model->assets, model->inputs, model->labels);
    Quoted all[MAX_ASSETS];
    uint count = 0;

    for (uint asset = 0; asset < draft->setup->assets; asset++) {
        if (draft->assets[asset].form == VOLATILITY_IMPLIED && check_dividends(draft, &curves, asset))
            all[count++] = quoted_of(draft, asset, &curves);
    }
    parallel_each(all, count, sizeof *all, fit_asset);

    for (uint i = 0; i < count; i++)
        judge_fit(&all[i]);
}
