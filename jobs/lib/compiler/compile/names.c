/* Checks that every name in the text means something. Inference looks only at what can run. */
#include "base/spelling.h"
#include "jobs/lib/compiler/compile/builtins/builtins.h"
#include "jobs/lib/compiler/compile/remedies.h"

static const char builtin_constants[] =
    "Array Boolean Float Hash Integer Math Symbol Math::PI Float::INFINITY";

typedef struct Names {
    const Definitions *definitions;
    GHashTable *methods; /* of every class, of the top level and built in */
    GHashTable *fields;  /* of every class, without the @ */
    const Class *class;
    Error *err;
} Names;

static void add_keys(GHashTable *set, GHashTable *table)
{
    GHashTableIter walk;
    void *key;

    for (g_hash_table_iter_init(&walk, table); g_hash_table_iter_next(&walk, &key, NULL);)
        g_hash_table_add(set, key);
}

static const char *remedy_for(Pool *pool, const char *name, GHashTable *known, const char *otherwise)
{
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(known, NULL);
    const char *nearest = spelling_nearest(name, names);

    if (nearest && spelling_is_slip(name, nearest) && !is_rubys_own(name))
        otherwise = pool_text(pool, "did you mean %s?", nearest);
    return remedy_of(UNKNOWN_NAME, name, otherwise);
}

static bool check_constant(const Names *names, const Node *node)
{
    const Definitions *definitions = names->definitions;
    Pool *pool = definitions->code->lasting;

    if (is_one_of(node->name, builtin_constants) || g_hash_table_contains(definitions->classes, node->name) ||
        constant_find(definitions, names->class, node->name))
        return true;

    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    add_keys(known, definitions->classes);
    add_keys(known, definitions->constants);
    const char *remedy = remedy_for(pool, node->name, known, "define it, or do without it");
    return source_fault(names->err, ERROR_INVALID, node->place,
                        pool_text(pool, "%s is neither defined by the program nor part of the subset; %s",
                                  node->name, remedy));
}

/* `x.name = value` is a call of name in the tree. */
static bool has_writer(const Names *names, const char *name)
{
    g_autofree char *writer = g_strconcat(name, "=", NULL);

    return g_hash_table_contains(names->methods, writer);
}

static bool check_call(const Names *names, const Node *node)
{
    Pool *pool = names->definitions->code->lasting;

    if (g_hash_table_contains(names->methods, node->name) || has_writer(names, node->name))
        return true;
    if (node->subject && node->subject->kind == NODE_CONSTANT && !check_constant(names, node->subject))
        return false;
    if ((node->subject || names->class) && g_hash_table_contains(names->fields, node->name))
        return source_fault(
            names->err, ERROR_INVALID, node->place,
            pool_text(pool,
                      "there is no method called %s, only the field @%s; add `attr_reader :%s` to its class",
                      node->name, node->name, node->name));

    const bool may_be_local = !node->subject && node->count == 0 && !node->body;
    const char *remedy =
        remedy_for(pool, node->name, names->methods,
                   may_be_local ? "set it before this place (a method sees constants but no outer "
                                  "locals, and a local first set in a block ends with it)"
                                : "define it, or see the language reference for what is built in");
    return source_fault(names->err, ERROR_INVALID, node->place,
                        pool_text(pool, "there is no %s called %s; %s",
                                  may_be_local ? "local or method" : "method", node->name, remedy));
}

/* A line has one fault, since a second may only follow from the first. */
static bool check_node(const Node *node, void *context)
{
    const Names *names = context;

    if (node->kind == NODE_CONSTANT && !has_fault_on_line(names->err, node->place.line))
        check_constant(names, node);
    if (node->kind == NODE_CALL && !has_fault_on_line(names->err, node->place.line))
        check_call(names, node);
    return error_count(names->err) < MAX_REFUSALS;
}

static bool note_field(const Node *node, void *fields)
{
    if (node->kind == NODE_FIELD)
        g_hash_table_add(fields, (char *)node->name + 1);
    return true;
}

void check_names(const Definitions *definitions, const Node *program, Error *err)
{
    g_autoptr(GHashTable) methods = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
    Names names = {.definitions = definitions, .methods = methods, .fields = fields, .err = err};

    tree_visit(program, note_field, fields);
    builtins_list(methods);
    add_keys(methods, definitions->functions);
    for (guint id = 1; id < definitions->code->classes->len; id++)
        add_keys(methods, code_class(definitions->code, (int)id)->methods);

    for (size_t i = 0; i < program->count; i++) {
        const Node *statement = program->items[i];

        names.class =
            statement->kind == NODE_CLASS ? g_hash_table_lookup(definitions->classes, statement->name) : NULL;
        if (!tree_visit(statement, check_node, &names))
            return;
    }
}
