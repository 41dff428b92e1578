/* Runs a plan from its text to its result. */
#include "jobs/program/run/machine.h"

static bool report_kernels(const Machine *m)
{
    for (guint i = 0; i == 0 || i < m->code->sections->len; i++) {
        const bool exists = i < m->code->sections->len;
        const Kernel *kernel = exists && m->kernels->by_section[i].name ? &m->kernels->by_section[i] : NULL;
        const int64_t line =
            kernel ? ((const Section *)g_ptr_array_index(m->code->sections, i))->site.place.line : 0;
        const Column columns[] = {
            {"name", COLUMN_TEXT, kernel ? &kernel->name : NULL, NULL},
            {"line", COLUMN_INTEGER, &line, NULL},
            {"launches", COLUMN_INTEGER, &m->sections[i].launches, NULL},
            {"source", COLUMN_TEXT, kernel ? &kernel->text : NULL, NULL},
        };

        if (!sink_series(m->out, "kernels", columns, G_N_ELEMENTS(columns), kernel != NULL, m->err))
            return false;
    }
    return true;
}

static unsigned lanes_for(const Device *device, const Kernels *kernels)
{
    const unsigned lanes = device_info(device)->lanes;

    return kernels->prefers_wide && lanes == 8 ? 16 : lanes;
}

static bool are_kernels_sound(void *machine)
{
    return await_kernels(machine);
}

/* A section may suddenly cost far more than its budget allowed for, with hundreds of its launches queued. A
 * stop is reported again by the next heartbeat. */
static bool show_life(void *out)
{
    g_auto(Error) ignored = {0};

    return sink_heartbeat(out, &ignored);
}

static bool run_machine(Machine *m)
{
    if (!heap_open(&m->heap, m->code, m->settings->emit, m->device, m->err))
        return false;
    m->heap.memory.are_kernels_sound = are_kernels_sound;
    m->heap.memory.context = m;
    device_watch(m->device, show_life, m->out);

    const bool has_run = evaluate(m) && device_finish(m->device, m->err);
    report_dropped_entries(m);
    return has_run && (!m->gradient || gradient_report(m, m->summary)) && report_kernels(m) &&
           sink_summary(m->out, json_incref(m->summary), m->err);
}

bool program_run(const Arrays *plan, Device *device, Sink *out, Error *err)
{
    const ProgramSettings *settings = ARRAYS_GET(plan, "settings", ProgramSettings);
    g_autoptr(Code) code = program_compile(ARRAYS_GET(plan, "source", char), settings, err);
    g_autoptr(Kernels) kernels = code ? emit_kernels(code, settings->emit, err) : NULL;

    if (!kernels)
        return false;

    g_autofree const char **symbols = arrays_get_texts(plan, "symbols");
    for (const char **name = symbols; *name; name++)
        symbol_number(&code->symbols, *name);

    json_auto_t *data = json_loads(ARRAYS_GET(plan, "data", char), 0, NULL);
    json_auto_t *outputs = json_object();
    json_auto_t *summary = json_pack("{s:O}", "outputs", outputs);
    json_auto_t *output_bytes = json_object();
    g_autoptr(GHashTable) series_rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) warned_columns = g_hash_table_new(NULL, NULL);
    g_autofree Value *slots = g_new(Value, code->slots->len);
    g_autofree SectionState *sections = g_new0(SectionState, code->sections->len + 1);
    Machine machine = {
        .plan = plan,
        .settings = settings,
        .inputs = json_object_get(data, "inputs"),
        .code = code,
        .kernels = kernels,
        .out = out,
        .err = err,
        .slots = slots,
        .summary = summary,
        .outputs = outputs,
        .output_bytes = output_bytes,
        .series_rows = series_rows,
        .warned_columns = warned_columns,
        .device = device,
        .lanes = lanes_for(device, kernels),
        .sections = sections,
        .gradient = settings->emit.gradient ? gradient_new(code, json_object_get(data, "gradient")) : NULL,
    };

    const bool succeeded = run_machine(&machine);
    heap_close(&machine.heap);
    gradient_free(machine.gradient);
    return succeeded;
}
