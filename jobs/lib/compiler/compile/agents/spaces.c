/* pspace, and searches in a space.
 *
 * A search walks the cells around the asker row by row. On a torus their numbers run on past the edges, and a
 * lap says how far round they have gone. Lanes that are near one another walk the cells around them all
 * together, so that each member is loaded once, as a scalar. Each lane still meets its own neighbours in the
 * order that it would alone. */
#include <float.h>
#include <math.h>

#include "jobs/lib/compiler/compile/agents/agents.h"
#include "kernels/program/launch.h"

/* Of a side. Far more than rounding can move a coordinate, in either precision. */
static const double SLACK = 0x1p-20;

/* What a search knows of x or of y. */
typedef struct Axis {
    Operand asked;
    Operand side;
    Operand cells;
    Operand own; /* the asker's cell */
    Operand low; /* the first and last cells that it may reach */
    Operand high;
    Operand first; /* the cells that the lanes walk together */
    Operand end;
    Operand lap; /* of the present cell: -1, 0 or 1 */
} Axis;

typedef struct Walk {
    Search *search;
    Operand parts;
    Operand radius;
    Axis axes[2];
} Walk;

static bool are_numbers(Lowering *l, const char *name, const Operand *values, int count)
{
    for (int i = 0; i < count; i++) {
        if (!require_kind(l, as_real(l, values[i]), TYPE_FLOAT,
                          pool_text(l->pool, "argument %d of %s", i + 1, name)))
            return false;
    }
    return true;
}

static Operand lower_point(Lowering *l, Draft *draft)
{
    Operand place[2];

    if (!lower_place(l, draft, place))
        return NEVER;
    place[0] = as_real(l, place[0]);
    place[1] = as_real(l, place[1]);
    check_inside(l, place, draft->settings, "space");
    draft->section->extras[draft->section->extra_count++] = place[1].slot;
    return place[0];
}

static Operand lower_pspace(Lowering *l, const Call *call)
{
    Draft draft = section_draft(l, call->node, SECTION_SPACE, section_source(l, call->node));
    const Operand *given = lower_items(l, call->node, 0);

    if (is_never(draft.source) || !are_numbers(l, "pspace", given, 3))
        return NEVER;
    for (int i = 0; i < 3; i++) {
        const Operand size = draft.settings[i] = as_real(l, given[i]);
        const Operand is_fit =
            operate(l, OP_BOTH, is_less(l, real(l, 0), size), is_less(l, size, real(l, INFINITY)));

        check(l, operate_on(l, OP_NOT, is_fit),
              "the width, height and reach of a space must be finite and above 0, and one is $a", size,
              NEVER);
    }
    draft.settings[3] = is_torus(l, given[3]);
    section_lower(l, &draft, lower_point);
    return section_run(l, &draft, holder_type(l, TYPE_SPACE, call->node, item_type(draft.source.type)));
}

static Operand cell_of(Lowering *l, Operand coordinate, Operand cells_per_unit)
{
    return operate_on(l, OP_FLOOR, operate(l, OP_REAL_MULTIPLY, coordinate, cells_per_unit));
}

static void bound_axis(Lowering *l, Walk *walk, int index)
{
    Axis *axis = &walk->axes[index];
    const Operand scale = part(l, walk->parts, PART_COLUMNS_PER_UNIT + index, TYPE_FLOAT);
    const Operand slack = operate(l, OP_REAL_MULTIPLY, axis->side, real(l, SLACK));
    const Operand reach = operate(l, OP_REAL_ADD, lesser(l, walk->radius, axis->side), slack);

    axis->cells = part(l, walk->parts, PART_COLUMNS + index, TYPE_INTEGER);

    const Operand beyond = product_of(l, axis->cells, part(l, walk->parts, PART_IS_TORUS, TYPE_INTEGER));
    const Operand last = plus(l, plus(l, axis->cells, beyond), integer(l, -1));
    axis->own = cell_of(l, axis->asked, scale);
    axis->low =
        greater(l, cell_of(l, operate(l, OP_REAL_SUBTRACT, axis->asked, reach), scale), negated(l, beyond));
    axis->high = lesser(l, cell_of(l, operate(l, OP_REAL_ADD, axis->asked, reach), scale), last);
}

/* Over the lanes that are here. */
static Operand least_of_lanes(Lowering *l, Operand value)
{
    return l->parallel ? yielding(l, append(l, DO_LEAST, value, NEVER), value.type) : value;
}

static void join_lanes(Lowering *l, Axis *axis)
{
    axis->first = least_of_lanes(l, axis->low);
    axis->end = minus(l, integer(l, 1), least_of_lanes(l, negated(l, axis->high)));
}

/* Sets the axis's lap, and gives the cell's number inside the space. */
static Operand come_to_cell(Lowering *l, Axis *axis, Operand cell)
{
    const Operand past = either_of(l, is_less(l, cell, axis->cells), integer(l, 0), integer(l, 1));

    axis->lap = either_of(l, is_less(l, cell, integer(l, 0)), integer(l, -1), past);
    return minus(l, cell, product_of(l, axis->lap, axis->cells));
}

/* Whether the present lap is the short way round for a member that is this far off within the space. */
static Operand is_short_way(Lowering *l, const Axis *axis, Operand gap)
{
    const Operand twice = operate(l, OP_REAL_ADD, gap, gap);
    const Operand forward = either_of(l, is_less(l, twice, operate_on(l, OP_REAL_NEGATE, axis->side)),
                                      integer(l, 1), integer(l, 0));

    return is_equal(l, axis->lap, either_of(l, is_less(l, axis->side, twice), integer(l, -1), forward));
}

/* What stays the same along a run of members. */
typedef struct Run {
    Operand lists[4];   /* from PART_MEMBERS on */
    Operand goes_round; /* it lies past an edge, or the torus is tight */
    Operand limit;
} Run;

/* Adds the laps to the offsets. A member that is met the long way round is put out of all reach. */
static void go_round(Lowering *l, const Walk *walk)
{
    Operand *offsets = walk->search->offsets;

    for (int i = 0; i < 2; i++) {
        const Axis *axis = &walk->axes[i];
        const Operand shift = operate(l, OP_REAL_MULTIPLY, as_real(l, axis->lap), axis->side);

        copy(l, &offsets[i],
             either_of(l, is_short_way(l, axis, offsets[i]), operate(l, OP_REAL_ADD, offsets[i], shift),
                       real(l, INFINITY)));
    }
}

static Operand is_near(Lowering *l, const Walk *walk, const Run *run, Operand member)
{
    Search *search = walk->search;
    Operand squares[2];

    for (int i = 0; i < 2; i++) {
        const Operand there = cell_at(l, run->lists[PART_XS - PART_MEMBERS + i], member, type_of(TYPE_FLOAT));

        search->offsets[i] = copy_of(l, operate(l, OP_REAL_SUBTRACT, there, walk->axes[i].asked));
    }

    Statement *branch = begin(l, DO_IF, run->goes_round);
    branch->is_seldom_taken = true;
    go_round(l, walk);
    end(l, branch);
    for (int i = 0; i < 2; i++)
        squares[i] = operate(l, OP_REAL_MULTIPLY, search->offsets[i], search->offsets[i]);
    search->square = operate(l, OP_REAL_ADD, squares[0], squares[1]);
    return operate(l, OP_REAL_AT_MOST, shifted(l, search->square, run->limit), run->limit);
}

static Run run_of(Lowering *l, const Walk *walk)
{
    const Operand laps = operate(l, OP_OR, walk->axes[0].lap, walk->axes[1].lap);
    const Operand square = operate(l, OP_REAL_MULTIPLY, walk->radius, walk->radius);
    const Operand largest = real(l, l->options.single ? FLT_MAX : DBL_MAX);
    Run run = {.limit = either_of(l, operate(l, OP_REAL_LESS, largest, square), largest, square)};

    run.goes_round = operate(l, OP_EITHER, operate_on(l, OP_NOT, is_equal(l, laps, integer(l, 0))),
                             part(l, walk->parts, PART_IS_TIGHT, TYPE_FLAG));
    for (int i = 0; i < 4; i++)
        run.lists[i] = part(l, walk->parts, PART_MEMBERS + i, TYPE_INTEGER);
    return run;
}

/* Members lie in order of place, but their fields anywhere. Those just past a run are the next askers'. */
static void look_ahead(Lowering *l, const Search *search, Operand address)
{
    const Type member = item_type(search->call->self.type);

    if (member.kind == TYPE_OBJECT)
        append(l, DO_PREFETCH, plus(l, address, integer(l, SPARE_CELLS)), NEVER)->classes = member.classes;
}

/* The member is read before it is tested, so that a short visit needs no guard. */
static void walk_members(Lowering *l, const Walk *walk, Operand first, Operand after)
{
    Search *search = walk->search;
    const Run run = run_of(l, walk);
    Count member;

    count_begin(l, &member, first, after);
    if (l->parallel)
        look_ahead(l, search, plus(l, run.lists[0], member.at));
    else
        append(l, DO_TURN, NEVER, NEVER);
    search->other = cell_at(l, run.lists[0], member.at, item_type(search->call->self.type));
    search->position = cell_at(l, run.lists[PART_POSITIONS - PART_MEMBERS], member.at, type_of(TYPE_INTEGER));

    Statement *branch = begin(l, DO_IF, is_near(l, walk, &run, member.at));
    search->visit(l, search);
    end(l, branch);
    count_end(l, &member, integer(l, 1));
}

/* A row's members are one run, but for a break at the edge of the space and one at a fold. */
static void walk_row(Lowering *l, Walk *walk, Operand row)
{
    const Operand buckets = part(l, walk->parts, PART_ROW_BUCKETS, TYPE_INTEGER);
    const Operand folded = operate(l, OP_AND, row, part(l, walk->parts, PART_ROW_MASK, TYPE_INTEGER));
    const Operand starts =
        plus(l, part(l, walk->parts, PART_STARTS, TYPE_INTEGER), product_of(l, folded, buckets));
    Count columns;

    count_begin(l, &columns, walk->axes[0].first, walk->axes[0].end);

    const Operand column = come_to_cell(l, &walk->axes[0], columns.at);
    const Operand bucket = operate(l, OP_AND, column, part(l, walk->parts, PART_COLUMN_MASK, TYPE_INTEGER));
    const Operand unbroken = lesser(l, minus(l, walk->axes[0].cells, column), minus(l, buckets, bucket));
    const Operand length = lesser(l, minus(l, walk->axes[0].end, columns.at), unbroken);
    const Operand first = cell_at(l, starts, bucket, type_of(TYPE_INTEGER));
    walk_members(l, walk, first, cell_at(l, starts, plus(l, bucket, length), type_of(TYPE_INTEGER)));
    count_end(l, &columns, length);
}

static void walk_rows(Lowering *l, Walk *walk)
{
    Count rows;

    join_lanes(l, &walk->axes[0]);
    join_lanes(l, &walk->axes[1]);
    count_begin(l, &rows, walk->axes[1].first, walk->axes[1].end);
    walk_row(l, walk, come_to_cell(l, &walk->axes[1], rows.at));
    count_end(l, &rows, integer(l, 1));
}

/* Each turn serves the lane with the lowest cell, and those just after it in its row. */
static void walk_by_neighbourhood(Lowering *l, Walk *walk)
{
    const Operand row = operate(l, OP_SHIFT_LEFT, walk->axes[1].own, integer(l, MOST_CELL_BITS + 1));
    const Operand cell = plus(l, row, walk->axes[0].own);
    Statement *loop = begin(l, DO_LOOP, NEVER);
    const Operand bound = plus(l, least_of_lanes(l, cell), integer(l, SHARED_COLUMNS));
    Statement *branch = begin(l, DO_IF, is_less(l, cell, bound));

    walk_rows(l, walk);
    target_exit(l, &walk->search->done);
    end(l, branch);
    end(l, loop);
}

static void walk_near(Lowering *l, Search *search)
{
    const Operand *given = search->call->arguments;
    Walk walk = {search, parts_of(l, search->call->self), .radius = copy_of(l, as_real(l, given[2]))};
    const Operand reach = part(l, walk.parts, PART_REACH, TYPE_FLOAT);
    const Operand is_fit = operate(l, OP_BOTH, operate(l, OP_REAL_AT_MOST, real(l, 0), walk.radius),
                                   operate(l, OP_REAL_AT_MOST, walk.radius, reach));
    Operand place[2];
    Operand sides[2];

    check(l, operate_on(l, OP_NOT, is_fit), "the radius $a is not from 0 to the space's reach of $b",
          walk.radius, reach);
    for (int i = 0; i < 2; i++) {
        place[i] = walk.axes[i].asked = copy_of(l, as_real(l, given[i]));
        sides[i] = walk.axes[i].side = part(l, walk.parts, PART_WIDTH + i, TYPE_FLOAT);
    }
    check_inside(l, place, sides, "space");
    append(l, DO_TURN, NEVER, NEVER);
    bound_axis(l, &walk, 0);
    bound_axis(l, &walk, 1);
    walk_by_neighbourhood(l, &walk);
}

static Operand lower_near(Lowering *l, const Call *call)
{
    return are_numbers(l, call->builtin->name, call->arguments, 3) ? lower_search_by(l, call, walk_near)
                                                                   : NEVER;
}

/* The variant is the axis. */
static Operand lower_wrap(Lowering *l, const Call *call)
{
    if (!are_numbers(l, call->builtin->name, call->arguments, 1))
        return NEVER;

    const Operand x = as_real(l, call->arguments[0]);
    const Operand parts = parts_of(l, call->self);
    const Operand side = part(l, parts, PART_WIDTH + call->builtin->variant, TYPE_FLOAT);
    const Operand last = part(l, parts, PART_LAST_X + call->builtin->variant, TYPE_FLOAT);
    Operand wrapped = copy_of(l, greater(l, lesser(l, x, last), real(l, 0)));

    check(l, operate_on(l, OP_NOT, is_less(l, operate_on(l, OP_REAL_ABS, x), real(l, INFINITY))),
          "the coordinate $a is not finite, so it has no place in the space", x, NEVER);

    Statement *branch = begin(l, DO_IF, part(l, parts, PART_IS_TORUS, TYPE_FLAG));
    const Operand rest = operate(l, OP_REAL_MODULO, x, side);
    mark_fixed(l, x, side);
    copy(l, &wrapped, either_of(l, is_less(l, rest, side), rest, real(l, 0)));
    end(l, branch);
    return wrapped;
}

const Builtin space_builtins[] = {
    {ON_SECTION, "pspace", 4, 4, SECTION_WITH_BLOCK | OVERRIDABLE, lower_pspace, 0},
    {ON(TYPE_SPACE), "each_near", 3, 3, NEEDS_BLOCK, lower_near, SEARCH_EACH},
    {ON(TYPE_SPACE), "count_near", 3, 3, TAKES_BLOCK, lower_near, SEARCH_COUNT},
    {ON(TYPE_SPACE), "nearest", 3, 3, TAKES_BLOCK, lower_near, SEARCH_NEAREST},
    {ON(TYPE_SPACE), "wrap_x", 1, 1, 0, lower_wrap, 0},
    {ON(TYPE_SPACE), "wrap_y", 1, 1, 0, lower_wrap, 1},
    {0},
};
