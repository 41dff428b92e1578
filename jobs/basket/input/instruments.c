/* The spec's instruments. */
#include "base/json.h"
#include "jobs/basket/input/draft.h"

enum {
    MAX_OBSERVATIONS = 5120000
};

/* One instrument while it is read. */
typedef struct Entry {
    size_t number;
    json_t *fields;
    Trade *trade;
    Contract *contract;
} Entry;

static const char *pointer_of(Draft *draft, const Entry *entry, const char *field)
{
    return draft_pointer(draft, "instruments/%zu/%s", entry->number, field);
}

/* Appends the times of a count or a list to those observed, and gives how many there are. */
static uint read_schedule(Draft *draft, const Entry *entry, const json_t *value, const char *field)
{
    const double maturity = entry->trade->maturity;
    const size_t count = json_is_array(value) ? json_array_size(value) : (size_t)json_integer_value(value);
    double previous = -1;

    if (draft->observed->len + count > MAX_OBSERVATIONS)
        return refuse(draft->err, pointer_of(draft, entry, field),
                      "takes the book past %d fixings and barrier dates in all", MAX_OBSERVATIONS);
    g_array_set_size(draft->dates, draft->observed->len + (guint)count);
    for (size_t k = 0; k < count; k++) {
        const double time = json_is_array(value) ? json_number_value(json_array_get(value, k))
                                                 : maturity * (double)(k + 1) / (double)count;

        if (time > maturity + SAME_TIME)
            return refuse(draft->err, pointer_of(draft, entry, field),
                          "has the time %.15g, which is after the maturity, %.15g", time, maturity);
        if (time <= previous && json_is_array(value))
            return refuse(draft->err, pointer_of(draft, entry, field),
                          "must increase, but %.15g follows %.15g", time, previous);
        g_array_append_val(draft->observed, time);
        previous = time;
    }
    return (uint)count;
}

static void read_payoff(Draft *draft, const Entry *entry)
{
    const char *payoff = json_get_text(entry->fields, "payoff");
    const double strike = json_get_number(entry->fields, "strike");

    draft_input(draft, INPUT_STRIKE, (int)(draft->setup->assets + entry->number), strike);
    entry->trade->side = g_str_has_suffix(payoff, "call") ? 1 : -1;
    entry->contract->is_digital = g_str_has_prefix(payoff, "digital");
    entry->trade->width = json_get_number(entry->fields, "smoothing");
    entry->contract->has_ramp = entry->trade->width > 0;
    entry->contract->fixing_date = NO_DATE;
    if (!entry->contract->is_digital && json_object_get(entry->fields, "smoothing"))
        refuse(draft->err, pointer_of(draft, entry, "smoothing"),
               "applies only to digitals; a barrier has a smoothing of its own");
}

static void read_fixings(Draft *draft, const Entry *entry)
{
    const json_t *past = json_object_get(entry->fields, "past_fixings");
    const json_t *fixings = json_object_get(entry->fields, "fixings");

    entry->trade->past_count = (double)json_array_size(past);
    for (size_t k = 0; k < json_array_size(past); k++)
        entry->trade->past_sum += json_number_value(json_array_get(past, k));

    if (json_array_size(past) + json_array_size(fixings) == 0 && json_integer_value(fixings) == 0)
        refuse(draft->err, pointer_of(draft, entry, "fixings"),
               "must have at least one time, unless the instrument has past_fixings");
    entry->contract->first_fixing = draft->observed->len;
    entry->contract->fixings = read_schedule(draft, entry, fixings, "fixings");
}

static void read_trade(Draft *draft, const Entry *entry)
{
    Trade *trade = entry->trade;

    trade->maturity = json_get_number(entry->fields, "maturity");
    trade->quantity = json_get_number(entry->fields, "quantity");
    trade->target = json_get_number(entry->fields, "target");
    trade->target_weight = json_get_number(entry->fields, "target_weight");
    if (draft->setup->objective == OBJECTIVE_LEAST_SQUARES && !json_object_get(entry->fields, "target"))
        refuse(draft->err, pointer_of(draft, entry, "target"),
               "is required for the objective \"least_squares\"");

    read_payoff(draft, entry);
    read_fixings(draft, entry);
}

static void read_barrier(Draft *draft, const Entry *entry)
{
    json_t *barrier = json_object_get(entry->fields, "barrier");

    if (!barrier)
        return;

    const char *type = json_get_text(barrier, "type");
    const double level = json_get_number(barrier, "level");
    const double smoothing = json_get_number(barrier, "smoothing");
    Trade *trade = entry->trade;

    trade->level = draft->inputs->len;
    draft_input(draft, INPUT_BARRIER, (int)(draft->setup->assets + entry->number), level);
    trade->hit = json_get_flag(barrier, "hit");
    trade->safe_side = g_str_has_prefix(type, "down") ? 1 : -1;
    entry->contract->barrier_has_ramp = smoothing > 0;
    entry->contract->knocks_in = g_str_has_suffix(type, "_in");
    entry->contract->first_date = draft->observed->len;
    entry->contract->dates = read_schedule(draft, entry, json_object_get(barrier, "dates"), "barrier/dates");
    for (uint k = 0; smoothing > 0 && k < entry->contract->dates; k++)
        g_array_index(draft->dates, BarrierDate, entry->contract->first_date + k).steepness = 1 / smoothing;
}

static json_t *equal_weights(uint assets, double weight)
{
    json_t *weights = json_array();

    for (uint i = 0; i < assets; i++)
        json_array_append_new(weights, json_real(weight));
    return weights;
}

static void read_weights(Draft *draft, const Entry *entry)
{
    static const char *const underlyings[] = {"basket", "best_of", "worst_of", NULL};
    const uint n = draft->setup->assets;
    Contract *contract = entry->contract;

    contract->underlying = (uint)basket_choice(json_get_text(entry->fields, "underlying"), underlyings);
    json_set_default(entry->fields, "weights",
                     equal_weights(n, contract->underlying == UNDERLYING_BASKET ? 1.0 / n : 1));

    const json_t *weights = json_object_get(entry->fields, "weights");
    for (uint i = 0; i < n; i++) {
        const double weight = json_number_value(json_array_get(weights, i));

        draft_input(draft, INPUT_WEIGHT, (int)(n + entry->number), weight)->other = (int)i;
        contract->members[i / 32] |= (uint)(weight != 0) << (i % 32);
    }
    if (json_array_size(weights) != n)
        refuse(draft->err, pointer_of(draft, entry, "weights"),
               "must have one number for each asset, which is %u, got %zu", n, json_array_size(weights));
    else if (!contract->members[0] && !contract->members[1])
        refuse(draft->err, pointer_of(draft, entry, "weights"), "must not all be 0");
}

void draft_read_instruments(Draft *draft)
{
    static void (*const readers[])(Draft *, const Entry *) = {read_trade, read_barrier, read_weights};
    const json_t *list = json_object_get(draft->spec->params, "instruments");

    for (size_t kind = 0; kind < G_N_ELEMENTS(readers); kind++) {
        for (size_t m = 0; m < json_array_size(list); m++)
            readers[kind](draft,
                          &(Entry){m, json_array_get(list, m), &draft->trades[m], &draft->contracts[m]});
    }
}
