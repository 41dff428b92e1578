/* The kernels that start the sections' functions, and the text of them all. */
#include "jobs/lib/compiler/emit/emitter.h"

const char *const emit_runtime_files[] = {
    "kernels/lib/sort.h",
    "kernels/program/launch.h",
    "kernels/program/inlining.cl",
    "kernels/program/quantile.cl",
    "kernels/program/cells.cl",
    "kernels/program/arithmetic.cl",
    "kernels/program/functions.cl",
    "kernels/program/section.cl",
    "kernels/program/draws.cl",
    "kernels/program/tape.cl",
    NULL,
};

char *undifferentiable_text(const Section *section)
{
    return g_strdup_printf(
        "%s reads a Float that depends on the gradient's inputs, and of the parallel sections only "
        "pmean is differentiated; use pmean, or sequential code",
        section->name);
}

/* The last three are NULL unless the job has a gradient. */
#define PARAMETERS                                                           \
    "global long *heap, global SectionFault *fault, SectionLaunch launch,\n" \
    "    global const int *origins, global long *tapes, global double *all_adjoints"
#define ARGUMENTS "heap, fault, launch, origins, tapes, all_adjoints"

static char *named(const char *text, const char *name)
{
    g_auto(GStrv) pieces = g_strsplit(text, "#", 0);

    return g_strjoinv(name, pieces);
}

/* `classes` are those that the body is built for one by one, if any. */
static void append_function(GString *text, const char *body, ClassSet classes)
{
    g_string_append_printf(text,
                           "INLINE void walk_#(%s, Share share, long only_class)\n{\n%s}\n\n"
                           "SECTION void run_#(%s, Share share)\n{\n",
                           PARAMETERS, body, PARAMETERS);
    do {
        g_string_append_printf(text, "    walk_#(%s, share, %d);\n", ARGUMENTS,
                               classes ? first_class(classes) : 0);
        classes &= classes - 1;
    } while (classes);
    g_string_append(text, "}\n\n");
}

/* The launch is narrowed in a copy, since PoCL lets the items of a group share a struct that is passed by
 * value. */
static char *kernel_text(const char *name, const char *functions)
{
    g_autofree char *own = named(functions, name);

    return g_strdup_printf("%s#if TEAM > 1\n"
                           "kernel void %s(%s)\n{\n"
                           "    publish_result(heap, launch, get_global_id(0) == 0);\n"
                           "    const SectionLaunch own = own_batch(launch);\n"
                           "    {\n        const SectionLaunch launch = own;\n"
                           "        run_%s(%s, share_of(launch));\n    }\n}\n"
                           "#endif\n",
                           own, name, PARAMETERS, name, ARGUMENTS);
}

static void append_choice(Kernels *kernels, const Code *code, bool only_tallies)
{
    for (size_t i = 0; i < kernels->count; i++) {
        const Section *section = g_ptr_array_index(code->sections, i);

        if (kernels->by_section[i].name && (!only_tallies || section->kind == SECTION_TALLY))
            g_string_append_printf(kernels->text, "    if (launch.section == %zu) run_%s(%s, share);\n", i,
                                   kernels->by_section[i].name, ARGUMENTS);
    }
}

/* A CPU's driver starts a linker for each kernel, so there all sections share one. On a GPU each would then
 * have the registers of the largest. */
static void append_joint_kernel(Kernels *kernels, const Code *code)
{
    g_string_append(kernels->text, "#if TEAM == 1\nINLINE void run_tally(" PARAMETERS ", Share share)\n{\n"
                                   "    publish_result(heap, launch, true);\n");
    append_choice(kernels, code, true);
    g_string_append(kernels->text, "    tally_values(heap, launch);\n}\n\n"
                                   "kernel void " JOINT_KERNEL "(" PARAMETERS ", SectionLaunch tally)\n{\n"
                                   "    const Share share = share_of(launch);\n"
                                   "    publish_result(heap, launch, get_global_id(0) == 0);\n");
    append_choice(kernels, code, false);
    g_string_append(kernels->text,
                    "    if (tally.tally && is_last_to_finish(fault))\n"
                    "        run_tally(heap, fault, tally, 0, 0, 0, all_of(tally));\n}\n#endif\n");
}

static void count_long_call(Statement *statement, void *count)
{
    const Operation operation = statement->operation;

    if (statement->kind == DO_OPERATION)
        *(size_t *)count += operation == OP_REAL_POWER || operation == OP_REAL_MODULO ||
                            (operation >= OP_NORMAL && operation != OP_SQRT);
}

/* `by_text` has the kernels that are in the program so far. */
static bool add_kernel(Kernels *kernels, const Code *code, const Section *section, EmitOptions options,
                       GHashTable *by_text, Error *err)
{
    Kernel *kernel = &kernels->by_section[section->index];
    SectionText text;

    if (!write_section(code, section, options, kernels, &text, err))
        return false;

    g_autoptr(GString) whole = g_string_new(text.procedures);
    append_function(whole, text.body,
                    is_built_by_class(section, options) ? section->classes & ~NIL_CLASS : 0);

    const Kernel *twin = g_hash_table_lookup(by_text, whole->str);
    kernel->name = twin ? g_strdup(twin->name) : g_strdup_printf("%s_%d", section->name, section->index + 1);
    kernel->text = kernel_text(kernel->name, whole->str);
    if (!twin) {
        g_string_append_printf(kernels->text, "%s\n", kernel->text);
        section_visit(section, count_long_call, &kernels->long_calls);
        g_hash_table_insert(by_text, g_strdup(whole->str), kernel);
    }
    g_free(text.procedures);
    g_free(text.body);
    return true;
}

Kernels *emit_kernels(const Code *code, EmitOptions options, Error *err)
{
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Kernels) kernels = g_new0(Kernels, 1);

    kernels->by_section = g_new0(Kernel, code->sections->len);
    kernels->text = g_string_new(NULL);
    while (kernels->count < code->sections->len) {
        const Section *section = g_ptr_array_index(code->sections, kernels->count);

        kernels->by_section[kernels->count++].checks = g_array_new(FALSE, FALSE, sizeof(Check));
        if (!section_is_identity(section) && !add_kernel(kernels, code, section, options, by_text, err))
            return NULL;
    }
    append_joint_kernel(kernels, code);
    return g_steal_pointer(&kernels);
}

void kernels_free(Kernels *kernels)
{
    if (!kernels)
        return;
    for (size_t i = 0; i < kernels->count; i++) {
        g_free(kernels->by_section[i].name);
        g_free(kernels->by_section[i].text);
        g_array_unref(kernels->by_section[i].checks);
    }
    g_string_free(kernels->text, TRUE);
    g_free(kernels->by_section);
    g_free(kernels);
}
