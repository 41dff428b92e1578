/* pgrid, and searches in a grid. */
#include "jobs/lib/compiler/compile/agents/agents.h"
#include "kernels/program/launch.h"

enum {
    MAX_GRID_CELLS = 1 << 28
};

typedef struct GridParts {
    Operand sides[2];
    Operand is_torus;
    Operand strips;
    Operand spans;
} GridParts;

static bool are_integers(Lowering *l, const char *name, const Operand *values, int count)
{
    for (int i = 0; i < count; i++) {
        if (!require_kind(l, values[i], TYPE_INTEGER, pool_text(l->pool, "argument %d of %s", i + 1, name)))
            return false;
    }
    return true;
}

static Operand key_of(Lowering *l, const Operand place[2], Operand columns)
{
    return plus(l, product_of(l, place[1], columns), place[0]);
}

static Operand lower_cell(Lowering *l, Draft *draft)
{
    Operand place[2];

    if (!lower_place(l, draft, place) ||
        !require_kind(l, place[0], TYPE_INTEGER, "a column or a row of pgrid"))
        return NEVER;
    check_inside(l, place, draft->settings, "grid");
    return key_of(l, place, draft->settings[0]);
}

static Operand lower_pgrid(Lowering *l, const Call *call)
{
    Draft draft = section_draft(l, call->node, SECTION_GRID, section_source(l, call->node));
    const Operand *given = lower_items(l, call->node, 0);

    if (is_never(draft.source) || !are_integers(l, "pgrid", given, 2))
        return NEVER;

    const Operand most_rows = operate(l, OP_DIVIDE, integer(l, MAX_GRID_CELLS), given[0]);
    const Operand is_empty = is_less(l, lesser(l, given[0], given[1]), integer(l, 1));
    check(l, operate(l, OP_EITHER, is_empty, is_less(l, most_rows, given[1])),
          "a grid has from 1 to 2**28 cells, and this is $a by $b", given[0], given[1]);
    draft.settings[0] = given[0];
    draft.settings[1] = given[1];
    draft.settings[3] = is_torus(l, given[2]);
    section_lower(l, &draft, lower_cell);
    return section_run(l, &draft, holder_type(l, TYPE_GRID, call->node, item_type(draft.source.type)));
}

static GridParts grid_parts(Lowering *l, Operand grid)
{
    const Operand parts = parts_of(l, grid);
    GridParts read;

    read.sides[0] = part(l, parts, PART_COLUMNS, TYPE_INTEGER);
    read.sides[1] = part(l, parts, PART_ROWS, TYPE_INTEGER);
    read.is_torus = part(l, parts, PART_IS_TORUS, TYPE_FLAG);
    read.strips = part(l, parts, PART_STRIPS, TYPE_INTEGER);
    read.spans = part(l, parts, PART_SPANS, TYPE_INTEGER);
    return read;
}

/* The address of its span. An empty cell has the heap's first, which is always 0. */
static Operand find_in_strips(Lowering *l, const GridParts *grid, Operand key)
{
    const Operand strip = cell_at(l, grid->strips, operate(l, OP_SHIFT_RIGHT, key, integer(l, STRIP_BITS)),
                                  type_of(TYPE_INTEGER));
    const Operand bit = operate(l, OP_AND, key, integer(l, STRIP_CELLS - 1));
    const Operand up_to_it = operate(l, OP_SHIFT_LEFT, strip, minus(l, integer(l, 63), bit));
    const Operand first = plus(l, grid->spans, operate(l, OP_SHIFT_RIGHT, strip, integer(l, 32)));
    const Operand own = plus(l, plus(l, first, integer(l, -1)), operate_on(l, OP_COUNT_BITS, up_to_it));

    return either_of(l, is_less(l, up_to_it, integer(l, 0)), own, integer(l, 0));
}

/* The addresses at which the members of the cell start and end. */
static void find_members(Lowering *l, const GridParts *grid, const Operand place[2], Operand bounds[2])
{
    const Operand key = key_of(l, place, grid->sides[0]);
    Operand address = copy_of(l, plus(l, grid->spans, key));
    Statement *branch = begin(l, DO_IF, is_less(l, integer(l, 0), grid->strips));

    copy(l, &address, find_in_strips(l, grid, key));
    end(l, branch);

    const Operand span = cell_at(l, address, integer(l, 0), type_of(TYPE_INTEGER));
    bounds[0] = operate(l, OP_SHIFT_RIGHT, span, integer(l, 32));
    bounds[1] = plus(l, bounds[0], operate_on(l, OP_SPAN_SIZE, span));
}

static Operand lower_at(Lowering *l, const Call *call)
{
    Operand bounds[2];

    if (!are_integers(l, "at", call->arguments, 2))
        return NEVER;

    const GridParts grid = grid_parts(l, call->self);
    check_inside(l, call->arguments, grid.sides, "grid");
    find_members(l, &grid, call->arguments, bounds);
    return run_of_cells(l, call->node, integer(l, 0), bounds[0], bounds[1], item_type(call->self.type));
}

/* The steps along one axis. On a small torus they stop where the other way round is shorter. */
static void count_steps(Lowering *l, Count *count, const GridParts *grid, int axis, Operand radius)
{
    const Operand one = integer(l, 1);
    const Operand last = minus(l, grid->sides[axis], one);
    const Operand back = either_of(l, grid->is_torus, operate(l, OP_SHIFT_RIGHT, last, one), last);
    const Operand on = either_of(l, grid->is_torus, operate(l, OP_SHIFT_RIGHT, grid->sides[axis], one), last);

    count_begin(l, count, negated(l, lesser(l, radius, back)), plus(l, lesser(l, radius, on), one));
}

/* Gives the cell that is a step away, and sets its offset. Half way round, that is the one within the grid.
 */
static Operand step_from(Lowering *l, const GridParts *grid, int axis, Operand own, Operand step,
                         Operand *offset)
{
    const Operand side = grid->sides[axis];
    const Operand lap = either_of(l, grid->is_torus, side, integer(l, 0));
    const Operand straight = plus(l, own, step);
    const Operand forward = either_of(l, is_less(l, straight, side), straight, minus(l, straight, lap));
    const Operand cell = either_of(l, is_less(l, straight, integer(l, 0)), plus(l, straight, lap), forward);

    *offset = either_of(l, is_equal(l, plus(l, step, step), side), minus(l, cell, own), step);
    return cell;
}

static void walk_cell(Lowering *l, Search *search, const GridParts *grid, const Operand place[2])
{
    Operand bounds[2];
    Count member;

    find_members(l, grid, place, bounds);
    count_begin(l, &member, bounds[0], bounds[1]);
    if (!l->parallel)
        append(l, DO_TURN, NEVER, NEVER);
    search->other = cell_at(l, member.at, integer(l, 0), item_type(search->call->self.type));
    search->visit(l, search);
    count_end(l, &member, integer(l, 1));
}

static void walk_around(Lowering *l, Search *search)
{
    const Operand *given = search->call->arguments;
    const GridParts grid = grid_parts(l, search->call->self);
    const Operand radius = copy_of(l, given[2]);
    Operand own[2];
    Operand place[2];
    Count steps[2];

    check(l, is_less(l, radius, integer(l, 0)), "the radius $a is negative", radius, NEVER);
    check_inside(l, given, grid.sides, "grid");
    for (int axis = 0; axis < 2; axis++)
        own[axis] = copy_of(l, given[axis]);
    for (int axis = 1; axis >= 0; axis--) {
        count_steps(l, &steps[axis], &grid, axis, radius);
        place[axis] = step_from(l, &grid, axis, own[axis], steps[axis].at, &search->offsets[axis]);
    }
    append(l, DO_TURN, NEVER, NEVER);

    const Operand is_own = is_equal(l, operate(l, OP_OR, steps[0].at, steps[1].at), integer(l, 0));
    const Operand is_inside =
        operate(l, OP_BOTH, is_within(l, place[0], grid.sides[0]), is_within(l, place[1], grid.sides[1]));
    Statement *branch = begin(l, DO_IF, operate(l, OP_BOTH, is_inside, operate_on(l, OP_NOT, is_own)));
    walk_cell(l, search, &grid, place);
    end(l, branch);
    count_end(l, &steps[0], integer(l, 1));
    count_end(l, &steps[1], integer(l, 1));
}

static Operand lower_around(Lowering *l, const Call *call)
{
    return are_integers(l, call->builtin->name, call->arguments, 3) ? lower_search_by(l, call, walk_around)
                                                                    : NEVER;
}

/* The variant is the axis. */
static Operand lower_wrap(Lowering *l, const Call *call)
{
    if (!are_integers(l, call->builtin->name, call->arguments, 1))
        return NEVER;

    const Operand cell = call->arguments[0];
    const GridParts grid = grid_parts(l, call->self);
    const Operand side = grid.sides[call->builtin->variant];
    const Operand nearest = greater(l, lesser(l, cell, minus(l, side, integer(l, 1))), integer(l, 0));
    return either_of(l, grid.is_torus, operate(l, OP_MODULO, cell, side), nearest);
}

const Builtin grid_builtins[] = {
    {ON_SECTION, "pgrid", 3, 3, SECTION_WITH_BLOCK | OVERRIDABLE, lower_pgrid, 0},
    {ON(TYPE_GRID), "at", 2, 2, 0, lower_at, 0},
    {ON(TYPE_GRID), "each_around", 3, 3, NEEDS_BLOCK, lower_around, SEARCH_EACH},
    {ON(TYPE_GRID), "count_around", 3, 3, TAKES_BLOCK, lower_around, SEARCH_COUNT},
    {ON(TYPE_GRID), "wrap_x", 1, 1, 0, lower_wrap, 0},
    {ON(TYPE_GRID), "wrap_y", 1, 1, 0, lower_wrap, 1},
    {0},
};
