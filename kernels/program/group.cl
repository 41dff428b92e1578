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

INLINE global long *bin_of(global long *heap, Grouping grouping, long run, long group)
{
    return heap + grouping.bins + run * grouping.groups + group;
}

/* One work-item counts one run of keys into its own bins. */
kernel void count_keys(global long *heap, Grouping grouping)
{
    const long run = get_global_id(0);
    if (run >= grouping.runs)
        return;

    global long *bins = bin_of(heap, grouping, run, 0);
    const long end = run_start(grouping, run + 1);
    for (long group = 0; group < grouping.groups; group++)
        bins[group] = 0;
    for (long i = run_start(grouping, run); i < end; i++) {
        const long key = heap[grouping.keys + i];
        if (key >= 0 && key < grouping.groups)
            bins[key]++;
    }
}

/* Each run's count becomes the number of the group's members before it. Gives the number after the last. */
INLINE long accumulate_bins(global long *heap, Grouping grouping, long group, long first_run, long end_run,
                            long total)
{
    for (long run = first_run; run < end_run; run++) {
        const long own = *bin_of(heap, grouping, run, group);

        *bin_of(heap, grouping, run, group) = total;
        total += own;
    }
    return total;
}

/* One item is a group. */
kernel void total_bins(global long *heap, Grouping grouping)
{
    FOR_EACH_ITEM (group, (uint)grouping.groups)
        heap[grouping.sizes + group] = accumulate_bins(heap, grouping, group, 0, grouping.runs, 0);
}

/* The same for many runs. One team is a group, and each member takes a stretch of the runs. */
kernel void total_bins_by_teams(global long *heap, Grouping grouping)
{
    local long counts[TEAM];
    const long group = get_group_id(0);
    const uint member = team_member();
    const long first_run = grouping.runs * member / TEAM;
    const long end_run = grouping.runs * (member + 1) / TEAM;
    long own = 0;
    long before = 0;

    for (long run = first_run; run < end_run; run++)
        own += *bin_of(heap, grouping, run, group);
    counts[member] = own;
    team_sync();
    for (uint earlier = 0; earlier < member; earlier++)
        before += counts[earlier];
    accumulate_bins(heap, grouping, group, first_run, end_run, before);
    if (member == TEAM - 1)
        heap[grouping.sizes + group] = before + own;
}

/* One work-item moves one run's elements into their groups, in order. */
kernel void place_members(global long *heap, Grouping grouping)
{
    const long run = get_global_id(0);
    if (run >= grouping.runs)
        return;

    global long *bins = bin_of(heap, grouping, run, 0);
    const long end = run_start(grouping, run + 1);
    for (long i = run_start(grouping, run); i < end; i++) {
        const long key = heap[grouping.keys + i];
        const long place = grouping.source.start + i;
        if (key >= 0)
            heap[heap[grouping.starts + key] + bins[key]++] = grouping.source.is_range ? place : heap[place];
    }
}
