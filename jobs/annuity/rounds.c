#include "jobs/annuity/rounds.h"

#include <string.h>

#include "base/json.h"
#include "jobs/annuity/audit/audit.h"
#include "jobs/annuity/audit/traces.h"
#include "jobs/annuity/device/legs.h"
#include "jobs/annuity/device/shards.h"
#include "jobs/annuity/report/fair_fee.h"
#include "jobs/annuity/report/results.h"
#include "jobs/annuity/report/tally.h"

enum {
    USUAL_TRIALS = 12
};

static void open_state(const Model *model, Arrays *state)
{
    FeeSearch *searches = ARRAYS_ADD(state, "searches", FeeSearch, model->plan_count);

    for (int plan = 0; plan < model->plan_count; plan++)
        searches[plan].stage = FEE_NONE;
    for (int i = 0; model->settings->fair_fee && i < model->policy_count; i++)
        searches[model->policies[i].plan].stage = FEE_BRACKETING;
    ARRAYS_ADD(state, "pass", Pass, 1);
    tally_open(model, state);
}

/* Ending a pass */

static bool check_finite(Moments moments, Error *err)
{
    return isfinite(moments.mean + moments.squares) ||
           fail(err, ERROR_FAILED,
                "the projection overflowed; check the drifts, volatilities and roll-up rates, and use f64");
}

/* `what` says which bump this is, and is taken. */
static bool log_bump(const Model *model, Pass pass, json_t *what, const GreekTotals *totals, Sink *out,
                     Error *err)
{
    for (int leg = 0; leg < 2; leg++) {
        json_t *entry = json_copy(what);

        json_object_set_new(entry, "bump", json_string(leg ? "down" : "up"));
        json_object_set_new(entry, "pv_net", json_real_or_null(totals->legs[leg].mean));
        sink_log(out, pass_list(pass.purpose), 2 * pass.index + leg + 1,
                 moments_stderr(totals->greek, model->scenarios), entry);
    }
    json_decref(what);
    return check_finite(totals->greek, err);
}

static bool log_greek(const Model *model, Pass pass, const Tally *tally, Sink *out, Error *err)
{
    g_autofree const char **names = arrays_get_texts(model->job, "greek_names");

    return log_bump(model, pass, json_pack("{s:s}", "greek", names[pass.index]), &tally->greeks[pass.index],
                    out, err);
}

static bool log_key_rate(const Model *model, Pass pass, const Tally *tally, Sink *out, Error *err)
{
    const double time = ARRAYS_GET(model->job, "key_rates", Bump)[pass.index].up.key.time;

    return log_bump(model, pass, json_pack("{s:f}", "key_rate", time), &tally->key_rates[pass.index], out,
                    err);
}

/* In the order of their rows: all those before the next group's first are finished. */
static bool log_stresses(const Model *model, Pass pass, const Tally *tally, Sink *out, Error *err)
{
    g_autofree const char **names = arrays_get_texts(model->job, "stress_names");
    const StressGroup *group = &ARRAYS_GET(model->job, "stress_groups", StressGroup)[pass.index];
    const bool is_last = (size_t)pass.index + 1 == arrays_count(model->job, "stress_groups");
    const int end = is_last ? (int)arrays_count(model->job, "stresses") : group[1].rows[0];

    for (int row = group->rows[0]; row < end; row++) {
        const Moments change = tally->stresses[row].change;

        sink_log(out, "stresses", row + 1, moments_stderr(change, model->scenarios),
                 json_pack("{s:s, s:o}", "stress", names[row], "change", json_real_or_null(change.mean)));
        if (!check_finite(change, err))
            return false;
    }
    return true;
}

static bool record_trials(const Model *model, int trial, Arrays *state, Sink *out, Error *err)
{
    g_autofree const char **names = arrays_get_texts(model->job, "plan_names");
    FeeSearch *searches = ARRAYS_GET(state, "searches", FeeSearch);
    Moments *nets = tally_of(state).trials;

    for (int plan = 0; plan < model->plan_count; plan++) {
        if (fee_search_ended(&searches[plan]))
            continue;
        if (!check_finite(nets[plan], err))
            return false;
        sink_log(out, "fair_fee", trial + 1, fabs(nets[plan].mean),
                 json_pack("{s:s, s:f}", "plan", names[plan], "fee", searches[plan].trial));
        fee_search_record(&searches[plan], nets[plan].mean, moments_stderr(nets[plan], model->scenarios));
    }
    memset(nets, 0, model->plan_count * sizeof *nets);
    return true;
}

static bool end_pass(const Model *model, Pass pass, Arrays *state, Sink *out, Error *err)
{
    const Tally tally = tally_of(state);

    if (pass.purpose == PASS_GREEK)
        return log_greek(model, pass, &tally, out, err);
    if (pass.purpose == PASS_KEY_RATE)
        return log_key_rate(model, pass, &tally, out, err);
    if (pass.purpose == PASS_STRESS)
        return log_stresses(model, pass, &tally, out, err);
    if (pass.purpose == PASS_FAIR_FEE)
        return record_trials(model, pass.index, state, out, err);
    return check_finite(tally.totals->values[VALUE_NET], err);
}

/* Beginning the next */

static bool is_needed(const Model *model, Pass pass, const FeeSearch *searches)
{
    if (pass_list(pass.purpose))
        return (size_t)pass.index < arrays_count(model->job, pass_list(pass.purpose));
    if (pass.purpose == PASS_AUDIT)
        return pass.index == 0 && arrays_count(model->job, "traces") > 0;
    for (int plan = 0; pass.purpose == PASS_FAIR_FEE && plan < model->plan_count; plan++) {
        if (!fee_search_ended(&searches[plan]))
            return true;
    }
    return pass.purpose == PASS_NONE;
}

static Pass pass_after(const Model *model, Pass pass, const FeeSearch *searches)
{
    pass.index++;
    while (!is_needed(model, pass, searches))
        pass = (Pass){pass.purpose + 1, 0};
    return pass;
}

/* The legs of the valuation and of the listed passes that come before this one. */
static double legs_before(const Model *model, Pass pass)
{
    double legs = pass.purpose == PASS_VALUATION ? pass.index : 1;

    for (Purpose purpose = PASS_GREEK; pass_list(purpose) && purpose <= pass.purpose; purpose++) {
        const int count =
            purpose == pass.purpose ? pass.index : (int)arrays_count(model->job, pass_list(purpose));

        for (int index = 0; index < count; index++)
            legs += legs_of(model, (Pass){purpose, index}).count;
    }
    return legs;
}

/* The job's progress when the pass begins. Trials are not counted in advance, so each takes a share of what
 * is left. */
static double progress_before(const Model *model, Pass pass)
{
    const double trials = model->settings->fair_fee ? USUAL_TRIALS : 0;
    const double whole = legs_before(model, (Pass){PASS_FAIR_FEE, 0}) + trials;

    if (pass.purpose == PASS_FAIR_FEE)
        return (whole - trials * exp(-2.0 * pass.index / USUAL_TRIALS)) / whole;
    return pass.purpose < PASS_FAIR_FEE ? legs_before(model, pass) / whole : 1;
}

static void begin_pass(const Model *model, Pass pass, const FeeSearch *searches, Round *round)
{
    FeeTrial *trials = ARRAYS_ADD(round->arguments, "trials", FeeTrial, model->plan_count);
    const bool trying = pass.purpose == PASS_FAIR_FEE;

    for (int i = 0; i < model->plan_count; i++) {
        trials[i].rider_fee = trying ? searches[i].trial : -1;
        trials[i].idle = trying && fee_search_ended(&searches[i]);
    }
    ARRAYS_COPY(round->arguments, "pass", &pass, 1);
    round->shards = pass.purpose == PASS_AUDIT ? arrays_count(model->job, "traces")
                                               : shard_count(model, legs_of(model, pass).count);
    round->progress_from = progress_before(model, pass);
    round->progress_to = progress_before(model, (Pass){pass.purpose, pass.index + 1});
}

bool annuity_advance(const Arrays *job, Arrays *state, Round *round, Sink *out, Error *err)
{
    const Model model = model_of(job);
    const bool starting = arrays_length(state) == 0;

    if (starting)
        open_state(&model, state);

    const FeeSearch *searches = ARRAYS_GET(state, "searches", FeeSearch);
    Pass *pass = ARRAYS_GET(state, "pass", Pass);
    if (!starting) {
        if (!end_pass(&model, *pass, state, out, err))
            return false;
        *pass = pass_after(&model, *pass, searches);
    }
    if (pass->purpose == PASS_NONE)
        return results_write(&model, state, out, err) && audit_write(&model, state, out, err);
    begin_pass(&model, *pass, searches, round);
    return true;
}

bool annuity_fold(const Arrays *job, const Round *round, uint64_t shard, const Arrays *partial, Arrays *state,
                  Sink *out, Error *err G_GNUC_UNUSED)
{
    const Model model = model_of(job);
    const Pass pass = *ARRAYS_GET(round->arguments, "pass", Pass);

    if (pass.purpose == PASS_AUDIT) {
        audit_keep(&model, shard, partial, state);
        return true;
    }

    tally_add(&model, pass, shard, partial, state);
    if (pass.purpose == PASS_VALUATION) {
        const Totals *totals = tally_of(state).totals;
        sink_log(out, "project", (int64_t)shard + 1,
                 moments_stderr(totals->values[VALUE_NET], totals->scenarios), NULL);
    }
    return true;
}
