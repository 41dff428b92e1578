/* The derivative of a calculation on the host, recorded while it runs as the links of the chain rule.
 *
 * A volatility table is built once and its adjoint is wanted for every batch, so the record pays for itself,
 * and the same record gives the table's tangents. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A number, and its node in a Chain. Node 0 stands for all constants. */
typedef struct Traced {
    double value;
    uint32_t node;
} Traced;

typedef struct Term {
    double weight;
    Traced of;
} Term;

typedef struct Chain {
    GArray *edges;
    uint32_t nodes;
} Chain;

void chain_init(Chain *chain);
void chain_clear(Chain *chain);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chain, chain_clear)

/* A new node with the value, whose derivative by each term's number is that term's weight. With no terms it
 * is an input. Nodes are numbered from 1. */
Traced chain_node(Chain *chain, double value, const Term *terms, size_t count);

/* The same for the weighted sum of the terms. */
Traced chain_sum(Chain *chain, const Term *terms, size_t count);

#define TERMS(...) (const Term[]){__VA_ARGS__}, sizeof((const Term[]){__VA_ARGS__}) / sizeof(Term)

/* Adjoints go back several at a time, which shares the cost of walking the record. */
enum {
    BUNDLE = 8
};

typedef struct Bundle {
    double of[BUNDLE];
} Bundle;

/* Each takes an array with an element for every node. */
void chain_pull(const Chain *chain, Bundle *adjoints);
void chain_push(const Chain *chain, double *tangents);
