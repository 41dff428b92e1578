#include "jobs/annuity/input/policies/policy_columns.h"

#include <string.h>

#include "base/json.h"
#include "jobs/annuity/input/policies/policy_rules.h"
#include "jobs/annuity/plan_fields.h"
#include "jobs/lib/table/unread.h"

enum {
    MAX_POLICIES = 10000000,
    MAX_HOLDINGS = 1 << 28,
};

#define AS_RATE "( (rate|pct|percent\\w*)|(?= ?\\(?%))"

/* The guarantees' amounts may be one column of the file. Cells alone cannot point to the columns with hints.
 */
static const TableColumn COLUMNS[POLICY_FUNDS] = {
    [POLICY_ID] = {"id", .aliases = ALIASES("policy no", "policy no.", "policy number", "policy id",
                                            "policy #", "contract no", "contract number", "contract id")},
    [POLICY_PLAN] = {"plan", .aliases = PLAN_ALIASES},
    [POLICY_COUNT] = {"count", .aliases = ALIASES("policy count"),
                      .hint = "count|cnt|lives|contracts|policies|pols|in.?force|weight|scale|scaling|"
                              "multiplier|units|survivor.?ship|^n$"},
    [POLICY_SEX] = {"sex", .aliases = ALIASES("gender")},
    [POLICY_QUALIFIED] = {"qualified", .aliases = ALIASES("tax qualified")},
    [POLICY_TERM_YEARS] = {"term_years", .hint = "term|maturity"},
    [POLICY_PREMIUM] = {"premium", .may_share = true, .aliases = ALIASES("single premium")},
    [POLICY_BENEFIT_BASE] = {"benefit_base", .may_share = true},
    [POLICY_BALANCE] = {.name = "balance"},
    [POLICY_DEATH_BASE] = {"death_base", .may_share = true, .aliases = ALIASES("death benefit base")},
    [POLICY_WITHDRAWAL_AGE] = {"withdrawal_age",
                               .hint =
                                   "(withdrawal|wd|income|election)\\b.*\\b(age|start(ed)?|date|flag|phase)|"
                                   "withdrawing|in (payout|withdrawal)|"
                                   "(age|first)\\b.*\\b(withdrawal|wd|income|election)"},
    [POLICY_UTILIZATION] = {"utilization", .aliases = ALIASES("utilisation"), .hint = "util\\w*"},
    [POLICY_ACCOUNT_VALUE] = {"account_value", .has_stand_in = true},
    [POLICY_ISSUE_DATE] = {"issue_date", .aliases = ALIASES("policy date", "contract date", "date of issue")},
    [POLICY_DURATION_MONTHS] = {"duration_months", .has_stand_in = true},
    [POLICY_ISSUE_AGE] = {"issue_age", .has_stand_in = true, .aliases = ALIASES("age at issue")},
    [POLICY_BIRTH_DATE] = {"birth_date", .has_stand_in = true, .aliases = ALIASES("date of birth", "dob")},
    [POLICY_AGE] = {"age", .has_stand_in = true, .aliases = ALIASES("attained age", "current age")},
    [POLICY_MATURITY_DATE] = {"maturity_date", .has_stand_in = true},
    [POLICY_BASE_FEE] = {"base_fee", .has_stand_in = true,
                         .hint = "(m ?& ?e|me|base|contract) (fee|charge)( rate| pct)?$|^m ?& ?e$"},
    [POLICY_RIDER_FEE] = {"rider_fee", .has_stand_in = true,
                          .hint = "(rider|guarantee|g[lm]\\w\\w+) (fee|charge)( rate| pct)?$"},
    /* A free withdrawal escapes the surrender charge, and a premium bonus goes to the account. */
    [POLICY_WITHDRAWAL_RATE] = {"withdrawal_rate", .has_stand_in = true,
                                .hint =
                                    "(?<!free |free partial )(withdrawal|wd|payout|gawa)" AS_RATE "|mawp"},
    [POLICY_ROLLUP_RATE] = {"rollup_rate", .has_stand_in = true,
                            .hint = "^roll.?up$|(?<!premium |payment |purchase )(roll.?up|bonus)" AS_RATE},
};

void policy_columns_clear(PolicyColumns *columns)
{
    for (int fund = 0; fund < MAX_HELD_FUNDS; fund++)
        g_free(columns->fund_headers[fund]);
}

static bool declare(Draft *draft, const Catalogue *catalogue, PolicyColumns *own)
{
    g_autofree const char **funds = arrays_get_texts(draft->job, "held_names");
    json_t *mapping = json_object_get(draft->spec->params, "columns");
    const char *names[1 + POLICY_FUNDS + MAX_HELD_FUNDS + 1] = {"rider"}; /* which is for the plans */

    memcpy(own->columns, COLUMNS, sizeof COLUMNS);
    if (!catalogue->has_names) /* Then a product's name has nothing to refer to. */
        own->columns[POLICY_PLAN].aliases = NULL;
    for (int fund = 0; funds[fund]; fund++) {
        own->fund_headers[fund] = g_strconcat("fund_", funds[fund], NULL);
        own->fund_aliases[fund][0] = funds[fund];
        own->columns[POLICY_FUNDS + fund] =
            (TableColumn){own->fund_headers[fund], .aliases = own->fund_aliases[fund]};
    }
    for (int i = 0; i < POLICY_FUNDS + draft->settings->generator.held_funds; i++) {
        names[1 + i] = own->columns[i].name;
        own->columns[i].header = json_get_text(mapping, own->columns[i].name);
    }
    return draft_check_mapping(draft, mapping, "/params/columns", names);
}

/* One fault for a column that is missing says more than one for each of its rows. */
static bool check_needed(Table *table, const Catalogue *catalogue, int funds)
{
    const bool has_start = table_has(table, POLICY_ISSUE_DATE) || table_has(table, POLICY_DURATION_MONTHS);
    const bool dated = table_has(table, POLICY_BIRTH_DATE) && has_start;
    bool has_account = table_has(table, POLICY_ACCOUNT_VALUE);
    bool valid = true;

    for (int fund = 0; fund < funds; fund++)
        has_account |= table_has(table, POLICY_FUNDS + fund);
    if (!has_account)
        valid =
            table_refuse(table, POLICY_ACCOUNT_VALUE,
                         "is missing, and so is a column for each fund, such as %.80s; `columns` can give "
                         "the file's own header",
                         table_header(table, POLICY_FUNDS));
    if (!dated && !table_has(table, POLICY_ISSUE_AGE) && !table_has(table, POLICY_AGE))
        valid = table_refuse(table, POLICY_ISSUE_AGE,
                             "is missing, and so are age, and birth_date with issue_date; `columns` can give "
                             "the file's own header");
    if (catalogue->plans->len > 1 && !table_has(table, POLICY_PLAN)) {
        if (catalogue_check_absence(catalogue, table, POLICY_PLAN) != ABSENCE_REFUSED)
            table_refuse(table, POLICY_PLAN,
                         "is missing, and there are %u plans; `columns` can give the file's own header",
                         catalogue->plans->len);
        valid = false;
    }
    return valid;
}

/* A rider's name beside the plan's is only a description. */
static bool names_plan_field(const Table *table, const char *header)
{
    g_autofree char *key = table_name_key(header);
    bool found = g_str_equal(key, "rider") && !table_has(table, POLICY_PLAN);

    for (size_t i = 0; i < PLAN_FIELD_COUNT; i++) {
        g_autofree char *field = table_name_key(PLAN_FIELDS[i].name);
        found |= g_str_equal(key, field) && PLAN_FIELDS[i].type == FIELD_NUMBER;
    }
    return found;
}

/* With a map, a row of `funds` is an index, which no policy can hold. */
static bool names_index(const Draft *draft, const char *header)
{
    g_autofree const char **indices = arrays_get_texts(draft->job, "fund_names");
    g_autofree char *key = table_name_key(header);
    bool found = false;

    for (int i = 0; draft_has(draft, "fund_map") && indices[i]; i++) {
        g_autofree char *index = table_name_key(indices[i]);
        found |= g_str_equal(key, index);
    }
    return found;
}

/* Columns that look as if they count, and would not. */
static bool check_unread(const Draft *draft, Table *table, size_t first_unread)
{
    const char *fund_table = draft_has(draft, "fund_map") ? "fund_map" : "funds";
    bool valid = true;

    for (size_t i = first_unread; i < table_width(table); i++) {
        const char *header = table_header(table, i);
        const bool is_fund = g_ascii_strncasecmp(header, "fund", 4) == 0 && !g_ascii_islower(header[4]);

        if (table_ignores(table, i))
            continue;
        if ((is_fund || names_index(draft, header)) && table_unread_holds(table, i, cell_is_number, NULL))
            valid = table_refuse(table, i,
                                 "holds numbers, but names no fund; add the fund to `%s`, or list the "
                                 "column in ignore_columns",
                                 fund_table);
        else if (names_plan_field(table, header) && table_unread_holds(table, i, cell_is_anything, NULL))
            valid = table_refuse(table, i,
                                 "is read only from `plans`; give each of its values a plan, or list the "
                                 "column in ignore_columns");
    }
    return valid;
}

static bool names_rider(const char *cell, const void *context)
{
    return g_ascii_strcasecmp(cell, "none") != 0 && could_be_rider(cell, context);
}

/* With no `plans`, every policy gets the default plan, whatever the file says it has. */
static bool check_riders(Table *table, size_t first_unread)
{
    for (size_t i = first_unread; i < table_width(table); i++) {
        if (!table_ignores(table, i) && table_unread_holds(table, i, names_rider, NULL))
            return table_refuse(
                table, i,
                "names riders, but with no `plans` every policy is a gmwbl on default terms; give "
                "`plans`, or list the column in ignore_columns");
    }
    return true;
}

/* A column that the file gives in another form has not taken its default. */
static void note_stand_ins(const Table *table, TableColumn *columns, int funds)
{
    const bool has_start = table_has(table, POLICY_ISSUE_DATE) || table_has(table, POLICY_DURATION_MONTHS);

    columns[POLICY_ISSUE_DATE].has_stand_in = has_start;
    columns[POLICY_TERM_YEARS].has_stand_in = table_has(table, POLICY_MATURITY_DATE);
    columns[POLICY_FUNDS].has_stand_in = funds == 1;
}

Table *policy_table_open(Draft *draft, const Catalogue *catalogue, PolicyColumns *columns)
{
    const int funds = draft->settings->generator.held_funds;
    const TableLayout layout = {
        .columns = columns->columns,
        .count = POLICY_FUNDS + funds,
        .max_rows = MIN(MAX_POLICIES, MAX_HOLDINGS / funds),
        .date_order = json_get_text(draft->spec->params, "date_order"),
        .date_setting = "date_order",
        .judges_totals = true,
        .may_ignore_ours = true,
        .rules = policy_rules,
        .today = draft->valuation,
        .plan = draft->job,
    };
    g_autoptr(Table) table =
        declare(draft, catalogue, columns) ? draft_open(draft, "policies", layout) : NULL;
    if (!table)
        return NULL;
    note_stand_ins(table, columns->columns, funds);

    const bool has_needed = check_needed(table, catalogue, funds);
    const bool misses_nothing = check_unread(draft, table, layout.count) &&
                                (draft_has(draft, "plans") || check_riders(table, layout.count));
    return has_needed && misses_nothing ? g_steal_pointer(&table) : NULL;
}
