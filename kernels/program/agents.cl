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

INLINE uint hash_of(long key)
{
    return (uint)(as_ulong(key) * as_ulong(KEY_MIXER) >> 32);
}

INLINE global uint *holder_at(global long *heap, Contest contest, uint place)
{
    return (global uint *)(heap + contest.holders) + (place & contest.mask);
}

/* The first row's bit is the highest of its cell. */
INLINE void mark_taken(global long *heap, long spans, long target)
{
    global uint *halves = (global uint *)(heap + (heap[spans + (target >> 32)] >> 32));
    const uint bit = (uint)target ^ (ROWS_PER_CELL - 1);

    atomic_or(halves + bit / 32, 1U << bit % 32);
}

INLINE void outbid(global const long *heap, Contest contest, global uint *cell, uint position, uint holder)
{
    const ulong bid = bid_of(heap, contest, position);

    for (uint beaten = 0; holder != beaten && bid < bid_of(heap, contest, holder - 1);) {
        beaten = holder;
        holder = atomic_cmpxchg(cell, beaten, position + 1);
    }
}

/* One item is a claimant. A target takes the first free place among the holders from the one that it hashes
 * to. That holds the position of its best claimant so far, plus one. */
kernel void place_bids(global long *heap, global SectionFault *fault, Contest contest, long taken)
{
    FOR_EACH_ITEM (i, unless_failed(fault, contest.count)) {
        const long target = heap[contest.targets + i];
        if (!target)
            continue;

        uint place = hash_of(target);
        uint holder;

        while ((holder = atomic_cmpxchg(holder_at(heap, contest, place), 0, i + 1)) &&
               heap[contest.targets + holder - 1] != target)
            place++;
        if (holder)
            outbid(heap, contest, holder_at(heap, contest, place), i, holder);
        else
            mark_taken(heap, taken, target);
    }
}

/* Each claimant is listed in place of its count of words. */
kernel void award_prizes(global long *heap, global SectionFault *fault, Contest contest, long claimants,
                         long prizes)
{
    FOR_EACH_ITEM (i, unless_failed(fault, contest.count)) {
        const long target = heap[contest.targets + i];
        uint place = hash_of(target);

        heap[contest.targets + contest.count + i] = heap[claimants + i];
        if (!target)
            continue;
        while (heap[contest.targets + *holder_at(heap, contest, place) - 1] != target)
            place++;
        *cell_for(heap, prizes, heap[claimants + i]) = *holder_at(heap, contest, place) == i + 1 ? target : 0;
    }
}

/* One item is a key, and takes the first free cell of the table from the one that it hashes to. A cell holds
 * a key's position plus one. The table follows the keys. */
kernel void index_keys(global long *heap, global SectionFault *fault, SectionId id, long keys, uint count,
                       uint mask)
{
    FOR_EACH_ITEM (i, unless_failed(fault, count)) {
        const long key = heap[keys + i];
        uint place = hash_of(key);
        uint holder;

        do
            holder = atomic_cmpxchg((global uint *)(heap + keys + count + (place++ & mask)), 0, i + 1);
        while (holder && heap[keys + holder - 1] != key);
        if (holder)
            report_item(fault, id, KEY_TWICE, max(i, holder - 1), key);
    }
}
