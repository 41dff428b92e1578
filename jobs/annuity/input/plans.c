#include "jobs/annuity/input/plans.h"

#include <string.h>

#include "base/json.h"
#include "base/spelling.h"
#include "jobs/annuity/plan_fields.h"
#include "jobs/annuity/riders.h"
#include "jobs/lib/remarks.h"

enum {
    MAX_PLANS = 1000
};

/* A lapse_cap up to this is likelier to be a rate than a factor. */
static const double LARGEST_LAPSE_RATE = 0.5;

/* The columns. PLAN_FIELDS follow these. */
enum {
    NAME,
    RIDER,
    FIRST_FIELD
};

const char *const PLAN_ALIASES[] = {"plan code",    "plan name",    "product",
                                    "product code", "product name", NULL};

/* A row */

static size_t column_of(const char *field)
{
    size_t i = 0;

    while (!g_str_equal(PLAN_FIELDS[i].name, field))
        i++;
    return FIRST_FIELD + i;
}

static RateLimits limits_of(const PlanField *field)
{
    return (RateLimits){.max = field->max, .max_bare = field->max_bare ? field->max_bare : field->max};
}

RateLimits plan_field_limits(const char *field)
{
    return limits_of(&PLAN_FIELDS[column_of(field) - FIRST_FIELD]);
}

static void read_field(Table *table, size_t column, const PlanField *field, Plan *plan)
{
    void *value = (char *)plan + field->offset;

    if (field->type == FIELD_NUMBER) {
        table_rate(table, column, limits_of(field), value);
    } else if (field->type == FIELD_WHOLE) {
        read_int(table, column, 0, (int)field->max, value);
    } else if (field->type == FIELD_CHOICE) {
        table_choice(table, column, field->choices, value);
    } else {
        bool flag = *(int *)value;
        table_flag(table, column, &flag);
        *(int *)value = flag;
    }
}

static Plan default_plan(int rider)
{
    Plan plan = DEFAULT_PLAN;

    plan.rider = rider;
    plan.traits = RIDERS[rider].traits;
    plan.rider_fee = RIDERS[rider].usual_fee;
    return plan;
}

static int read_rider(Table *table)
{
    const char *names[RIDER_COUNT + 1] = {0};
    int rider = 0;

    for (int i = 0; i < RIDER_COUNT; i++)
        names[i] = RIDERS[i].name;
    table_choice(table, RIDER, names, &rider);
    return rider;
}

/* The terms of a feature imply it. */
static void settle_features(Table *table, Plan *plan)
{
    const size_t death_benefit = column_of("death_benefit");
    const size_t credit_multiple = column_of("credit_multiple");
    const char *term = plan->death_ratchet           ? "death_ratchet"
                       : plan->death_rollup_rate > 0 ? "death_rollup_rate"
                                                     : NULL;

    if (term && !plan->death_benefit && !table_blank(table, death_benefit))
        table_refuse(table, death_benefit, "is false, but the plan has a %s; change one of them", term);
    plan->death_benefit |= term != NULL;
    if (!table_blank(table, credit_multiple) && !table_has(table, column_of("credit_year")))
        table_refuse(table, credit_multiple, "needs a credit_year, the anniversary at which it applies");
}

static void check_income(Table *table, const Plan *plan)
{
    const size_t income_rate = column_of("income_rate");

    if (plan->traits.annuitizes && table_blank(table, income_rate))
        table_refuse(table, income_rate,
                     "needs a value for a %s: the yearly income for each unit of the benefit base",
                     RIDERS[plan->rider].name);
    else if (!plan->traits.annuitizes && plan->income_rate > 0)
        table_refuse(table, income_rate, "is for a gmib, and this is a %s; a withdrawal_rate may be meant",
                     RIDERS[plan->rider].name);
}

/* Many systems write 0 for no limit, which here would undo the plan's other terms. */
static void check_limits(Table *table, const Plan *plan)
{
    const bool rises = plan->rollup_rate > 0 || plan->credit_year > 0 || plan->ratchet_months > 0 ||
                       plan->death_rollup_rate > 0 || plan->death_ratchet;

    if (plan->stop_age == 0 && rises)
        table_refuse(
            table, column_of("stop_age"),
            "is 0, so the plan's roll-ups and ratchets would never apply; leave it blank for no limit");
    if (plan->rollup_years == 0 && plan->rollup_rate > 0)
        table_refuse(table, column_of("rollup_years"),
                     "is 0, so the rollup_rate would never apply; write %d for no limit", MAX_AGE);
}

/* A basis may well state these bounds as lapse rates, such as 2% and 30%. */
static void check_lapse_bounds(Table *table, const Plan *plan, bool is_file)
{
    const bool is_crossed = plan->lapse_cap < plan->lapse_floor;

    if (is_crossed || (is_file && plan->lapse_cap <= LARGEST_LAPSE_RATE))
        table_refuse(table,
                     column_of(table_blank(table, column_of("lapse_cap")) ? "lapse_floor" : "lapse_cap"),
                     "keeps lapses between %g and %g times the base rate; lapse_floor and lapse_cap are "
                     "factors on that rate, and %s",
                     plan->lapse_floor, plan->lapse_cap,
                     is_crossed ? "the cap must be no less than the floor"
                                : "if so low a cap is meant, write the plans in the spec");
}

static Plan read_plan(const Draft *draft, Table *table)
{
    const bool is_file = spec_is_file(json_object_get(draft->spec->params, "plans"));
    Plan plan = default_plan(read_rider(table));

    for (size_t i = 0; i < PLAN_FIELD_COUNT; i++)
        read_field(table, FIRST_FIELD + i, &PLAN_FIELDS[i], &plan);
    settle_features(table, &plan);
    check_income(table, &plan);
    if (is_file)
        check_limits(table, &plan);
    if (plan.lapse_rate > 0 || draft_has(draft, "lapse_rates"))
        check_lapse_bounds(table, &plan, is_file);
    return plan;
}

/* The table */

static bool add_plan(Catalogue *catalogue, const char *name, Plan plan, PlanEntry entry)
{
    char *copy = g_strdup(name);

    g_ptr_array_add(catalogue->names, copy);
    g_array_append_val(catalogue->plans, plan);
    g_array_append_val(catalogue->entries, entry);
    catalogue->has_death_benefit |= plan.death_benefit;

    char *key = table_name_key(name);
    g_hash_table_insert(
        catalogue->by_key, key,
        GUINT_TO_POINTER(g_hash_table_contains(catalogue->by_key, key) ? 0 : catalogue->plans->len));
    return g_hash_table_insert(catalogue->places, copy, GUINT_TO_POINTER(catalogue->plans->len));
}

bool could_be_rider(const char *cell, const void *context G_GNUC_UNUSED)
{
    return g_regex_match_simple("\\b(g[a-z]{1,3}bl?|none)\\b", cell, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool is_choice(const char *cell, const void *choices)
{
    g_autofree char *word = g_ascii_strdown(cell, -1);

    word[strcspn(word, " ")] = '\0'; /* as in "Account value" */
    return g_strv_contains(choices, word);
}

static bool read_plans(Draft *draft, Catalogue *catalogue)
{
    const char *rider_header = json_get_text(json_object_get(draft->spec->params, "columns"), "rider");
    TableColumn columns[FIRST_FIELD + PLAN_FIELD_COUNT] = {
        {"plan", .aliases = PLAN_ALIASES},
        {"rider", .header = rider_header, .aliases = ALIASES("rider type")}};

    for (size_t i = 0; i < PLAN_FIELD_COUNT; i++)
        columns[FIRST_FIELD + i] = (TableColumn){PLAN_FIELDS[i].name, .hint = PLAN_FIELDS[i].hint};

    const TableLayout layout = {
        .columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_PLANS, .holds_terms = true};
    g_autoptr(Table) table = draft_open(draft, "plans", layout);
    if (!table)
        return false;

    catalogue->has_names = table_has(table, NAME);
    table_check_absence(table, RIDER, could_be_rider, NULL);
    for (size_t i = 0; i < PLAN_FIELD_COUNT; i++) {
        if (PLAN_FIELDS[i].choices)
            table_check_absence(table, FIRST_FIELD + i, is_choice, PLAN_FIELDS[i].choices);
    }
    while (table_next(table)) {
        const PlanEntry entry = {table_row(table),
                                 .has_withdrawal_rate = !table_blank(table, column_of("withdrawal_rate"))};
        const char *name = "default";

        table_text(table, NAME, &name);
        if (add_plan(catalogue, name, read_plan(draft, table), entry))
            continue;
        if (table_blank(table, NAME))
            table_refuse(table, NAME, "needs a value, since there are several plans");
        else
            table_refuse(table, NAME, "\"%.80s\" is the name of an earlier plan", name);
    }
    return table_finish(table);
}

/* Ratchets that fall in one step count as one. */
static void warn_of_lost_ratchets(Draft *draft, const Catalogue *catalogue)
{
    for (int i = 0; i < (int)catalogue->plans->len; i++) {
        const int months = catalogue_plan(catalogue, i)->ratchet_months;

        if (months > 0 && months < 12 / draft->steps_per_year) {
            remarks_warn(
                draft->job,
                "`steps_per_year` of %d leaves plan \"%.80s\" only %d of its %.3g ratchets a year, which "
                "understates its guarantee; 12 would keep them all.",
                draft->steps_per_year, catalogue_name(catalogue, i), draft->steps_per_year, 12.0 / months);
            return;
        }
    }
}

/* The catalogue */

/* The plan's place plus 1, or 0. Case and spacing do not matter, unless they alone tell two plans apart. */
static guint find_plan(const Catalogue *catalogue, const char *name)
{
    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(catalogue->places, name));
    g_autofree char *key = place ? NULL : table_name_key(name);

    return place ? place : GPOINTER_TO_UINT(g_hash_table_lookup(catalogue->by_key, key));
}

static bool names_a_plan(const char *cell, const void *catalogue)
{
    return find_plan(catalogue, cell) > 0;
}

Absence catalogue_check_absence(const Catalogue *catalogue, Table *table, size_t column)
{
    return table_check_absence(table, column, names_a_plan, catalogue);
}

const PlanEntry *catalogue_entry(const Catalogue *catalogue, int plan)
{
    return &g_array_index(catalogue->entries, PlanEntry, plan);
}

bool catalogue_lookup(const Catalogue *catalogue, Table *table, size_t column, int *plan)
{
    const char *name = NULL;

    if (!table_text(table, column, &name))
        return false;
    if (!name)
        return true;

    const guint place = find_plan(catalogue, name);
    if (place == 0)
        return table_refuse(table, column, "\"%.80s\" is not in `plans`, where the nearest is \"%.80s\"",
                            name, spelling_nearest(name, (const char *const *)catalogue->names->pdata));
    *plan = (int)place - 1;
    return true;
}

const Plan *catalogue_plan(const Catalogue *catalogue, int plan)
{
    return &g_array_index(catalogue->plans, Plan, plan);
}

const char *catalogue_name(const Catalogue *catalogue, int plan)
{
    return catalogue->names->pdata[plan];
}

double catalogue_withdrawal_rate(const Catalogue *catalogue, int plan, int age)
{
    const int locked_at = MAX(age, catalogue_plan(catalogue, plan)->income_age);

    return catalogue->withdrawal_rates[plan * AGES + MIN(locked_at, MAX_AGE)];
}

Catalogue *catalogue_read(Draft *draft)
{
    g_autoptr(Catalogue) catalogue = g_new0(Catalogue, 1);

    catalogue->plans = g_array_new(FALSE, FALSE, sizeof(Plan));
    catalogue->entries = g_array_new(FALSE, FALSE, sizeof(PlanEntry));
    catalogue->names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    catalogue->places = g_hash_table_new(g_str_hash, g_str_equal);
    catalogue->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!draft_has(draft, "plans"))
        add_plan(catalogue, "default", default_plan(0), (PlanEntry){0});
    else if (!read_plans(draft, catalogue))
        return NULL;
    warn_of_lost_ratchets(draft, catalogue);

    const size_t count = catalogue->plans->len;
    arrays_copy(draft->job, "plans", catalogue->plans->data, sizeof(Plan), count);
    arrays_add_texts(draft->job, "plan_names", (const char *const *)catalogue->names->pdata, count);
    return g_steal_pointer(&catalogue);
}

void catalogue_free(Catalogue *catalogue)
{
    if (!catalogue)
        return;
    g_array_unref(catalogue->plans);
    g_array_unref(catalogue->entries);
    g_hash_table_unref(catalogue->places);
    g_hash_table_unref(catalogue->by_key);
    g_ptr_array_unref(catalogue->names);
    g_free(catalogue);
}
