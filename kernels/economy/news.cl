/* The "fake news" algorithm of Auclert, Bardóczy, Rognlie and Straub (2021). */

/* One item is a lane of cells. Writes each one's part in an Outcome. */
kernel void list_outcome(Shape shape, Table primitives, global const Situation *situations, Table consumption,
                         Table places, uint outcome, global double *parts)
{
    const Households households = households_of(shape, primitives, situations);

    FOR_EACH_ITEM (item, cells_of(shape) / LANES) {
        const uint row = item * LANES / shape.stride;
        const uint start = row * shape.stride;
        const Behaviour is =
            behaviour_at(households, row, item * LANES - start, consumption + start, places + start);
        const double labor = situations[row / shape.incomes].efficiency * level_of(households, row);

        store_lanes(outcome == OUTCOME_SAVINGS ? is.saved : is.hours * (outcome == OUTCOME_LABOR ? labor : 1),
                    parts + item * LANES);
    }
}

/* Two steps make a period. They leave in a row of effects what a cell's households add to an outcome so many
 * periods on by saving one unit more now. `outlook` starts as each cell's part in that outcome.
 */
kernel void trace_effects(uint first_step, uint steps, Shape shape, Table primitives, Table places,
                          Table mass, global double *outlook, global double *expected, global double *effects)
{
    const Households households = households_of(shape, primitives, 0);

    for (uint step = first_step; step < first_step + steps; step++) {
        if (step % 2 == 0)
            mix_tables(shape, households.moves, true, outlook, expected);
        FOR_EACH_ITEM (item, step % 2 == 0 ? 0 : cells_of(shape) / LANES) {
            const uint cell = item * LANES;
            const real place = load_lanes(places + cell);
            const Pairs saved = cell_ends(households.grid, to_ints(place));
            const Pairs outlooks = cell_ends(expected + cell / shape.stride * shape.stride, to_ints(place));
            const real gap = saved.right - saved.left;
            const real rise = outlooks.right - outlooks.left;

            store_lanes(outlooks.left + (place - to_real(to_ints(place))) * rise, outlook + cell);
            store_lanes(choose(gap > 0, rise / gap, 0) * load_lanes(mass + cell),
                        effects + (size_t)(step / 2) * cells_of(shape) + cell);
        }
        team_sync();
    }
}

/* News is stored in panels of this many dates, [panel][cell][date], so that its product reads in order. */
#define PANEL (LANES * min(TEAM, 32))

/* One item is a lane of cells at a date. News s is how much more each cell saves than it usually does, s
 * periods before a price changes. The history has that change at the last of its `dates`. */
kernel void pack_news(Shape shape, Table grid, uint dates, Table usual, Table history, global double *news)
{
    const uint columns = cells_of(shape) / LANES;

    FOR_EACH_ITEM (item, (dates + PANEL - 1) / PANEL * PANEL * columns) {
        const uint ahead = item / (PANEL * columns) * PANEL + item % PANEL;
        const uint cell = item / PANEL % columns * LANES;
        global double *packed =
            news + ((size_t)(ahead / PANEL) * cells_of(shape) + cell) * PANEL + ahead % PANEL;
        Table places = ahead < dates ? history + (size_t)(dates - 1 - ahead) * cells_of(shape) : usual;
        double extra[LANES] ALIGNED;

        store_lanes(values_at(grid, load_lanes(places + cell)) - values_at(grid, load_lanes(usual + cell)),
                    extra);
        for (uint lane = 0; lane < LANES; lane++)
            packed[lane * PANEL] = extra[lane];
    }
}

/* A CPU's team takes all its items through so many cells before the next, whose news then stays in its cache.
 * A GPU's item keeps its sums in registers for a whole row. */
#define BLOCK (TEAM > 1 ? 65536 : 128)

/* Adds the products of `count` cells to NEWS_ROWS rows of sums, which start from 0 if `is_first`. */
INLINE void add_products(size_t cells, uint width, Table effects, Table news, uint count, bool is_first,
                         global double *products)
{
    real sums[NEWS_ROWS];

#pragma unroll
    for (int i = 0; i < NEWS_ROWS; i++)
        sums[i] = is_first ? 0 : load_lanes(products + i * width);
    for (size_t cell = 0; cell < count; cell++) {
        const real extra = load_lanes(news + cell * PANEL);

#pragma unroll
        for (int i = 0; i < NEWS_ROWS; i++)
            sums[i] += effects[i * cells + cell] * extra;
    }
#pragma unroll
    for (int i = 0; i < NEWS_ROWS; i++)
        store_lanes(sums[i], products + i * width);
}

/* One item is NEWS_ROWS periods t by a lane of dates s of products[t][s], the sum over cells of effects[t]
 * times news s. A row of items has `columns` of them. Only the first `occupied` points of a row have mass. */
kernel void multiply_news(uint first_item, uint items, Shape shape, uint occupied, uint columns, uint width,
                          Table effects, Table news, global double *products)
{
    const size_t cells = cells_of(shape);

    for (size_t row = 0; row < cells; row += shape.stride) {
        for (uint point = 0; point < occupied; point += BLOCK) {
            const size_t cell = row + point;

            FOR_EACH_ITEM (own, items) {
                const uint t = (first_item + own) / columns * NEWS_ROWS;
                const uint s = (first_item + own) % columns * LANES;

                add_products(cells, width, effects + t * cells + cell,
                             news + (s / PANEL * cells + cell) * PANEL + s % PANEL,
                             min(occupied - point, (uint)BLOCK), cell == 0, products + t * width + s);
            }
        }
    }
}
