#include "jobs/annuity/input/mortality/age_table.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "jobs/annuity/input/mortality/soa_download.h"

const char *const SEX_NAMES[SEXES] = {"male", "female"};

/* Beside `qx`, which would serve both sexes, a column such as `qy` is the women's. */
static const char *const SEX_HINTS[SEXES] = {"males?|m[ae]n|m.{1,2}nn\\w*|hommes?",
                                             "q ?y|q\\(y|q?x?f|w|fem\\w*|wom[ae]n|frau\\w*|weiblich"};

enum {
    AGE,
    RATE,
    MALE,
    FEMALE,
    COLUMNS
};

typedef struct Source {
    Draft *draft;
    const json_t *mortality;
    const char *field;
    const char *pointer;
    RateKind kind;
    int first_sex;
    int last_sex;
    double per;
} Source;

/* Plain tables */

static bool read_rate(const Source *source, Table *table, size_t column, double *rate)
{
    if (source->kind == IMPROVEMENT_RATES)
        return table_rate(table, column, IMPROVEMENT_LIMITS, rate);
    if (source->per == 1 && !table_has_percent_sign(table, column) &&
        number_reading(table_peek(table, column)) > 1)
        return table_refuse(table, column,
                            "must be 0 to 1, got %.40s; set mortality.per to 1000 for deaths in a thousand, "
                            "or to 100 for percentages",
                            table_peek(table, column));
    return table_number_in(table, column, 0, source->per, rate);
}

/* TABLE_WHOLE_ROW, with a fault, when there is no one column for the sex. */
static size_t column_for(const Source *source, Table *table, int sex)
{
    const bool is_mapped = json_get_text(json_object_get(source->mortality, "columns"), "rate");
    const bool has_own = table_has(table, MALE + sex) && !(is_mapped && table_has(table, RATE));

    if (has_own && table_has(table, RATE))
        table_refuse_at(table, 0, RATE,
                        "stands beside \"%.80s\"; list one of them in mortality.ignore_columns",
                        table_header(table, MALE + sex));
    else if (!has_own && !table_has(table, RATE))
        table_refuse_at(table, 0, RATE,
                        "is missing, and so is \"%s\"; mortality.columns can give the file's own header",
                        SEX_NAMES[sex]);
    else
        return has_own ? MALE + sex : RATE;
    return TABLE_WHOLE_ROW;
}

static bool read_rows(const Source *source, Table *table, AgeRates rates[SEXES])
{
    size_t columns[SEXES] = {0};
    bool seen[AGES] = {0};

    for (int sex = source->first_sex; sex <= source->last_sex; sex++) {
        columns[sex] = column_for(source, table, sex);
        if (columns[sex] == TABLE_WHOLE_ROW)
            return false;
    }
    while (table_next(table)) {
        int age = 0;
        bool valid = read_int(table, AGE, 0, MAX_AGE, &age);

        if (valid && seen[age])
            return table_refuse(table, AGE,
                                "%d has a rate already; select rates must come as a download, and each sex "
                                "needs a column of its own",
                                age);
        seen[age] |= valid;
        for (int sex = source->first_sex; valid && sex <= source->last_sex; sex++)
            valid = read_rate(source, table, columns[sex], &rates[sex].rate[age]);
    }
    return table_finish(table);
}

/* The calendar year that heads a column, as in 2036 or 2036+, or 0. */
static int year_of_column(const Table *table, size_t column)
{
    const char *header = table_header(table, column);

    return g_regex_match_simple("^(19|2[01])\\d\\d ?\\+?$", header, G_REGEX_RAW, 0)
               ? (int)strtol(header, NULL, 10)
               : 0;
}

/* Opens the grid, if a scale has columns for years in place of one of rates. */
static bool find_years(const Table *table, int sex, RateGrid *grid)
{
    int first = INT_MAX;
    int last = 0;

    for (size_t i = COLUMNS; i < table_width(table); i++) {
        const int year = year_of_column(table, i);

        first = year ? MIN(first, year) : first;
        last = MAX(last, year);
    }
    if (last == 0 || last - first >= GRID_COLUMNS || table_has(table, RATE) || table_has(table, MALE + sex))
        return false;
    grid_open(grid, first, last - first + 1);
    return true;
}

static bool read_rows_by_year(Table *table, RateGrid *grid)
{
    while (table_next(table)) {
        int age = 0;
        bool valid = read_int(table, AGE, 0, MAX_AGE, &age);

        for (size_t i = COLUMNS; valid && i < table_width(table); i++) {
            const int year = year_of_column(table, i);
            if (year == 0)
                continue;

            double *rate = &grid->rate[age][year - grid->first_column];
            valid = isnan(*rate) ? table_rate(table, i, IMPROVEMENT_LIMITS, rate)
                                 : table_refuse(table, i, "age %d has a rate for this year already", age);
        }
    }
    return table_finish(table);
}

/* `columns` binds the tables of death rates. A scale may have those headers too, or ours. */
static bool read_plain(const Source *source, const json_t *value, AgeRates rates[SEXES])
{
    const json_t *mapping = json_object_get(source->mortality, "columns");
    const bool of_deaths = source->kind == DEATH_RATES;
    const char *const *death_aliases = ALIASES("qx", "q", "q(x)", "death rate", "mortality rate");
    const char *const *scale_aliases =
        ALIASES("improvement", "improvement rate", json_get_text(mapping, "rate"));
    TableColumn columns[COLUMNS] = {
        {"age", .required = true, .aliases = ALIASES("x", "attained age", json_get_text(mapping, "age"))},
        {"rate", .aliases = of_deaths ? death_aliases : scale_aliases},
        {"male", .aliases = ALIASES("males", "men", "male qx", "qx male", json_get_text(mapping, "male"))},
        {"female",
         .aliases = ALIASES("females", "women", "female qx", "qx female", json_get_text(mapping, "female"))},
    };

    for (int i = 0; of_deaths && i < COLUMNS; i++) {
        const bool is_other_sex = i >= MALE && (i - MALE < source->first_sex || i - MALE > source->last_sex);
        columns[i].header = is_other_sex ? NULL : json_get_text(mapping, columns[i].name);
    }

    for (int sex = source->first_sex; sex <= source->last_sex; sex++)
        columns[MALE + sex].hint = SEX_HINTS[sex];

    const TableLayout layout = {
        .columns = columns,
        .count = COLUMNS,
        .max_rows = 100 * AGES,
        .ignored = json_object_get(source->mortality, "ignore_columns"),
        .ignore_setting = "mortality.ignore_columns",
        .may_ignore_ours = true,
    };
    g_autoptr(Table) table =
        table_open(source->draft->spec, value, source->pointer, &layout, source->draft->err);
    if (table && !of_deaths && find_years(table, source->first_sex, &rates[source->first_sex].grid))
        return read_rows_by_year(table, &rates[source->first_sex].grid);
    return table && read_rows(source, table, rates);
}

/* Any table */

static bool read_any(const Source *source, AgeRates rates[SEXES])
{
    const json_t *value = json_object_get(source->mortality, source->field);
    DownloadRequest request = {source->kind, source->per, .rates = &rates[source->first_sex]};
    const DownloadOutcome outcome =
        soa_download_read(source->draft->spec, value, source->pointer, &request, source->draft->err);

    if (outcome == NOT_A_DOWNLOAD)
        return read_plain(source, value, rates);
    for (int sex = source->first_sex; sex <= source->last_sex; sex++) {
        rates[sex] = *request.rates;
        rates[sex].of_other_sex = request.sex != OF_EITHER && (int)request.sex != sex;
    }
    return outcome == DOWNLOAD_READ;
}

/* Grids */

static int count_rates(const RateGrid *grid, int age)
{
    int count = 0;

    for (int column = 0; column < grid->columns; column++)
        count += !isnan(grid->rate[age][column]);
    return count;
}

/* An issue age among others that has no select rates would take the ultimate ones, which are far higher. */
static bool check_select(const Source *source, const RateGrid *select)
{
    int previous = -1;

    for (int age = 0; age < AGES; age++) {
        if (count_rates(select, age) == 0)
            continue;
        if (previous >= 0 && previous < age - 1)
            return refuse(
                source->draft->err, source->pointer,
                "has select rates for issue ages %d and %d but none between; fill them in, or choose the "
                "ultimate rates with `part`",
                previous, age);
        previous = age;
    }
    return true;
}

/* Also gives each age its last year's rate, by which the scale's ends are found. */
static bool check_years(const Source *source, AgeRates *scale)
{
    const RateGrid *grid = &scale->grid;

    for (int age = 0; age < AGES; age++) {
        const bool has_age = count_rates(grid, age) > 0;

        for (int column = 0; has_age && column < grid->columns; column++) {
            scale->rate[age] = grid->rate[age][column];
            if (isnan(scale->rate[age]))
                return refuse(source->draft->err, source->pointer,
                              "has a gap: there is no rate for age %d in %d", age,
                              grid->first_column + column);
        }
    }
    return true;
}

static bool check_grid(const Source *source, AgeRates *rates)
{
    return source->kind == DEATH_RATES ? check_select(source, &rates->grid) : check_years(source, rates);
}

/* Rates by age */

static bool find_ends(const Source *source, AgeRates *rates)
{
    for (rates->first = 0; rates->first < MAX_AGE && isnan(rates->rate[rates->first]);)
        rates->first++;
    for (rates->last = MAX_AGE; rates->last > rates->first && isnan(rates->rate[rates->last]);)
        rates->last--;
    if (isnan(rates->rate[rates->first]))
        return refuse(source->draft->err, source->pointer, "has no rates");
    for (int age = rates->first; age < rates->last; age++) {
        if (isnan(rates->rate[age]))
            return refuse(source->draft->err, source->pointer, "has a gap: there is no rate for age %d", age);
    }
    return true;
}

static bool make_chances(const Source *source, AgeRates *rates)
{
    double highest = 0;

    for (int age = rates->first; age <= rates->last; age++) {
        highest = fmax(highest, rates->rate[age]);
        rates->rate[age] /= source->per;
    }
    for (int age = 0; age < AGES; age++) {
        for (int column = 0; column < rates->grid.columns; column++)
            rates->grid.rate[age][column] /= source->per;
    }
    return source->per == 1 || highest > 1 ||
           refuse(source->draft->err, source->pointer,
                  "has no rate above 1, so is of chances and not of deaths in %g; remove mortality.per",
                  source->per);
}

/* From middle age on, death rates are small at first and rise. A table that rises as they do, but only
 * to a fraction of their height, is of months or in other units. */
static bool check_shape(const Source *source, const AgeRates *rates)
{
    const int young = MAX(rates->first, 40);
    const int old = MIN(rates->last, 100);

    if (young < MIN(rates->last, 90) && rates->rate[young] > 0.5)
        return refuse(source->draft->err, source->pointer,
                      "has %g at age %d, which looks like a chance of surviving; give 1 less each rate",
                      rates->rate[young], young);
    if (old - young >= 10 && rates->rate[old] < 0.8 * rates->rate[young])
        return refuse(
            source->draft->err, source->pointer,
            "falls from %g at age %d to %g at %d, as death rates do not; is it of survival, disability "
            "or improvement?",
            rates->rate[young], young, rates->rate[old], old);
    if (old == 100 && young <= 60 && rates->rate[old] < 0.06 && rates->rate[old] > 10 * rates->rate[60])
        return refuse(source->draft->err, source->pointer,
                      "rises to only %g at age 100, where yearly death rates are about 0.3; give yearly "
                      "rates, and check mortality.per",
                      rates->rate[old]);
    return true;
}

bool age_table_read(Draft *draft, const char *field, RateKind kind, int sex, AgeRates rates[SEXES])
{
    const json_t *mortality = json_object_get(draft->spec->params, "mortality");
    g_autofree char *pointer = json_pointer_to("/params/mortality", field);
    const Source source = {draft,
                           mortality,
                           field,
                           pointer,
                           kind,
                           .first_sex = sex == BOTH_SEXES ? 0 : sex,
                           .last_sex = sex == BOTH_SEXES ? SEXES - 1 : sex,
                           .per = kind == DEATH_RATES ? json_get_number(mortality, "per") : 1};

    for (int i = source.first_sex; i <= source.last_sex; i++) {
        for (int age = 0; age < AGES; age++)
            rates[i].rate[age] = NAN;
    }

    bool valid = read_any(&source, rates);
    for (int i = source.first_sex; valid && i <= source.last_sex; i++)
        valid = check_grid(&source, &rates[i]) && find_ends(&source, &rates[i]) &&
                make_chances(&source, &rates[i]) && (kind != DEATH_RATES || check_shape(&source, &rates[i]));
    return valid;
}
