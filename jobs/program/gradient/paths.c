/* The gradient of a pmean. Each strand tapes a path, sweeps it back at once into its own copy of the inputs'
 * adjoints, and reuses the tape. So memory does not grow with the number of paths. */
#include <math.h>

#include "jobs/program/sections/section.h"

enum {
    CPU_STRANDS = 64,
    GPU_STRANDS = 1 << 17,
    FIRST_TAPE_ENTRIES = 1024, /* each as wide as the lanes */
    TAPE_GROWTH = 2,
    MAX_PATH_CELLS = 1 << 25,
    CPU_STRAND_CELLS = 1 << 25, /* of all the tapes, and again of all the adjoints */
    GPU_STRAND_CELLS = 1 << 28
};

struct PathSums {
    SectionRun *run;
    size_t inputs; /* with the unused input 0 */
    int batch;
    Buffer *totals;
    double *sums; /* [batch][input] */
};

static void number_page(Machine *m, size_t page, GHashTable *numbers)
{
    const uint32_t *origins = m->heap.memory.origins + page * PAGE_CELLS;
    GArray *inputs = m->gradient->inputs;
    uint32_t numbered[PAGE_CELLS];

    for (size_t i = 0; i < PAGE_CELLS; i++) {
        numbered[i] =
            origins[i] ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(origins[i]))) : 0;
        if (origins[i] && !numbered[i]) {
            numbered[i] = inputs->len;
            g_hash_table_insert(numbers, GUINT_TO_POINTER(origins[i]), GUINT_TO_POINTER(inputs->len));
            g_array_append_val(inputs, origins[i]);
        }
    }
    device_write(m->device, m->gradient->origins, page * sizeof numbered, numbered, sizeof numbered);
}

void share_origins(Machine *m)
{
    Gradient *gradient = m->gradient;
    Memory *memory = &m->heap.memory;

    if (gradient->origin_cells < memory->buffer_cells) {
        device_release(m->device, gradient->origins);
        gradient->origin_cells = memory->buffer_cells;
        gradient->origins = device_buffer(m->device, gradient->origin_cells * sizeof(uint32_t));
    } else if (!memory->origins_changed) {
        return;
    }

    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_array_set_size(gradient->inputs, 1);
    for (size_t page = 0; page < gradient->origin_cells / PAGE_CELLS; page++) {
        if (memory->page_has_origins[page])
            number_page(m, page, numbers);
    }
    memory->origins_changed = false;
}

/* A batch alone may not fill a GPU, so there they run side by side, if their values fit one window. */
static size_t batches_at_once(const SectionRun *run, size_t most_strands)
{
    const bool fit = window_of(run) == run->count && most_strands >= BATCHES;

    return fit ? device_size(run->m->device, 1, BATCHES) : 1;
}

/* The strands follow from the job and the kind of device alone, since they fix the order of the sums. */
PathSums *path_sums_new(SectionRun *run)
{
    Machine *m = run->m;
    const DeviceInfo *info = device_info(m->device);
    SectionState *state = run->state;

    state->tape_cells =
        MAX(state->tape_cells * (state->tape_overflowed ? TAPE_GROWTH : 1), FIRST_TAPE_ENTRIES * m->lanes);
    state->tape_overflowed = false;
    if (state->tape_cells > MAX_PATH_CELLS) {
        fail_at(m, run->section->site,
                "a path of pmean is too long to differentiate: its tape is over 256 MiB; take fewer steps");
        return NULL;
    }
    share_heap(run);

    const size_t inputs = m->gradient->inputs->len;
    const size_t room = MIN(device_size(m->device, CPU_STRAND_CELLS, GPU_STRAND_CELLS),
                            info->max_buffer_bytes / sizeof(Value));
    const size_t most = CLAMP(room / MAX(state->tape_cells, inputs * m->lanes), 1,
                              device_size(m->device, CPU_STRANDS, GPU_STRANDS));
    const size_t batches = batches_at_once(run, most);
    const size_t strands = batches * MIN(most / batches, run->count / BATCHES / m->lanes + 1);

    run->strands = (Strands){
        .count = strands,
        .tapes = device_buffer(m->device, strands * state->tape_cells * sizeof(Value)),
        .adjoints = device_buffer(m->device, strands * inputs * m->lanes * sizeof(double)),
    };
    run->launch.strands = (long)strands;
    run->launch.tape_cells = (long)state->tape_cells;
    run->launch.inputs = (long)inputs;
    run->launch.batches = (long)batches;

    PathSums *sums = g_new(PathSums, 1);
    *sums = (PathSums){run, inputs, 0, device_buffer(m->device, BATCHES * inputs * sizeof(double)),
                       g_new0(double, BATCHES *inputs)};
    return sums;
}

void path_sums_free(PathSums *sums)
{
    if (!sums)
        return;

    Device *device = sums->run->m->device;
    device_release(device, sums->run->strands.tapes);
    device_release(device, sums->run->strands.adjoints);
    device_release(device, sums->totals);
    g_free(sums->sums);
    g_free(sums);
}

static size_t batch_start(const PathSums *sums, int batch)
{
    return sums->run->count * batch / BATCHES;
}

static void end_batches(PathSums *sums)
{
    const SectionRun *run = sums->run;
    Machine *m = run->m;

    LAUNCH(m->device, fixed_kernels(m), "drain_adjoints", team_each(m, run->launch.batches * sums->inputs),
           arg_buffer(run->strands.adjoints), arg_u64(run->strands.count), arg_u32(run->launch.batches),
           arg_u32(m->lanes), arg_u64(sums->batch * sums->inputs), arg_buffer(sums->totals));
    sums->batch += (int)run->launch.batches;
    if (sums->batch == BATCHES)
        device_read_later(m->device, sums->totals, 0, sums->sums, BATCHES * sums->inputs * sizeof(double));
}

bool compute_paths(PathSums *sums, Range elements, size_t address)
{
    const size_t end = elements.first + elements.count;

    for (size_t first = elements.first; first < end;) {
        const size_t batch_end = batch_start(sums, sums->batch + (int)sums->run->launch.batches);
        const size_t count = MIN(end, batch_end) - first;

        if (!compute_values(sums->run, (Range){first, count}, address + first - elements.first))
            return false;
        first += count;
        if (first == batch_end)
            end_batches(sums);
    }
    return true;
}

/* With fewer paths than batches, an empty batch takes the mean of all. The others are moved away from it, so
 * that the spread of all the batches still gives the standard error of so few paths. */
static double batch_mean(const PathSums *sums, int batch, double sum, double mean_of_all)
{
    const size_t paths = batch_start(sums, batch + 1) - batch_start(sums, batch);
    const double count = (double)sums->run->count;

    if (count >= BATCHES)
        return sum / (double)paths;
    if (paths == 0)
        return mean_of_all;
    return mean_of_all + (sum - mean_of_all) * sqrt(BATCHES * (BATCHES - 1) / (count * (count - 1)));
}

uint32_t path_sums_entry(const PathSums *sums)
{
    const Gradient *gradient = sums->run->m->gradient;
    bool is_constant = true;

    for (size_t input = 1; input < sums->inputs; input++) {
        double partials[BATCHES + 1] = {0};
        bool matters = false;

        for (int batch = 0; batch < BATCHES; batch++) {
            partials[batch] = sums->sums[batch * sums->inputs + input];
            partials[ALL_PATHS] += partials[batch] / (double)sums->run->count;
            matters |= partials[batch] != 0;
        }
        for (int batch = 0; batch < BATCHES; batch++)
            partials[batch] = batch_mean(sums, batch, partials[batch], partials[ALL_PATHS]);
        if (matters)
            tape_add_estimate(gradient->tape, g_array_index(gradient->inputs, uint32_t, input), partials);
        is_constant &= !matters;
    }
    return is_constant ? 0 : tape_end_entry(gradient->tape);
}
