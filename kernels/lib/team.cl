/* Teams: work-groups of TEAM items that share a table. A team is one item on a CPU, whose lanes do the
 * work side by side, and some hundreds on a GPU. Every item of a team must reach each call below. */

/* For a kernel of a program with the largest teams, so that the compiler leaves registers for all of one. */
#define WHOLE_TEAM __attribute__((reqd_work_group_size(TEAM, 1, 1)))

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

/* A member combines this many values between barriers. */
#define FAN_IN 16

/* Combines the values `stride` apart from `first`, by pairs of neighbours, and leaves the result there. */
INLINE void combine_neighbours(local double *first, uint stride, bool take_max)
{
    double values[FAN_IN];

#pragma unroll
    for (uint i = 0; i < FAN_IN; i++)
        values[i] = i * stride < TEAM ? first[i * stride] : take_max ? -INFINITY : 0;
#pragma unroll
    for (uint gap = 1; gap < FAN_IN; gap *= 2) {
#pragma unroll
        for (uint i = 0; i < FAN_IN; i += 2 * gap)
            values[i] = take_max ? fmax(values[i], values[i + gap]) : values[i] + values[i + gap];
    }
    *first = values[0];
}

/* Combines the members' values by pairs of neighbours, so the result does not depend on timing. Every
 * member gets it. `scratch` has TEAM elements. */
INLINE double team_reduce(double value, bool take_max, local double *scratch)
{
#if TEAM > 1
    scratch[team_member()] = value;
    team_sync();
#pragma unroll
    for (uint stride = 1; stride < TEAM; stride *= FAN_IN) {
        if (team_member() * stride * FAN_IN < TEAM)
            combine_neighbours(scratch + team_member() * stride * FAN_IN, stride, take_max);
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

/* Adds one to a count that the team shares. */
INLINE void team_count(local uint *count)
{
#if TEAM > 1
    atomic_inc(count);
#else
    ++*count;
#endif
}
