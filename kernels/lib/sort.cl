/* A stable radix sort, from the lowest digit up. In each pass a team counts the digits of its run of entries,
 * scan.cl turns the counts into places, and the team moves its entries there. */

#define MOST_DIGITS (1 << (TEAM == 1 ? CPU_DIGIT_BITS : GPU_DIGIT_BITS))

INLINE uint key_of(long entry)
{
    return (uint)(entry >> 32);
}

INLINE long entry_at(global const long *cells, SortPass pass, uint i)
{
    const long cell = cells[pass.from + i];

    return pass.shift > 0 ? cell : (long)min((uint)cell, (uint)pass.limit - 1) << 32 | i;
}

INLINE uint digit_of(long entry, SortPass pass)
{
    return key_of(entry) >> pass.shift & (pass.digits - 1);
}

INLINE global long *own_bin(global long *cells, SortPass pass, uint digit)
{
    return cells + pass.bins + digit * get_num_groups(0) + get_group_id(0);
}

kernel void count_digits(global long *cells, SortPass pass)
{
    local uint counts[MOST_DIGITS];

    for (uint digit = team_member(); digit < pass.digits; digit += TEAM)
        counts[digit] = 0;
    team_sync();
    FOR_EACH_ITEM (i, (uint)pass.count)
        team_count(&counts[digit_of(entry_at(cells, pass, i), pass)]);
    team_sync();
    for (uint digit = team_member(); digit < pass.digits; digit += TEAM)
        *own_bin(cells, pass, digit) = counts[digit];
}

#if TEAM == 1

kernel void place_by_digit(global long *cells, SortPass pass)
{
    uint places[MOST_DIGITS];

    for (uint digit = 0; digit < pass.digits; digit++)
        places[digit] = (uint)*own_bin(cells, pass, digit);
    FOR_EACH_ITEM (i, (uint)pass.count) {
        const long entry = entry_at(cells, pass, i);
        global long *place = cells + pass.to + places[digit_of(entry, pass)]++;

        *place = entry;
        PREFETCH(place + 8); /* A processor follows far fewer streams than there are digits. */
    }
}

#else

#define TEAM_WORDS ((TEAM + 31) / 32)

/* Of the members before this one, how many have their bit set. */
INLINE uint rank_among(local const uint *words, uint member)
{
    uint rank = popcount(words[member / 32] & ((1U << member % 32) - 1));

    for (uint word = 0; word < member / 32; word++)
        rank += popcount(words[word]);
    return rank;
}

/* The team moves an entry for each member at a time. Each sets its own bit under its digit, and so learns how
 * many go before it. */
kernel void place_by_digit(global long *cells, SortPass pass)
{
    local uint places[MOST_DIGITS];
    local uint holders[MOST_DIGITS][TEAM_WORDS];
    const uint member = team_member();
    const uint end = team_start(pass.count, get_group_id(0) + 1);

    for (uint digit = member; digit < pass.digits; digit += TEAM) {
        places[digit] = (uint)*own_bin(cells, pass, digit);
        for (uint word = 0; word < TEAM_WORDS; word++)
            holders[digit][word] = 0;
    }
    team_sync();
    for (uint first = team_start(pass.count, get_group_id(0)); first < end; first += TEAM) {
        const bool has_entry = first + member < end;
        const long entry = has_entry ? entry_at(cells, pass, first + member) : 0;
        const uint digit = digit_of(entry, pass);

        if (has_entry)
            atomic_or(&holders[digit][member / 32], 1U << member % 32);
        team_sync();
        if (has_entry)
            cells[pass.to + places[digit] + rank_among(holders[digit], member)] = entry;
        team_sync();
        if (has_entry) {
            atomic_inc(&places[digit]);
            atomic_and(&holders[digit][member / 32], 0);
        }
        team_sync();
    }
}

#endif

/* Lists the source's items in the order of the sorted entries. */
kernel void gather_sorted(global long *cells, long entries, uint count, Source source, long to)
{
    FOR_EACH_ITEM (i, count)
        cells[to + i] = item_of(cells, source, (uint)cells[entries + i]);
}

INLINE uint count_below(global const long *entries, uint count, uint key)
{
    uint low = 0;

    while (low < count) {
        const uint middle = low + (count - low) / 2;

        if (key_of(entries[middle]) < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* One item is a key, and gets the number of sorted entries with a lesser one. */
kernel void find_starts(global long *cells, long entries, uint count, uint keys, long starts)
{
#if TEAM == 1
    const uint first = team_start(keys, get_group_id(0));
    const uint end = team_start(keys, get_group_id(0) + 1);
    const uint last_entry = count_below(cells + entries, count, end);
    long before = count_below(cells + entries, count, first);

    for (uint key = first; key < end; key++)
        cells[starts + key] = 0;
    for (uint i = (uint)before; i < last_entry; i++)
        cells[starts + key_of(cells[entries + i])]++;
    for (uint key = first; key < end; key++) {
        const long own = cells[starts + key];

        cells[starts + key] = before;
        before += own;
    }
#else
    FOR_EACH_ITEM (key, keys)
        cells[starts + key] = count_below(cells + entries, count, key);
#endif
}
