#include "jobs/annuity/device/shards.h"

#include <stdlib.h>

enum {
    MAX_BLOCK_WIDTH = 16384,
    MAX_SHARD_POLICIES = 65536,
    SHARD_STEPS = 1000000000, /* of a cohort or a policy in a scenario: under a second on one core */
};

static int order_of(double left, double right)
{
    return (left > right) - (left < right);
}

static int by_likeness(const void *a, const void *b, void *context)
{
    const Cohort *cohorts = context;
    const Policy *left = a;
    const Policy *right = b;
    const int differences[] = {
        left->plan - right->plan,
        left->issue_age - right->issue_age,
        cohorts[left->first_cohort].start - cohorts[right->first_cohort].start,
        left->qualified - right->qualified,
        left->female - right->female,
        left->elapsed - right->elapsed,
        left->first_cohort - right->first_cohort,
        left->term_months - right->term_months,
        left->term_step - right->term_step,
        left->short_months - right->short_months,
        order_of(left->base_fee, right->base_fee),
        order_of(left->rider_fee, right->rider_fee),
        order_of(left->rollup_rate, right->rollup_rate),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++) {
        if (differences[i] != 0)
            return differences[i];
    }
    return left->place - right->place;
}

void policies_sort(Arrays *job)
{
    qsort_r(ARRAYS_GET(job, "policies", Policy), arrays_count(job, "policies"), sizeof(Policy), by_likeness,
            ARRAYS_GET(job, "cohorts", Cohort));
}

/* As wide as memory allows, and then narrowed so that the blocks are about equal. */
static int block_width(const Model *model)
{
    size_t bytes_each = MAX(model_scenario_bytes(model), model_ledger_rows(model) * sizeof(double));

    bytes_each = MAX(bytes_each, model_state_bytes(model));
    if (model->settings->source == SOURCE_TWISTER)
        bytes_each = MAX(bytes_each, sizeof(uint32_t) * model_periods(model) * (model->fund_count + 1));

    const int fitting = MIN((int)(MAX_BLOCK_BYTES / bytes_each), MAX_SHARD_PAIRS / model->plan_count);
    const int widest = MIN(fitting, MAX_BLOCK_WIDTH) / TILE * TILE;
    const int blocks = divide_up(model->scenarios, widest);

    return divide_up(divide_up(model->scenarios, blocks), TILE) * TILE;
}

static int count_bundles(const Model *model)
{
    int bundles = 0;

    for (int i = 0, first = 0; i < model->policy_count; i++) {
        if (i == 0 || i - first == BUNDLE_SIZE ||
            !policies_alike(model->policies[first], model->policies[i])) {
            first = i;
            bundles++;
        }
    }
    return bundles;
}

static void cut_ranges(Arrays *job, const char *name, int most_pairs)
{
    const Model model = model_of(job);
    const int width = model.settings->block_width;
    const int most = MIN(most_pairs / width, MAX_SHARD_POLICIES);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(int));

    for (int next = 0; next < model.policy_count;) {
        const int end = MIN(next + most, model.policy_count);

        g_array_append_val(starts, next);
        for (int64_t steps = 0; next < end && steps < SHARD_STEPS; next++)
            steps += (int64_t)width * model.policies[next].steps * (model.policies[next].cohort_count + 1);
    }
    g_array_append_vals(starts, &model.policy_count, 1);
    arrays_copy(job, name, starts->data, sizeof(int), starts->len);
}

void shards_cut(Arrays *job)
{
    Settings *settings = ARRAYS_GET(job, "settings", Settings);
    const Model model = model_of(job);

    settings->block_width = block_width(&model);
    settings->bundles = count_bundles(&model);
    cut_ranges(job, "range_starts", MAX_SHARD_PAIRS);
    cut_ranges(job, "short_range_starts", MAX_SHARD_PAIRS / MAX_LEGS);
}

static const char *ranges_for(int legs)
{
    return legs > BUMP_LEGS ? "short_range_starts" : "range_starts";
}

static uint64_t range_count(const Model *model, int legs)
{
    return arrays_count(model->job, ranges_for(legs)) - 1;
}

uint64_t shard_count(const Model *model, int legs)
{
    return range_count(model, legs) * divide_up(model->scenarios, model->settings->block_width);
}

Shard shard_at(const Model *model, int legs, uint64_t index)
{
    const uint64_t ranges = range_count(model, legs);
    const int *start = ARRAYS_GET(model->job, ranges_for(legs), int) + index % ranges;
    const int width = model->settings->block_width;
    const int first_scenario = (int)(index / ranges) * width;

    return (Shard){
        .first_policy = start[0],
        .policies = start[1] - start[0],
        .first_scenario = first_scenario,
        .scenarios = MIN(width, model->scenarios - first_scenario),
        .ends_block = index % ranges == ranges - 1,
    };
}
