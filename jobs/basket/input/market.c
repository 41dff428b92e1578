/* The spec's spots, curves and correlations. */
#include <math.h>

#include "base/json.h"
#include "jobs/basket/input/dividends.h"
#include "jobs/basket/input/draft.h"
#include "jobs/lib/market/correlation.h"
#include "jobs/lib/market/curve_table.h"

#define INTEREST_LIMITS ((RateLimits){.min = -1, .max = 1, .max_bare = 0.2, .is_interest = true})

static Span read_curve(Draft *draft, const json_t *value, const char *pointer, InputKind kind, int name)
{
    const RateLimits limits = kind == INPUT_RATE ? INTEREST_LIMITS : YIELD_LIMITS;
    g_autoptr(GArray) nodes = curve_read_dated(draft->spec, value, pointer, limits, draft->today, draft->err);
    const bool is_flat = json_is_number(value) || json_is_string(value);
    const Span span = {draft->inputs->len, nodes ? nodes->len : 0};

    for (uint i = 0; i < span.count; i++) {
        const CurveNode node = g_array_index(nodes, CurveNode, i);
        draft_input(draft, kind, name, node.rate)->time = is_flat ? NAN : node.time;
    }
    return span;
}

/* A matrix that has lost rank has no derivative, and so gives no inputs. */
static void read_correlation(Draft *draft)
{
    const uint n = draft->setup->assets;
    const json_t *value = json_object_get(draft->spec->params, "correlation");
    const char *pointer = draft_pointer(draft, "correlation");
    const Correlated assets = {"asset", (const char *const *)draft->names->pdata, n, .full_rank = false};
    g_autofree double *matrix = g_new0(double, n *n);
    double *factor = ARRAYS_ADD(draft->plan, "factor", double, n *n);

    if (!value && n > 1) {
        refuse(draft->err, pointer, "is required for two or more assets");
        return;
    }
    if (!correlation_read(draft->spec, value, pointer, assets, matrix, factor, draft->err))
        return;

    for (uint i = 0; i < n; i++)
        draft->setup->rank += factor[i * n + i] != 0;
    for (uint i = 0; draft->setup->rank == n && i < n; i++) {
        for (uint j = i + 1; j < n; j++)
            draft_input(draft, INPUT_CORRELATION, (int)i, matrix[j * n + i])->other = (int)j;
    }
}

void draft_read_market(Draft *draft)
{
    const json_t *params = draft->spec->params;
    const json_t *assets = draft->asset_list.members;
    json_t *asset;
    size_t i;

    json_array_foreach (assets, i, asset)
        draft_input(draft, INPUT_SPOT, (int)i, json_get_number(asset, "spot"));
    read_curve(draft, json_object_get(params, "rate"), draft_pointer(draft, "rate"), INPUT_RATE, NO_NAME);
    json_array_foreach (assets, i, asset) {
        draft->assets[i].dividend =
            read_curve(draft, json_object_get(asset, "dividend"),
                       draft_pointer(draft, "assets/%zu/dividend", i), INPUT_DIVIDEND, (int)i);
    }
    read_correlation(draft);
}
