/* Sums what `project` left, in a fixed order, so that little has to leave the device. */

/* One work-item adds up the chunks of one ledger row for LANES scenarios. `totals` is [row][width]. */
kernel void sum_chunks(Work work, global const double *restrict ledger, global double *restrict totals)
{
    const size_t item = get_global_id(0);
    const int scenario = item * LANES % work.width;
    const int row = item * LANES / work.width;
    if (row >= work.ledger_rows)
        return;

    doubles sum = 0;
    for (size_t chunk = 0; chunk < work.chunks; chunk++)
        sum += load_lanes(ledger + tiled(chunk * work.width + scenario, work.ledger_rows) + row * TILE);
    store_lanes(sum, totals + (size_t)row * work.width + scenario);
}

/* One team adds up the scenarios of one cash flow row of `totals`. */
kernel void sum_cashflows(Work work, global const double *restrict totals, global double *restrict cashflows)
{
    local double scratch[TEAM];
    global const double *row = totals + (work.first_cashflow_row + get_group_id(0)) * work.width;
    double sum = 0;

    for (int scenario = team_member(); scenario < work.scenarios; scenario += TEAM)
        sum += row[scenario];
    sum = team_sum(sum, scratch);
    if (team_member() == 0)
        cashflows[get_group_id(0)] = sum;
}

/* One work-item adds each policy's values to its plan's, for LANES scenarios. `by_plan` is
 * [leg][plan][KEPT_VALUES][width], and starts at zero. */
kernel void sum_plans(Work work, global const Policy *restrict policies, global const double *restrict values,
                      global double *restrict by_plan)
{
    const size_t stride = KEPT_VALUES * work.width;
    const size_t column = get_global_id(0) * LANES;
    if (column >= stride)
        return;

    for (int leg = 0; leg < work.legs; leg++) {
        for (int i = 0; i < work.policies; i++) {
            global double *sum =
                by_plan + (leg * work.plans + policies[work.first_policy + i].plan) * stride + column;
            store_lanes(load_lanes(sum) + load_lanes(values + (leg * work.policies + i) * stride + column),
                        sum);
        }
    }
}

/* With two legs, half of up less down. */
INLINE double value_in(const Work *work, global const double *values, int which, int scenario)
{
    const size_t place = which * work->width + scenario;
    const size_t leg = (size_t)work->policies * KEPT_VALUES * work->width;

    return work->legs == 1 ? values[place] : (values[place] - values[leg + place]) / 2;
}

/* One work-item finds one policy's moments over the scenarios. `moments` is [policy][VALUES].
 *
 * Distances are taken from the first scenario, so a value that hardly varies loses nothing to cancellation.
 */
kernel void policy_moments(Work work, global const double *restrict values, global Moments *restrict moments)
{
    const size_t policy = get_global_id(0);
    if (policy >= work.policies)
        return;

    values += policy * KEPT_VALUES * work.width;
    const double claims = value_in(&work, values, VALUE_CLAIMS, 0);
    const double fees = value_in(&work, values, VALUE_FEES, 0);
    const double first[VALUES] = {claims, fees, claims - fees};
    double sums[VALUES] = {0};
    double squares[VALUES] = {0};

    for (int scenario = 1; scenario < work.scenarios; scenario++) {
        const double more_claims = value_in(&work, values, VALUE_CLAIMS, scenario) - claims;
        const double more_fees = value_in(&work, values, VALUE_FEES, scenario) - fees;
        const double distances[VALUES] = {more_claims, more_fees, more_claims - more_fees};

#pragma unroll
        for (int which = 0; which < VALUES; which++) {
            sums[which] += distances[which];
            squares[which] += distances[which] * distances[which];
        }
    }
    for (int which = 0; which < VALUES; which++) {
        const double shift = sums[which] / work.scenarios;

        moments[policy * VALUES + which].mean = first[which] + shift;
        moments[policy * VALUES + which].squares = fmax(squares[which] - shift * sums[which], 0.0);
    }
}
