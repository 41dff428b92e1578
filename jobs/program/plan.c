#include "jobs/program/plan.h"

#include <string.h>

#include "base/json.h"
#include "jobs/lib/compiler/compile/compile.h"
#include "jobs/program/edges.h"

enum {
    DEFAULT_MAX_TURNS = 10000000
};

ProgramSettings program_settings(const Spec *spec)
{
    const json_t *optimize = json_object_get(spec->params, "optimize");

    return (ProgramSettings){
        .seed = spec->seed,
        .max_turns = DEFAULT_MAX_TURNS,
        .single = spec->single,
        .fuse = json_get_flag(optimize, "fuse"),
        .emit = {.interleaved = json_text_is(optimize, "layout", "aos"),
                 .reordered = json_get_flag(optimize, "reorder")},
    };
}

typedef struct Networks {
    Spec *spec;
    Arrays *plan;
    Error fault;
} Networks;

static TypeKind network_ids(const char *name, Place place, void *context)
{
    Networks *networks = context;

    if (networks->fault.code ||
        (networks->spec && !edges_read(networks->spec, name, place, networks->plan, &networks->fault)))
        return TYPE_NEVER;
    return edges_id_kind(networks->plan, name);
}

/* A pmap that is fused into a pmean would be differentiated, and `fuse` must not change what a job gives. */
Code *program_compile(const char *source, const ProgramSettings *settings, const json_t *gradient, Spec *spec,
                      Arrays *plan, Error *err)
{
    Networks networks = {.spec = spec, .plan = plan};
    const CompileOptions options = {.single = settings->single,
                                    .fuse_maps = settings->fuse && !gradient,
                                    .gradient = gradient,
                                    .network_ids = network_ids,
                                    .context = &networks};
    g_autoptr(Code) code = compile(source, options, err);

    if (!networks.fault.code)
        return g_steal_pointer(&code);

    /* Without the type of its ids, the source may seem to have faults that it has not. */
    error_clear(err);
    error_move(err, &networks.fault);
    return NULL;
}

void plan_write(Arrays *plan, const char *source, const ProgramSettings *settings, const json_t *data,
                const Symbols *symbols)
{
    g_autofree char *text = json_to_text(data, JSON_STYLE_COMPACT);
    ProgramSettings *kept = ARRAYS_ADD(plan, "settings", ProgramSettings, 1);

    /* Field by field, so that the padding stays zero and equal plans have equal hashes. */
    kept->seed = settings->seed;
    kept->max_turns = settings->max_turns;
    kept->single = settings->single;
    kept->fuse = settings->fuse;
    kept->emit = settings->emit;
    ARRAYS_COPY(plan, "source", source, strlen(source) + 1);
    ARRAYS_COPY(plan, "data", text, strlen(text) + 1);
    arrays_add_texts(plan, "symbols", (const char *const *)symbols->names->pdata, symbols->names->len);
}

Estimate plan_estimate(const Arrays *plan, size_t heap_bytes)
{
    for (size_t i = 0; i < arrays_length(plan); i++)
        heap_bytes += array_bytes(arrays_at(plan, i));
    return (Estimate){.device_bytes = heap_bytes, .largest_buffer_bytes = heap_bytes};
}

char *plan_column_name(const Class *rows, const char *column)
{
    return g_strdup_printf("table %d %s", rows->id, column);
}
