/* Each asset's volatility: a number, a local surface or implied quotes. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/basket/input/draft.h"
#include "jobs/basket/input/surface_table.h"
#include "jobs/basket/volatility/market.h"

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

    if (draft->assets[i].form == VOLATILITY_IMPLIED)
        json_set_default(asset, "strike_basis", json_string("absolute"));
    else if (json_object_get(asset, "strike_basis"))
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

/* The spot itself when a curve was refused. */
static double forward_of(const Draft *draft, size_t i, double time)
{
    const double *inputs = (double *)draft->inputs->data;
    const Span rate = draft->setup->kinds[INPUT_RATE];
    const Span dividend = draft->assets[i].dividend;

    if (rate.count == 0 || dividend.count == 0)
        return inputs[i];

    g_autofree CurveNode *nodes = basket_curve_nodes(inputs, (Label *)draft->labels->data, dividend);
    return inputs[i] * exp(curve_integral(basket_curve(nodes, rate), time) -
                           curve_integral(basket_curve(nodes, dividend), time));
}

/* What the table's strikes at a time are multiples of. */
static double strike_unit(const Draft *draft, const json_t *asset, size_t i, double time)
{
    if (json_text_is(asset, "strike_basis", "forward"))
        return forward_of(draft, i, time);
    return json_text_is(asset, "strike_basis", "spot") ? json_get_number(asset, "spot") : 1;
}

/* A surface that misses the money is nearly always transposed, or in other units. */
static void check_range(Draft *draft, const json_t *asset, const char *pointer, double low, double high)
{
    const char *basis = json_get_text(asset, "strike_basis");
    const bool absolute = !basis || strcmp(basis, "absolute") == 0;
    const double money = absolute ? json_get_number(asset, "spot") : 1;

    if (low == high || (money >= low && money <= high))
        return;
    if (!basis)
        refuse(draft->err, pointer,
               "the asset's spot, %.15g, is outside the surface's spots, %.15g to %.15g; they must be "
               "absolute, and a matrix has them across the top",
               money, low, high);
    else
        refuse(draft->err, pointer,
               "the strikes, %.15g to %.15g, leave out the money, which is %.15g with strike_basis \"%s\"; "
               "check that, and that a matrix has its strikes across the top",
               low, high, money, basis);
}

static void read_surface(Draft *draft, const json_t *asset, size_t i)
{
    Asset *shape = &draft->assets[i];
    const char *pointer = draft_pointer(draft, "assets/%zu/%s", i, fields[shape->form]);
    g_autoptr(GArray) nodes =
        basket_read_surface(draft->spec, json_object_get(asset, fields[shape->form]), pointer,
                            shape->form == VOLATILITY_IMPLIED, &shape->spots, draft->err);
    double unit = 1;

    if (!nodes)
        return;
    for (uint k = 0; k < nodes->len; k++) {
        const SurfaceNode *node = &g_array_index(nodes, SurfaceNode, k);

        if (k % shape->spots == 0)
            unit = strike_unit(draft, asset, i, node->time);

        Label *label = draft_input(draft, INPUT_VOLATILITY, (int)i, node->volatility);
        label->time = node->time;
        label->spot = node->spot * unit;
    }
    check_range(draft, asset, pointer, g_array_index(nodes, SurfaceNode, 0).spot,
                g_array_index(nodes, SurfaceNode, shape->spots - 1).spot);
}

void draft_read_volatilities(Draft *draft)
{
    const json_t *params = draft->spec->params;
    const bool spline = json_text_is(params, "interpolation", "spline");
    json_t *asset;
    size_t i;

    json_array_foreach (json_object_get(params, "assets"), i, asset) {
        Asset *shape = &draft->assets[i];

        if (!read_form(draft, asset, i))
            continue;
        shape->nodes.first = draft->inputs->len;
        if (shape->form == VOLATILITY_FLAT) {
            read_flat(draft, json_object_get(asset, "volatility"), i);
        } else {
            const uint powers = spline && shape->form == VOLATILITY_LOCAL ? 4 : 2;

            read_surface(draft, asset, i);
            draft->setup->powers = MAX(draft->setup->powers, powers);
        }
        shape->nodes.count = draft->inputs->len - shape->nodes.first;
    }
}
