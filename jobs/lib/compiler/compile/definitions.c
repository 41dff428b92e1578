#include "jobs/lib/compiler/compile/definitions.h"

#include <string.h>

#include "jobs/lib/compiler/compile/builtins/builtins.h"

/* Under Ruby a definition of one of these would reopen it, or be an error. */
static const char ruby_constants[] =
    "ARGF ARGV ArgumentError Array BasicObject Binding CSV Class Comparable Complex Data Date DateTime Dir "
    "ENV "
    "Encoding Enumerable Enumerator Errno Exception FalseClass Fiber File FileTest Float GC Gem Hash IO "
    "Integer "
    "Interrupt JSON Kernel Marshal MatchData Math Method Module Monitor Mutex NilClass Numeric Object "
    "ObjectSpace Proc Process Queue Ractor Random Range Rational Regexp RuntimeError STDERR STDIN STDOUT Set "
    "Signal SizedQueue StandardError String StringIO Struct Symbol Thread Throng Time TracePoint TrueClass "
    "Warning";

/* Methods that Ruby or the shim relies on every object to have unchanged. */
static const char ruby_methods[] =
    "__id__ __send__ initialize_copy is_a? method_missing new nil? respond_to? "
    "respond_to_missing? to_ary";

typedef struct Reader {
    Definitions *definitions;
    Class *class; /* being defined */
    size_t order;
    Error *err;
} Reader;

G_GNUC_PRINTF(3, 4) static bool refuse_at(Reader *reader, Place place, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return source_fault(reader->err, ERROR_INVALID, place, detail);
}

static Class *add_class(Reader *reader, const char *name, Place place)
{
    Code *code = reader->definitions->code;

    if (code->classes->len > MAX_CLASSES) {
        refuse_at(reader, place,
                  "a program may have %d classes, counting each module and table as one; merge some",
                  MAX_CLASSES);
        return NULL;
    }

    Class *class = POOL_NEW(code->lasting, Class, 1);
    *class = (Class){.name = name, .id = (int)code->classes->len, .order = reader->order};
    class->fields = g_ptr_array_new();
    class->ancestors = g_ptr_array_new();
    g_ptr_array_add(class->ancestors, class);
    class->methods = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(code->classes, class);
    return class;
}

static bool add_method(Reader *reader, Class *class, Method method)
{
    GHashTable *methods = class ? class->methods : reader->definitions->functions;
    const Method *earlier = g_hash_table_lookup(methods, method.name);
    const Builtin *builtin = builtin_find(ON_NOTHING, method.name);
    const Builtin *section = builtin_find(ON_SECTION, method.name);
    const bool is_function =
        !class && (builtin ? !(builtin->traits & OVERRIDABLE) : g_str_equal(method.name, "initialize"));

    if (earlier)
        return refuse_at(reader, method.place, "%s is defined already, at line %d; rename or remove one",
                         method.name, earlier->place.line);
    if (is_function || is_one_of(method.name, ruby_methods) || (section && !(section->traits & OVERRIDABLE)))
        return refuse_at(reader, method.place, "%s is built in and cannot be redefined; choose another name",
                         method.name);

    if (section && class)
        g_hash_table_add(reader->definitions->overridden, (char *)method.name);
    method.owner = class;
    method.order = reader->order;
    g_hash_table_insert(methods, (char *)method.name,
                        pool_keep(reader->definitions->code->lasting, g_memdup2(&method, sizeof method)));
    return true;
}

static bool add_reader(Reader *reader, Class *class, const char *name, Place place)
{
    if (strpbrk(name, "?!") || g_str_equal(name, "initialize"))
        return refuse_at(reader, place, "%s cannot be the name of a field; choose another", name);
    return add_method(reader, class, (Method){.name = name, .field = name, .place = place});
}

static bool read_attribute(Reader *reader, const Node *node)
{
    for (size_t i = 0; i < node->count; i++) {
        const Node *symbol = node->items[i];
        const Method writer = {.name = pool_text(reader->definitions->code->lasting, "%s=", symbol->name),
                               .field = symbol->name,
                               .writes = true,
                               .place = symbol->place};

        if (!add_reader(reader, reader->class, symbol->name, symbol->place))
            return false;
        if (g_str_equal(node->name, "attr_accessor") && !add_method(reader, reader->class, writer))
            return false;
    }
    return true;
}

static bool check_new_constant(Reader *reader, const char *name, Place place)
{
    if (is_one_of(name, ruby_constants))
        return refuse_at(reader, place, "Ruby has its own %s; choose another name", name);
    if (g_hash_table_contains(reader->definitions->classes, name) ||
        g_hash_table_contains(reader->definitions->constants, name))
        return refuse_at(reader, place, "%s is defined already; define it once, or choose another name",
                         name);
    return true;
}

static bool read_constant(Reader *reader, const Node *node)
{
    Pool *pool = reader->definitions->code->lasting;
    const char *name =
        reader->class ? pool_text(pool, "%s::%s", reader->class->name, node->name) : node->name;

    if (!check_new_constant(reader, name, node->place) ||
        (reader->class && is_one_of(node->name, ruby_constants) &&
         !check_new_constant(reader, node->name, node->place)))
        return false;
    g_hash_table_insert(reader->definitions->constants, (char *)name, (Node *)node);
    return true;
}

static bool read_class(Reader *reader, const Node *node)
{
    GHashTable *classes = reader->definitions->classes;
    Class *parent = node->subject ? g_hash_table_lookup(classes, node->subject->name) : NULL;

    if (!check_new_constant(reader, node->name, node->place))
        return false;
    if (node->subject && (!parent || parent->is_module))
        return refuse_at(reader, node->subject->place,
                         "%s is not a class of this program so far; define it above %s", node->subject->name,
                         node->name);
    reader->class = add_class(reader, node->name, node->place);
    if (!reader->class)
        return false;
    reader->class->is_module = node->is_module;
    if (parent)
        g_ptr_array_extend(reader->class->ancestors, parent->ancestors, NULL, NULL);
    g_hash_table_insert(classes, (char *)node->name, reader->class);
    return true;
}

/* The place in the class's ancestors at which its own modules end. */
static guint end_of_own_modules(const GPtrArray *ancestors)
{
    guint end = 1;

    while (end < ancestors->len && ((const Class *)ancestors->pdata[end])->is_module)
        end++;
    return end;
}

/* A module comes just after the class, and so before those included earlier. One that the class has already
 * stays where it is, and those that it includes go after it. */
static void mix_in(GPtrArray *ancestors, const Class *module)
{
    for (guint from = 0, to = 1; from < module->ancestors->len; from++) {
        guint place;

        if (!g_ptr_array_find(ancestors, module->ancestors->pdata[from], &place))
            g_ptr_array_insert(ancestors, (int)to++, module->ancestors->pdata[from]);
        else if (place < end_of_own_modules(ancestors))
            to = MAX(to, place + 1);
    }
}

static bool read_include(Reader *reader, const Node *node)
{
    for (size_t i = node->count; i-- > 0;) {
        const Class *module = g_hash_table_lookup(reader->definitions->classes, node->items[i]->name);

        if (!module || !module->is_module || module == reader->class)
            return refuse_at(reader, node->items[i]->place,
                             "%s is not a module of this program so far; define it above",
                             node->items[i]->name);
        mix_in(reader->class->ancestors, module);
    }
    return true;
}

static bool read_table(Reader *reader, const Node *node)
{
    Definitions *definitions = reader->definitions;
    Class *rows = add_class(
        reader, pool_text(definitions->code->lasting, "a row of :%s", node->items[0]->name), node->place);

    if (!rows)
        return false;
    for (size_t i = 1; i < node->count; i++) {
        const Node *column = node->items[i];
        if (column->label && !add_reader(reader, rows, column->label, column->place))
            return false;
    }
    g_hash_table_insert(definitions->made, (Node *)node, rows);
    return true;
}

static bool read_estimate(Reader *reader, Place place)
{
    Class *estimate = reader->definitions->estimate = add_class(reader, "the result of pmean", place);

    return estimate && add_reader(reader, estimate, "mean", place) &&
           add_reader(reader, estimate, "stderr", place);
}

static bool read_call(Reader *reader, const Node *node)
{
    Code *code = reader->definitions->code;
    const bool names_data =
        node->count > 0 && node->items[0]->kind == NODE_SYMBOL &&
        (node_calls(node, "input") || node_calls(node, "table") || node_calls(node, "network"));

    if (names_data)
        g_hash_table_add(code->named,
                         pool_text(code->lasting, "%s/%s", node_calls(node, "input") ? "inputs" : "tables",
                                   node->items[0]->name));
    reader->definitions->tests_classes |= g_str_equal(node->name, "is_a?");
    if (g_str_equal(node->name, "pmean") && !reader->definitions->estimate)
        return read_estimate(reader, node->place);
    return !names_data || !node_calls(node, "table") || read_table(reader, node);
}

static bool read_node(const Node *node, void *context)
{
    Reader *reader = context;

    switch (node->kind) {
    case NODE_CLASS:
        return read_class(reader, node);
    case NODE_DEF:
        return add_method(reader, reader->class,
                          (Method){.name = node->name, .def = node, .place = node->place});
    case NODE_ATTRIBUTE:
        return read_attribute(reader, node);
    case NODE_ASSIGN:
        return node->subject->kind != NODE_CONSTANT || read_constant(reader, node->subject);
    case NODE_MULTIPLE:
        for (size_t i = 0; i < node->count; i++) {
            if (node->items[i]->kind == NODE_CONSTANT && !read_constant(reader, node->items[i]))
                return false;
        }
        return true;
    case NODE_INCLUDE:
        return read_include(reader, node);
    case NODE_CALL:
        return read_call(reader, node);
    default:
        return true;
    }
}

bool definitions_read(Definitions *definitions, Code *code, const Node *program, Error *err)
{
    *definitions = (Definitions){
        .code = code,
        .classes = g_hash_table_new(g_str_hash, g_str_equal),
        .functions = g_hash_table_new(g_str_hash, g_str_equal),
        .constants = g_hash_table_new(g_str_hash, g_str_equal),
        .made = g_hash_table_new(NULL, NULL),
        .overridden = g_hash_table_new(g_str_hash, g_str_equal),
    };
    for (size_t i = 0; i < program->count; i++) {
        Reader reader = {.definitions = definitions, .order = i, .err = err};
        if (!tree_visit(program->items[i], read_node, &reader))
            return false;
    }
    return true;
}

void definitions_clear(Definitions *definitions)
{
    g_clear_pointer(&definitions->classes, g_hash_table_unref);
    g_clear_pointer(&definitions->functions, g_hash_table_unref);
    g_clear_pointer(&definitions->constants, g_hash_table_unref);
    g_clear_pointer(&definitions->made, g_hash_table_unref);
    g_clear_pointer(&definitions->overridden, g_hash_table_unref);
}

const Method *method_after(const Class *class, const Class *ancestor, const char *name)
{
    guint next = 0;

    if (ancestor && g_ptr_array_find(class->ancestors, ancestor, &next))
        next++;
    for (; class && next < class->ancestors->len; next++) {
        const Method *method =
            g_hash_table_lookup(((const Class *)class->ancestors->pdata[next])->methods, name);
        if (method)
            return method;
    }
    return NULL;
}

const Method *class_method(const Class *class, const char *name)
{
    return method_after(class, NULL, name);
}

Field *class_field(Code *code, Class *class, const char *name)
{
    for (guint i = 0; i < class->fields->len; i++) {
        if (g_str_equal(class_field_at(class, i)->name, name))
            return class_field_at(class, i);
    }

    Field *field = POOL_NEW(code->lasting, Field, 1);
    *field = (Field){.name = name, .owner = class, .index = (int)class->fields->len};
    g_ptr_array_add(class->fields, field);
    return field;
}

ClassSet class_family(const Code *code, const Class *class)
{
    ClassSet family = 0;

    for (int id = class->id; id < (int)code->classes->len; id++) {
        if (g_ptr_array_find(code_class(code, id)->ancestors, class, NULL))
            family |= CLASS_BIT(id);
    }
    return family;
}

static const Node *class_constant(const Definitions *definitions, const Class *class, const char *name)
{
    for (guint i = 0; class && i < class->ancestors->len; i++) {
        g_autofree char *whole =
            g_strconcat(((const Class *)class->ancestors->pdata[i])->name, "::", name, NULL);
        const Node *node = g_hash_table_lookup(definitions->constants, whole);
        if (node)
            return node;
    }
    return NULL;
}

const Node *constant_find(const Definitions *definitions, const Class *scope, const char *name)
{
    const char *colons = strstr(name, "::");

    if (colons) {
        g_autofree char *owner = g_strndup(name, colons - name);
        return class_constant(definitions, g_hash_table_lookup(definitions->classes, owner), colons + 2);
    }

    const Node *inner = class_constant(definitions, scope, name);
    return inner ? inner : g_hash_table_lookup(definitions->constants, name);
}
