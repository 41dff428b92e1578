/* One run of a parallel section: what the files that carry out its kinds share. */
#pragma once

#include "jobs/lib/sort.h"
#include "jobs/program/run/machine.h"

/* What a pmean with a gradient gives its kernel besides. */
typedef struct Strands {
    size_t count;
    Buffer *tapes;
    Buffer *adjoints;
} Strands;

typedef struct SectionRun {
    Machine *m;
    const Statement *statement;
    const Section *section;
    SectionState *state;
    Value array;
    size_t count;     /* of elements */
    int64_t argument; /* the ticks, or the number of groups */

    SectionLaunch launch;
    Buffer *heap;
    Strands strands;
    Range borrowed[8]; /* cells that are given back when the run ends */
    size_t borrowed_count;
} SectionRun;

/* sections.c. Those that give 0 have failed the job, because the heap is full. */

/* The address of cells for kernels alone, which last as long as the run. */
size_t borrow(SectionRun *run, size_t cells);

/* Gives back the latest of those sooner. */
void give_back(SectionRun *run);

Value new_array(SectionRun *run, Items items, size_t size);

/* launching.c */

/* Gives the launch its arguments, and rows for its births. `snapshots` has an address for each field, or is
 * NULL. */
MUST_CHECK bool pass_arguments(SectionRun *run, const size_t *snapshots);

/* As new_array(), for the array that the section gives. Queue its elements next, since their launch
 * is what tells the device of the array. */
Value launch_new_result(SectionRun *run, size_t size);

/* Brings the device up to date. Call it after the host's writes and allocations, and before launching. */
void share_heap(SectionRun *run);

/* Does that, and gives the run's elements as jobs/lib/sort.h takes them. */
List shared_list(SectionRun *run);

/* After either, says that a kernel is about to fill the array. Gives its address. */
size_t written_by_device(SectionRun *run, Value array);

/* Likewise after either. It is one of the kernels of agents.cl. */
void zero_cells(const SectionRun *run, size_t address, size_t cells);

/* Queues the section's kernel on those elements, in launches that are short enough to keep the job
 * responsive. */
MUST_CHECK bool queue_elements(SectionRun *run, Range elements);

/* Queues the kernel on those elements, to leave their values at the address. */
MUST_CHECK bool compute_values(SectionRun *run, Range elements, size_t address);

/* A grid for a kernel that walks its items with FOR_EACH_ITEM. */
Grid grid_for(const Machine *m, size_t items);

/* A grid with a whole team for each item. */
Grid team_each(const Machine *m, size_t items);

/* The kernels of kernels/program/reduce.cl and tally.cl. */
Program *fixed_kernels(Machine *m);

/* Those of agents.cl, whose first arguments are the heap and the fault. One item is an element. */
Program *agent_kernels(Machine *m);
#define LAUNCH_FOR_AGENTS(run, kernel, ...)                                                                 \
    LAUNCH((run)->m->device, agent_kernels((run)->m), kernel, grid_of_runs((run)->m->device, (run)->count), \
           arg_buffer((run)->heap), arg_buffer(fault_buffer((run)->m)), __VA_ARGS__)

static inline SectionId id_of(const SectionRun *run)
{
    return (SectionId){run->launch.section, run->launch.serial};
}

/* sending.c */

void send_launch(const SectionRun *run, Grid grid);

/* For all the elements of a run whose launch has a `tally`. */
void send_brief_tally(const SectionRun *run);

/* elements.c */

/* Fails, now or at the next wait, if an element is nil or comes twice. */
MUST_CHECK bool check_elements(SectionRun *run);

/* A new array for so many elements in another order, with room for their positions just before it. */
Value new_order(SectionRun *run, Items items, size_t size);

/* Has the launches take the elements in that order, if it is not 0. Gives the number of places, with any
 * padding. */
size_t follow_order(SectionRun *run, uint32_t order);

/* Both of those, for peach. 0 after a failure. */
size_t arrange_elements(SectionRun *run);

/* births.c */

/* Makes an object for each element, which may move the class's columns. Gives the first, or nil after a
 * failure. */
Value prepare_births(SectionRun *run, const Class *class);

/* After share_heap(), says which columns the section's kernel is about to write. */
void expect_field_writes(SectionRun *run);

/* each.c, reductions.c, groups.c, spaces.c and claims.c. Each leaves its result in the statement's slot. */

MUST_CHECK bool run_each(SectionRun *run);
MUST_CHECK bool run_reduction(SectionRun *run);
MUST_CHECK bool run_custom_reduction(SectionRun *run);
MUST_CHECK bool run_selection(SectionRun *run);
MUST_CHECK bool run_tally(SectionRun *run);
MUST_CHECK bool run_grouping(SectionRun *run);
MUST_CHECK bool run_space(SectionRun *run);
MUST_CHECK bool run_grid(SectionRun *run);
MUST_CHECK bool run_claim(SectionRun *run);
MUST_CHECK bool run_index(SectionRun *run);

/* Gives the section's result, as heap_new_parts() makes it. */
MUST_CHECK bool give_parts(SectionRun *run, const Value *parts, size_t count, const Value *lists,
                           size_t list_count);

/* The address of the section's values, and after them of each of its extras; 0 after a failure. */
size_t compute_keys(SectionRun *run);

/* Sorts the elements by keys from 0 up to a number of groups. Gives the address of their entries, or 0. */
size_t sort_elements(SectionRun *run, size_t keys, size_t groups);

/* New arrays from those entries; 0 after a failure. The first says where each group starts, and then has the
 * count. The second has the source's items. */
Value group_starts(SectionRun *run, size_t entries, size_t groups);
Value in_sorted_order(SectionRun *run, size_t entries, Source source, Items items);

/* A pmean's result, and the mean's entry on the tape. Under two values give NaN. */
typedef struct Mean {
    double value;
    double error;
    uint32_t origin;
} Mean;

/* How many of a reduction's values are kept at a time. */
size_t window_of(const SectionRun *run);

MUST_CHECK bool compute_mean(SectionRun *run, Mean *mean);
MUST_CHECK bool run_mean(SectionRun *run);

/* The folder gradient */

/* As compute_mean(), for a section that has thresholds. */
MUST_CHECK bool compute_mean_with_thresholds(SectionRun *run, Mean *mean);

/* The entry for the standard error of a pmean that is on the tape. */
uint32_t tape_standard_error(Machine *m, Site site);

/* Gives the device the numbers of the heap's Floats that are on the tape. */
void share_origins(Machine *m);

/* A pmean's derivatives by those Floats, summed a batch at a time. */
typedef struct PathSums PathSums;

PathSums *path_sums_new(SectionRun *run);
void path_sums_free(PathSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathSums, path_sums_free)

/* As compute_values(), for the next elements in order, and adds their derivatives to the sums. */
MUST_CHECK bool compute_paths(PathSums *sums, Range elements, size_t address);

/* After a wait, puts the mean on the host's tape, and gives its entry. */
uint32_t path_sums_entry(const PathSums *sums);
