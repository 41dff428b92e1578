#include "jobs/annuity/input/stress_factors.h"

#include <math.h>

enum {
    MAX_FACTOR = 10
};

/* As "Lapses up 50%", "lapse +50%" and "Higher lapses" do. Higher improvement is a fall. */
static bool is_named_a_rise(const FactorColumn *factors, const char *name)
{
    g_autofree char *pattern =
        g_strdup_printf("(%s)( rates?)?[ _:]*(\\+ ?\\d|(up|rises?|increases?)(?![a-z]))|"
                        "(higher|more|increased) (%s)(?![ _]*improve)",
                        factors->subject, factors->subject);

    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

static void note_factor(FactorColumn *factors, const Table *table, double factor, bool is_percentage)
{
    factors->ones += factor == 1;
    factors->has_rise |= factor > 1;
    if (is_percentage && factor < factors->least_clear && factors->doubted_row == 0) {
        factors->doubted_row = table_row(table);
        factors->doubted = factor;
    }
}

double factor_read(FactorColumn *factors, Table *table, const char *name)
{
    const size_t column = factors->column;
    const char *cell = table_peek(table, column);
    const double number = number_reading(cell);
    const bool is_percentage = table_has_percent_sign(table, column);
    double factor = 1;

    if ((*cell == '+' || number < 0) && fabs(number) <= 1)
        table_refuse(table, column,
                     "is a factor on the rates, from 0 to %d; for a change of %.40s, write %.10g", MAX_FACTOR,
                     cell, 1 + number);
    else if (number == 0 && is_percentage)
        table_refuse(table, column, "is a factor on the rates; write 1 for no change, or 0 to remove them");
    else if (number <= 1 && is_named_a_rise(factors, name))
        table_refuse(table, column,
                     "is a factor on the rates, so %.40s does not raise them as \"%.80s\" says; write %.10g "
                     "for a rise of %.10g%%, or rename the stress",
                     cell, name, 1 + number, 100 * number);
    else if (table_number_in(table, column, 0, MAX_FACTOR, &factor) && *cell)
        note_factor(factors, table, factor, is_percentage);
    return factor - 1;
}

void factors_finish(const FactorColumn *factors, Table *table)
{
    const double share = factors->doubted;

    if (factors->doubted_row > 0 && !factors->has_rise && factors->ones < 2)
        table_refuse_at(table, factors->doubted_row, factors->column,
                        "%.10g%% could be a factor or a change; write %.10g to keep that share of the rates, "
                        "%.10g to raise them by it, or %.10g to cut them by it",
                        100 * share, share, 1 + share, 1 - share);
}
