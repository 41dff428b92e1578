#include "jobs/lib/compiler/code.h"

enum {
    MAX_CALLERS_SHOWN = 12
};

static void class_clear(void *pointer)
{
    Class *class = pointer;

    if (class) {
        g_ptr_array_unref(class->ancestors);
        g_ptr_array_unref(class->fields);
        g_hash_table_unref(class->methods);
    }
}

static void section_clear(void *pointer)
{
    Section *section = pointer;

    g_array_unref(section->captured);
    g_array_unref(section->fields);
    g_ptr_array_unref(section->births);
    g_ptr_array_unref(section->procedures);
}

Code *code_new(void)
{
    Code *code = g_new(Code, 1);

    *code = (Code){
        .slots = g_array_new(FALSE, FALSE, sizeof(Slot)),
        .classes = g_ptr_array_new_with_free_func(class_clear),
        .sections = g_ptr_array_new_with_free_func(section_clear),
        .thresholds = g_ptr_array_new(),
        .inputs = g_ptr_array_new(),
        .tables = g_ptr_array_new(),
        .outputs = g_hash_table_new(g_str_hash, g_str_equal),
        .named = g_hash_table_new(g_str_hash, g_str_equal),
        .symbols = {g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal)},
        .lasting = pool_new(),
        .statements = pool_new(),
    };
    g_ptr_array_add(code->classes, NULL);
    return code;
}

void code_free(Code *code)
{
    if (!code)
        return;
    g_array_unref(code->slots);
    g_ptr_array_unref(code->classes);
    g_ptr_array_unref(code->sections);
    g_ptr_array_unref(code->thresholds);
    g_ptr_array_unref(code->inputs);
    g_ptr_array_unref(code->tables);
    g_hash_table_unref(code->outputs);
    g_hash_table_unref(code->named);
    g_hash_table_unref(code->symbols.numbers);
    g_ptr_array_unref(code->symbols.names);
    g_ptr_array_unref(code->statements);
    g_ptr_array_unref(code->lasting);
    g_free(code);
}

int section_field_index(const Section *section, const Field *field)
{
    for (guint i = 0; i < section->fields->len; i++) {
        if (section_field(section, i)->field == field)
            return (int)i;
    }
    return -1;
}

bool gradient_names(const json_t *gradient, const char *input)
{
    const json_t *name;
    size_t index;

    json_array_foreach (json_object_get(gradient, "inputs"), index, name) {
        if (g_str_equal(json_string_value(name), input))
            return true;
    }
    return false;
}

int64_t symbol_number(Symbols *symbols, const char *name)
{
    void *number;

    if (g_hash_table_lookup_extended(symbols->numbers, name, NULL, &number))
        return GPOINTER_TO_UINT(number);

    char *copy = g_strdup(name);
    g_hash_table_insert(symbols->numbers, copy, GUINT_TO_POINTER(symbols->names->len));
    g_ptr_array_add(symbols->names, copy);
    return symbols->names->len - 1;
}

const char *symbol_name(const Symbols *symbols, int64_t number)
{
    return g_ptr_array_index(symbols->names, number);
}

void statements_visit(Statement *list, void (*visit)(Statement *statement, void *context), void *context)
{
    for (Statement *statement = list; statement; statement = statement->next) {
        visit(statement, context);
        statements_visit(statement->body, visit, context);
        statements_visit(statement->otherwise, visit, context);
    }
}

void section_visit(const Section *section, void (*visit)(Statement *statement, void *context), void *context)
{
    statements_visit(section->body, visit, context);
    for (guint i = 0; i < section->procedures->len; i++)
        statements_visit(section_procedure(section, i)->body, visit, context);
}

static void visit_slots(const int *slots, size_t count, void (*visit)(int slot, void *context), void *context)
{
    for (size_t i = 0; i < count; i++)
        visit(slots[i], context);
}

void operands_visit(const Statement *statement, void (*visit)(int slot, void *context), void *context)
{
    visit_slots(statement->in, G_N_ELEMENTS(statement->in), visit, context);
    if (statement->kind == DO_RECORD)
        visit_slots(statement->record->slots, statement->record->series->count, visit, context);
    if (statement->kind == DO_SECTION) {
        const Section *section = statement->section;

        visit_slots((const int *)(void *)section->captured->data, section->captured->len, visit, context);
        visit_slots(section->settings, G_N_ELEMENTS(section->settings), visit, context);
    }
}

static void count_read(int slot, void *reads)
{
    ((guint *)reads)[slot]++;
}

static void count_reads(Statement *statement, void *reads)
{
    operands_visit(statement, count_read, reads);
}

guint *sequential_reads(const Code *code)
{
    guint *reads = g_new0(guint, code->slots->len);

    statements_visit(code->body, count_reads, reads);
    return reads;
}

bool site_fault(Error *err, ErrorCode code, Site site, const char *detail)
{
    g_autoptr(GString) text = g_string_new(detail);
    int shown = 0;

    for (const Caller *caller = site.caller; caller && shown < MAX_CALLERS_SHOWN; caller = caller->outer) {
        g_string_append_printf(text, "%sin %s", shown++ ? "; " : " (", caller->method);
        if (caller->place.line > 0)
            g_string_append_printf(text, ", called at line %d", caller->place.line);
    }
    if (shown > 0)
        g_string_append_c(text, ')');
    return source_fault(err, code, site.place, text->str);
}

bool ticks_may_fuse(const Section *section)
{
    if (!section->has_ticks)
        return false;
    for (guint i = 0; i < section->fields->len; i++) {
        if (needs_snapshot(section_field(section, i)))
            return false;
    }
    return true;
}
