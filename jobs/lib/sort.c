#include "jobs/lib/sort.h"

enum {
    LEAST_CPU_RUN = 8192, /* a shorter one takes less time than waking a thread */
    GPU_TEAMS_PER_UNIT = 4
};

static Program *sort_program(Device *device)
{
    static const char *const files[] = {"kernels/lib/sort.h", "kernels/lib/scan.cl", "kernels/lib/sort.cl",
                                        NULL};

    return device_program(device, &(ProgramSource){.files = files, .lanes = 1});
}

static size_t runs_of(const Device *device, size_t count)
{
    const DeviceInfo *info = device_info(device);
    const size_t least = device_size(device, LEAST_CPU_RUN, info->team);
    const size_t most = MIN(info->compute_units * device_size(device, 1, GPU_TEAMS_PER_UNIT), MOST_RUNS);

    return CLAMP((count + least - 1) / least, 1, most);
}

Grid grid_of_runs(const Device *device, size_t count)
{
    const size_t team = device_info(device)->team;

    return (Grid){runs_of(device, count) * team, team};
}

/* Each kernel's first argument is the buffer. */
#define LAUNCH_RUNS(list, kernel, count, ...)                                                      \
    LAUNCH((list).device, sort_program((list).device), kernel, grid_of_runs((list).device, count), \
           arg_buffer((list).cells), __VA_ARGS__)

size_t select_count(List list, size_t flags, size_t totals)
{
    LAUNCH_RUNS(list, "total_runs", list.count, arg_u64(flags), arg_u32(list.count), arg_u64(totals));
    return runs_of(list.device, list.count);
}

void select_place(List list, size_t flags, size_t totals, Source source, size_t to)
{
    LAUNCH_RUNS(list, "place_chosen", list.count, arg_u64(flags), arg_u32(list.count), arg_u64(totals),
                arg_record(&source, sizeof source), arg_u64(to));
}

static void scan(List list, size_t values, size_t totals)
{
    if (runs_of(list.device, list.count) > 1)
        select_count(list, values, totals);
    LAUNCH_RUNS(list, "scan_runs", list.count, arg_u64(values), arg_u32(list.count), arg_u64(totals));
}

static unsigned digit_bits(const Device *device)
{
    return (unsigned)device_size(device, CPU_DIGIT_BITS, GPU_DIGIT_BITS);
}

/* Two lists of entries, the totals of a scan, and the bins. */
size_t sort_room(const Device *device, size_t count)
{
    return 2 * count + MOST_RUNS + (runs_of(device, count) << digit_bits(device));
}

size_t sort_keys(List list, size_t keys, size_t limit, size_t room)
{
    const unsigned key_bits = g_bit_storage(MAX(limit, 1) - 1);
    const unsigned passes = (key_bits + digit_bits(list.device) - 1) / digit_bits(list.device);
    const unsigned bits = (key_bits + passes - 1) / passes;
    const size_t totals = room + 2 * list.count;
    const List bins = {list.device, list.cells, runs_of(list.device, list.count) << bits};
    SortPass pass = {.to = (long)keys,
                     .count = (long)list.count,
                     .limit = (long)MAX(limit, 1),
                     .bins = (long)(totals + MOST_RUNS),
                     .digits = 1L << bits};

    for (unsigned done = 0; done < passes; done++, pass.shift += bits) {
        pass.from = pass.to;
        pass.to = (long)(room + done % 2 * list.count);
        LAUNCH_RUNS(list, "count_digits", list.count, arg_record(&pass, sizeof pass));
        scan(bins, pass.bins, totals);
        LAUNCH_RUNS(list, "place_by_digit", list.count, arg_record(&pass, sizeof pass));
    }
    return pass.to;
}

void sort_gather(List list, size_t entries, Source source, size_t to)
{
    LAUNCH_RUNS(list, "gather_sorted", list.count, arg_u64(entries), arg_u32(list.count),
                arg_record(&source, sizeof source), arg_u64(to));
}

void sort_find_starts(List list, size_t entries, size_t limit, size_t starts)
{
    LAUNCH_RUNS(list, "find_starts", limit + 1, arg_u64(entries), arg_u32(list.count), arg_u32(limit + 1),
                arg_u64(starts));
}
