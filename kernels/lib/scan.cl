/* Prefix sums of counts, and the selection that they give.
 *
 * A team takes one run of the values. The first launch leaves each run's total, and in the second each team
 * adds up the totals before its own. So no launch has only one team, and none waits for another. */

/* The sum of the values of the members before this one; *total gets that of all. `scratch` has TEAM elements.
 */
INLINE uint team_scan(uint value, uint *total, local uint *scratch)
{
    uint before = 0;

    *total = value;
#if TEAM > 1
    const uint member = team_member();

    scratch[member] = value;
    team_sync();
    for (uint i = 1; member % FAN_IN == 0 && i < min(FAN_IN, TEAM); i++)
        scratch[member + i] += scratch[member + i - 1];
    team_sync();
    before = scratch[member] - value;
    *total = 0;
    for (uint last = min(FAN_IN, TEAM) - 1; last < TEAM; last += FAN_IN) {
        before += last < member ? scratch[last] : 0;
        *total += scratch[last];
    }
    team_sync();
#endif
    return before;
}

INLINE uint sum_of(global const long *values, uint first, uint end, local uint *scratch)
{
    uint own = 0;
    uint total;

    for (uint i = first + team_member(); i < end; i += TEAM)
        own += (uint)values[i];
    team_scan(own, &total, scratch);
    return total;
}

kernel void total_runs(global long *cells, long values, uint count, long totals)
{
    local uint scratch[TEAM];
    const uint team = get_group_id(0);
    const uint total = sum_of(cells + values, team_start(count, team), team_start(count, team + 1), scratch);

    if (team_member() == 0)
        cells[totals + team] = total;
}

/* Replaces each value by the sum of those before it. */
kernel void scan_runs(global long *cells, long values, uint count, long totals)
{
    local uint scratch[TEAM];
    const uint end = team_start(count, get_group_id(0) + 1);
    uint before = sum_of(cells + totals, 0, get_group_id(0), scratch);

    for (uint first = team_start(count, get_group_id(0)); first < end; first += TEAM) {
        const uint i = first + team_member();
        uint total;
        const uint place = before + team_scan(i < end ? (uint)cells[values + i] : 0, &total, scratch);

        if (i < end)
            cells[values + i] = place;
        before += total;
    }
}

INLINE long item_of(global const long *cells, Source source, uint position)
{
    return source.is_range ? source.start + position : cells[source.start + position];
}

/* Lists the items whose flag is 1, in order. */
kernel void place_chosen(global long *cells, long flags, uint count, long totals, Source source, long to)
{
    local uint scratch[TEAM];
    const uint end = team_start(count, get_group_id(0) + 1);
    uint before = sum_of(cells + totals, 0, get_group_id(0), scratch);

#if TEAM == 1
    /* Each item is written, and the next overwrites it unless it is chosen. A branch would be guessed wrong.
     */
    const uint full = before + (uint)cells[totals + get_group_id(0)];

    for (uint i = team_start(count, get_group_id(0)); i < end && before < full; i++) {
        cells[to + before] = item_of(cells, source, i);
        before += (uint)cells[flags + i];
    }
#else
    for (uint first = team_start(count, get_group_id(0)); first < end; first += TEAM) {
        const uint i = first + team_member();
        const uint flag = i < end ? (uint)cells[flags + i] : 0;
        uint total;
        const uint place = before + team_scan(flag, &total, scratch);

        if (flag)
            cells[to + place] = item_of(cells, source, i);
        before += total;
    }
#endif
}
