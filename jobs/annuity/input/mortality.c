/* Death rates by sex and age, and from them the rate of every step that a policy can take. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/annuity/input/age_table.h"

static const char POINTER[] = "/params/mortality";

/* The youngest age at valuation of each sex, or AGES for one that the file lacks. */
static void find_youngest(const Draft *draft, int youngest[SEXES])
{
    const Policy *policies = ARRAYS_GET(draft->job, "policies", Policy);
    const size_t count = arrays_count(draft->job, "policies");

    youngest[0] = youngest[1] = AGES;
    for (const Policy *policy = policies; policy < policies + count; policy++) {
        const int age = policy->issue_age + policy->elapsed / draft->steps_per_year;
        youngest[policy->female] = MIN(youngest[policy->female], age);
    }
}

/* Past the table's end, death is certain and improvement keeps its last rate. */
static bool read_rates(Draft *draft, const json_t *mortality, const char *name, int youngest,
                       double rates[AGES])
{
    const json_t *value = json_object_get(mortality, name);
    const bool improves = g_str_has_suffix(name, "_improvement");
    g_autofree char *pointer = json_pointer_to(POINTER, name);
    AgeTable table = {.rate = {json_number_value(value)}};

    if (!json_is_number(value) && !age_table_read(draft, value, pointer, improves ? -1 : 0, &table))
        return false;
    if (table.first > youngest)
        return refuse(draft->err, pointer, "starts at age %d, but a policyholder is %d", table.first,
                      youngest);

    for (int age = table.first; age < AGES; age++)
        rates[age] = age <= table.last ? table.rate[age] : improves ? table.rate[table.last] : 1;
    return true;
}

static bool read_makeham(Draft *draft, json_t *mortality, double rates[AGES])
{
    json_set_default(mortality, "makeham", json_pack("[f, f, f]", 0.00022, 2.7e-6, 1.124));

    const json_t *law = json_object_get(mortality, "makeham");
    const double a = json_number_value(json_array_get(law, 0));
    const double b = json_number_value(json_array_get(law, 1));
    const double c = json_number_value(json_array_get(law, 2));
    if (c <= 0)
        return refuse(draft->err, "/params/mortality/makeham/2", "must be above 0");

    const double over_a_year = c == 1 ? 1 : (c - 1) / log(c);
    for (int age = 0; age < AGES; age++)
        rates[age] = -expm1(-a - b * pow(c, age) * over_a_year);
    return true;
}

static bool read_base_rates(Draft *draft, json_t *mortality, const int youngest[SEXES], Mortality *rates)
{
    static const char *const sexes[SEXES] = {"male", "female"};
    const bool by_sex = json_object_get(mortality, "male") || json_object_get(mortality, "female");
    const bool shared = json_object_get(mortality, "table");
    bool valid = true;

    if (by_sex + shared + (json_object_get(mortality, "makeham") != NULL) > 1)
        return refuse(draft->err, POINTER, "give only one of `male` and `female`, `table`, or `makeham`");
    if (!by_sex) {
        valid = shared ? read_rates(draft, mortality, "table", MIN(youngest[0], youngest[1]), rates->rate[0])
                       : read_makeham(draft, mortality, rates->rate[0]);
        memcpy(rates->rate[1], rates->rate[0], sizeof rates->rate[0]);
        return valid;
    }

    for (int sex = 0; sex < SEXES; sex++) {
        g_autofree char *pointer = json_pointer_to(POINTER, sexes[sex]);

        if (json_object_get(mortality, sexes[sex]))
            valid &= read_rates(draft, mortality, sexes[sex], youngest[sex], rates->rate[sex]);
        else if (youngest[sex] < AGES)
            valid = refuse(draft->err, pointer,
                           "is required, since there are %s policyholders; `table` serves both sexes",
                           sexes[sex]);
    }
    return valid;
}

static void tabulate(Draft *draft, const Mortality *mortality)
{
    const Settings *settings = draft->settings;
    double *rates = ARRAYS_ADD(draft->job, "death_rates", double, SEXES *AGES *AGES);

    for (int sex = 0; sex < SEXES; sex++) {
        for (int now = 0; now < AGES; now++) {
            for (int age = now; age < AGES; age++) {
                const int years = age - now;
                const double yearly =
                    settings->mortality_multiplier * mortality->rate[sex][age] *
                    pow(1 - mortality->improvement[sex][age], settings->improvement_years + years);

                rates[(sex * AGES + now) * AGES + years] = step_rate(MIN(yearly, 1), draft->steps_per_year);
            }
        }
    }
}

bool mortality_read(Draft *draft)
{
    json_t *spec = json_object_get(draft->spec->params, "mortality");
    Mortality *mortality = ARRAYS_ADD(draft->job, "mortality", Mortality, 1);
    int youngest[SEXES];

    draft->settings->improvement_years = (int)json_get_integer(spec, "improvement_years");
    draft->settings->mortality_multiplier = json_get_number(spec, "multiplier");
    find_youngest(draft, youngest);

    bool valid = read_base_rates(draft, spec, youngest, mortality);
    valid &= read_rates(draft, spec, "male_improvement", youngest[0], mortality->improvement[0]);
    valid &= read_rates(draft, spec, "female_improvement", youngest[1], mortality->improvement[1]);
    if (valid)
        tabulate(draft, mortality);
    return valid;
}
