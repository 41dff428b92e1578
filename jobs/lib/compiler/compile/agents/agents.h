/* Spaces, grids, claims, joins and networks. A section or the host makes each, and its methods are lowered to
 * ordinary loads and loops over its parts, so that they run anywhere. */
#pragma once

#include "jobs/lib/compiler/compile/builtins/builtins.h"
#include "jobs/lib/compiler/compile/sections.h"
#include "jobs/lib/compiler/parts.h"

extern const Builtin space_builtins[];
extern const Builtin grid_builtins[];
extern const Builtin claim_builtins[];
extern const Builtin join_builtins[];
extern const Builtin network_builtins[];

/* parts.c */

/* The type of such a thing, made by that call, which holds members of that type. */
Type holder_type(Lowering *l, TypeKind kind, const Node *node, Type member);

/* The address of its first part. */
Operand parts_of(Lowering *l, Operand holder);
Operand part(Lowering *l, Operand parts, int index, TypeKind kind);
Operand cell_at(Lowering *l, Operand address, Operand offset, Type type);

/* The cells from `first` up to `end` as an array: a view of them in a section, and else a copy. */
Operand run_of_cells(Lowering *l, const Node *node, Operand address, Operand first, Operand end, Type type);

/* Arithmetic on Integers that are known not to overflow. */
Operand plus(Lowering *l, Operand a, Operand b);
Operand minus(Lowering *l, Operand a, Operand b);
Operand product_of(Lowering *l, Operand a, Operand b);
Operand negated(Lowering *l, Operand a);
Operand lesser(Lowering *l, Operand a, Operand b);
Operand greater(Lowering *l, Operand a, Operand b);

/* Whether the number is from 0 up to but not including the end. */
Operand is_within(Lowering *l, Operand number, Operand end);

/* A loop whose counter `at` goes from one Integer up to but not including another. It counts no turns. */
typedef struct Count {
    Target done;
    Statement *loop;
    Operand at;
} Count;

void count_begin(Lowering *l, Count *count, Operand first, Operand end);
void count_end(Lowering *l, Count *count, Operand step);

/* searches.c: what spaces and grids share */

/* A search that is being written, and the member that it has come to. */
typedef struct Search Search;
struct Search {
    const Call *call;
    Target done;
    void (*visit)(Lowering *l, Search *search);
    Operand other;
    Operand offsets[2];
    Operand square; /* of its distance, in a space */
    Operand position;
    Operand kept[3]; /* what the visits build up */
};

/* The variants of the built-ins that search. */
typedef enum SearchKind {
    SEARCH_EACH,
    SEARCH_COUNT,
    SEARCH_NEAREST
} SearchKind;

/* `walk` calls search->visit for each member that it finds. */
Operand lower_search_by(Lowering *l, const Call *call, void (*walk)(Lowering *l, Search *search));

/* Whether :torus and not :box is given. */
Operand is_torus(Lowering *l, Operand edges);

/* The two numbers that the block of pspace or pgrid gives for the draft's element. False after a complaint.
 */
bool lower_place(Lowering *l, Draft *draft, Operand place[2]);

void check_inside(Lowering *l, const Operand place[2], const Operand sides[2], const char *what);
