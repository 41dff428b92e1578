/* The fixed kernels that tally keys and sort elements into groups. After a fault the keys are rubbish. */

/* For a team of many, where private bins would be too few or too large. One item is a key, and the bins
 * start at zero. No count reaches 2^31, so it fits the low half of its cell. */
kernel void tally_keys(global long *heap, Grouping grouping)
{
    FOR_EACH_ITEM (i, (uint)grouping.count) {
        const long key = heap[grouping.keys + i];

        if (key >= 0 && key < grouping.groups)
            atomic_inc((global int *)(heap + grouping.bins + key));
    }
}

INLINE long run_start(Grouping grouping, long run)
{
    return grouping.count * run / grouping.runs;
}

/* One work-item counts one run of keys into its own bins. */
kernel void count_keys(global long *heap, Grouping grouping)
{
    const long run = get_global_id(0);
    if (run >= grouping.runs)
        return;

    global long *bins = heap + grouping.bins + run * grouping.groups;
    const long end = run_start(grouping, run + 1);
    for (long group = 0; group < grouping.groups; group++)
        bins[group] = 0;
    for (long i = run_start(grouping, run); i < end; i++) {
        const long key = heap[grouping.keys + i];
        if (key >= 0 && key < grouping.groups)
            bins[key]++;
    }
}

/* One item is a group. Each run's count becomes the number of members that earlier runs have. */
kernel void total_bins(global long *heap, Grouping grouping)
{
    FOR_EACH_ITEM (group, (uint)grouping.groups) {
        long total = 0;

        for (long run = 0; run < grouping.runs; run++) {
            global long *bin = heap + grouping.bins + run * grouping.groups + group;
            const long own = *bin;
            *bin = total;
            total += own;
        }
        heap[grouping.sizes + group] = total;
    }
}

/* One work-item moves one run's elements into their groups, in order. */
kernel void place_members(global long *heap, Grouping grouping)
{
    const long run = get_global_id(0);
    if (run >= grouping.runs)
        return;

    global long *bins = heap + grouping.bins + run * grouping.groups;
    const long end = run_start(grouping, run + 1);
    for (long i = run_start(grouping, run); i < end; i++) {
        const long key = heap[grouping.keys + i];
        const long place = grouping.source.start + i;
        if (key >= 0)
            heap[heap[grouping.starts + key] + bins[key]++] = grouping.source.is_range ? place : heap[place];
    }
}
