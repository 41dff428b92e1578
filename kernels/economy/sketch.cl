/* Finding the skeleton of a span of tables, and keeping it. jobs/economy/jacobian/sketcher.h has the idea. */

/* A member takes this many lanes of a sketch's sums. */
#define OWN_SUMS ((SKETCH_WIDTH / LANES + TEAM - 1) / TEAM)

/* Adds one table's hours, and the labour that they give, to a member's sums. */
INLINE void add_hours(Households households, Table mass, Table hours, real *means)
{
    const Shape shape = households.shape;

    for (uint row = 0; row < rows_of(shape); row++) {
        real sum = 0;

        FOR_EACH_OF_TEAM (column, shape.stride / LANES) {
            const uint cell = row * shape.stride + column * LANES;

            sum += load_lanes(mass + cell) * load_lanes(hours + cell);
        }
        means[OUTCOME_HOURS] += sum;
        means[OUTCOME_LABOR] += sum * labor_per_hour(households, row);
    }
}

INLINE void store_team_sum(real own, global double *to, local double *scratch)
{
    const double total = team_sum(lanes_sum(own), scratch);

    if (team_member() == 0)
        *to = total;
}

/* A team sketches one table, counted from `first`. `weights` has a table for the sums, and one for each
 * probe. `hours`, if given, starts with that of the first. */
kernel void sketch_tables(Shape shape, Table primitives, global const Situation *situations, Table mass,
                          Table weights, Table tables, Table hours, uint first, global Sketch *sketches)
{
    local double scratch[TEAM];
    const size_t cells = cells_of(shape);
    Table table = tables + (first + get_group_id(0)) * cells;
    global Sketch *sketch = sketches + first + get_group_id(0);
    real sums[OWN_SUMS] = {0};
    real probes[PROBES] = {0};
    real means[OUTCOMES] = {0};

    for (size_t start = 0; start < cells; start += SKETCH_WIDTH) {
        FOR_EACH_OF_TEAM (column, min(cells - start, (size_t)SKETCH_WIDTH) / LANES) {
            const size_t cell = start + column * LANES;
            const real value = load_lanes(table + cell);

            sums[OWN_SUMS > 1 ? column / TEAM : 0] += value * load_lanes(weights + cell);
            means[OUTCOME_SAVINGS] += value * load_lanes(mass + cell);
#pragma unroll
            for (uint probe = 0; probe < PROBES; probe++)
                probes[probe] += value * load_lanes(weights + (1 + probe) * cells + cell);
        }
    }
    FOR_EACH_OF_TEAM (column, SKETCH_WIDTH / LANES)
        store_lanes(sums[OWN_SUMS > 1 ? column / TEAM : 0], sketch->sums + column * LANES);
    if (LABOR && hours)
        add_hours(households_of(shape, primitives, situations), mass, hours + get_group_id(0) * cells, means);
#pragma unroll
    for (uint probe = 0; probe < PROBES; probe++)
        store_team_sum(probes[probe], sketch->probes + probe, scratch);
#pragma unroll
    for (uint outcome = 0; outcome < OUTCOMES; outcome++)
        store_team_sum(means[outcome], sketch->means + outcome, scratch);
}

/* Writes the tables that are members, times the mass, as the columns of a right factor. One item is a lane of
 * columns in ROW_ALIGNMENT cells. */
kernel void keep_news(Shape shape, Table mass, Table tables, uint count, global const uint *members,
                      global double *kept)
{
    const uint cells = cells_of(shape);
    const uint across = PANEL / LANES;
    const uint down = cells / ROW_ALIGNMENT;

    FOR_EACH_ITEM (item, (count + PANEL - 1) / PANEL * down * across) {
        const uint column = item / across / down * PANEL + item % across * LANES;
        const size_t first = item / across % down * ROW_ALIGNMENT;
        global double *own = kept + column_start(column, cells);

        for (uint lane = 0; lane < LANES && column + lane < count; lane++) {
            Table table = tables + (size_t)members[column + lane] * cells;

#pragma unroll
            for (size_t cell = first; cell < first + ROW_ALIGNMENT; cell++)
                own[cell * PANEL + lane] = table[cell] * mass[cell];
        }
    }
}
