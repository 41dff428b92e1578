/* The spec's instruments. */
#include "base/json.h"
#include "jobs/basket/input/schedules.h"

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

static bool is_script(const Entry *entry)
{
    return json_text_is(entry->fields, "payoff", "script");
}

static bool require(Draft *draft, const Entry *entry, const char *field)
{
    return json_object_get(entry->fields, field) ||
           refuse(draft->err, pointer_of(draft, entry, field), "is required");
}

static void forbid(Draft *draft, const Entry *entry, const char *const *fields, const char *reason)
{
    for (; *fields; fields++) {
        if (json_object_get(entry->fields, *fields))
            refuse(draft->err, pointer_of(draft, entry, *fields), "%s", reason);
    }
}

static void read_maturity(Draft *draft, const Entry *entry)
{
    const json_t *value = json_object_get(entry->fields, "maturity");
    double time = MAX_MATURITY;

    if (value && schedule_read_time(draft, value, pointer_of(draft, entry, "maturity"), &time) && time < 0)
        refuse(draft->err, pointer_of(draft, entry, "maturity"),
               "%s is before the valuation_date; leave a trade that has ended out of the book",
               json_string_value(value));
    entry->trade->maturity = time >= 0 && time < MAX_MATURITY ? time : MAX_MATURITY;
}

static uint read_schedule(Draft *draft, const Entry *entry, const json_t *value, const char *field,
                          const char *if_past)
{
    return schedule_read(draft, value,
                         (ScheduleRules){pointer_of(draft, entry, field), entry->trade->maturity, if_past});
}

/* Its source and inputs are read once the market has been. It may look at any asset. */
static void read_script(Draft *draft, const Entry *entry)
{
    static const char reason[] = "is not for a script, whose source and inputs hold all its terms";
    const json_t *dates = json_object_get(entry->fields, "dates");
    Contract *contract = entry->contract;

    forbid(draft, entry,
           (const char *[]){"strike", "asset", "weights", "past_fixings", "smoothing", "barrier", NULL},
           reason);
    if (json_get_integer(entry->fields, "fixings") != 1)
        refuse(draft->err, pointer_of(draft, entry, "fixings"), "is not for a script; give its dates");
    if (!json_text_is(entry->fields, "underlying", "basket"))
        refuse(draft->err, pointer_of(draft, entry, "underlying"), reason);
    require(draft, entry, "source");
    contract->script = 0;
    contract->members[0] = contract->members[1] = G_MAXUINT;
    draft->setup->has_scripts = true;
    if (!require(draft, entry, "dates") ||
        ((json_is_integer(dates) || json_text_is(entry->fields, "dates", "daily")) &&
         !require(draft, entry, "maturity")))
        return;

    const size_t faults = error_count(draft->err);
    contract->first_fixing = draft->observed->len;
    contract->fixings = read_schedule(draft, entry, dates, "dates",
                                      "leave it out, and give the script what was fixed then as an input");
    if (contract->fixings == 0 && error_count(draft->err) == faults)
        refuse(draft->err, pointer_of(draft, entry, "dates"), "has no date up to the maturity");
    entry->trade->maturity = draft_last_date(draft, (uint)entry->number);
}

static void read_payoff(Draft *draft, const Entry *entry)
{
    const char *payoff = json_get_text(entry->fields, "payoff");
    const double strike = json_get_number(entry->fields, "strike");

    entry->trade->strike = draft->inputs->len;
    draft_input(draft, INPUT_STRIKE, (int)(draft->setup->assets + entry->number), strike);
    entry->trade->side = g_str_has_suffix(payoff, "call") ? 1 : -1;
    entry->contract->is_digital = g_str_has_prefix(payoff, "digital");
    entry->trade->width = json_get_number(entry->fields, "smoothing");
    entry->contract->has_ramp = entry->trade->width > 0;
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

    entry->contract->first_fixing = draft->observed->len;

    const size_t faults = error_count(draft->err);
    entry->contract->fixings =
        read_schedule(draft, entry, fixings, "fixings", "leave it out, and give its value in past_fixings");
    if (json_array_size(past) + entry->contract->fixings == 0 && error_count(draft->err) == faults)
        refuse(draft->err, pointer_of(draft, entry, "fixings"),
               "must have at least one time, unless the instrument has past_fixings");
}

static void read_trade(Draft *draft, const Entry *entry)
{
    Trade *trade = entry->trade;

    entry->contract->script = NO_SCRIPT;
    entry->contract->fixing_date = NO_DATE;
    read_maturity(draft, entry);
    trade->quantity = json_get_number(entry->fields, "quantity");
    trade->target = json_get_number(entry->fields, "target");
    trade->target_weight = json_get_number(entry->fields, "target_weight");
    if (draft->setup->objective == OBJECTIVE_LEAST_SQUARES && !json_object_get(entry->fields, "target"))
        refuse(draft->err, pointer_of(draft, entry, "target"),
               "is required for the objective \"least_squares\"");

    if (is_script(entry)) {
        read_script(draft, entry);
        return;
    }
    forbid(draft, entry, (const char *[]){"source", "inputs", "dates", NULL},
           "is only for the payoff \"script\"");
    require(draft, entry, "strike");
    require(draft, entry, "maturity");
    read_payoff(draft, entry);
    read_fixings(draft, entry);
}

static void read_barrier(Draft *draft, const Entry *entry)
{
    json_t *barrier = json_object_get(entry->fields, "barrier");

    if (!barrier || is_script(entry))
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
    entry->contract->is_continuous = json_text_is(barrier, "dates", "continuous");
    trade->rebate = json_get_number(barrier, "rebate");
    draft->setup->has_rebates |= trade->rebate != 0;
    if (entry->contract->is_continuous && smoothing > 0)
        refuse(draft->err, pointer_of(draft, entry, "barrier/smoothing"),
               "is not for a continuous barrier; for an overhedge, move its level");
    if (entry->contract->is_continuous)
        return;
    entry->contract->first_date = draft->observed->len;
    entry->contract->dates =
        read_schedule(draft, entry, json_object_get(barrier, "dates"), "barrier/dates",
                      json_object_get(barrier, "hit")
                          ? NULL
                          : "set hit to say whether the barrier was hit on the dates that are past");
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

static json_t *weights_of_asset(Draft *draft, const Entry *entry, const char *name)
{
    const uint n = draft->setup->assets;
    json_t *weights = equal_weights(n, 0);
    uint asset = 0;

    while (asset < n && !g_str_equal(draft_asset_name(draft, asset), name))
        asset++;
    if (asset == n)
        refuse(draft->err, pointer_of(draft, entry, "asset"),
               "\"%.40s\" is not the name of an asset; the first is \"%s\"", name,
               draft_asset_name(draft, 0));
    forbid(draft, entry, (const char *[]){"weights", NULL}, "cannot be given together with asset");
    json_array_set_new(weights, asset < n ? asset : 0, json_real(1));
    return weights;
}

/* A bridge ends before its step's dividend, so one at the maturity needs a date as well. */
static void watch_one_asset(Draft *draft, const Entry *entry)
{
    Contract *contract = entry->contract;
    json_auto_t *at_maturity = json_integer(1);

    if (contract->asset == NO_ASSET) {
        refuse(draft->err, pointer_of(draft, entry, "barrier/dates"),
               "can be \"continuous\" only on one asset; name it as `asset`, or watch the barrier \"daily\"");
        return;
    }
    contract->first_date = draft->observed->len;
    if (draft_pays_dividend_at(draft, contract->asset, entry->trade->maturity))
        contract->dates = read_schedule(draft, entry, at_maturity, "barrier/dates", NULL);
}

static void read_weights(Draft *draft, const Entry *entry)
{
    static const char *const underlyings[] = {"basket", "best_of", "worst_of", NULL};
    const uint n = draft->setup->assets;
    const char *asset = json_get_text(entry->fields, "asset");
    Contract *contract = entry->contract;

    if (is_script(entry))
        return;
    contract->underlying = (uint)basket_choice(json_get_text(entry->fields, "underlying"), underlyings);
    if (!asset)
        json_set_default(entry->fields, "weights",
                         equal_weights(n, contract->underlying == UNDERLYING_BASKET ? 1.0 / n : 1));

    json_auto_t *weights = asset ? weights_of_asset(draft, entry, asset)
                                 : json_incref(json_object_get(entry->fields, "weights"));
    entry->trade->weights = draft->inputs->len;
    for (uint i = 0; i < n; i++) {
        const double weight = json_number_value(json_array_get(weights, i));

        draft_input(draft, INPUT_WEIGHT, (int)(n + entry->number), weight)->other = (int)i;
        if (weight != 0)
            contract->asset = contract->members[0] || contract->members[1] ? NO_ASSET : i;
        contract->members[i / 32] |= (uint)(weight != 0) << (i % 32);
    }
    contract->is_single = contract->asset != NO_ASSET;
    if (json_array_size(weights) != n)
        refuse(draft->err, pointer_of(draft, entry, "weights"),
               "must have one number for each asset, which is %u, got %zu", n, json_array_size(weights));
    else if (!contract->members[0] && !contract->members[1])
        refuse(draft->err, pointer_of(draft, entry, "weights"), "must not all be 0");
    else if (contract->is_continuous)
        watch_one_asset(draft, entry);
}

void draft_read_instruments(Draft *draft)
{
    static void (*const readers[])(Draft *, const Entry *) = {read_trade, read_barrier, read_weights};
    const json_t *list = draft->instrument_list.members;

    for (size_t kind = 0; kind < G_N_ELEMENTS(readers); kind++) {
        for (size_t m = 0; m < json_array_size(list); m++)
            readers[kind](draft,
                          &(Entry){m, json_array_get(list, m), &draft->trades[m], &draft->contracts[m]});
    }
}
