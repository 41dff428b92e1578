/* network(), and its methods. */
#include "jobs/lib/compiler/compile/agents/agents.h"

/* The type of the ids is the file's, so the compiler asks for it. */
static Operand lower_network(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    const Node *name = node->items[0];
    const Node *way = node->count > 1 ? node->items[1] : NULL;

    if (name->kind != NODE_SYMBOL ||
        (way && (way->kind != NODE_SYMBOL || !g_str_equal(way->name, "directed"))))
        return complain(l, "network takes symbols that are written out; write network(:name), or "
                           "network(:name, :directed)");
    if (!l->options.network_ids)
        return complain(l, "only a program has tables, and so networks; give the numbers as inputs");

    const TypeKind ids = l->options.network_ids(name->name, node->place, l->options.context);
    Statement *statement = append(l, DO_NETWORK, flag(l, way != NULL), NEVER);
    statement->text = name->name;
    return yielding(l, statement, holder_type(l, TYPE_NETWORK, node, type_of(ids)));
}

static Operand lower_size(Lowering *l, const Call *call)
{
    return part(l, parts_of(l, call->self), PART_NODES, TYPE_INTEGER);
}

static Operand lower_ids(Lowering *l, const Call *call)
{
    return cell_at(l, parts_of(l, call->self), integer(l, PART_IDS), array_type(call->self.type.element));
}

static bool check_node(Lowering *l, const Call *call)
{
    const Operand node = call->arguments[0];

    if (!require_kind(l, node, TYPE_INTEGER, "a node's number, which is its place in ids,"))
        return false;

    const Operand size = lower_size(l, call);
    check(l, operate_on(l, OP_NOT, is_within(l, node, size)),
          "node $a outside 0...$b; nodes are numbered by their places in ids", node, size);
    return true;
}

/* The variant is the part that lists them. */
static Operand lower_edges(Lowering *l, const Call *call)
{
    if (!check_node(l, call))
        return NEVER;

    const int list = call->builtin->variant;
    const Operand parts = parts_of(l, call->self);
    const Operand start = plus(l, part(l, parts, PART_FIRST_EDGES, TYPE_INTEGER), call->arguments[0]);
    const Operand first = part(l, start, 0, TYPE_INTEGER);
    const Operand after = part(l, start, 1, TYPE_INTEGER);
    return run_of_cells(l, call->node, part(l, parts, list, TYPE_INTEGER), first, after,
                        type_of(list == PART_WEIGHTS ? TYPE_FLOAT : TYPE_INTEGER));
}

static Operand lower_distances(Lowering *l, const Call *call)
{
    if (!check_node(l, call))
        return NEVER;
    return yielding(l, append(l, DO_DISTANCES, call->self, call->arguments[0]),
                    array_of(l, call->node, 0, type_of(TYPE_FLOAT)));
}

const Builtin network_builtins[] = {
    {ON_NOTHING, "network", 1, 2, SEQUENTIAL | READS_NODES | OVERRIDABLE, lower_network, 0},
    {ON(TYPE_NETWORK), "size", 0, 0, 0, lower_size, 0},
    {ON(TYPE_NETWORK), "ids", 0, 0, 0, lower_ids, 0},
    {ON(TYPE_NETWORK), "neighbors", 1, 1, 0, lower_edges, PART_NEIGHBORS},
    {ON(TYPE_NETWORK), "weights", 1, 1, 0, lower_edges, PART_WEIGHTS},
    {ON(TYPE_NETWORK), "distances", 1, 1, SEQUENTIAL, lower_distances, 0},
    {0},
};
