#include "jobs/annuity/input/stresses.h"

#include <math.h>

#include "jobs/annuity/input/stress_factors.h"
#include "jobs/annuity/shifts.h"
#include "jobs/lib/remarks.h"
#include "jobs/lib/table/unread.h"

enum {
    MAX_STRESSES = 256
};

static const RateLimits VALUE_LIMITS = {.min = -1, .max = 10, .max_bare = 1};
static const RateLimits RATE_LIMITS = {.min = -1, .max = 1, .max_bare = 0.2};
static const RateLimits VOLATILITY_LIMITS = {.min = -2, .max = 2, .max_bare = 0.99};

/* Death rates are seldom stressed by over half. So 0.1 is likelier to be a change, and 85% is a factor. */
static const double LEAST_LIKELY_MORTALITY = 0.5;
static const double LEAST_CLEAR_MORTALITY = 0.51;

/* A column for each fund follows these. */
enum {
    NAME,
    FUNDS,
    RATE,
    VOLATILITY,
    MORTALITY,
    LAPSE,
    FIRST_FUND
};

/* Blanks filled with 0 suit every column but the factors. */
static void warn_of_factors(Draft *draft, const char *name, const Shift *shift)
{
    const double mortality = 1 + shift->mortality;

    if (mortality < LEAST_LIKELY_MORTALITY)
        remarks_warn(
            draft->job,
            "The stress \"%.80s\" leaves %.10g%% of the death rates, since `mortality` is a factor. If "
            "a change of %.10g%% was meant, write %.10g.",
            name, 100 * mortality, 100 * mortality, 1 + mortality);
    if (shift->lapse == -1 && shift_moves_economy(shift))
        remarks_warn(draft->job,
                     "The stress \"%.80s\" also ends all lapses, since `lapse` is a factor. If no change was "
                     "meant, write 1.",
                     name);
}

/* Below 0 a volatility would rise again, with its correlations turned round. */
static void check_volatility(Draft *draft, Table *table, const char *const *names, double shift)
{
    const Fund *funds = ARRAYS_GET(draft->job, "funds", Fund);
    const int last_regime = draft->settings->generator.switching;

    for (int i = 0; names[i]; i++) {
        const double least = MIN(funds[i].volatility[0], funds[i].volatility[last_regime]);

        if (least + shift < -1e-12) {
            table_refuse(table, VOLATILITY, "would take the volatility of \"%.80s\" from %g to below 0",
                         names[i], least);
            return;
        }
    }
}

static Shift read_row(Draft *draft, Table *table, const char *const *funds)
{
    Shift shift = {0};

    table_rate(table, FUNDS, VALUE_LIMITS, &shift.funds);
    for (int i = 0; funds[i]; i++)
        table_rate(table, FIRST_FUND + i, VALUE_LIMITS, &shift.by_fund[i]);
    table_rate(table, RATE, RATE_LIMITS, &shift.rate);
    table_rate(table, VOLATILITY, VOLATILITY_LIMITS, &shift.volatility);

    if (draft->settings->source != SOURCE_FILE)
        check_volatility(draft, table, funds, shift.volatility);
    else if (shift_moves_market(&shift))
        table_refuse(table, shift.rate != 0 ? RATE : VOLATILITY,
                     "needs built-in scenarios, since a file's cannot be moved");
    return shift;
}

/* As "Equities down 30%" and "rates -100bp" do. "Lapse rates down" is not about interest. */
static bool is_named_a_fall(const char *subject, const char *name)
{
    g_autofree char *pattern = g_strdup_printf(
        "(^|[,;&+] *|and )(%s)([ _:]+-\\d|[ _:]*(down|falls?|drops?|crash)(?![a-z]))", subject);

    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

/* A table may give the size of each shock, and leave its direction to the name. */
static void check_direction(Table *table, size_t column, double shock, const char *subject, const char *name)
{
    if (shock > 0 && is_named_a_fall(subject, name))
        table_refuse(table, column,
                     "is a rise, though \"%.80s\" says a fall; write a fall as a negative change, such as "
                     "-%.10g%%, or rename the stress",
                     name, 100 * shock);
}

/* Bonds may well rise as equities fall. */
static void check_directions(Table *table, const Shift *shift, size_t funds, const char *name)
{
    static const char equities[] = "equit(y|ies)|(equity |stock )?markets?|stocks?|funds?";
    bool some_fall = shift->funds < 0;

    for (size_t i = 0; i < funds; i++)
        some_fall |= shift->by_fund[i] < 0;
    check_direction(table, RATE, shift->rate, "(interest )?rates?|interest", name);
    if (some_fall)
        return;
    check_direction(table, FUNDS, shift->funds, equities, name);
    for (size_t i = 0; i < funds; i++)
        check_direction(table, FIRST_FUND + i, shift->by_fund[i], equities, name);
}

/* A number, perhaps with a direction or a unit, as in "down 30%" or "100bp". A description says more. */
static bool could_be_shock(const char *cell)
{
    static const char pattern[] =
        "^(up|down|x)?\\W*\\d[\\d.,]*\\W*(bps?|basis points?|pts?|points?|pp|x)? ?(up|down)?$";
    const double number = number_reading(cell);

    return isnan(number) ? g_regex_match_simple(pattern, cell, G_REGEX_RAW | G_REGEX_CASELESS, 0)
                         : number != 0;
}

/* A shock under any other header would leave its stress too mild. `is_noted` is by column. */
static void check_unread(Draft *draft, Table *table, size_t first_unread, bool *is_noted)
{
    const bool ignores_all = json_is_true(json_object_get(draft->spec->params, "ignore_columns"));

    for (size_t i = first_unread; i < table_width(table); i++) {
        if (is_noted[i] || !could_be_shock(table_peek(table, i)))
            continue;
        is_noted[i] = true;
        if (ignores_all)
            remarks_warn(draft->job,
                         "The column \"%.80s\" of `stresses` is ignored, so it shocks nothing. Rename it, or "
                         "list the ignored columns by name.",
                         table_header(table, i));
        else if (!table_ignores(table, i))
            table_refuse_at(
                table, 0, i,
                "is not one of funds, rate, volatility, mortality, lapse, or fund_NAME for a row of "
                "`funds`; rename it, or list it in ignore_columns");
    }
}

static void read_rows(Draft *draft, Table *table, const char *const *funds, GArray *shifts, GPtrArray *names)
{
    g_autofree bool *is_noted = g_new0(bool, table_width(table));
    FactorColumn mortality = {MORTALITY, "mortality|deaths?", .least_clear = LEAST_CLEAR_MORTALITY};
    FactorColumn lapse = {LAPSE, "lapses?|surrenders?", .least_clear = 1};

    while (table_next(table)) {
        const char *name = "";

        if (table_text(table, NAME, &name) &&
            g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            table_refuse(table, NAME, "\"%.80s\" is the name of an earlier stress", name);
        g_ptr_array_add(names, g_strdup(name));

        Shift shift = read_row(draft, table, funds);
        shift.mortality = factor_read(&mortality, table, name);
        shift.lapse = factor_read(&lapse, table, name);
        g_array_append_val(shifts, shift);
        check_directions(table, &shift, g_strv_length((char **)funds), name);
        warn_of_factors(draft, name, &shift);
        check_unread(draft, table, FIRST_FUND + g_strv_length((char **)funds), is_noted);
    }
    factors_finish(&mortality, table);
    factors_finish(&lapse, table);
}

static bool read_table(Draft *draft, GArray *shifts, GPtrArray *names)
{
    g_autofree const char **funds = arrays_get_texts(draft->job, "fund_names");
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    TableColumn columns[FIRST_FUND + MAX_FUNDS] = {
        [NAME] = {"name", .required = true, .aliases = ALIASES("stress", "stress name", "label")},
        [FUNDS] = {.name = "funds"},
        [RATE] = {"rate", .aliases = ALIASES("rates")},
        [VOLATILITY] = {"volatility", .aliases = ALIASES("vol")},
        [MORTALITY] = {.name = "mortality"},
        [LAPSE] = {"lapse", .aliases = ALIASES("lapses")},
    };

    if (!draft_check_fund_names(draft, ALIASES("s"), "`stresses`, where fund_s would be `funds`"))
        return false;
    for (int i = 0; funds[i]; i++) {
        g_ptr_array_add(headers, g_strconcat("fund_", funds[i], NULL));
        columns[FIRST_FUND + i].name = headers->pdata[i];
    }

    const TableLayout layout = {.columns = columns,
                                .count = FIRST_FUND + headers->len,
                                .max_rows = MAX_STRESSES,
                                .may_be_empty = true};
    g_autoptr(Table) table = draft_open(draft, "stresses", layout);
    if (!table)
        return false;
    read_rows(draft, table, funds, shifts, names);
    return table_finish(table);
}

bool stresses_read(Draft *draft)
{
    GArray *shifts = g_array_new(FALSE, FALSE, sizeof(Shift));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const bool valid = !draft_has(draft, "stresses") || read_table(draft, shifts, names);

    draft_take(draft, "stresses", shifts);
    arrays_add_texts(draft->job, "stress_names", (const char *const *)names->pdata, names->len);
    return valid;
}
