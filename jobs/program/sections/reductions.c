/* psum, pcount, pmin, pmax, pmean and preduce.
 *
 * Values are combined by neighbours, (0, 1), (2, 3) and so on, level by level. The device reduces whole
 * subtrees, a window at a time, and the host joins those, so memory does not grow with the count. */
#include <math.h>

#include "jobs/lib/moments.h"
#include "jobs/program/sections/section.h"

enum {
    CPU_WINDOW = 1 << 18,
    GPU_WINDOW = 1 << 22,
    MAX_LEVELS = 64
};

typedef struct Subtree {
    Value value;
    double squares; /* of a mean's values' differences from it */
    size_t count;
} Subtree;

/* The subtrees that wait for a neighbour of their own size, largest first. */
typedef struct Tree {
    Reduction reduction;
    bool single;
    Subtree waiting[MAX_LEVELS];
    int height;
    bool overflowed;
} Tree;

static Reduction reduction_of(const SectionRun *run)
{
    const bool is_real = slot_kind(run->m, run->statement->to) == TYPE_FLOAT;

    switch (run->section->kind) {
    case SECTION_MEAN:
        return MEAN_OF_REALS;
    case SECTION_MIN:
        return is_real ? LEAST_REAL : LEAST_INTEGER;
    case SECTION_MAX:
        return is_real ? GREATEST_REAL : GREATEST_INTEGER;
    default:
        return is_real ? SUM_REALS : SUM_INTEGERS;
    }
}

static Value combined(Tree *tree, Value a, Value b)
{
    Value sum;

    switch (tree->reduction) {
    case SUM_INTEGERS:
        tree->overflowed |= __builtin_add_overflow(a.integer, b.integer, &sum.integer);
        return sum;
    case LEAST_INTEGER:
        return b.integer < a.integer ? b : a;
    case GREATEST_INTEGER:
        return b.integer > a.integer ? b : a;
    case LEAST_REAL:
        return b.real < a.real ? b : a;
    case GREATEST_REAL:
        return b.real > a.real ? b : a;
    default:
        return real_value(a.real + b.real, tree->single);
    }
}

static void join_last_two(Tree *tree)
{
    const Subtree right = tree->waiting[--tree->height];
    Subtree *left = &tree->waiting[tree->height - 1];

    if (tree->reduction == MEAN_OF_REALS) {
        const double gap = left->value.real / (double)left->count - right.value.real / (double)right.count;
        left->squares += right.squares + gap * gap * (double)left->count * (double)right.count /
                                             (double)(left->count + right.count);
    }
    left->value = combined(tree, left->value, right.value);
    left->count += right.count;
}

static void tree_add(Tree *tree, Subtree subtree)
{
    tree->waiting[tree->height++] = subtree;
    while (tree->height > 1 && tree->waiting[tree->height - 2].count == tree->waiting[tree->height - 1].count)
        join_last_two(tree);
}

/* The host waits once for each. */
static size_t window_of(const SectionRun *run)
{
    return MIN(device_size(run->m->device, CPU_WINDOW, GPU_WINDOW), run->count);
}

static void reduce_window(SectionRun *run, Tree *tree, size_t values, size_t count, size_t partials)
{
    Machine *m = run->m;
    Memory *memory = &m->heap.memory;
    const size_t blocks = (count + BLOCK - 1) / BLOCK;
    const Grid grid = device_info(m->device)->is_wide ? team_each(m, blocks) : grid_for(m, blocks);

    share_heap(run);
    memory_device_writes(memory, partials, 2 * blocks);
    LAUNCH(m->device, fixed_kernels(m), "reduce_blocks", grid, arg_buffer(run->heap), arg_u64(values),
           arg_u64(count), arg_u32(tree->reduction), arg_u64(partials));
    for (size_t i = 0; i < blocks; i++) {
        const Value extra = memory_get(memory, partials + 2 * i + 1);

        tree->overflowed |= tree->reduction == SUM_INTEGERS && extra.integer < 0;
        tree_add(tree,
                 (Subtree){memory_get(memory, partials + 2 * i), extra.real, MIN(BLOCK, count - i * BLOCK)});
    }
}

/* `space` has room for a window's values, and then for its partials. */
static bool reduce_all(SectionRun *run, Tree *tree, size_t space, PathSums *sums)
{
    const bool is_identity = section_is_identity(run->section);

    for (size_t first = 0; first < run->count; first += window_of(run)) {
        const Range window = {first, MIN(window_of(run), run->count - first)};

        if (sums ? !compute_paths(sums, window, space) : !is_identity && !compute_values(run, window, space))
            return false;
        reduce_window(run, tree, is_identity ? run->launch.source.start + first : space, window.count,
                      space + window_of(run));
    }
    while (tree->height > 1)
        join_last_two(tree);
    return !run->m->err->code && sink_heartbeat(run->m->out, run->m->err);
}

static bool reduce_into(SectionRun *run, Tree *tree, size_t space, uint32_t *origin)
{
    const bool keeps_tape = run->m->gradient && run->section->kind == SECTION_MEAN && run->count > 0;

    do {
        g_autoptr(PathSums) sums = keeps_tape ? path_sums_new(run) : NULL;

        if (keeps_tape && !sums)
            return false;
        *tree = (Tree){.reduction = reduction_of(run), .single = run->m->settings->single};
        if (reduce_all(run, tree, space, sums)) {
            *origin = sums ? path_sums_entry(sums) : 0;
            return true;
        }
    } while (run->state->tape_overflowed);
    return false;
}

static bool reduce(SectionRun *run, Subtree *all, uint32_t *origin)
{
    Machine *m = run->m;
    const size_t window = window_of(run);
    const size_t cells = window + 2 * (window / BLOCK + 1);
    const size_t space = memory_allocate(&m->heap.memory, cells);
    Tree tree;

    if (!space)
        return fail_heap_full(m, run->section->site);
    if (!reduce_into(run, &tree, space, origin))
        return false;
    memory_release(&m->heap.memory, space, cells);
    *all = tree.waiting[0];
    return !tree.overflowed || fail_at(m, run->section->site, "Integer overflow in %s", run->section->name);
}

bool run_reduction(SectionRun *run)
{
    Subtree all = {0};
    uint32_t origin;

    if (run->section->kind != SECTION_SUM && run->count == 0)
        return fail_at(run->m, run->section->site, "%s of nothing: it is empty", run->section->name);
    if (!reduce(run, &all, &origin))
        return false;
    set_slot(run->m, run->statement->to, all.value, 0);
    return true;
}

bool compute_mean(SectionRun *run, Mean *mean)
{
    const double count = run->count < 2 ? NAN : (double)run->count;
    Subtree all = {0};

    if (!reduce(run, &all, &mean->origin))
        return false;
    mean->value = all.value.real / count;
    mean->error = moments_stderr((Moments){mean->value, all.squares}, count);
    return true;
}

bool run_mean(SectionRun *run)
{
    Machine *m = run->m;
    Mean mean = {0};

    if (run->section->thresholds > 0 ? !compute_mean_with_thresholds(run, &mean) : !compute_mean(run, &mean))
        return false;
    set_slot(m, run->statement->to, real_value(mean.value, m->settings->single), mean.origin);
    set_slot(m, run->section->error, real_value(mean.error, m->settings->single),
             mean.origin ? tape_standard_error(m, run->section->site) : 0);
    return true;
}

static Value member_at(Machine *m, Source source, size_t position)
{
    const int64_t place = source.start + (int64_t)position;

    return source.is_range ? integer_value(place) : memory_get(&m->heap.memory, place);
}

/* A launch for each level, between two halves of the space. */
bool run_custom_reduction(SectionRun *run)
{
    Machine *m = run->m;
    Memory *memory = &m->heap.memory;
    const size_t half = (run->count + 1) / 2;

    if (run->count == 0)
        return fail_at(m, run->section->site, "preduce of nothing: it is empty");

    const size_t space = memory_allocate(memory, 2 * half);
    if (!space)
        return fail_heap_full(m, run->section->site);
    for (size_t count = run->count, level = 0; count > 1; count = (count + 1) / 2, level++) {
        const size_t results = space + level % 2 * half;

        if (count % 2)
            memory_set(memory, results + count / 2, member_at(m, run->launch.source, count - 1), 0);
        if (!compute_values(run, (Range){0, count / 2}, results))
            return false;
        run->launch.source = (Source){.start = (long)results};
    }
    m->slots[run->statement->to] = member_at(m, run->launch.source, 0);
    memory_release(memory, space, 2 * half);
    return true;
}
