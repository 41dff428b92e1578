/* The stationary distribution and the value function: each solves x = base + weight T x, by BiCGSTAB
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
    Shape shape;
    Linear linear;
    global double *tables;
    global double *sums;
} System;

INLINE global double *table_of(System system, uint name)
{
    return system.tables + (size_t)name * system.shape.cells;
}

INLINE double sum_of(System system, uint name)
{
    double sum = 0;

    for (uint team = 0; team < get_num_groups(0); team++)
        sum += system.sums[name * MAX_TEAMS + team];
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
INLINE void take_image(System system, uint stage, uint cell, real from, real unweighted, Sums *sums)
{
    const real image = system.linear.weight * unweighted;
    const real difference = from - image;

    if (stage == DIRECTION_WHOLE) {
        store_lanes(difference, table_of(system, DIRECTION_IMAGE) + cell);
        sums->first += difference * load_lanes(table_of(system, SHADOW) + cell);
    } else if (stage == RESIDUAL_WHOLE) {
        store_lanes(difference, table_of(system, RESIDUAL_IMAGE) + cell);
        sums->first += difference * from;
        sums->second += difference * difference;
    } else {
        const real next = load_lanes(table_of(system, BASE) + cell) + image;
        const real residual = next - from;

        if (system.linear.is_plain) {
            store_lanes(next, table_of(system, X) + cell);
        } else {
            store_lanes(residual, table_of(system, RESIDUAL) + cell);
            store_lanes(residual, table_of(system, SHADOW) + cell);
        }
        sums->first += residual * residual;
        sums->second += magnitude(residual);
        sums->largest =
            greater(sums->largest, magnitude(residual) / (magnitude(next) + system.linear.least_size));
    }
}

/* The second half of T: incomes are drawn after saving, so looking back the order is reversed. */
INLINE void finish_image(System system, uint stage, Table moves, Table places, global const double *from,
                         Sums *sums)
{
    const Shape shape = system.shape;
    global const double *halfway = table_of(system, HALFWAY);

    FOR_EACH_ITEM (item, system.linear.looks_back ? shape.cells / LANES : 0) {
        const uint cell = item * LANES;
        const real image = values_at(halfway + cell / shape.stride * shape.stride, load_lanes(places + cell));

        take_image(system, stage, cell, load_lanes(from + cell), image, sums);
    }
    FOR_EACH_ITEM (item, system.linear.looks_back ? 0 : strips_in_table(shape)) {
        const Strip strip = strip_at(shape, item);
        real images[STRIP];

        mix_strip(shape, moves, false, strip, halfway, images);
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

    FOR_EACH_ITEM (item, system.shape.cells / LANES) {
        global double *direction = table_of(system, DIRECTION) + item * LANES;
        real next = load_lanes(table_of(system, RESIDUAL) + item * LANES);

        if (!is_first)
            next += beta * (load_lanes(direction) -
                            omega * load_lanes(table_of(system, DIRECTION_IMAGE) + item * LANES));
        store_lanes(next, direction);
    }
}

/* Moves x by `length` along a table, and the residual by as much of that table's image. */
INLINE void advance(System system, double length, uint along, uint image, Sums *sums)
{
    FOR_EACH_ITEM (item, system.shape.cells / LANES) {
        const uint cell = item * LANES;
        global double *x = table_of(system, X) + cell;
        global double *residual = table_of(system, RESIDUAL) + cell;
        const real left = load_lanes(residual) - length * load_lanes(table_of(system, image) + cell);

        store_lanes(load_lanes(x) + length * load_lanes(table_of(system, along) + cell), x);
        store_lanes(left, residual);
        sums->first += left * load_lanes(table_of(system, SHADOW) + cell);
        sums->second += magnitude(left);
    }
}

INLINE Sums run_stage(System system, uint stage, bool is_first, Table moves, Table places)
{
    const uint source = stage <= START_IMAGE ? X : stage <= DIRECTION_WHOLE ? DIRECTION : RESIDUAL;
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
        finish_image(system, stage, moves, places, table_of(system, source), &sums);
    else if (system.linear.looks_back)
        mix_table(system.shape, moves, true, table_of(system, source), table_of(system, HALFWAY));
    else
        spread_table(system.shape, system.shape.points, places, table_of(system, source),
                     table_of(system, HALFWAY));
    return sums;
}

INLINE void keep_sums(System system, uint stage, Sums sums, local double *scratch)
{
    const double first = team_sum(lanes_sum(sums.first), scratch);
    const double second = team_sum(lanes_sum(sums.second), scratch);
    const double largest = team_max(lanes_max(sums.largest), scratch);
    global double *shares = system.sums + get_group_id(0);

    if (team_member() != 0)
        return;
    if (stage == DIRECTION_WHOLE) {
        shares[SIGMA * MAX_TEAMS] = first;
    } else if (stage == RESIDUAL_WHOLE) {
        shares[IMAGE_DOT_RESIDUAL * MAX_TEAMS] = first;
        shares[IMAGE_SQUARED * MAX_TEAMS] = second;
    } else if (stage == START_IMAGE || stage == POLISH) {
        shares[RHO * MAX_TEAMS] = first;
        shares[RESIDUAL_SIZE * MAX_TEAMS] = second;
        shares[LARGEST_CHANGE * MAX_TEAMS] = largest;
    }
}

kernel void solve_linear(uint first_step, uint steps, Shape shape, Linear linear, Table moves, Table places,
                         global double *tables, global double *sums)
{
    local double scratch[TEAM];
    const System system = {shape, linear, tables, sums};

    for (uint step = first_step; step < first_step + steps; step++) {
        const bool is_plain = linear.is_plain || step < PLAIN_STAGES;
        const uint stage = is_plain ? step % PLAIN_STAGES : AIM + (step - PLAIN_STAGES) % KRYLOV_STAGES;

        keep_sums(system, stage, run_stage(system, stage, step == PLAIN_STAGES, moves, places), scratch);
        team_sync();
    }
}
