/* Each asset's volatility: a number, a local surface or implied quotes. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/draft.h"
#include "jobs/basket/input/surface_table.h"
#include "jobs/lib/remarks.h"

/* Some quote must lie within so many of the forward. */
#define MOST_DEVIATIONS 3.0

/* By VolatilityForm. */
static const char *const fields[] = {"volatility", "local_volatility", "implied_volatility"};

static bool read_form(Draft *draft, json_t *asset, size_t i)
{
    size_t given = 0;

    for (VolatilityForm form = 0; form < G_N_ELEMENTS(fields); form++) {
        if (!json_object_get(asset, fields[form]))
            continue;
        if (given++ > 0)
            return refuse(draft->err, draft_pointer(draft, "assets/%zu/%s", i, fields[form]),
                          "cannot be given together with %s", fields[draft->assets[i].form]);
        draft->assets[i].form = form;
    }
    if (given == 0)
        return refuse(draft->err, draft_pointer(draft, "assets/%zu/volatility", i),
                      "is required, unless the asset has local_volatility or implied_volatility");

    if (draft->assets[i].form != VOLATILITY_IMPLIED && json_object_get(asset, "strike_basis"))
        return refuse(draft->err, draft_pointer(draft, "assets/%zu/strike_basis", i),
                      "applies only to implied_volatility");
    return true;
}

static void read_flat(Draft *draft, const json_t *value, size_t i)
{
    if (!json_is_number(value))
        refuse(draft->err, draft_pointer(draft, "assets/%zu/volatility", i),
               "is a table; give it as local_volatility or as implied_volatility, whichever it holds");
    draft_input(draft, INPUT_VOLATILITY, (int)i, json_number_value(value));
    draft->assets[i].spots = 1;
}

/* A surface that misses the money is nearly always transposed, or in other units. */
static void read_local(Draft *draft, const json_t *asset, size_t i)
{
    const char *pointer = draft_pointer(draft, "assets/%zu/local_volatility", i);
    const double spot = json_get_number(asset, "spot");
    g_autoptr(GArray) nodes =
        basket_read_grid(draft, json_object_get(asset, "local_volatility"), pointer, &draft->assets[i].spots);

    if (!nodes)
        return;
    for (guint k = 0; k < nodes->len; k++) {
        const SurfaceNode *node = &g_array_index(nodes, SurfaceNode, k);
        Label *label = draft_input(draft, INPUT_VOLATILITY, (int)i, node->volatility);

        label->time = node->time;
        label->spot = node->spot;
    }

    const double low = g_array_index(nodes, SurfaceNode, 0).spot;
    const double high = g_array_index(nodes, SurfaceNode, nodes->len - 1).spot;
    if (low < high && (spot < low || spot > high))
        refuse(draft->err, pointer,
               "the asset's spot, %.15g, is outside the surface's spots, %.15g to %.15g; they must be "
               "absolute, and a matrix has them across the top",
               spot, low, high);
}

/* Where a table's strikes lie, in its own unit. */
typedef struct StrikeRange {
    double low;
    double high;
    double nearest; /* to the forward, in deviations */
} StrikeRange;

static StrikeRange add_quotes(Draft *draft, const json_t *asset, uint i, const GArray *nodes)
{
    g_auto(Curves) curves = basket_curves(draft->setup, draft->assets, (double *)draft->inputs->data,
                                          (Label *)draft->labels->data);
    const bool has_curves = curves.rate.count > 0 && draft->assets[i].dividend.count > 0;
    const double spot = json_get_number(asset, "spot");
    StrikeRange range = {INFINITY, 0, INFINITY};

    for (guint k = 0; k < nodes->len; k++) {
        const SurfaceNode *node = &g_array_index(nodes, SurfaceNode, k);
        const double forward = has_curves ? (spot - draft_dividends_by(draft, &curves, i, node->time)) *
                                                exp(basket_carry(&curves, i, node->time))
                                          : spot;
        const double unit = json_text_is(asset, "strike_basis", "forward") ? forward
                            : json_text_is(asset, "strike_basis", "spot")  ? spot
                                                                           : 1;
        const WrittenQuote written = {node->row, node->spot, node->half_spread};

        g_array_set_size(draft->written, draft->inputs->len);
        g_array_append_val(draft->written, written);

        Label *label = draft_input(draft, INPUT_VOLATILITY, (int)i, node->volatility);
        label->time = node->time;
        label->spot = node->spot * unit;
        range = (StrikeRange){
            fmin(range.low, node->spot), fmax(range.high, node->spot),
            fmin(range.nearest, fabs(log(label->spot / forward)) / node->volatility / sqrt(node->time))};
    }
    return range;
}

static bool spans(StrikeRange range, double strike)
{
    return range.low <= strike && strike <= range.high;
}

/* Strikes may lie on one side of the money. But if they are far from it, or lie about 1 or 100 with nothing
 * said of their basis, they are nearly always in other units. */
static void read_quotes(Draft *draft, json_t *asset, uint i)
{
    const bool has_basis = json_object_get(asset, "strike_basis") != NULL;
    const char *pointer = draft_pointer(draft, "assets/%u/implied_volatility", i);
    size_t one_sided = 0;
    g_autoptr(GArray) nodes =
        basket_read_quotes(draft, json_object_get(asset, "implied_volatility"), pointer, &one_sided);

    json_set_default(asset, "strike_basis", json_string("absolute"));
    if (!nodes)
        return;

    const StrikeRange range = add_quotes(draft, asset, i, nodes);
    const double money = json_text_is(asset, "strike_basis", "absolute") ? json_get_number(asset, "spot") : 1;
    const bool look_relative = !has_basis && range.low < range.high && (spans(range, 1) || spans(range, 100));

    if (isinf(range.nearest))
        refuse(draft->err, draft_pointer(draft, "assets/%u/cash_dividends", i),
               "are worth more than the spot");
    else if (range.nearest > MOST_DEVIATIONS || (look_relative && !spans(range, money)))
        refuse(draft->err, pointer,
               "the strikes, %.15g to %.15g, leave out the money, which is %.15g with strike_basis \"%s\"; "
               "give the "
               "strike_basis that they have, and check that a matrix has its strikes across the top",
               range.low, range.high, money, json_get_text(asset, "strike_basis"));
    if (one_sided > 0)
        remarks_warn(
            draft->plan,
            "The quotes of %s with a bid or an ask but not both were left out, %zu in all; give both, or a "
            "volatility, to use them.",
            draft_asset_name(draft, i), one_sided);
}

void draft_read_volatilities(Draft *draft)
{
    const json_t *params = draft->spec->params;
    const bool spline = json_text_is(params, "interpolation", "spline");
    json_t *asset;
    size_t i;

    json_array_foreach (draft->asset_list.members, i, asset) {
        Asset *shape = &draft->assets[i];

        if (!read_form(draft, asset, i))
            continue;
        shape->nodes.first = draft->inputs->len;
        if (shape->form == VOLATILITY_FLAT)
            read_flat(draft, json_object_get(asset, "volatility"), i);
        else if (shape->form == VOLATILITY_LOCAL)
            read_local(draft, asset, i);
        else
            read_quotes(draft, asset, (uint)i);
        if (shape->form != VOLATILITY_FLAT)
            draft->setup->powers =
                MAX(draft->setup->powers, spline && shape->form == VOLATILITY_LOCAL ? 4 : 2);
        shape->nodes.count = draft->inputs->len - shape->nodes.first;
    }
}
