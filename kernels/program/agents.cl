/* The fixed kernels of spaces, claims and joins, and the check of peach's elements. Each does nothing after a
 * fault, since what it would be given is rubbish. */

enum {
    CLAIMANTS_AT_ONCE = TEAM > 1 ? 1 : 256,
    CROWD = 8
};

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

/* A CPU's driver would fill a buffer on one core, while the others wait. */
kernel void clear_cells(global long *heap, long first, uint count)
{
    FOR_EACH_ITEM (i, count)
        heap[first + i] = 0;
}

/* The table by row for the object's class. `spans` has one for each. */
INLINE global long *table_for(global long *heap, long spans, long object)
{
    return heap + (heap[spans + (object >> 32)] >> 32);
}

INLINE global long *cell_for(global long *heap, long spans, long object)
{
    return table_for(heap, spans, object) + (uint)object;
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

INLINE bool opens_strip(global const long *entries, uint i)
{
    return i == 0 || (entries[i] ^ entries[i - 1]) >> (32 + STRIP_BITS) != 0;
}

/* How many entries from the first to take at once. A crowd in one cell would keep a GPU's work-item for long.
 */
INLINE uint stride_at(global const long *entries, uint count)
{
    uint stride = 1;

    while (SELDOM(CROWD * (ulong)stride <= count && (entries[CROWD * stride - 1] ^ entries[0]) >> 32 == 0))
        stride *= CROWD;
    return stride;
}

/* Lists the occupied cells from the entry `first`, which opens a strip, to the end of the last strip that
 * opens before `end`. Each entry rewrites its strip and its cell's span, since a branch on whether they are
 * whole would be guessed wrong. */
INLINE void list_cells(global long *heap, GridLists grid, uint first, uint end)
{
    global const long *entries = heap + grid.entries;
    long previous = -1;
    long strip = 0;
    long span = 0;

    for (uint i = first, stride; i < end || (i < grid.count && !opens_strip(entries, i)); i += stride) {
        const long cell = entries[i] >> 32;
        const long in_same_strip = -(long)(cell >> STRIP_BITS == previous >> STRIP_BITS);
        const long in_same_cell = -(long)(cell == previous);

        stride = stride_at(entries + i, grid.count - i);
        strip = bitselect((long)i << 32, strip, in_same_strip) | 1L << (cell & (STRIP_CELLS - 1));
        span = bitselect((grid.members + i) << 32, span, in_same_cell) + stride;
        if (grid.strips)
            heap[grid.strips + (cell >> STRIP_BITS)] = strip;
        heap[grid.spans + (grid.strips ? (strip >> 32) + popcount((uint)strip) - 1 : cell)] = span;
        previous = cell;
    }
}

/* A work-item takes the strips that open in its share of the entries. What it skips is zero. */
kernel void index_cells(global long *heap, global SectionFault *fault, GridLists grid)
{
    const ulong count = unless_failed(fault, grid.count);
    const uint end = count * (get_global_id(0) + 1) / get_global_size(0);
    uint first = count * get_global_id(0) / get_global_size(0);

    while (first < end && !opens_strip(heap + grid.entries, first))
        first++;
    if (first < end)
        list_cells(heap, grid, first, end);
}

/* The lowest wins: the claimant's next word, and then its position. Only rivals need theirs. */
APART ulong bid_of(global const long *heap, Contest contest, uint position)
{
    const uint drawn = contest.drawn ? (uint)heap[contest.drawn + position] : 0;
    const Words words =
        philox(drawn / 4, position, (uint)contest.pass, (uint)(contest.pass >> 32), contest.seed);

    return (ulong)words.word[drawn % 4] << 32 | position;
}

/* One item is a claimant, which has its target as its prize until it loses. */
kernel void enter_claims(global long *heap, global SectionFault *fault, Contest contest)
{
    FOR_EACH_ITEM (i, unless_failed(fault, contest.count))
        *cell_for(heap, contest.prizes, heap[contest.claimants + i]) = heap[contest.targets + i];
}

/* Where the position of the target's best claimant so far is kept, plus one. */
INLINE global uint *holder_of(global long *heap, Contest contest, long target)
{
    return (global uint *)table_for(heap, contest.holders, target) + (uint)target;
}

/* Gives the loser: the claimant itself, or the holder whose place it took. */
INLINE uint outbid(global const long *heap, Contest contest, global uint *cell, uint position, uint holder)
{
    const ulong bid = bid_of(heap, contest, position);

    while (bid < bid_of(heap, contest, holder - 1)) {
        const uint beaten = holder;

        holder = atomic_cmpxchg(cell, beaten, position + 1);
        if (holder == beaten)
            return beaten - 1;
    }
    return position;
}

INLINE void place_bid(global long *heap, Contest contest, uint position)
{
    global uint *cell = holder_of(heap, contest, heap[contest.targets + position]);
    const uint holder = atomic_cmpxchg(cell, 0, position + 1);

    if (holder)
        *cell_for(heap, contest.prizes,
                  heap[contest.claimants + outbid(heap, contest, cell, position, holder)]) = 0;
}

/* One item is some claimants. It first lists those that have a target, since a CPU would often guess a branch
 * on that wrong, and meanwhile fetches their targets' cells. */
kernel void place_bids(global long *heap, global SectionFault *fault, Contest contest)
{
    const uint count = unless_failed(fault, contest.count);

    FOR_EACH_ITEM (item, (count + CLAIMANTS_AT_ONCE - 1) / CLAIMANTS_AT_ONCE) {
        const uint first = item * CLAIMANTS_AT_ONCE;
        uint bidders[CLAIMANTS_AT_ONCE];
        uint bids = 0;

        for (uint i = first; i < min(first + CLAIMANTS_AT_ONCE, count); i++) {
            bidders[bids] = i;
            bids += heap[contest.targets + i] != 0;
            PREFETCH(holder_of(heap, contest, heap[contest.targets + i]));
        }
        for (uint bid = 0; bid < bids; bid++)
            place_bid(heap, contest, bidders[bid]);
    }
}

INLINE uint hash_of(long key)
{
    return (uint)(as_ulong(key) * as_ulong(KEY_MIXER) >> 32);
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
