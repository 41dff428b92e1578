#include "jobs/lib/compiler/simplify/simplify.h"

typedef struct Merging {
    const Code *code;
    const guint *reads;
} Merging;

static bool is_only_copied(const Merging *merging, const Statement *statement)
{
    const Statement *copy = statement->next;
    const StatementKind kind = statement->kind;

    return (kind == DO_COPY || kind == DO_OPERATION || kind == DO_GET_FIELD || kind == DO_LOAD) && copy &&
           copy->kind == DO_COPY && copy->in[0] == statement->to && merging->reads[statement->to] == 1 &&
           code_slot(merging->code, copy->to)->kind == code_slot(merging->code, statement->to)->kind;
}

static void merge(Statement *statement, void *merging)
{
    while (is_only_copied(merging, statement)) {
        statement->to = statement->next->to;
        statement->next = statement->next->next;
    }
}

void merge_copies(Code *code)
{
    g_autofree guint *reads = sequential_reads(code);

    statements_visit(code->body, merge, &(Merging){code, reads});
}
