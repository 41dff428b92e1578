/* Sums what `project` left, in a fixed order, so that little has to leave the device. */

/* With few scenarios, a GPU would leave a long sum to a handful of items. So such a sum is dealt among
 * `slices` items, whose results a second launch adds. A CPU has one slice. */

/* One work-item adds up one slice of the chunks, for one ledger row and LANES scenarios. `totals` is
 * [slice][row][width]. */
kernel void sum_chunks(Work work, uint slices, global const double *restrict ledger,
                       global double *restrict totals)
{
    const size_t cell = get_global_id(0) * LANES;
    const int scenario = cell % work.width;
    const int row = cell / work.width % work.ledger_rows;
    const size_t slice = cell / work.width / work.ledger_rows;
    if (slice >= slices)
        return;

    doubles sum = 0;
    for (size_t chunk = slice; chunk < work.chunks; chunk += slices)
        sum += load_lanes(ledger + tiled(chunk * work.width + scenario, work.ledger_rows) + row * TILE);
    store_lanes(sum, totals + cell);
}

/* One work-item adds LANES cells of every slice to the first slice's. `sums` is [slice][cell]. */
kernel void sum_slices(ulong cells, uint slices, global double *restrict sums)
{
    const size_t cell = get_global_id(0) * LANES;
    if (cell >= cells)
        return;

    doubles sum = 0;
    for (size_t slice = 0; slice < slices; slice++)
        sum += load_lanes(sums + slice * cells + cell);
    store_lanes(sum, sums + cell);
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

/* One work-item adds the values of one slice of the policies to their plans', for LANES scenarios. `by_plan`
 * is [slice][leg][plan][KEPT_VALUES][width], and starts at zero. */
kernel void sum_plans(Work work, uint slices, global const Policy *restrict policies,
                      global const double *restrict values, global double *restrict by_plan)
{
    const size_t stride = KEPT_VALUES * work.width;
    const size_t column = get_global_id(0) * LANES % stride;
    const size_t slice = get_global_id(0) * LANES / stride;
    if (slice >= slices)
        return;

    by_plan += slice * work.legs * work.plan_sums * stride;
    for (int leg = 0; leg < work.legs; leg++) {
        for (int i = slice; i < work.policies; i += slices) {
            const int plan = min(policies[work.first_policy + i].plan, work.plan_sums - 1);
            global double *sum = by_plan + (leg * work.plan_sums + plan) * stride + column;

            store_lanes(load_lanes(sum) + load_lanes(values + (leg * work.policies + i) * stride + column),
                        sum);
        }
    }
}

INLINE double value_in(const Work *work, global const double *values, int which, int scenario)
{
    const size_t leg_size = (size_t)work->policies * KEPT_VALUES * work->width;
    double sum = 0;

#pragma unroll
    for (int leg = 0; leg < MAX_LEGS; leg++) {
        if (leg < work->legs)
            sum += work->leg_weights[leg] * values[leg * leg_size + which * work->width + scenario];
    }
    return sum;
}

/* One team finds one policy's moments over the scenarios. `moments` is [policy][VALUES].
 *
 * Distances are taken from the first scenario, so a value that hardly varies loses nothing to cancellation.
 */
kernel void policy_moments(Work work, global const double *restrict values, global Moments *restrict moments)
{
    local double scratch[TEAM];
    const size_t policy = get_group_id(0);

    values += policy * KEPT_VALUES * work.width;
    const double claims = value_in(&work, values, VALUE_CLAIMS, 0);
    const double fees = value_in(&work, values, VALUE_FEES, 0);
    const double first[VALUES] = {claims, fees, claims - fees};
    double sums[VALUES] = {0};
    double squares[VALUES] = {0};

    for (int scenario = team_member(); scenario < work.scenarios; scenario += TEAM) {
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
        const double sum = team_sum(sums[which], scratch);
        const double square = team_sum(squares[which], scratch);
        const double shift = sum / work.scenarios;

        if (team_member() == 0)
            moments[policy * VALUES + which] =
                (Moments){first[which] + shift, fmax(square - shift * sum, 0.0)};
    }
}
