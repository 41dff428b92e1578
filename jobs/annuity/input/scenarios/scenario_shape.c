#include "jobs/annuity/input/scenarios/scenario_shape.h"

#include <math.h>

#include "base/json.h"

static const char POINTER[] = "/params/scenarios/values";

/* Of the logs of one fund's numbers from period 1 on, and of their changes from one period to the next. */
typedef struct Pattern {
    double count;
    double sum;
    double squares;
    double soaring;    /* how many gain over half in a period, or over 170% at a yearly rate */
    double collapsing; /* how many lose over half */
    double changes;
    double moving; /* changes that are not 0 */
    double change_squares;
    double change_products; /* of each change and the one before */
} Pattern;

static Pattern pattern_of(const ScenarioFile *file, int fund)
{
    enum {
        ENOUGH = 100000
    };
    const double soaring = fmin(log(1.5), 1.0 / file->draft->settings->generator.periods_per_year);
    Pattern pattern = {0};

    for (int scenario = 0; scenario < file->scenarios && pattern.count < ENOUGH; scenario++) {
        double previous = 0;
        double previous_change = 0;

        for (int period = 1; period <= file->periods; period++) {
            const double value = log(scenario_file_at(file, scenario, period)[fund]);
            const double change = period > 1 ? value - previous : 0;

            pattern.count++;
            pattern.sum += value;
            pattern.squares += value * value;
            pattern.soaring += value > soaring;
            pattern.collapsing += value < log(0.5);
            pattern.changes += period > 1;
            pattern.moving += change != 0;
            pattern.change_squares += change * change;
            pattern.change_products += change * previous_change;
            previous = value;
            previous_change = change;
        }
    }
    return pattern;
}

/* An index's changes are unrelated. Those of independent factors undo half of the one before, on average; the
 * margin is four standard errors. */
static bool looks_like_factors(const Pattern *pattern)
{
    const double correlation = pattern->change_products / pattern->change_squares;

    return fabs(pattern->sum) < log(1.5) * pattern->count && correlation > -0.75 &&
           correlation < -fmax(0.25, 4 / sqrt(pattern->changes));
}

/* Levels wander far from 1 in small moves. So do a money fund's factors, but by a few percent a year. */
static bool looks_like_levels(const Pattern *pattern, int per_year)
{
    return pattern->changes >= 10 && pattern->moving > pattern->changes / 2 &&
           pattern->change_squares / pattern->changes < 0.5 * pattern->squares / pattern->count &&
           sqrt(pattern->squares / pattern->count) * per_year > 0.25;
}

/* What is wrong with a fund whose numbers were taken as growths, or NULL. */
static const char *fault_in_growths(const ScenarioFile *file, const Pattern *pattern)
{
    const bool is_factor = file->form == VALUES_FACTOR;

    if (pattern->count < 4)
        return NULL;
    if (is_factor && pattern->collapsing > pattern->count / 2)
        return "lose over half in most periods; for returns set it to \"return\"";
    if (pattern->soaring > pattern->count / 2)
        return is_factor
                   ? "soar in most periods; for levels set it to \"index\""
                   : "soar in most periods; for levels set it to \"index\", for factors such as 1.01 to "
                     "\"factor\", and write a percentage with its % sign";
    if (looks_like_levels(pattern, file->draft->settings->generator.periods_per_year))
        return "grow by nearly the same large amount period after period; for levels set it to \"index\"";
    return NULL;
}

/* Yearly returns read as monthly ones are 3.5 times as volatile. */
static bool check_period(const ScenarioFile *file, int fund, const Pattern *pattern)
{
    const int per_year = file->draft->settings->generator.periods_per_year;
    const double variance = file->form == VALUES_INDEX ? pattern->change_squares / pattern->changes
                                                       : pattern->squares / pattern->count;
    const double volatility = sqrt(variance * per_year);

    if (json_object_get(file->spec, "periods_per_year") || pattern->moving < 100 || volatility < 0.45)
        return true;
    return refuse(file->draft->err, "/params/scenarios/periods_per_year",
                  "is required: if the file's periods are months, fund \"%.80s\" has a volatility of %.0f%%",
                  file->fund_names[fund], 100 * volatility);
}

static bool check_fund(const ScenarioFile *file, int fund)
{
    const Pattern pattern = pattern_of(file, fund);
    const char *fault = file->form != VALUES_INDEX     ? fault_in_growths(file, &pattern)
                        : looks_like_factors(&pattern) ? "fall back to where it began after each move; for "
                                                         "accumulation factors set it to \"factor\""
                                                       : NULL;

    if (fault)
        return refuse(file->draft->err, POINTER, "is \"%s\", which has fund \"%.80s\" %s",
                      json_get_text(file->spec, "values"), file->fund_names[fund], fault);
    return check_period(file, fund, &pattern);
}

bool scenario_file_check_shape(const ScenarioFile *file)
{
    if (2 * file->high_rates > file->rates_read)
        return refuse(file->draft->err, "/params/scenarios",
                      "has interest rates that are mostly above %g, so that 0.5 would be 50%% a year; write "
                      "them as 50%% if that is meant, and otherwise as 0.5%% or 0.005",
                      INTEREST_LIMITS.max_bare);
    for (int fund = 0; fund < file->funds; fund++) {
        if (!check_fund(file, fund))
            return false;
    }
    return true;
}
