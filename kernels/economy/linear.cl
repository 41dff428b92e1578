/* The stationary distribution and the value function: each solves x = base + T x, by BiCGSTAB
 * (van der Vorst 1992) or by plain iteration.
 *
 * Every scalar is worked out afresh from the teams' shares of its sums, so no step waits for the host. No
 * stage reads a sum that it writes. */

/* A solve starts with the two stages of a plain iteration, which leave the first residual. */
enum {
    START_HALFWAY,
    START_IMAGE,
    AIM,
    DIRECTION_HALFWAY,
    DIRECTION_WHOLE,
    STRIDE,
    RESIDUAL_HALFWAY,
    RESIDUAL_WHOLE,
    POLISH
};

typedef struct System {
    Households households;
    Linear linear;
    Table places;
    global double *vectors;
    local const double *sums; /* PARTS of each */
} System;

/* So many of a team's members add up the shares of each sum. */
#define PARTS (TEAM > 1 ? 16 : 1)

INLINE global double *vector_of(System system, uint name)
{
    return system.vectors + (size_t)name * cells_of(system.households.shape);
}

INLINE bool reads_sum(uint stage, uint name)
{
    const bool is_of_omega = name == IMAGE_DOT_RESIDUAL || name == IMAGE_SQUARED;

    return stage == AIM || (stage == STRIDE && !is_of_omega) || (stage == POLISH && is_of_omega);
}

INLINE void gather_sums(uint stage, Table shares, local double *sums)
{
    FOR_EACH_OF_TEAM (part, LINEAR_SUMS * PARTS) {
        const uint teams = reads_sum(stage, part / PARTS) ? get_num_groups(0) : 0;
        double sum = 0;

        for (uint team = part % PARTS; team < teams; team += PARTS)
            sum += shares[part / PARTS * MAX_TEAMS + team];
        sums[part] = sum;
    }
    team_sync();
}

INLINE double sum_of(System system, uint name)
{
    double sum = 0;

    for (uint part = 0; part < PARTS; part++)
        sum += system.sums[name * PARTS + part];
    return sum;
}

/* A breakdown restarts the search, where it would otherwise fill the tables with NaN. */
INLINE double ratio_or_zero(double above, double below)
{
    const double ratio = above / below;
    return isfinite(ratio) ? ratio : 0;
}

/* Past convergence the recurrences divide rounding errors, so they are switched off. */
INLINE double unless_settled(System system, double value)
{
    return sum_of(system, RESIDUAL_SIZE) > system.linear.settled_residual ? value : 0;
}

INLINE double omega_of(System system)
{
    return ratio_or_zero(sum_of(system, IMAGE_DOT_RESIDUAL), sum_of(system, IMAGE_SQUARED));
}

typedef struct Sums {
    real first;
    real second;
    real largest;
} Sums;

/* Uses one cell of T `from`, as the stage needs. */
INLINE void take_image(System system, uint stage, uint cell, real from, real image, Sums *sums)
{
    const real difference = from - image;

    if (stage == DIRECTION_WHOLE) {
        store_lanes(difference, vector_of(system, DIRECTION_IMAGE) + cell);
        sums->first += difference * load_lanes(vector_of(system, SHADOW) + cell);
    } else if (stage == RESIDUAL_WHOLE) {
        store_lanes(difference, vector_of(system, RESIDUAL_IMAGE) + cell);
        sums->first += difference * from;
        sums->second += difference * difference;
    } else {
        const real next = load_lanes(vector_of(system, BASE) + cell) + image;
        const real residual = next - from;

        if (system.linear.is_plain) {
            store_lanes(next, vector_of(system, SOLUTION) + cell);
        } else {
            store_lanes(residual, vector_of(system, RESIDUAL) + cell);
            store_lanes(residual, vector_of(system, SHADOW) + cell);
        }
        sums->first += residual * residual;
        sums->second += magnitude(residual);
        if (system.linear.looks_back)
            sums->largest =
                greater(sums->largest, magnitude(residual) / (magnitude(next) + system.linear.least_size));
    }
}

/* The second half of T: incomes are drawn after saving, so looking back the order is reversed. */
INLINE void finish_image(System system, uint stage, Table from, Sums *sums)
{
    const Shape shape = system.households.shape;
    global const double *halfway = vector_of(system, HALFWAY);

    FOR_EACH_ITEM (item, system.linear.looks_back ? runs_of(shape) : 0) {
        const Run run = run_at(shape, item);
        const double discount = system.households.situations[run.row / shape.incomes].discount;

        FOR_EACH_LANE (point, run) {
            const uint cell = run.start + point;
            const real image = discount * values_at(halfway + run.start, load_lanes(system.places + cell));

            take_image(system, stage, cell, load_lanes(from + cell), image, sums);
        }
    }
    FOR_EACH_ITEM (item, system.linear.looks_back ? 0 : strips_of(shape)) {
        const Strip strip = strip_at(shape, item);
        real images[STRIP];

        mix_strip(shape, system.households.moves, false, strip, halfway, images);
        FOR_EACH_ROW (row, strip) {
            const uint cell = strip_cell(shape, strip, row);
            take_image(system, stage, cell, load_lanes(from + cell), images[row], sums);
        }
    }
}

INLINE void aim(System system, bool is_first)
{
    const double omega = omega_of(system);
    const double beta =
        unless_settled(system, ratio_or_zero(sum_of(system, RHO), sum_of(system, SIGMA) * omega));

    FOR_EACH_ITEM (item, cells_of(system.households.shape) / LANES) {
        global double *direction = vector_of(system, DIRECTION) + item * LANES;
        real next = load_lanes(vector_of(system, RESIDUAL) + item * LANES);

        if (!is_first)
            next += beta * (load_lanes(direction) -
                            omega * load_lanes(vector_of(system, DIRECTION_IMAGE) + item * LANES));
        store_lanes(next, direction);
    }
}

/* Moves x by `length` along a table, and the residual by as much of that table's image. */
INLINE void advance(System system, double length, uint along, uint image, Sums *sums)
{
    FOR_EACH_ITEM (item, cells_of(system.households.shape) / LANES) {
        const uint cell = item * LANES;
        global double *x = vector_of(system, SOLUTION) + cell;
        global double *residual = vector_of(system, RESIDUAL) + cell;
        const real left = load_lanes(residual) - length * load_lanes(vector_of(system, image) + cell);

        store_lanes(load_lanes(x) + length * load_lanes(vector_of(system, along) + cell), x);
        store_lanes(left, residual);
        sums->first += left * load_lanes(vector_of(system, SHADOW) + cell);
        sums->second += magnitude(left);
    }
}

INLINE Sums run_stage(System system, uint stage, bool is_first)
{
    const Shape shape = system.households.shape;
    const uint source = stage <= START_IMAGE ? SOLUTION : stage <= DIRECTION_WHOLE ? DIRECTION : RESIDUAL;
    const bool is_halfway = stage == START_HALFWAY || stage == DIRECTION_HALFWAY || stage == RESIDUAL_HALFWAY;
    Sums sums = {0, 0, 0};

    if (stage == AIM)
        aim(system, is_first);
    else if (stage == STRIDE)
        advance(system, unless_settled(system, ratio_or_zero(sum_of(system, RHO), sum_of(system, SIGMA))),
                DIRECTION, DIRECTION_IMAGE, &sums);
    else if (stage == POLISH)
        advance(system, omega_of(system), RESIDUAL, RESIDUAL_IMAGE, &sums);
    else if (!is_halfway)
        finish_image(system, stage, vector_of(system, source), &sums);
    else if (system.linear.looks_back)
        mix_tables(shape, system.households.moves, true, vector_of(system, source),
                   vector_of(system, HALFWAY));
    else
        spread_tables(shape, system.places, vector_of(system, source), vector_of(system, HALFWAY));
    return sums;
}

INLINE void keep_sums(uint stage, Sums sums, global double *all_shares, local double *scratch)
{
    const real values[4] = {sums.first, sums.second, 0, sums.largest};
    const double4 totals = team_sums(values, true, scratch);
    global double *shares = all_shares + get_group_id(0);

    if (team_member() != 0)
        return;
    if (stage == DIRECTION_WHOLE) {
        shares[SIGMA * MAX_TEAMS] = totals.s0;
    } else if (stage == RESIDUAL_WHOLE) {
        shares[IMAGE_DOT_RESIDUAL * MAX_TEAMS] = totals.s0;
        shares[IMAGE_SQUARED * MAX_TEAMS] = totals.s1;
    } else if (stage == START_IMAGE || stage == POLISH) {
        shares[RHO * MAX_TEAMS] = totals.s0;
        shares[RESIDUAL_SIZE * MAX_TEAMS] = totals.s1;
        shares[LARGEST_CHANGE * MAX_TEAMS] = totals.s3;
    }
}

kernel void solve_linear(uint first_step, uint steps, Shape shape, Table primitives,
                         global const Situation *situations, Linear linear, Table places,
                         global double *vectors, global double *shares)
{
    local double scratch[SCRATCH];
    local double sums[LINEAR_SUMS * PARTS];
    const System system = {households_of(shape, primitives, situations), linear, places, vectors, sums};

    for (uint step = first_step; step < first_step + steps; step++) {
        const bool is_plain = linear.is_plain || step < PLAIN_STAGES;
        const uint stage = is_plain ? step % PLAIN_STAGES : AIM + (step - PLAIN_STAGES) % KRYLOV_STAGES;

        gather_sums(stage, shares, sums);
        keep_sums(stage, run_stage(system, stage, step == PLAIN_STAGES), shares, scratch);
        team_sync();
    }
}

/* A team takes one row of mass, clips it at 0, and scales it to the row's share. That is known exactly, and
 * is what mixes slowest when incomes are persistent. A row with no mass left has it spread evenly. */
kernel void restore_shares(Shape shape, Table shares, global double *mass)
{
    local double scratch[TEAM];
    global double *row = mass + get_group_id(0) * shape.stride;
    real sum = 0;

    FOR_EACH_OF_TEAM (column, shape.stride / LANES)
        sum += greater(load_lanes(row + column * LANES), 0);

    const double total = team_sum(lanes_sum(sum), scratch);
    const bool is_sound = total > 0 && isfinite(total);
    FOR_EACH_OF_TEAM (column, shape.stride / LANES) {
        const real part =
            is_sound ? greater(load_lanes(row + column * LANES), 0) / total : 1.0 / shape.points;

        store_lanes(choose(to_real(column * LANES + lane_numbers()) < shape.points,
                           shares[get_group_id(0)] * part, 0),
                    row + column * LANES);
    }
}
