#include "jobs/annuity/report/tally.h"

#include "jobs/annuity/device/legs.h"
#include "jobs/annuity/device/shards.h"

void tally_open(const Model *model, Arrays *state)
{
    const size_t greeks = arrays_count(model->job, "greeks");
    const size_t policies = (size_t)model->policy_count;

    ARRAYS_ADD(state, "totals", Totals, 1);
    ARRAYS_ADD(state, "scenarios", ScenarioValue, model->scenarios);
    ARRAYS_ADD(state, "policies", Moments, policies * VALUES);
    ARRAYS_ADD(state, "plans", Moments, model->plan_count * VALUES);
    ARRAYS_ADD(state, "cashflows", double, model_cashflow_periods(model) * CASHFLOW_COLUMNS);
    ARRAYS_ADD(state, "greeks", GreekTotals, greeks);
    ARRAYS_ADD(state, "key_rates", GreekTotals, arrays_count(model->job, "key_rates"));
    ARRAYS_ADD(state, "stresses", StressTotals, arrays_count(model->job, "stresses"));
    ARRAYS_ADD(state, "policy_greeks", Moments, greeks * policies);
    ARRAYS_ADD(state, "trials", Moments, model->plan_count);
}

Tally tally_of(const Arrays *state)
{
    return (Tally){
        .totals = ARRAYS_GET(state, "totals", Totals),
        .scenarios = ARRAYS_GET(state, "scenarios", ScenarioValue),
        .policies = ARRAYS_GET(state, "policies", Moments),
        .plans = ARRAYS_GET(state, "plans", Moments),
        .cashflows = ARRAYS_GET(state, "cashflows", double),
        .greeks = ARRAYS_GET(state, "greeks", GreekTotals),
        .key_rates = ARRAYS_GET(state, "key_rates", GreekTotals),
        .stresses = ARRAYS_GET(state, "stresses", StressTotals),
        .policy_greeks = ARRAYS_GET(state, "policy_greeks", Moments),
        .trials = ARRAYS_GET(state, "trials", Moments),
    };
}

/* Adds the partial's array to the state's, which is made if there is none. */
static const double *add_array(Arrays *state, const char *sum_name, const Arrays *partial, const char *name)
{
    const size_t count = arrays_count(partial, name);
    const double *more = ARRAYS_GET(partial, name, double);
    double *sums = arrays_find(state, sum_name) ? ARRAYS_GET(state, sum_name, double)
                                                : ARRAYS_ADD(state, sum_name, double, count);

    for (size_t i = 0; i < count; i++)
        sums[i] += more[i];
    return sums;
}

/* One scenario of a block that has been through every policy. */
typedef struct Finished {
    const Model *model;
    const Work *work;
    int scenario;
    size_t stride;
    const double *by_plan; /* these two point at the scenario's own column */
    const double *totals;
} Finished;

static double plan_value(const Finished *done, int leg, int plan, enum Value value)
{
    const double *kept = done->by_plan + (leg * done->work->plan_sums + plan) * KEPT_VALUES * done->stride;

    return value == VALUE_NET ? kept[VALUE_CLAIMS * done->stride] - kept[VALUE_FEES * done->stride]
                              : kept[value * done->stride];
}

static double deficiency(const Finished *done)
{
    double running = 0;
    double worst = 0;

    for (int year = 0; year < model_years(done->model); year++) {
        running += done->totals[(FLOWS + year) * done->stride];
        worst = MAX(worst, running);
    }
    return worst;
}

static void finish_valuation(const Finished *done, const Tally *tally)
{
    double sums[VALUES] = {0};

    for (enum Value value = 0; value < VALUES; value++) {
        for (int plan = 0; plan < done->model->plan_count; plan++) {
            const double amount = plan_value(done, 0, plan, value);

            moments_add(&tally->plans[plan * VALUES + value], done->scenario, amount);
            sums[value] += amount;
        }
        moments_add(&tally->totals->values[value], done->scenario, sums[value]);
    }
    for (int flow = 0; flow < FLOWS; flow++)
        moments_add(&tally->totals->flows[flow], done->scenario, done->totals[flow * done->stride]);

    tally->scenarios[done->scenario] =
        (ScenarioValue){sums[VALUE_CLAIMS], sums[VALUE_FEES], deficiency(done)};
    tally->totals->scenarios++;
}

static double portfolio_value(const Finished *done, int leg, enum Value value)
{
    double sum = 0;

    for (int plan = 0; plan < done->work->plan_sums; plan++)
        sum += plan_value(done, leg, plan, value);
    return sum;
}

static void finish_greek(const Finished *done, GreekTotals *totals)
{
    double greek = 0;

    for (int leg = 0; leg < done->work->legs; leg++) {
        const double net = portfolio_value(done, leg, VALUE_NET);

        moments_add(&totals->legs[leg], done->scenario, net);
        greek += done->work->leg_weights[leg] * net;
    }
    moments_add(&totals->greek, done->scenario, greek);
}

static void finish_stress(const Finished *done, int leg, ScenarioValue base, StressTotals *totals)
{
    double sums[VALUES];

    for (enum Value value = 0; value < VALUES; value++) {
        sums[value] = portfolio_value(done, leg, value);
        moments_add(&totals->values[value], done->scenario, sums[value]);
    }
    moments_add(&totals->change, done->scenario,
                (sums[VALUE_CLAIMS] - base.claims) - (sums[VALUE_FEES] - base.fees));
}

static void finish_stresses(const Finished *done, int index, const Tally *tally)
{
    const StressGroup *group = &ARRAYS_GET(done->model->job, "stress_groups", StressGroup)[index];

    for (int leg = 0; leg < group->count; leg++)
        finish_stress(done, leg, tally->scenarios[done->scenario], &tally->stresses[group->rows[leg]]);
}

static void finish_trial(const Finished *done, Moments *trials)
{
    for (int plan = 0; plan < done->model->plan_count; plan++)
        moments_add(&trials[plan], done->scenario, plan_value(done, 0, plan, VALUE_NET));
}

static void finish_scenario(const Finished *done, Pass pass, const Tally *tally)
{
    if (pass.purpose == PASS_GREEK)
        finish_greek(done, &tally->greeks[pass.index]);
    else if (pass.purpose == PASS_KEY_RATE)
        finish_greek(done, &tally->key_rates[pass.index]);
    else if (pass.purpose == PASS_STRESS)
        finish_stresses(done, pass.index, tally);
    else if (done->totals)
        finish_valuation(done, tally);
    else
        finish_trial(done, tally->trials);
}

static void add_policies(const Model *model, Pass pass, const Shard *shard, const Arrays *partial,
                         const Tally *tally)
{
    const Moments *moments = ARRAYS_GET(partial, "moments", Moments);

    if (pass.purpose == PASS_VALUATION) {
        Moments *sums = tally->policies + (size_t)shard->first_policy * VALUES;

        for (int i = 0; i < shard->policies * VALUES; i++)
            moments_merge(&sums[i], shard->first_scenario, moments[i], shard->scenarios);
        return;
    }

    Moments *sums = tally->policy_greeks + (size_t)pass.index * model->policy_count + shard->first_policy;
    for (int i = 0; i < shard->policies; i++)
        moments_merge(&sums[i], shard->first_scenario, moments[i * VALUES + VALUE_NET], shard->scenarios);
}

void tally_add(const Model *model, Pass pass, uint64_t index, const Arrays *partial, Arrays *state)
{
    const Tally tally = tally_of(state);
    const Work *work = ARRAYS_GET(partial, "work", Work);
    const Shard shard = shard_at(model, work->legs, index);
    const double *by_plan = add_array(state, "block_by_plan", partial, "by_plan");
    const double *totals = NULL;

    if (pass.purpose == PASS_VALUATION || pass.purpose == PASS_GREEK)
        add_policies(model, pass, &shard, partial, &tally);
    if (pass.purpose == PASS_VALUATION) {
        totals = add_array(state, "block_totals", partial, "totals");
        add_array(state, "cashflows", partial, "cashflows");
    }
    if (!shard.ends_block)
        return;

    for (int i = 0; i < shard.scenarios; i++) {
        const Finished done = {model,
                               work,
                               shard.first_scenario + i,
                               (size_t)work->width,
                               by_plan + i,
                               totals ? totals + i : NULL};

        finish_scenario(&done, pass, &tally);
    }
    arrays_remove(state, "block_by_plan");
    arrays_remove(state, "block_totals");
}
