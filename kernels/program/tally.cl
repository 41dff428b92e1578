/* The fixed kernel of ptally. After a fault the keys are rubbish. */

enum {
    LOCAL_BINS = 2048
};

/* No count reaches 2^31, so it fits the low half of its cell. */
INLINE void add_to_bin(global long *bin, uint count)
{
    if (count > 0)
        atomic_add((global uint *)bin, count);
}

/* One item is a key. A team counts the lowest keys by itself first, since few bins would be fought over. The
 * bins start at zero. */
kernel void tally_keys(global long *heap, long keys, uint count, uint groups, long bins)
{
    local uint own[LOCAL_BINS];
    const uint lowest = min(groups, (uint)LOCAL_BINS);

    for (uint group = team_member(); group < lowest; group += TEAM)
        own[group] = 0;
    team_sync();
    FOR_EACH_ITEM (i, count) {
        const ulong key = heap[keys + i];

        if (key < lowest)
            team_count(&own[key]);
        else if (key < groups)
            add_to_bin(heap + bins + key, 1);
    }
    team_sync();
    for (uint group = team_member(); group < lowest; group += TEAM)
        add_to_bin(heap + bins + group, own[group]);
}
