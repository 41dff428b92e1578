/* The fixed kernels of spaces, claims and joins, and the check of peach's elements. Each does nothing after a
 * fault, since what it would be given is rubbish. */

INLINE uint unless_failed(global const SectionFault *fault, uint count)
{
    return *(volatile global const int *)&fault->number == NO_FAULT ? count : 0;
}

INLINE void report_item(global SectionFault *fault, SectionId id, int number, uint position, long shown)
{
    if (atomic_cmpxchg(&fault->number, NO_FAULT, number) != NO_FAULT)
        return;
    fault->position = (int)position;
    fault->section = id.section;
    fault->serial = id.serial;
    fault->shown[0] = shown;
}

/* The object's cell in a table by row. `spans` has the table of each class. */
INLINE global long *cell_for(global long *heap, long spans, long object)
{
    return heap + (heap[spans + (object >> 32)] >> 32) + (uint)object;
}

/* One item is an element, and writes its position in its own cell. */
kernel void stamp_elements(global long *heap, global SectionFault *fault, SectionId id, long elements,
                           uint count, long spans)
{
    FOR_EACH_ITEM (i, unless_failed(fault, count)) {
        if (heap[elements + i])
            *cell_for(heap, spans, heap[elements + i]) = i;
        else
            report_item(fault, id, NIL_ELEMENT, i, 0);
    }
}

/* Of an object's two positions, one has been overwritten. */
kernel void check_stamps(global long *heap, global SectionFault *fault, SectionId id, long elements,
                         uint count, long spans)
{
    FOR_EACH_ITEM (i, unless_failed(fault, count)) {
        const long stamp = *cell_for(heap, spans, heap[elements + i]);

        if (stamp != i)
            report_item(fault, id, ELEMENT_TWICE, max(i, (uint)stamp), 0);
    }
}

/* One item is a member. The ys follow the xs. */
kernel void bucket_points(global long *heap, global SectionFault *fault, long xs, uint count, Binning cells,
                          long keys)
{
    FOR_EACH_ITEM (i, unless_failed(fault, count)) {
        const long column = min((long)(as_double(heap[xs + i]) * cells.per_unit[0]), cells.count[0] - 1);
        const long row = min((long)(as_double(heap[xs + count + i]) * cells.per_unit[1]), cells.count[1] - 1);

        heap[keys + i] = (row & cells.mask[1]) * cells.row_buckets + (column & cells.mask[0]);
    }
}

/* The lowest wins: the claimant's next word, and then its position. Only rivals need theirs. How many words
 * each has drawn follows the targets. */
APART ulong bid_of(global const long *heap, Contest contest, uint position)
{
    const uint drawn = (uint)heap[contest.targets + contest.count + position];
    const Words words =
        philox(drawn / 4, position, (uint)contest.pass, (uint)(contest.pass >> 32), contest.seed);

    return (ulong)words.word[drawn % 4] << 32 | position;
}

/* One item is a claimant. A target's cell holds the position of the best so far, plus one. */
kernel void place_bids(global long *heap, global SectionFault *fault, Contest contest)
{
    FOR_EACH_ITEM (i, unless_failed(fault, contest.count)) {
        const long target = heap[contest.targets + i];
        if (!target)
            continue;

        global uint *cell = (global uint *)cell_for(heap, contest.holders, target);
        uint expected = 0;
        uint holder;

        while ((holder = atomic_cmpxchg(cell, expected, i + 1)) != expected &&
               bid_of(heap, contest, i) < bid_of(heap, contest, holder - 1))
            expected = holder;
    }
}

/* Each claimant is listed in place of its count of words. */
kernel void award_prizes(global long *heap, global SectionFault *fault, Contest contest, long claimants,
                         long prizes)
{
    FOR_EACH_ITEM (i, unless_failed(fault, contest.count)) {
        const long target = heap[contest.targets + i];

        heap[contest.targets + contest.count + i] = heap[claimants + i];
        if (target && *cell_for(heap, contest.holders, target) == i + 1)
            *cell_for(heap, prizes, heap[claimants + i]) = target;
    }
}

/* One item is a key, and takes the first free cell of the table from the one that it hashes to. A cell holds
 * a key's position plus one. The table follows the keys. */
kernel void index_keys(global long *heap, global SectionFault *fault, SectionId id, long keys, uint count,
                       uint mask)
{
    FOR_EACH_ITEM (i, unless_failed(fault, count)) {
        const long key = heap[keys + i];
        uint place = (uint)(as_ulong(key) * as_ulong(KEY_MIXER) >> 32);
        uint holder;

        do
            holder = atomic_cmpxchg((global uint *)(heap + keys + count + (place++ & mask)), 0, i + 1);
        while (holder && heap[keys + holder - 1] != key);
        if (holder)
            report_item(fault, id, KEY_TWICE, max(i, holder - 1), key);
    }
}
