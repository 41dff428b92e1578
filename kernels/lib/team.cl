/* Teams: work-groups of TEAM items that share a table. A team is one item on a CPU, whose lanes do the
 * work side by side, and up to 256 on a GPU. Every item of a team must reach each call below. */

/* Makes the team's writes to memory visible to all of it. */
INLINE void team_sync(void)
{
#if TEAM > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

INLINE uint team_member(void)
{
    return TEAM > 1 ? get_local_id(0) : 0;
}

/* Where a team's run of `count` items starts, when the launch's teams share them evenly. */
INLINE uint team_start(uint count, uint team)
{
    return (uint)((ulong)count * team / get_num_groups(0));
}

/* Visits 0 to count - 1 once across the launch. A team takes one run, and its members neighbouring items. */
#define FOR_EACH_ITEM(item, count)                                       \
    for (uint item = team_start(count, get_group_id(0)) + team_member(), \
              item##_end = team_start(count, get_group_id(0) + 1);       \
         item < item##_end; item += TEAM)

/* Combines the members' values by pairs of neighbours, so the result does not depend on timing. Every
 * member gets it. `scratch` has TEAM elements. */
INLINE double team_reduce(double value, bool take_max, local double *scratch)
{
#if TEAM > 1
    const uint member = team_member();

    scratch[member] = value;
    team_sync();
    for (uint stride = 1; stride < TEAM; stride *= 2) {
        if (member % (2 * stride) == 0) {
            const double left = scratch[member];
            const double right = scratch[member + stride];
            scratch[member] = take_max ? fmax(left, right) : left + right;
        }
        team_sync();
    }
    value = scratch[0];
    team_sync();
#endif
    return value;
}

INLINE double team_sum(double value, local double *scratch)
{
    return team_reduce(value, false, scratch);
}

INLINE double team_max(double value, local double *scratch)
{
    return team_reduce(value, true, scratch);
}
