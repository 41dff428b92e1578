/* network() and distances. */
#include <math.h>

#include "jobs/lib/compiler/parts.h"
#include "jobs/program/edges.h"
#include "jobs/program/run/machine.h"

static const Array *planned(const Machine *m, const char *network, const char *array)
{
    g_autofree char *name = edges_array_name(network, array);

    return arrays_find(m->plan, name);
}

static Value *cells_of(Machine *m, Value array)
{
    const Vector *vector = heap_vector(&m->heap, array);

    return memory_for_changing(&m->heap.memory, vector->address, vector->size);
}

static Value read_ids(Machine *m, const char *network)
{
    const Array *integers = planned(m, network, "integers");
    g_autofree char *name = edges_array_name(network, "symbols");
    g_autofree const char **symbols = integers ? NULL : arrays_get_texts(m->plan, name);
    const size_t count = integers ? integers->count : g_strv_length((char **)symbols);
    const Value ids = heap_new_array(&m->heap, (Items){.kind = edges_id_kind(m->plan, network)}, count);
    Value *cells = cells_of(m, ids);

    for (size_t i = 0; ids.integer && i < count && keep_going(m); i++)
        cells[i].integer =
            integers ? ((const int64_t *)integers->data)[i] : symbol_number(&m->code->symbols, symbols[i]);
    return ids;
}

/* Each edge, both ways round unless it is directed, sorted by the node that it leaves. The caller frees them.
 */
static Edge *sorted_arcs(const Array *planned_edges, size_t nodes, bool is_directed, size_t *count)
{
    const Edge *edges = planned_edges->data;
    const size_t ways = is_directed ? 1 : 2;
    g_autofree size_t *next = g_new0(size_t, nodes + 1);
    Edge *arcs = g_new0(Edge, *count = ways * planned_edges->count);

    for (size_t i = 0; i < *count; i++)
        next[(i % ways ? edges[i / ways].to : edges[i / ways].from) + 1]++;
    for (size_t node = 0; node < nodes; node++)
        next[node + 1] += next[node];
    for (size_t i = 0; i < *count; i++) {
        const Edge edge = edges[i / ways];
        const Edge arc = i % ways ? (Edge){edge.to, edge.from, edge.weight} : edge;

        arcs[next[arc.from]++] = arc;
    }
    return arcs;
}

/* An arc that repeats keeps its first place and its least weight. Gives how many are left. */
static size_t merge_repeats(Edge *arcs, size_t count, size_t nodes)
{
    g_autofree size_t *latest = g_new0(size_t, nodes); /* place, from 1, of an arc to each node */
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        Edge *twin = latest[arcs[i].to] ? &arcs[latest[arcs[i].to] - 1] : NULL;

        if (twin && twin->from == arcs[i].from) {
            twin->weight = MIN(twin->weight, arcs[i].weight);
        } else {
            arcs[kept++] = arcs[i];
            latest[arcs[i].to] = kept;
        }
    }
    return kept;
}

bool run_network(Machine *m, const Statement *statement)
{
    Heap *heap = &m->heap;
    const Value ids = read_ids(m, statement->text);
    const size_t nodes = heap_vector(heap, ids)->size;
    size_t count;

    if (!ids.integer)
        return fail_heap_full(m, statement->site);

    g_autofree Edge *arcs =
        sorted_arcs(planned(m, statement->text, "edges"), nodes, m->slots[statement->in[0]].integer, &count);
    count = merge_repeats(arcs, count, nodes);

    const Value lists[] = {ids, heap_new_array(heap, integer_items, nodes + 1 + 2 * count)};
    if (!lists[1].integer)
        return fail_heap_full(m, statement->site);

    Value *first_edges = cells_of(m, lists[1]);
    Value *neighbors = first_edges + nodes + 1;
    for (size_t node = 0, arc = 0; node <= nodes; node++) {
        first_edges[node].integer = (int64_t)arc;
        for (; arc < count && arcs[arc].from == node; arc++) {
            neighbors[arc].integer = arcs[arc].to;
            neighbors[count + arc] = real_value(arcs[arc].weight, m->settings->single);
        }
    }

    const Value parts[NETWORK_PARTS] = {
        [PART_NODES] = integer_value((int64_t)nodes),
        [PART_IDS] = ids,
        [PART_FIRST_EDGES] = integer_value(first_edges - heap->memory.cells),
        [PART_NEIGHBORS] = integer_value(neighbors - heap->memory.cells),
        [PART_WEIGHTS] = integer_value(neighbors + count - heap->memory.cells),
    };
    m->slots[statement->to] = heap_new_parts(heap, parts, NETWORK_PARTS, lists, G_N_ELEMENTS(lists));
    return m->slots[statement->to].integer != 0 || fail_heap_full(m, statement->site);
}

/* The keys are pointers to distances, so a node's place also settles ties. */
static int compare_distances(const void *a, const void *b)
{
    const int order = compare_reals(a, b);

    return order ? order : (a > b) - (a < b);
}

/* Dijkstra's method. No kernel writes a network, so the host's cells are always right. */
bool run_distances(Machine *m, const Statement *statement)
{
    const Value *cells = m->heap.memory.cells;
    const Value *parts = cells + heap_vector(&m->heap, m->slots[statement->in[0]])->address;
    const Value *first_edges = cells + parts[PART_FIRST_EDGES].integer;
    const int64_t origin = m->slots[statement->in[1]].integer;
    const Value result = heap_new_array(&m->heap, (Items){.kind = TYPE_FLOAT}, parts[PART_NODES].integer);
    g_autoptr(GTree) frontier = g_tree_new(compare_distances);

    if (!result.integer)
        return fail_heap_full(m, statement->site);

    Value *distances = cells_of(m, result);
    for (int64_t node = 0; node < parts[PART_NODES].integer; node++)
        distances[node].real = node == origin ? 0 : INFINITY;
    g_tree_insert(frontier, &distances[origin], NULL);
    while (g_tree_nnodes(frontier) > 0 && keep_going(m)) {
        const Value *nearest = g_tree_node_key(g_tree_node_first(frontier));
        const Value *edges = first_edges + (nearest - distances);

        g_tree_remove(frontier, nearest);
        for (int64_t edge = edges[0].integer; edge < edges[1].integer; edge++) {
            Value *next = &distances[cells[parts[PART_NEIGHBORS].integer + edge].integer];
            const Value through = real_value(nearest->real + cells[parts[PART_WEIGHTS].integer + edge].real,
                                             m->settings->single);

            if (through.real < next->real) {
                g_tree_remove(frontier, next);
                *next = through;
                g_tree_insert(frontier, next, NULL);
            }
        }
    }
    m->slots[statement->to] = result;
    return true;
}
