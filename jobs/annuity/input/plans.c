#include "jobs/annuity/input/plans.h"

#include <math.h>

#include "base/spelling.h"
#include "jobs/annuity/plan_fields.h"
#include "jobs/annuity/riders.h"

enum {
    MAX_PLANS = 1000,
    MAX_BAND_ROWS = 100000
};

/* Plans */

static void read_field(Table *table, size_t column, const PlanField *field, Plan *plan)
{
    void *value = (char *)plan + field->offset;

    if (field->type == FIELD_NUMBER) {
        table_number_in(table, column, 0, field->max, value);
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

static int read_rider(Table *table, size_t column)
{
    const char *names[RIDER_COUNT + 1] = {0};
    int rider = 0;

    for (int i = 0; i < RIDER_COUNT; i++)
        names[i] = RIDERS[i].name;
    table_choice(table, column, names, &rider);
    return rider;
}

static bool add_plan(Catalogue *catalogue, const char *name, Plan plan, size_t row)
{
    char *copy = g_strdup(name);

    g_ptr_array_add(catalogue->names, copy);
    g_array_append_val(catalogue->plans, plan);
    g_array_append_val(catalogue->rows, row);
    return g_hash_table_insert(catalogue->places, copy, GUINT_TO_POINTER(catalogue->plans->len));
}

static bool read_plans(Draft *draft, Catalogue *catalogue)
{
    if (!draft_has(draft, "plans"))
        return add_plan(catalogue, "default", default_plan(0), 0);

    TableColumn columns[2 + PLAN_FIELD_COUNT] = {{.name = "plan"}, {.name = "rider"}};
    for (size_t i = 0; i < PLAN_FIELD_COUNT; i++)
        columns[2 + i].name = PLAN_FIELDS[i].name;

    const TableLayout layout = {.columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_PLANS};
    g_autoptr(Table) table = draft_open(draft, "plans", &layout);
    while (table && table_next(table)) {
        const char *name = "default";
        Plan plan = default_plan(read_rider(table, 1));

        table_text(table, 0, &name);
        for (size_t i = 0; i < PLAN_FIELD_COUNT; i++)
            read_field(table, 2 + i, &PLAN_FIELDS[i], &plan);
        if (!add_plan(catalogue, name, plan, table_row(table)))
            table_refuse(table, 0, "\"%.80s\" is the name of an earlier plan", name);
    }
    return table && table_finish(table);
}

bool catalogue_lookup(const Catalogue *catalogue, Table *table, size_t column, int *plan)
{
    const char *name = NULL;

    if (!table_text(table, column, &name))
        return false;
    if (!name)
        return true;

    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(catalogue->places, name));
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

/* Rates in bands of age or policy year */

/* The rate that begins at each age or year, or NAN. */
typedef struct Bands {
    double from[AGES];
    bool any;
} Bands;

/* Gives Bands for each plan, and after them those of the rows that name no plan. */
static Bands *read_bands(Draft *draft, const Catalogue *catalogue, const char *name, const char *from_column)
{
    enum {
        PLAN,
        FROM,
        RATE
    };
    const TableColumn columns[] = {
        {.name = "plan"}, {.name = from_column, .required = true}, {.name = "rate", .required = true}};
    const TableLayout layout = {
        .columns = columns, .count = 3, .max_rows = MAX_BAND_ROWS, .may_be_empty = true};
    const int shared = (int)catalogue->plans->len;
    g_autofree Bands *bands = g_new0(Bands, shared + 1);

    for (int plan = 0; plan <= shared; plan++) {
        for (int from = 0; from < AGES; from++)
            bands[plan].from[from] = NAN;
    }
    if (!draft_has(draft, name))
        return g_steal_pointer(&bands);

    g_autoptr(Table) table = draft_open(draft, name, &layout);
    while (table && table_next(table)) {
        int plan = shared;
        int from = 0;

        if (!catalogue_lookup(catalogue, table, PLAN, &plan) || !read_int(table, FROM, 0, MAX_AGE, &from))
            continue;
        if (!isnan(bands[plan].from[from]))
            table_refuse(table, FROM, "an earlier row gives this plan a rate from %d", from);
        table_number_in(table, RATE, 0, 1, &bands[plan].from[from]);
        bands[plan].any = true;
    }
    return table && table_finish(table) ? g_steal_pointer(&bands) : NULL;
}

/* Writes the rate that applies at each age or year. */
static void spread_bands(const Bands *own, const Bands *shared, double rate, double rates[AGES])
{
    const Bands *bands = own->any ? own : shared;

    for (int from = 0; from < AGES; from++) {
        if (!isnan(bands->from[from]))
            rate = bands->from[from];
        rates[from] = rate;
    }
}

static bool read_rates(Draft *draft, Catalogue *catalogue)
{
    const size_t count = catalogue->plans->len;
    g_autofree Bands *withdrawals = read_bands(draft, catalogue, "withdrawal_rates", "from_age");
    g_autofree Bands *lapses = read_bands(draft, catalogue, "lapse_rates", "from_year");

    if (!withdrawals || !lapses)
        return false;

    double *yearly = ARRAYS_ADD(draft->job, "yearly_lapse_rates", double, count *AGES);
    double *by_step = ARRAYS_ADD(draft->job, "lapse_rates", double, count *AGES);
    catalogue->withdrawal_rates = ARRAYS_ADD(draft->job, "withdrawal_rates", double, count *AGES);
    for (size_t i = 0; i < count; i++) {
        const Plan *plan = catalogue_plan(catalogue, (int)i);
        double from_first_year[AGES];

        spread_bands(&withdrawals[i], &withdrawals[count], plan->withdrawal_rate,
                     catalogue->withdrawal_rates + i * AGES);
        spread_bands(&lapses[i], &lapses[count], plan->lapse_rate, from_first_year);

        /* The table counts policy years from 1, and the kernels from 0. */
        for (size_t year = 0; year < MAX_AGE; year++) {
            yearly[i * AGES + year] = from_first_year[year + 1];
            by_step[i * AGES + year] = step_rate(from_first_year[year + 1], draft->steps_per_year);
        }
    }
    return true;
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
    catalogue->rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    catalogue->names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    catalogue->places = g_hash_table_new(g_str_hash, g_str_equal);
    if (!read_plans(draft, catalogue) || !read_rates(draft, catalogue))
        return NULL;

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
    g_array_unref(catalogue->rows);
    g_hash_table_unref(catalogue->places);
    g_ptr_array_unref(catalogue->names);
    g_free(catalogue);
}
