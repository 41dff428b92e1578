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

static bool await_fetch(void *machine)
{
    return await_kernels(machine);
}

static Machine *machine_new(const Setup *setup, const Trial *trial, Sink *out, Error *err)
{
    const json_t *request = json_object_get(setup->data, "gradient");
    Machine *m = g_new(Machine, 1);

    *m = (Machine){
        .plan = setup->plan,
        .settings = setup->settings,
        .inputs = json_object_get(setup->data, "inputs"),
        .code = setup->code,
        .kernels = setup->kernels,
        .out = out,
        .err = err,
        .slots = g_new(Value, setup->code->slots->len),
        .outputs = json_object(),
        .line = g_string_new(NULL),
        .output_bytes = json_object(),
        .series_rows = g_hash_table_new(NULL, NULL),
        .warned_columns = g_hash_table_new(NULL, NULL),
        .device = setup->device,
        .lanes = lanes_for(setup->device, setup->kernels),
        .sections = g_new0(SectionState, setup->code->sections->len + 1),
        .deferred = deferred_new(),
        .promises = g_new0(guint, setup->code->slots->len),
        .gradient = request ? gradient_new(setup->code, request, trial) : NULL,
    };
    m->summary = json_pack("{s:o}", "outputs", m->outputs);
    return m;
}

static void machine_free(Machine *m)
{
    gradient_free(m->gradient);
    g_string_free(m->line, TRUE);
    g_free(m->promises);
    g_array_unref(m->deferred);
    g_free(m->sections);
    g_hash_table_unref(m->warned_columns);
    g_hash_table_unref(m->series_rows);
    json_decref(m->output_bytes);
    json_decref(m->summary);
    g_free(m->slots);
    g_free(m);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* The heap and the buffers last no longer than this, so that a trial can have them. */
static bool run_machine(Machine *m)
{
    const bool is_open = heap_open(&m->heap, m->code, m->settings->emit, m->device, m->err);

    m->heap.memory.await = await_fetch;
    m->heap.memory.context = m;

    const bool has_ended = is_open && evaluate(m);
    const bool has_run = await_kernels(m) && has_ended;
    heap_close(&m->heap);
    device_release(m->device, m->fault);
    device_release(m->device, m->gradient ? m->gradient->origins : NULL);
    report_dropped_entries(m);
    return has_run && (!m->gradient || gradient_sweep(m));
}

/* Trials */

/* Passes on nothing but signs of life. */
typedef struct Silence {
    Sink sink;
    Sink *out;
} Silence;

static void drop_entry(Sink *sink G_GNUC_UNUSED, json_t *entry)
{
    json_decref(entry);
}

static bool pass_heartbeat(Sink *sink, double fraction G_GNUC_UNUSED, Error *err)
{
    return sink_heartbeat(((Silence *)sink)->out, err);
}

static bool drop_rows(Sink *sink, const char *series G_GNUC_UNUSED, const Column *columns G_GNUC_UNUSED,
                      size_t count G_GNUC_UNUSED, size_t rows G_GNUC_UNUSED, Error *err)
{
    return sink_heartbeat(sink, err);
}

Gradient *run_trial(const Setup *setup, const Trial *trial, Error *err)
{
    Silence silence = {{.log = drop_entry, .progress = pass_heartbeat, .rows = drop_rows}, setup->out};
    g_autoptr(Machine) m = machine_new(setup, trial, &silence.sink, err);

    return sink_heartbeat(setup->out, err) && run_machine(m) ? g_steal_pointer(&m->gradient) : NULL;
}

/* The job */

static bool run_setup(const Setup *setup, Error *err)
{
    g_autoptr(Machine) m = machine_new(setup, NULL, setup->out, err);

    if (!run_machine(m))
        return false;
    if (m->gradient && !(gradient_report(m) && check_for_jumps(setup, m->gradient, m->summary, err)))
        return false;
    return report_kernels(m) && sink_summary(setup->out, json_incref(m->summary), err);
}

bool program_run(const Arrays *plan, Device *device, Sink *out, Error *err)
{
    const ProgramSettings *settings = ARRAYS_GET(plan, "settings", ProgramSettings);
    json_auto_t *data = json_loads(ARRAYS_GET(plan, "data", char), 0, NULL);
    g_autoptr(Code) code = program_compile(ARRAYS_GET(plan, "source", char), settings,
                                           json_object_get(data, "gradient"), NULL, (Arrays *)plan, err);
    g_autoptr(Kernels) kernels = code ? emit_kernels(code, settings->emit, err) : NULL;

    if (!kernels)
        return false;

    g_autofree const char **symbols = arrays_get_texts(plan, "symbols");
    for (const char **name = symbols; *name; name++)
        symbol_number(&code->symbols, *name);
    return run_setup(&(Setup){plan, settings, data, code, kernels, device, out}, err);
}
