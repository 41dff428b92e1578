#include "jobs/basket/input/draft.h"

#include <math.h>

#include "base/json.h"
#include "jobs/lib/compiler/payoff/payoff.h"
#include "jobs/lib/market/tenor.h"

static guint32 read_today(const json_t *params, Error *err)
{
    const char *text = json_get_text(params, "valuation_date");

    if (text && day_parse(text) == NO_DAY)
        refuse(err, "/params/valuation_date", "must be a date that exists, as YYYY-MM-DD");
    return text ? day_parse(text) : NO_DAY;
}

Draft draft_new(Spec *spec, Arrays *plan, Error *err)
{
    Setup *setup = ARRAYS_ADD(plan, "setup", Setup, 1);
    const guint32 today = read_today(spec->params, err);
    const List assets = list_read(spec, "assets", today, plan, err);
    const List instruments = list_read(spec, "instruments", today, plan, err);

    setup->assets = (uint)json_array_size(assets.members);
    setup->instruments = (uint)json_array_size(instruments.members);
    return (Draft){
        .spec = spec,
        .err = err,
        .plan = plan,
        .setup = setup,
        .today = today,
        .asset_list = assets,
        .instrument_list = instruments,
        .payoffs = g_ptr_array_new_with_free_func((GDestroyNotify)payoff_free),
        .assets = ARRAYS_ADD(plan, "assets", Asset, setup->assets),
        .trades = ARRAYS_ADD(plan, "trades", Trade, setup->instruments),
        .contracts = ARRAYS_ADD(plan, "contracts", Contract, setup->instruments),
        .names = g_ptr_array_new(),
        .inputs = g_array_new(FALSE, FALSE, sizeof(double)),
        .labels = g_array_new(FALSE, TRUE, sizeof(Label)),
        .written = g_array_new(FALSE, TRUE, sizeof(WrittenQuote)),
        .observed = g_array_sized_new(FALSE, FALSE, sizeof(double), 1),
        .dates = g_array_new(FALSE, TRUE, sizeof(BarrierDate)),
        .events = g_array_new(FALSE, FALSE, sizeof(double)),
        .pointer = g_string_new(NULL),
    };
}

void draft_clear(Draft *draft)
{
    GArray *arrays[] = {draft->inputs,   draft->labels, draft->written,
                        draft->observed, draft->dates,  draft->events};

    basket_market_free(draft->market);
    for (uint asset = 0; asset < MAX_ASSETS; asset++) {
        fit_free(draft->fits[asset]);
        g_clear_pointer(&draft->dividends[asset], g_array_unref);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    list_clear(&draft->asset_list);
    list_clear(&draft->instrument_list);
    g_ptr_array_unref(draft->payoffs);
    g_ptr_array_unref(draft->names);
    g_string_free(draft->pointer, TRUE);
}

const char *draft_pointer(Draft *draft, const char *format, ...)
{
    va_list values;

    g_string_assign(draft->pointer, "/params/");
    va_start(values, format);
    g_string_append_vprintf(draft->pointer, format, values);
    va_end(values);
    return draft->pointer->str;
}

Label *draft_input(Draft *draft, InputKind kind, int name, double value)
{
    Span *span = &draft->setup->kinds[kind];

    if (span->count++ == 0)
        span->first = draft->inputs->len;
    g_array_append_val(draft->inputs, value);
    g_array_set_size(draft->labels, ++draft->setup->inputs);

    Label *label = &g_array_index(draft->labels, Label, draft->labels->len - 1);
    label->kind = kind;
    label->name = name;
    label->other = NO_NAME;
    label->time = label->spot = NAN;
    return label;
}

void draft_read_names(Draft *draft, const List *list, const char *noun)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *member;
    size_t i;

    json_array_foreach (list->members, i, member) {
        json_set_default(member, "name", json_sprintf("%s_%zu", noun, i));

        char *name = (char *)json_get_text(member, "name");
        void *first;
        if (g_hash_table_lookup_extended(places, name, NULL, &first))
            refuse(draft->err, draft_pointer(draft, "%s/%zu/name", list->field, i),
                   "\"%s\" is already the name of %s %zu", name, list->table ? "row" : noun,
                   GPOINTER_TO_SIZE(first));
        else
            g_hash_table_insert(places, name,
                                GSIZE_TO_POINTER(list->table ? g_array_index(list->rows, size_t, i) : i));
        g_ptr_array_add(draft->names, name);
    }
}

const char *draft_asset_name(const Draft *draft, uint asset)
{
    return draft->names->pdata[asset];
}

const char *draft_instrument_name(const Draft *draft, uint instrument)
{
    return draft->names->pdata[draft->setup->assets + instrument];
}

Times draft_fixings(const Draft *draft, uint instrument)
{
    const Contract *contract = &draft->contracts[instrument];

    return (Times){times_in(draft->observed).at + contract->first_fixing, contract->fixings};
}

Times draft_barrier_dates(const Draft *draft, uint instrument)
{
    const Contract *contract = &draft->contracts[instrument];

    return (Times){times_in(draft->observed).at + contract->first_date, contract->dates};
}

static double last_of(Times times)
{
    return times.count > 0 ? times.at[times.count - 1] : 0;
}

double draft_last_date(const Draft *draft, uint instrument)
{
    if (draft->contracts[instrument].is_continuous)
        return draft->trades[instrument].maturity;
    return fmax(last_of(draft_fixings(draft, instrument)), last_of(draft_barrier_dates(draft, instrument)));
}

double draft_longest_maturity(const Draft *draft)
{
    double longest = 0;

    for (uint m = 0; m < draft->setup->instruments; m++)
        longest = fmax(longest, draft->trades[m].maturity);
    return longest;
}

double draft_underlying_today(const Draft *draft, uint instrument)
{
    const uint n = draft->setup->assets;
    const Contract *contract = &draft->contracts[instrument];
    const double *spots = (double *)draft->inputs->data;
    const double *weights = spots + draft->trades[instrument].weights;
    double sum = 0;
    double best = -INFINITY;
    double worst = INFINITY;

    for (uint i = 0; i < n; i++) {
        if (!basket_is_member(contract, i))
            continue;
        sum += weights[i] * spots[i];
        best = fmax(best, weights[i] * spots[i]);
        worst = fmin(worst, weights[i] * spots[i]);
    }
    if (contract->underlying == UNDERLYING_BASKET)
        return sum;
    return contract->underlying == UNDERLYING_BEST ? best : worst;
}
