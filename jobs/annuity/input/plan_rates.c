#include "jobs/annuity/input/plan_rates.h"

#include <math.h>

enum {
    MAX_BAND_ROWS = 100000
};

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
    const TableColumn columns[] = {{.name = "plan", .aliases = PLAN_ALIASES},
                                   {.name = from_column, .required = true},
                                   {.name = "rate", .required = true}};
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

    g_autoptr(Table) table = draft_open(draft, name, layout);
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
    if (table && shared > 1)
        catalogue_check_absence(catalogue, table, PLAN);
    return table && table_finish(table) ? g_steal_pointer(&bands) : NULL;
}

/* Writes the rate that applies at each age or year. Gives the first that a band covers, or 0 if there are
 * none. */
static int spread_bands(const Bands *own, const Bands *shared, double rate, double rates[AGES])
{
    const Bands *bands = own->any ? own : shared;
    int first = 0;

    for (int from = 0; from < AGES; from++) {
        if (!isnan(bands->from[from]))
            rate = bands->from[from];
        rates[from] = rate;
    }
    while (bands->any && first < MAX_AGE && isnan(bands->from[first]))
        first++;
    return first;
}

/* Rates from both year 0 and year 1 are counted from 0, and would each come a year early. */
static bool check_first_year(Draft *draft, const Bands *lapses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isnan(lapses[i].from[0]) && !isnan(lapses[i].from[1]))
            return refuse(draft->err, "/params/lapse_rates",
                          "has rates from both year 0 and year 1, but the first policy year is 1; add 1 to "
                          "each from_year");
    }
    return true;
}

bool plan_rates_read(Draft *draft, Catalogue *catalogue)
{
    const size_t count = catalogue->plans->len;
    g_autofree Bands *withdrawals = read_bands(draft, catalogue, "withdrawal_rates", "from_age");
    g_autofree Bands *lapses = read_bands(draft, catalogue, "lapse_rates", "from_year");

    if (!withdrawals || !lapses || !check_first_year(draft, lapses, count + 1))
        return false;

    double *yearly = ARRAYS_ADD(draft->job, "yearly_lapse_rates", double, count *AGES);
    double *by_step = ARRAYS_ADD(draft->job, "lapse_rates", double, count *AGES);
    catalogue->withdrawal_rates = ARRAYS_ADD(draft->job, "withdrawal_rates", double, count *AGES);
    for (size_t i = 0; i < count; i++) {
        const Plan *plan = catalogue_plan(catalogue, (int)i);
        double from_first_year[AGES];

        g_array_index(catalogue->entries, PlanEntry, i).first_banded_age =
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
