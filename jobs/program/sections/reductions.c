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

struct Reduced {
    const Section *section;
    Tree tree;
    Value *partials; /* two for each block of the latest window */
    size_t count;    /* of its values */
};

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

/* The host waits between one and the next. */
size_t window_of(const SectionRun *run)
{
    return MIN(device_size(run->m->device, CPU_WINDOW, GPU_WINDOW), run->count);
}

static size_t blocks_of(size_t count)
{
    return (count + BLOCK - 1) / BLOCK;
}

static void reduce_window(SectionRun *run, Reduced *reduced, size_t values, size_t count, size_t partials)
{
    Machine *m = run->m;
    const size_t blocks = blocks_of(count);
    const Grid grid = device_info(m->device)->is_wide ? team_each(m, blocks) : grid_for(m, blocks);

    share_heap(run);
    LAUNCH(m->device, fixed_kernels(m), "reduce_blocks", grid, arg_buffer(run->heap), arg_u64(values),
           arg_u64(count), arg_u32(reduced->tree.reduction), arg_u64(partials));
    device_read_later(m->device, run->heap, partials * sizeof(Value), reduced->partials,
                      2 * blocks * sizeof(Value));
    reduced->count = count;
}

static void join_window(Reduced *reduced)
{
    Tree *tree = &reduced->tree;

    for (size_t i = 0; i < blocks_of(reduced->count); i++) {
        const Value *partial = reduced->partials + 2 * i;

        tree->overflowed |= tree->reduction == SUM_INTEGERS && partial[1].integer < 0;
        tree_add(tree, (Subtree){partial[0], partial[1].real, MIN(BLOCK, reduced->count - i * BLOCK)});
    }
    reduced->count = 0;
}

/* After a failure nothing is left under way. */
static bool queue_windows(SectionRun *run, Reduced *reduced, size_t space, PathSums *sums)
{
    const bool is_identity = section_is_identity(run->section);

    for (size_t first = 0; first < run->count; first += window_of(run)) {
        const Range window = {first, MIN(window_of(run), run->count - first)};

        if (first > 0 && !(await_kernels(run->m) && sink_heartbeat(run->m->out, run->m->err)))
            return false;
        join_window(reduced);
        if (sums ? !compute_paths(sums, window, space) : !is_identity && !compute_values(run, window, space))
            return false;
        reduce_window(run, reduced, is_identity ? run->launch.source.start + first : space, window.count,
                      space + window_of(run));
    }
    return true;
}

void reduced_free(Reduced *reduced)
{
    if (reduced)
        g_free(reduced->partials);
    g_free(reduced);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reduced, reduced_free)

static Reduced *reduce(SectionRun *run, PathSums *sums)
{
    const size_t partials = 2 * blocks_of(window_of(run));
    const size_t space = borrow(run, window_of(run) + partials);
    g_autoptr(Reduced) reduced = g_new(Reduced, 1);

    *reduced = (Reduced){run->section,
                         {.reduction = reduction_of(run), .single = run->m->settings->single},
                         .partials = g_new0(Value, partials)};
    if (!space)
        return NULL;

    const bool is_queued = queue_windows(run, reduced, space, sums);
    give_back(run);
    return is_queued ? g_steal_pointer(&reduced) : NULL;
}

bool reduced_value(Machine *m, Reduced *reduced, Value *value)
{
    join_window(reduced);
    while (reduced->tree.height > 1)
        join_last_two(&reduced->tree);
    *value = reduced->tree.waiting[0].value;
    return !reduced->tree.overflowed ||
           fail_at(m, reduced->section->site, "Integer overflow in %s", reduced->section->name);
}

bool run_reduction(SectionRun *run)
{
    Machine *m = run->m;

    if (run->section->kind != SECTION_SUM && run->count == 0)
        return fail_at(m, run->section->site, "%s of nothing: it is empty", run->section->name);

    Reduced *reduced = reduce(run, NULL);
    if (!reduced)
        return false;
    set_slot(m, run->statement->to, integer_value(0), 0);
    defer_reduction(m, run->statement, reduced);
    return !m->gradient || await_kernels(m);
}

/* False with no failure if a path outgrew its tape. */
static bool try_mean(SectionRun *run, Mean *mean)
{
    const bool keeps_tape = run->m->gradient && run->count > 0;
    const double count = run->count < 2 ? NAN : (double)run->count;
    g_autoptr(PathSums) sums = keeps_tape ? path_sums_new(run) : NULL;
    g_autoptr(Reduced) reduced = sums || !keeps_tape ? reduce(run, sums) : NULL;
    Value sum;

    if (!reduced || !await_kernels(run->m) || !reduced_value(run->m, reduced, &sum))
        return false;
    mean->value = sum.real / count;
    mean->error = moments_stderr((Moments){mean->value, reduced->tree.waiting[0].squares}, count);
    mean->origin = sums ? path_sums_entry(sums) : 0;
    return true;
}

bool compute_mean(SectionRun *run, Mean *mean)
{
    while (!try_mean(run, mean)) {
        if (run->m->err->code || !run->state->tape_overflowed)
            return false;
    }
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
