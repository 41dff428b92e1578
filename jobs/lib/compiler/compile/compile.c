#include "jobs/lib/compiler/compile/compile.h"

#include <string.h>

#include "jobs/lib/compiler/compile/lowering.h"
#include "jobs/lib/compiler/simplify/simplify.h"

/* Bounds the nodes of all walks together, and so the time to compile, at a few seconds. */
static const size_t MAX_WORK = 10000000;

static void walk(Lowering *l, const Node *program)
{
    Code *code = l->code;
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    Frame top = {.locals = locals};

    g_ptr_array_set_size(code->statements, 0);
    g_ptr_array_set_size(code->inputs, 0);
    g_ptr_array_set_size(code->tables, 0);
    g_array_set_size(code->slots, 0);
    g_hash_table_remove_all(code->outputs);
    g_hash_table_remove_all(l->constants);
    code->body = NULL;

    l->frame = &top;
    l->tail = &code->body;
    l->nodes = 0;
    l->refusal_count = 0;
    l->changed = false;
    constant(l, type_of(TYPE_NEVER), integer_value(0));
    for (l->order = 0; l->order < program->count; l->order++)
        lower(l, program->items[l->order], false);
    l->frame = NULL;
}

static bool report_refusals(const Lowering *l, Error *err)
{
    for (size_t i = 0; i < l->refusal_count; i++) {
        if (!has_fault_on_line(err, l->refusals[i].site.place.line))
            site_fault(err, ERROR_INVALID, l->refusals[i].site, l->refusals[i].text);
    }
    return error_count(err) == 0;
}

/* Early walks see Integers where there will be Floats, so once the kinds are known, which Integers a Float
 * may stand for is learnt afresh. */
static bool infer(Lowering *l, const Node *program, Error *err)
{
    bool has_relearnt = false;

    for (size_t work = 0; work < MAX_WORK; work += l->nodes + 1) {
        walk(l, program);
        if (l->gave_up)
            return report_refusals(l, err);
        if (l->changed)
            continue;
        if (l->has_mixed && !has_relearnt) {
            forget_wholes(l);
            has_relearnt = true;
        } else if (l->settled || l->refusal_count > 0) {
            return report_refusals(l, err);
        } else {
            l->settled = true;
        }
    }
    return source_fault(err, ERROR_INVALID, program->place,
                        "the types of this program take too long to work out; make it smaller");
}

static bool lower_program(Code *code, const Node *program, CompileOptions options, bool *has_shared,
                          Error *err)
{
    g_auto(Definitions) definitions = {0};
    g_autoptr(GHashTable) cells = cells_new();
    g_autoptr(GHashTable) series = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) constants = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) unfused = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) large_sections = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) birth_sections = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) signatures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Lowering lowering = {
        .code = code,
        .definitions = &definitions,
        .options = options,
        .cells = cells,
        .series = series,
        .unfused = unfused,
        .large_sections = large_sections,
        .birth_sections = birth_sections,
        .signatures = signatures,
        .pool = code->statements,
        .constants = constants,
    };

    if (!definitions_read(&definitions, code, program, err))
        return false;
    check_names(&definitions, program, err);

    const bool is_lowered = infer(&lowering, program, err);
    *has_shared = g_hash_table_size(large_sections) > 0;
    return is_lowered;
}

static Code *compile_once(const char *source, CompileOptions options, bool *has_shared, Error *err)
{
    g_autoptr(Code) code = code_new();
    const Node *program = parse_program(source, code->lasting, err);

    if (!program || !lower_program(code, program, options, has_shared, err) || !check_unset(code, err))
        return NULL;
    find_effects(code);
    if (options.gradient)
        find_thresholds(code, options.gradient);
    trust_counters(code);
    merge_copies(code);
    return g_steal_pointer(&code);
}

/* Widened arguments make the fewest procedures, but may seem to be of a class that lacks a method. Only a
 * fault that remains without them is the program's. */
Code *compile(const char *source, CompileOptions options, Error *err)
{
    g_auto(Error) fault = {0};
    bool has_shared = false;

    options.widens_arguments = true;
    Code *code = compile_once(source, options, &has_shared, &fault);
    if (code)
        return code;
    if (!has_shared) {
        error_move(err, &fault);
        return NULL;
    }
    options.widens_arguments = false;
    error_clear(&fault);
    code = compile_once(source, options, &has_shared, &fault);
    if (!code)
        error_move(err, &fault);
    return code;
}
