#include "jobs/basket/choices/trials.h"

#include <math.h>

#include "base/json.h"
#include "jobs/basket/device/scripts.h"
#include "jobs/lib/normal.h"
#include "jobs/lib/random.h"

enum {
    LEAST_PATHS = 48,
    MOST_PATHS = 512,
    FIRST_PATHS = 4 /* a script that fails on all of them is refused */
};

/* The statements that the trials of a whole book aim to run, for each pass over their paths. */
#define BOOK_STATEMENTS 3e7

#define NEARBY_SCALE 1.001

void trials_draw(const Trials *trials, uint path, double scale, double *spots)
{
    const uint n = trials->draft->setup->assets;
    const double *factor = trials->draft->model.factor;
    double normals[MAX_ASSETS];
    double x[MAX_ASSETS] = {0};
    philox4x32_ctr_t words = {{0}};

    for (uint place = 0; place < trials->places; place++) {
        const uint asset = place % n;
        const double deviation = scale * trials->deviations[place];
        double shock = 0;

        if (place % 4 == 0)
            words = random_words(path, place / 4, 0, STREAM_SCRIPT_TRIALS, 0);
        normals[asset] = inverse_normal(random_uniform(words.v[place % 4]));
        for (uint j = 0; j <= asset; j++)
            shock += factor[asset * n + j] * normals[j];
        x[asset] += deviation * (shock - trials->deviations[place] / 2);
        spots[place] = trials->forwards[place] * exp(x[asset]);
    }
}

uint trials_samples(const Trials *trials)
{
    return 2 * trials->paths + trials->paths / 8;
}

void trials_draw_sample(const Trials *trials, uint sample, double *spots)
{
    static const double scales[] = {1, WIDE_SCALE, 1.0 / WIDE_SCALE};

    trials_draw(trials, sample, scales[sample / trials->paths], spots);
}

double trials_pay(Trials *trials, const double *spots, const Forcing *forcing)
{
    g_auto(Error) left_to_the_device = {0};

    trials->path.spots = spots;
    return evaluator_pay(trials->evaluator, &trials->path, forcing, &left_to_the_device);
}

int trials_nearest_turn(Trials *trials, bool is_step, guint site, uint path, double *spots)
{
    const GArray *decisions = trials->evaluator->decisions;
    int nearest = -1;

    trials_draw(trials, path, NEARBY_SCALE, spots);
    trials_pay(trials, spots, NULL);

    g_autoptr(GArray) nearby = g_array_copy(trials->evaluator->decisions);
    trials_draw(trials, path, 1, spots);
    trials_pay(trials, spots, NULL);
    for (guint i = 0; i < MIN(decisions->len, nearby->len); i++) {
        const Decision *decision = &g_array_index(decisions, Decision, i);

        if (decision->is_step != is_step || decision->site != site ||
            decision->gap == g_array_index(nearby, Decision, i).gap)
            continue;
        if (nearest < 0 || fabs(decision->gap) < fabs(g_array_index(decisions, Decision, nearest).gap))
            nearest = (int)i;
    }
    return nearest;
}

static Trials trials_new(const Draft *draft, uint m, Error *err)
{
    const Times dates = draft_fixings(draft, m);
    const uint n = draft->setup->assets;
    const json_t *given = json_object_get(json_array_get(draft->instrument_list.members, m), "inputs");
    Trials trials = {draft,
                     evaluator_new(draft->payoffs->pdata[draft->contracts[m].script],
                                   (PayoffInputs){.given = given, .varied = NO_FLOAT}, err),
                     .places = (size_t)dates.count * n};

    trials.forwards = g_new(double, trials.places);
    trials.deviations = g_new(double, trials.places);
    trials.discounts = g_new(double, dates.count);
    trials.path = (HostPath){dates.count, n, dates.at, .discounts = trials.discounts};
    for (uint date = 0; date < dates.count; date++) {
        trials.discounts[date] = basket_discount(draft->market, dates.at[date]);
        for (uint asset = 0; asset < n; asset++) {
            trials.forwards[date * n + asset] = basket_forward(&draft->market->curves, asset, dates.at[date]);
            trials.deviations[date * n + asset] = sqrt(basket_total_variance(
                draft->market, asset, date > 0 ? dates.at[date - 1] : 0, dates.at[date]));
        }
    }
    return trials;
}

static void trials_clear(Trials *trials)
{
    evaluator_free(trials->evaluator);
    g_free(trials->forwards);
    g_free(trials->deviations);
    g_free(trials->discounts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trials, trials_clear)

/* The most statements of the first few paths; 0, with a fault, if they all fail. */
static size_t measure(Trials *trials, Error *err)
{
    g_autofree double *spots = g_new(double, trials->places);
    g_auto(Error) faults = {0};
    size_t longest = 0;

    trials->path.spots = spots;
    for (uint path = 0; path < FIRST_PATHS; path++) {
        error_clear(&faults);
        trials_draw(trials, path, 1, spots);
        evaluator_pay(trials->evaluator, &trials->path, NULL, &faults);
        longest = error_count(&faults) > 0 ? longest : MAX(longest, trials->evaluator->statements);
    }
    return longest > 0 ? longest : error_move(err, &faults);
}

/* Only the first is kept, since the job ends there. */
static void foresee_failure(const Draft *draft, uint m, Trials *trials)
{
    g_auto(Error) faults = {0};
    g_auto(Error) failure = {0};

    if (arrays_find(draft->plan, "failure") || trials_check_jumps(trials, &faults))
        return;
    script_faults_move(&failure, ERROR_FAILED, &faults, m, draft_instrument_name(draft, m));

    json_auto_t *json = error_to_json(&failure);
    g_autofree char *text = json_to_text(json, JSON_STYLE_CANONICAL);
    ARRAYS_COPY(draft->plan, "failure", text, strlen(text) + 1);
}

static uint affordable_paths(const Trials *trials, size_t statements, uint sharers)
{
    return (uint)CLAMP(BOOK_STATEMENTS / sharers / (double)(statements + 8 * trials->places), LEAST_PATHS,
                       MOST_PATHS);
}

static bool is_first_of_source(const Draft *draft, uint m)
{
    uint first = 0;

    while (draft->contracts[first].script != draft->contracts[m].script)
        first++;
    return first == m;
}

static void try_script(Draft *draft, uint m, uint scripted, GArray *steepness)
{
    g_auto(Error) faults = {0};
    g_auto(Trials) trials = trials_new(draft, m, &faults);
    const size_t statements = trials.evaluator ? measure(&trials, &faults) : 0;
    ScriptTerms *terms = &draft->trades[m].script;
    Setup *setup = draft->setup;

    if (statements == 0) {
        script_faults_move(draft->err, ERROR_INVALID, &faults, m, draft_instrument_name(draft, m));
        return;
    }
    setup->script_work += statements;
    setup->longest_script = MAX(setup->longest_script, (uint)statements);
    trials.paths = affordable_paths(&trials, statements, scripted);
    terms->first_steepness = steepness->len;
    terms->turns = 1;
    if (basket_sweeps(setup) == 0) {
        g_array_set_size(steepness, steepness->len + trials.evaluator->payoff->steps->len);
        return;
    }
    terms->turns = trials_size_steps(&trials, steepness);
    draft->safe_move = fmin(draft->safe_move, trials_safe_move(&trials));
    if (is_first_of_source(draft,
                           m)) /* A rare source is searched as well in a large book as in a small one. */
        trials.paths = affordable_paths(&trials, statements, draft->payoffs->len);
    foresee_failure(draft, m, &trials);
}

void draft_try_scripts(Draft *draft)
{
    g_autoptr(GArray) steepness = g_array_new(FALSE, TRUE, sizeof(double));
    uint scripted = 0;

    draft->safe_move = INFINITY;
    for (uint m = 0; m < draft->setup->instruments; m++)
        scripted += basket_is_script(&draft->model, m);
    for (uint m = 0; m < draft->setup->instruments && error_count(draft->err) == 0; m++) {
        if (basket_is_script(&draft->model, m))
            try_script(draft, m, scripted, steepness);
    }
    for (guint i = 0; i < steepness->len; i++)
        draft->setup->has_jumps |= g_array_index(steepness, double, i) > 0;
    arrays_copy(draft->plan, "steepness", steepness->data, sizeof(double), steepness->len);
}
