#include "jobs/program/run/bytecode.h"

typedef struct Assembly {
    GArray *instructions;
    GHashTable *ends; /* of each DO_BLOCK */
    bool is_taped;
} Assembly;

static void add_list(Assembly *assembly, const Statement *list);

static Instruction *instruction_at(const Assembly *assembly, guint place)
{
    return &g_array_index(assembly->instructions, Instruction, place);
}

/* Gives its place. */
static guint add(Assembly *assembly, int opcode, const Statement *statement)
{
    const int *in = statement->in;
    Instruction instruction = {
        (short)opcode, (short)opcode, statement->to, {in[0], in[1], in[2]}, .statement = statement};

    if (opcode == RUN_GET_FIELD || opcode == RUN_SET_FIELD) {
        instruction.class = statement->field->owner->id;
        instruction.field = statement->field->index;
    }
    g_array_append_val(assembly->instructions, instruction);
    return assembly->instructions->len - 1;
}

static void land_here(Assembly *assembly, guint jump)
{
    instruction_at(assembly, jump)->to = (int)assembly->instructions->len;
}

static bool only_exits(const Statement *branch)
{
    return branch->body && branch->body->kind == DO_EXIT && !branch->otherwise;
}

static void add_branch(Assembly *assembly, const Statement *branch)
{
    guint jump = add(assembly, only_exits(branch) ? RUN_JUMP_IF : RUN_JUMP_UNLESS, branch);

    if (only_exits(branch))
        return;
    add_list(assembly, branch->body);
    if (branch->otherwise) {
        const guint skip = add(assembly, RUN_JUMP, branch);

        land_here(assembly, jump);
        add_list(assembly, branch->otherwise);
        jump = skip;
    }
    land_here(assembly, jump);
}

static int opcode_of(const Statement *statement)
{
    switch (statement->kind) {
    case DO_OPERATION:
        return (int)statement->operation;
    case DO_COPY:
        return RUN_COPY;
    case DO_CHECK:
        return RUN_CHECK;
    case DO_GET_FIELD:
        return RUN_GET_FIELD;
    case DO_SET_FIELD:
        return RUN_SET_FIELD;
    case DO_SPAN:
        return RUN_SPAN;
    case DO_LOAD:
        return RUN_LOAD;
    case DO_TURN:
        return RUN_TURN;
    default:
        return RUN_STATEMENT;
    }
}

static void add_statement(Assembly *assembly, const Statement *statement)
{
    const guint start = assembly->instructions->len;

    if (statement->kind == DO_IF) {
        add_branch(assembly, statement);
    } else if (statement->kind == DO_EXIT) {
        add(assembly, RUN_JUMP, statement);
    } else if (statement->kind == DO_BLOCK) {
        add_list(assembly, statement->body);
        g_hash_table_insert(assembly->ends, (void *)statement, GUINT_TO_POINTER(assembly->instructions->len));
    } else if (statement->kind == DO_LOOP) {
        add_list(assembly, statement->body);

        const guint jump = add(assembly, RUN_JUMP, statement);
        instruction_at(assembly, jump)->to = (int)start;
    } else {
        add(assembly, assembly->is_taped ? RUN_STATEMENT : opcode_of(statement), statement);
        add_list(assembly, statement->body);
    }
}

static void add_list(Assembly *assembly, const Statement *list)
{
    for (const Statement *statement = list; statement; statement = statement->next)
        add_statement(assembly, statement);
}

Instruction *bytecode_new(const Code *code, bool is_taped)
{
    static const Statement ending = {.kind = DO_BLOCK};
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
    Assembly assembly = {g_array_new(FALSE, FALSE, sizeof(Instruction)), ends, is_taped};

    add_list(&assembly, code->body);
    for (guint i = 0; i < assembly.instructions->len; i++) {
        Instruction *jump = instruction_at(&assembly, i);
        const Statement *exit = jump->opcode == RUN_JUMP_IF ? jump->statement->body : jump->statement;

        if (exit->kind == DO_EXIT)
            jump->to = GPOINTER_TO_INT(g_hash_table_lookup(ends, exit->target));
    }
    add(&assembly, RUN_END, &ending);
    find_phrases(code, instruction_at(&assembly, 0));
    return (Instruction *)(void *)g_array_free(assembly.instructions, FALSE);
}
