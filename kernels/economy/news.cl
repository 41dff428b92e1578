/* The "fake news" algorithm of Auclert, Bardóczy, Rognlie and Straub (2021).
 *
 * Inputs, and outcomes, are traced together. Each has a copy of the shape's tables, and reads no other's. */

INLINE Shape copied(Shape shape, uint copies)
{
    shape.tables *= copies;
    return shape;
}

/* Of the lane of cells from `cell`, in tables that start at their date. */
INLINE Behaviour behaviour_of(Households households, uint cell, Table consumption, Table places)
{
    const uint row = cell / households.shape.stride;
    const uint start = row * households.shape.stride;

    return behaviour_at(households, row, cell - start, consumption + start, places + start);
}

/* Forward: effects */

/* One item is a lane of cells. Writes each one's part in each Outcome, and its reach: one over the gap
 * between the points that its savings lie between. */
kernel void list_outcomes(Shape shape, uint outcomes, Table primitives, global const Situation *situations,
                          Table consumption, Table places, global double *parts, global double *reaches)
{
    const Households households = households_of(shape, primitives, situations);

    FOR_EACH_ITEM (item, cells_of(shape) / LANES) {
        const uint cell = item * LANES;
        const Behaviour is = behaviour_of(households, cell, consumption, places);
        const Pairs saved = cell_ends(households.grid, to_ints(load_lanes(places + cell)));

        store_lanes(choose(saved.right > saved.left, 1 / (saved.right - saved.left), 0), reaches + cell);
        store_lanes(is.saved, parts + OUTCOME_SAVINGS * cells_of(shape) + cell);
        if (outcomes > OUTCOME_LABOR)
            store_lanes(is.hours * labor_per_hour(households, cell / shape.stride),
                        parts + OUTCOME_LABOR * cells_of(shape) + cell);
        if (outcomes > OUTCOME_HOURS)
            store_lanes(is.hours, parts + OUTCOME_HOURS * cells_of(shape) + cell);
    }
}

/* Two steps make a period. They leave in its effects what a cell's household adds to each outcome so many
 * periods on by saving one unit more now. `outlooks` start as each cell's part in the outcomes. */
kernel void trace_effects(uint first_step, uint steps, Shape shape, uint outcomes, Table primitives,
                          Table places, Table reaches, global double *outlooks, global double *expected,
                          global double *effects)
{
    const Households households = households_of(shape, primitives, 0);
    const Shape all = copied(shape, outcomes);

    for (uint step = first_step; step < first_step + steps; step++) {
        if (step % 2 == 0)
            mix_tables(all, households.moves, true, outlooks, expected);
        FOR_EACH_ITEM (item, step % 2 == 0 ? 0 : runs_of(all)) {
            const Run run = run_at(all, item);
            const size_t start = run.start % cells_of(shape);
            global double *own_effects = effects + (size_t)(step / 2) * cells_of(all) + run.start;

            FOR_EACH_LANE (point, run) {
                const real place = load_lanes(places + start + point);
                const Pairs outlook = cell_ends(expected + run.start, to_ints(place));
                const real rise = outlook.right - outlook.left;

                store_lanes(outlook.left + (place - to_real(to_ints(place))) * rise,
                            outlooks + run.start + point);
                store_lanes(rise * load_lanes(reaches + start + point), own_effects + point);
            }
        }
        team_sync();
    }
}

/* Backward: news */

/* A point of the endogenous grid, and how it moves with the marginal utility that is expected there. */
typedef struct Endogenous {
    real cash;
    real earnings;
    real cash_slope;
    real earnings_slope;
} Endogenous;

INLINE Endogenous endogenous_at(Households households, uint row, real expected, real saved)
{
    const Shape shape = households.shape;
    global const Situation *situation = households.situations + row / shape.incomes;
    const Budget budget = situation->budget;
    const real marginal = situation->next_worth[0] * expected;
    const real spent = budget.price_root * consumption_for(marginal, shape.risk_aversion);
    Endogenous point = {0};

    if (LABOR) {
        point.earnings =
            earnings_for(shape, budget_pay(budget, level_of(households, row)), marginal / budget.price);
        point.earnings_slope = shape.frisch * point.earnings / expected;
    }
    point.cash = spent - point.earnings + budget.price * saved;
    point.cash_slope = -spent / (shape.risk_aversion * expected) - point.earnings_slope;
    return point;
}

/* At both ends of the cells in which a row's savings fall. */
INLINE Pairs expect_marginal(Households households, uint row, ints cells, Table later)
{
    const Shape shape = households.shape;
    Table chances = households.moves + row % shape.incomes * shape.incomes;
    Pairs expected = {0};

    for (uint e = 0; e < shape.incomes; e++) {
        const Pairs c = cell_ends(later + row / shape.incomes * shape.cells + e * shape.stride, cells);

        expected.left += chances[e] * marginal_utility(c.left, shape.risk_aversion);
        expected.right += chances[e] * marginal_utility(c.right, shape.risk_aversion);
    }
    return expected;
}

/* One item is a lane of cells, at the first of two dates. Writes the derivatives of plan_back's step. At a
 * bound they are 0, since the future then changes nothing. */
kernel void linearize_policy(Shape shape, Table primitives, global const Situation *situations,
                             Table consumption, Table places, global double *slopes)
{
    const Households households = households_of(shape, primitives, situations);

    FOR_EACH_ITEM (item, cells_of(shape) / LANES) {
        const uint cell = item * LANES;
        const uint row = cell / shape.stride;
        const Budget budget = situations[row / shape.incomes].budget;
        const double pay = budget_pay(budget, level_of(households, row));
        const real c = load_lanes(consumption + cell);
        const real place = load_lanes(places + cell);
        const real weight = place - to_real(to_ints(place));
        const Pairs saved = cell_ends(households.grid, to_ints(place));
        const Pairs expected =
            expect_marginal(households, row, to_ints(place), consumption + cells_of(shape));
        const Endogenous ends[2] = {endogenous_at(households, row, expected.left, saved.left),
                                    endogenous_at(households, row, expected.right, saved.right)};
        const mask is_free = place > 0 & place < shape.points - 1;
        const real curvature = -shape.risk_aversion * marginal_utility(c, shape.risk_aversion) / c;

#pragma unroll
        for (uint end = 0; end < 2; end++) {
            const real share = end ? weight : 1 - weight;
            const real shift = -share * ends[end].cash_slope / (ends[1].cash - ends[0].cash);
            const real saving = shift * (saved.right - saved.left);
            const real earning =
                share * ends[end].earnings_slope + shift * (ends[1].earnings - ends[0].earnings);
            global double *own = slopes + end * cells_of(shape) + cell;

            store_lanes(choose(is_free, saving, 0), own + SAVED_SLOPES * cells_of(shape));
            store_lanes(choose(is_free, earning * (pay > 0 ? 1 / pay : 0), 0),
                        own + HOURS_SLOPES * cells_of(shape));
            store_lanes(
                choose(is_free & c > LEAST_CONSUMPTION, curvature * (earning - budget.price * saving), 0),
                own + MARGINAL_SLOPES * cells_of(shape));
        }
    }
}

/* One item is a lane of cells. Gives an input's first news, from a policy that was planned for its nudge and
 * one that was not. Their last date is that of the change. */
kernel void start_news(Shape shape, Table primitives, NewsSource source, global const Situation *situations,
                       Table consumption, Table places, global const Situation *nudged_situations,
                       Table nudged_consumption, Table nudged_places, global double *marginals,
                       global double *saved, global double *hours)
{
    FOR_EACH_ITEM (item, cells_of(shape) / LANES) {
        const uint cell = item * LANES;
        const real c = load_lanes(consumption + cell);
        const real nudged_c = load_lanes(nudged_consumption + cell);
        const real rise =
            marginal_utility(nudged_c, shape.risk_aversion) - marginal_utility(c, shape.risk_aversion);

        store_lanes(choose(nudged_c == c, 0, rise / source.size),
                    marginals + source.input * cells_of(shape) + cell);
        for (uint ahead = 0; ahead < PLANNED_DATES; ahead++) {
            const uint table = (PLANNED_DATES - 1 - ahead) * shape.tables;
            const uint start = table * shape.cells;
            const size_t at = (size_t)(ahead * source.inputs + source.input) * cells_of(shape) + cell;
            const Behaviour was = behaviour_of(households_of(shape, primitives, situations + table), cell,
                                               consumption + start, places + start);
            const Behaviour is = behaviour_of(households_of(shape, primitives, nudged_situations + table),
                                              cell, nudged_consumption + start, nudged_places + start);

            store_lanes((is.saved - was.saved) / source.size, saved + at);
            if (LABOR)
                store_lanes((is.hours - was.hours) / source.size, hours + at);
        }
    }
}

INLINE real apply_slopes(Shape shape, Table slopes, uint first, Pairs changes)
{
    return load_lanes(slopes + first * cells_of(shape)) * changes.left +
           load_lanes(slopes + (first + 1) * cells_of(shape)) * changes.right;
}

/* Two steps take the news a date further from the change. `marginals` are changes in marginal utility. */
kernel void trace_news(uint first_step, uint steps, Shape shape, uint inputs, Table primitives, Table places,
                       Table slopes, global double *marginals, global double *expected, global double *saved,
                       global double *hours)
{
    const Shape all = copied(shape, inputs);

    for (uint step = first_step; step < first_step + steps; step++) {
        const size_t in_span = (size_t)(step / 2 % SPAN_DATES) * cells_of(all);
        const size_t in_batch = (size_t)(step / 2 % NEWS_BATCH) * cells_of(all);

        if (step % 2 == 0)
            mix_tables(all, households_of(shape, primitives, 0).moves, true, marginals, expected);
        FOR_EACH_ITEM (item, step % 2 == 0 ? 0 : runs_of(all)) {
            const Run run = run_at(all, item);
            const size_t start = run.start % cells_of(shape);

            FOR_EACH_LANE (point, run) {
                const size_t at = run.start + point;
                Table own = slopes + start + point;
                const Pairs changes =
                    cell_ends(expected + run.start, to_ints(load_lanes(places + start + point)));

                store_lanes(apply_slopes(shape, own, MARGINAL_SLOPES, changes), marginals + at);
                store_lanes(apply_slopes(shape, own, SAVED_SLOPES, changes), saved + in_span + at);
                if (LABOR)
                    store_lanes(apply_slopes(shape, own, HOURS_SLOPES, changes), hours + in_batch + at);
            }
        }
        team_sync();
    }
}
