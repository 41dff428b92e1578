#include "jobs/basket/volatility/chain.h"

typedef struct Edge {
    uint32_t from;
    uint32_t to;
    double weight;
} Edge;

void chain_init(Chain *chain)
{
    *chain = (Chain){.edges = g_array_new(FALSE, FALSE, sizeof(Edge)), .nodes = 1};
}

void chain_clear(Chain *chain)
{
    g_clear_pointer(&chain->edges, g_array_unref);
}

Traced chain_node(Chain *chain, double value, const Term *terms, size_t count)
{
    const Traced made = {value, chain->nodes++};

    for (size_t i = 0; i < count; i++) {
        const Edge edge = {terms[i].of.node, made.node, terms[i].weight};

        if (edge.from != 0 && edge.weight != 0)
            g_array_append_val(chain->edges, edge);
    }
    return made;
}

Traced chain_sum(Chain *chain, const Term *terms, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += terms[i].weight * terms[i].of.value;
    return chain_node(chain, sum, terms, count);
}

void chain_pull(const Chain *chain, Bundle *adjoints)
{
    for (guint i = chain->edges->len; i-- > 0;) {
        const Edge edge = g_array_index(chain->edges, Edge, i);
        const Bundle later = adjoints[edge.to];

#pragma GCC unroll 8
        for (size_t k = 0; k < BUNDLE; k++)
            adjoints[edge.from].of[k] += edge.weight * later.of[k];
    }
}

void chain_push(const Chain *chain, double *tangents)
{
    for (guint i = 0; i < chain->edges->len; i++) {
        const Edge edge = g_array_index(chain->edges, Edge, i);
        tangents[edge.to] += edge.weight * tangents[edge.from];
    }
}
