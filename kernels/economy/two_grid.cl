/* Carries tables between a grid and a coarser one. The two follow one curve, so a place on one is a multiple
 * of the place on the other. */

INLINE double fineness(Shape fine, Shape coarse)
{
    return (double)(fine.points - 1) / (coarse.points - 1);
}

/* What a step did to the points around a place, each weighed by its nearness: the sum, and the weights'. */
INLINE double2 change_around(Shape fine, uint quantity, Table before, Table after, double place, double reach)
{
    const int last = min((int)(place + reach), (int)fine.points - 1);
    const double fade = 1 / reach;
    double2 sum = 0;

    for (int point = max((int)(place - reach + 1), 0); point <= last; point++) {
        const double weight = 1 - fabs(point - place) * fade;
        const double change =
            quantity == CONSUMPTION_TABLE ? after[point] / before[point] : after[point] - before[point];

        sum += (double2)(weight * change, weight);
    }
    return sum;
}

/* One item is a coarse cell. A step of the coarse grid is to lead from `start` to `target`, as one of the
 * fine grid led from `before` to `after`. A linear equation needs only the difference, so it starts from
 * nothing. */
kernel void restrict_step(Shape fine, Shape coarse, uint quantity, Table before, Table after,
                          global double *start, global double *target)
{
    const double reach = fineness(fine, coarse);

    FOR_EACH_ITEM (cell, cells_of(coarse)) {
        const uint row = cell / coarse.stride * fine.stride;
        const uint point = cell % coarse.stride;
        const double place = fmin(point * reach, fine.points - 1);
        const double2 change = change_around(fine, quantity, before + row, after + row, place, reach);

        start[cell] = quantity == CONSUMPTION_TABLE ? value_at(before + row, place) : 0;
        if (quantity == MASS_TABLE)
            target[cell] = point < coarse.points ? change.x : 0;
        else
            target[cell] = change.x / change.y * (quantity == CONSUMPTION_TABLE ? start[cell] : 1);
    }
}

/* A fine point's share of the mass at its coarse place. The ends keep what would fall off the grid. */
INLINE real share_of_mass(real point, double last, double reach)
{
    return choose(point == 0 | point == last, (reach + 1) / 2, choose(point < last, 1, 0)) / reach;
}

/* One item is a lane of fine cells. They move as the coarse table did, from `target` to `found`. */
kernel void prolong_gain(Shape fine, Shape coarse, uint quantity, Table target, Table found,
                         global double *table)
{
    const double reach = fineness(fine, coarse);
    const uint columns = fine.stride / LANES;

    FOR_EACH_ITEM (item, rows_of(fine) * columns) {
        const uint row = item / columns * coarse.stride;
        const real point = to_real(item % columns * LANES + lane_numbers());
        const real place = lesser(point * (1 / reach), coarse.points - 1);
        const real from = values_at(target + row, place);
        const real to = values_at(found + row, place);
        const real share = quantity == MASS_TABLE ? share_of_mass(point, fine.points - 1, reach) : 1;
        const real old = load_lanes(table + item * LANES);

        store_lanes(quantity == CONSUMPTION_TABLE ? old * (to / from) : old + (to - from) * share,
                    table + item * LANES);
    }
}

/* One item is a lane of cells. */
kernel void divide_cells(uint cells, Table above, Table below, global double *ratios)
{
    FOR_EACH_ITEM (item, cells / LANES)
        store_lanes(load_lanes(above + item * LANES) / load_lanes(below + item * LANES),
                    ratios + item * LANES);
}

/* One item is a lane of cells. Each goes on by `weight` of its change since `earlier`, to no less than half
 * of itself, and leaves its old value there. */
kernel void extrapolate_cells(uint cells, double weight, global double *earlier, global double *table)
{
    FOR_EACH_ITEM (item, cells / LANES) {
        const real old = load_lanes(table + item * LANES);
        const real change = old - load_lanes(earlier + item * LANES);

        store_lanes(greater(old + weight * change, old / 2), table + item * LANES);
        store_lanes(old, earlier + item * LANES);
    }
}
