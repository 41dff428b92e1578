#include "jobs/annuity/lives.h"

#include <math.h>

/* Stands for the infinite force of a certain death, so that no share of a year times it is NaN. */
static const double MAX_FORCE = 1000;

const char *const SELECT_ARRAYS[SEXES] = {"male_select_rates", "female_select_rates"};
const char *const SCALE_ARRAYS[SEXES] = {"male_scale", "female_scale"};

const RateGrid *grid_named(const Arrays *job, const char *name)
{
    return arrays_find(job, name) ? ARRAYS_GET(job, name, RateGrid) : NULL;
}

double select_rate(const RateGrid *select, Holder holder, int age)
{
    if (!select || holder.issue_age == NOT_SELECT || age - holder.issue_age >= select->columns)
        return NAN;
    return select->rate[holder.issue_age][age - holder.issue_age];
}

/* What is left of an age's rate, so many years after the table's. The scale's last year goes on. */
static double improved_by_year(const RateGrid *scale, int table_year, int age, int years)
{
    const int first = table_year + 1 - scale->first_column;
    const int listed = CLAMP(scale->columns - first, 0, years);
    double left = pow(1 - scale->rate[age][scale->columns - 1], years - listed);

    for (int i = 0; i < listed; i++)
        left *= 1 - scale->rate[age][first + i];
    return left;
}

static void tabulate(const Arrays *job, Holder holder, double factor, Life *life)
{
    const Settings *settings = ARRAYS_GET(job, "settings", Settings);
    const Mortality *mortality = ARRAYS_GET(job, "mortality", Mortality);
    const RateGrid *select = grid_named(job, SELECT_ARRAYS[holder.female]);
    const RateGrid *scale = grid_named(job, SCALE_ARRAYS[holder.female]);

    *life = (Life){0};
    for (int age = holder.age; age < AGES; age++) {
        const int years = settings->improvement_years + age - holder.age;
        const double selected = select_rate(select, holder, age);
        const double rate = isnan(selected) ? mortality->rate[holder.female][age] : selected;
        const double improved = scale ? improved_by_year(scale, settings->table_year, age, years)
                                      : pow(1 - mortality->improvement[holder.female][age], years);
        const double force = -log1p(-MIN(factor * settings->mortality_multiplier * rate * improved, 1));

        life->death_rates[age - holder.age] = -expm1(-force / settings->generator.steps_per_year);
        life->forces[age - holder.age] = MIN(force, MAX_FORCE);
    }
}

void lives_tabulate(const Arrays *job, double factor, Life *lives)
{
    const Holder *holders = ARRAYS_GET(job, "holders", Holder);

    for (size_t i = 0; i < arrays_count(job, "holders"); i++)
        tabulate(job, holders[i], factor, &lives[i]);
}
