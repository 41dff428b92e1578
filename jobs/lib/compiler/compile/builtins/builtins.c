#include "jobs/lib/compiler/compile/builtins/builtins.h"

#include "jobs/lib/compiler/compile/agents/agents.h"
#include "jobs/lib/compiler/compile/remedies.h"

static const Builtin *const tables[] = {
    number_builtins, object_builtins, array_builtins, iterator_builtins, section_builtins, data_builtins,
    payoff_builtins, math_builtins,   draw_builtins,  list_builtins,     finding_builtins, hash_builtins,
    text_builtins,   space_builtins,  grid_builtins,  claim_builtins,    join_builtins,    network_builtins,
};

const Builtin *builtin_find(unsigned receiver, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const Builtin *builtin = tables[i]; builtin->name; builtin++) {
            if ((builtin->receivers & receiver) && g_str_equal(builtin->name, name))
                return builtin;
        }
    }
    return NULL;
}

void builtins_list(GHashTable *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const Builtin *builtin = tables[i]; builtin->name; builtin++)
            g_hash_table_add(names, (char *)builtin->name);
    }
}

static bool has_keys(const Node *node)
{
    return node->count > 0 && node->items[node->count - 1]->label;
}

static const char *objection_to(Lowering *l, const Builtin *builtin, const Node *node, size_t count)
{
    const bool has_block = node->kind == NODE_CALL && node->body;

    if (l->parallel && (builtin->traits & SEQUENTIAL))
        return pool_text(l->pool, "belongs in sequential code, and this is inside %s; do it before or after",
                         l->parallel->name);
    if (count < builtin->least || count > builtin->most) {
        const bool is_exact = builtin->least == builtin->most;
        return pool_text(l->pool, "takes %s%zu argument(s), and is given %zu; %s",
                         is_exact                 ? ""
                         : count < builtin->least ? "at least "
                                                  : "at most ",
                         count < builtin->least ? builtin->least : builtin->most, count,
                         remedy_of(WRONG_ARGUMENTS, builtin->name, "see the language reference"));
    }
    if (has_keys(node) && builtin->most != ANY_NUMBER)
        return "takes no `key:` arguments; pass the values in order";
    if (has_block && !(builtin->traits & TAKES_BLOCK))
        return "takes no block; remove it";
    if (!has_block && (builtin->traits & NEEDS_BLOCK) == NEEDS_BLOCK)
        return pool_text(l->pool, "needs a block; %s",
                         remedy_of(WRONG_ARGUMENTS, builtin->name, "add one, as in { |x| ... }"));
    return NULL;
}

bool builtin_suits(Lowering *l, const Builtin *builtin, const Node *node, size_t count)
{
    const char *objection = objection_to(l, builtin, node, count);

    if (objection)
        complain(l, "`%s` %s", builtin->name, objection);
    return !objection;
}

bool require_kind(Lowering *l, Operand operand, TypeKind kind, const char *what)
{
    if (operand.type.kind != kind && !is_never(operand)) {
        const bool is_convertible = is_number(kind) && is_number(operand.type.kind);
        complain(l, "%s must be %s, and is %s; %s", what, type_phrase(l->pool, type_of(kind)),
                 phrase_of(l, operand),
                 !is_convertible      ? "give one"
                 : kind == TYPE_FLOAT ? "write 0.0 for 0, or use to_f"
                                      : "use to_i, floor or round");
    }
    return operand.type.kind == kind;
}
