#include "jobs/annuity/input/mortality/mortality.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/annuity/input/mortality/age_table.h"
#include "jobs/lib/remarks.h"

static const char POINTER[] = "/params/mortality";
static const char *const IMPROVEMENT_FIELDS[SEXES] = {"male_improvement", "female_improvement"};

/* Death rates */

static bool read_makeham(Draft *draft, json_t *spec, Mortality *mortality, MortalitySources *sources)
{
    json_set_default(spec, "makeham", json_pack("[f, f, f]", 0.00022, 2.7e-6, 1.124));

    const json_t *law = json_object_get(spec, "makeham");
    const double a = json_number_value(json_array_get(law, 0));
    const double b = json_number_value(json_array_get(law, 1));
    const double c = json_number_value(json_array_get(law, 2));
    if (c <= 0)
        return refuse(draft->err, "/params/mortality/makeham/2", "must be above 0");

    const double over_a_year = c == 1 ? 1 : (c - 1) / log(c);
    for (int sex = 0; sex < SEXES; sex++) {
        sources->rates[sex] = (Coverage){"makeham", .last = MAX_AGE};
        for (int age = 0; age < AGES; age++)
            mortality->rate[sex][age] = -expm1(-a - b * pow(c, age) * over_a_year);
    }
    return true;
}

/* Past the table's end, death is certain. */
static bool read_table(Draft *draft, const char *field, int whose, Mortality *mortality,
                       MortalitySources *sources)
{
    g_autofree AgeRates *tables = g_new0(AgeRates, SEXES);

    if (!age_table_read(draft, field, DEATH_RATES, whose, tables))
        return false;
    for (int sex = 0; sex < SEXES; sex++) {
        if (whose != BOTH_SEXES && whose != sex)
            continue;
        sources->rates[sex] =
            (Coverage){field, tables[sex].first, tables[sex].last, tables[sex].of_other_sex};
        sources->by_nearest_birthday |= tables[sex].by_nearest_birthday;
        for (int age = tables[sex].first; age < AGES; age++)
            mortality->rate[sex][age] = age <= tables[sex].last ? tables[sex].rate[age] : 1;
        if (tables[sex].grid.columns > 0)
            ARRAYS_COPY(draft->job, SELECT_ARRAYS[sex], &tables[sex].grid, 1);
    }
    return true;
}

static bool read_base_rates(Draft *draft, json_t *spec, Mortality *mortality, MortalitySources *sources)
{
    const bool by_sex = json_object_get(spec, "male") || json_object_get(spec, "female");
    const bool shared = json_object_get(spec, "table");
    bool valid = true;

    if (by_sex + shared + (json_object_get(spec, "makeham") != NULL) > 1)
        return refuse(draft->err, POINTER, "give only one of `male` and `female`, `table`, or `makeham`");
    if (!by_sex)
        return shared ? read_table(draft, "table", BOTH_SEXES, mortality, sources)
                      : read_makeham(draft, spec, mortality, sources);
    for (int sex = 0; sex < SEXES; sex++) {
        if (json_object_get(spec, SEX_NAMES[sex]))
            valid &= read_table(draft, SEX_NAMES[sex], sex, mortality, sources);
    }
    return valid;
}

/* Improvement */

/* A scale by calendar year counts from the table's. No holder is below its first age. */
static bool keep_scale(Draft *draft, const json_t *spec, int sex, const AgeRates *scale)
{
    const int table_year = (int)json_get_integer(spec, "table_year");
    RateGrid *grid = ARRAYS_ADD(draft->job, SCALE_ARRAYS[sex], RateGrid, 1);

    *grid = scale->grid;
    for (int age = 0; age < AGES; age++)
        memcpy(grid->rate[age], scale->grid.rate[CLAMP(age, scale->first, scale->last)], sizeof *grid->rate);
    if (!table_year)
        return refuse(draft->err, "/params/mortality/table_year",
                      "is required, since `%s` goes by calendar year", IMPROVEMENT_FIELDS[sex]);
    return table_year + 1 >= grid->first_column ||
           refuse(draft->err, "/params/mortality/table_year", "is %d, but `%s` has no rates before %d",
                  table_year, IMPROVEMENT_FIELDS[sex], grid->first_column);
}

/* Past the scale's last age, that age's rates go on. */
static bool read_improvement(Draft *draft, const json_t *spec, int sex, double rates[AGES],
                             Coverage *coverage)
{
    const char *field = IMPROVEMENT_FIELDS[sex];
    const json_t *value = json_object_get(spec, field);
    g_autofree char *pointer = json_pointer_to(POINTER, field);
    g_autofree AgeRates *tables = g_new0(AgeRates, SEXES);
    AgeRates *table = &tables[sex];

    if (!value)
        return true;
    if (json_is_number(value) || json_is_string(value)
            ? !rate_read(value, pointer, IMPROVEMENT_LIMITS, &table->rate[0], draft->err)
            : !age_table_read(draft, field, IMPROVEMENT_RATES, sex, tables))
        return false;

    *coverage = (Coverage){field, table->first, table->last, table->of_other_sex};
    if (table->grid.columns > 0)
        return keep_scale(draft, spec, sex, table);
    for (int age = table->first; age < AGES; age++)
        rates[age] = table->rate[MIN(age, table->last)];
    return true;
}

static bool are_equal(const double a[AGES], const double b[AGES])
{
    for (int age = 0; age < AGES; age++) {
        if (a[age] != b[age])
            return false;
    }
    return true;
}

static bool improves(const Arrays *job, int sex)
{
    static const double none[AGES];

    return arrays_find(job, SCALE_ARRAYS[sex]) ||
           !are_equal(ARRAYS_GET(job, "mortality", Mortality)->improvement[sex], none);
}

static bool grids_differ(const Arrays *job, const char *const names[SEXES])
{
    const Array *male = arrays_find(job, names[0]);
    const Array *female = arrays_find(job, names[1]);

    return male && female ? memcmp(array_digest(male), array_digest(female), sizeof(Digest)) != 0
                          : male != female;
}

/* A table is of some year, and a law is taken to be of the valuation's. */
static bool read_improvement_years(Draft *draft, const json_t *spec)
{
    const bool has_years = json_object_get(spec, "improvement_years");
    const int table_year = (int)json_get_integer(spec, "table_year");
    const int stated = (int)json_get_integer(spec, "improvement_years");
    const int years = table_year ? draft->valuation.year - table_year : stated;

    draft->settings->improvement_years = years;
    draft->settings->table_year = table_year;
    if (table_year && draft->valuation.year == 0)
        return refuse(draft->err, "/params/valuation_date", "is required, since mortality has a table_year");
    if (years < 0 || years > MAX_AGE)
        return refuse(draft->err, "/params/mortality/table_year",
                      "must be the valuation's year or up to %d before it", MAX_AGE);
    if (has_years && years != stated)
        return refuse(draft->err, "/params/mortality/improvement_years",
                      "is %d, but table_year is %d years before the valuation; give one of them", stated,
                      years);
    if (!has_years && !table_year && !json_object_get(spec, "makeham") &&
        (improves(draft->job, 0) || improves(draft->job, 1)))
        return refuse(
            draft->err, POINTER,
            "improves a table, but does not say from when; give table_year, or improvement_years up to "
            "the valuation, which may be 0");
    return true;
}

/* The whole */

bool mortality_read(Draft *draft, MortalitySources *sources)
{
    json_t *spec = json_object_get(draft->spec->params, "mortality");
    Mortality *mortality = ARRAYS_ADD(draft->job, "mortality", Mortality, 1);

    *sources = (MortalitySources){0};
    draft->settings->mortality_multiplier = json_get_number(spec, "multiplier");
    if (!draft_check_mapping(draft, json_object_get(spec, "columns"), "/params/mortality/columns",
                             ALIASES("age", "rate", "male", "female")))
        return false;

    bool valid = read_base_rates(draft, spec, mortality, sources);
    for (int sex = 0; sex < SEXES; sex++)
        valid &= read_improvement(draft, spec, sex, mortality->improvement[sex], &sources->improvement[sex]);
    if (!valid || !read_improvement_years(draft, spec))
        return false;

    const bool rates_differ =
        !are_equal(mortality->rate[0], mortality->rate[1]) || grids_differ(draft->job, SELECT_ARRAYS);
    sources->has_tables_by_sex = rates_differ && sources->rates[0].field && sources->rates[1].field;
    sources->differs_by_sex = rates_differ ||
                              !are_equal(mortality->improvement[0], mortality->improvement[1]) ||
                              grids_differ(draft->job, SCALE_ARRAYS);
    return true;
}

static bool check_start(Draft *draft, Coverage coverage, int youngest)
{
    g_autofree char *pointer = json_pointer_to(POINTER, coverage.field ? coverage.field : "");

    return coverage.first <= youngest ||
           refuse(draft->err, pointer, "starts at age %d, but a policyholder is %d", coverage.first,
                  youngest);
}

static void warn_of_other_sex(Draft *draft, Coverage coverage, int sex)
{
    if (coverage.of_other_sex)
        remarks_warn(draft->job,
                     "`mortality.%s` is a table that describes itself as %s, but serves %s policyholders. "
                     "Give them their own.",
                     coverage.field, SEX_NAMES[!sex], SEX_NAMES[sex]);
}

/* The least ages of one sex's holders at which each table is needed; AGES if there are none. */
typedef struct Youngest {
    int at_all;
    int past_select;
} Youngest;

static bool check_sex(Draft *draft, const MortalitySources *sources, int sex, Youngest youngest)
{
    g_autofree char *pointer = json_pointer_to(POINTER, SEX_NAMES[sex]);

    if (!sources->rates[sex].field)
        return refuse(draft->err, pointer,
                      "is required, since there are %s policyholders; `table` serves both sexes",
                      SEX_NAMES[sex]);
    if (!sources->improvement[sex].field && improves(draft->job, !sex))
        remarks_warn(
            draft->job,
            "`mortality.%s` is given, but %s death rates do not improve. Give `%s` too, even if it is 0.",
            IMPROVEMENT_FIELDS[!sex], SEX_NAMES[sex], IMPROVEMENT_FIELDS[sex]);
    warn_of_other_sex(draft, sources->rates[sex], sex);
    warn_of_other_sex(draft, sources->improvement[sex], sex);
    return check_start(draft, sources->rates[sex], youngest.past_select) &&
           check_start(draft, sources->improvement[sex], youngest.at_all);
}

bool mortality_check_holders(Draft *draft, const MortalitySources *sources)
{
    const Holder *holders = ARRAYS_GET(draft->job, "holders", Holder);
    Youngest youngest[SEXES] = {{AGES, AGES}, {AGES, AGES}};
    bool valid = true;

    for (size_t i = 0; i < arrays_count(draft->job, "holders"); i++) {
        const RateGrid *select = grid_named(draft->job, SELECT_ARRAYS[holders[i].female]);
        Youngest *own = &youngest[holders[i].female];
        int age = holders[i].age;

        own->at_all = MIN(own->at_all, age);
        while (!isnan(select_rate(select, holders[i], age)))
            age++;
        own->past_select = MIN(own->past_select, age);
    }
    for (int sex = 0; sex < SEXES; sex++)
        valid &= youngest[sex].at_all == AGES || check_sex(draft, sources, sex, youngest[sex]);
    return valid;
}
