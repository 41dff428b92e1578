/* The fixed kernels that reduce values and adjoints. */

/* Ties go to the left. *overflow turns negative when a sum of Integers wraps. */
INLINE long combine(Reduction reduction, long a, long b, long *overflow)
{
    const long sum = as_long(as_ulong(a) + as_ulong(b));

    switch (reduction) {
    case SUM_INTEGERS:
        *overflow |= (a ^ sum) & (b ^ sum);
        return sum;
    case LEAST_INTEGER:
        return b < a ? b : a;
    case GREATEST_INTEGER:
        return b > a ? b : a;
    case LEAST_REAL:
        return as_double(b) < as_double(a) ? b : a;
    case GREATEST_REAL:
        return as_double(b) > as_double(a) ? b : a;
    default:
        return as_long((double)((real1)as_double(a) + (real1)as_double(b)));
    }
}

#if TEAM == 1

/* Combines neighbours, carries an odd last value up, and repeats. */
INLINE long combine_all(Reduction reduction, global const long *values, int count, long *overflow)
{
    long level[BLOCK / 2];

    for (int i = 0; i < count / 2; i++)
        level[i] = combine(reduction, values[2 * i], values[2 * i + 1], overflow);
    if (count % 2)
        level[count / 2] = values[count - 1];
    for (count = (count + 1) / 2; count > 1; count = (count + 1) / 2) {
        for (int i = 0; i < count / 2; i++)
            level[i] = combine(reduction, level[2 * i], level[2 * i + 1], overflow);
        if (count % 2)
            level[count / 2] = level[count - 1];
    }
    return level[0];
}

INLINE double squared_deviations(global const long *values, int count, double mean)
{
    double total = 0;

    for (int i = 0; i < count; i++)
        total += (as_double(values[i]) - mean) * (as_double(values[i]) - mean);
    return total;
}

/* One item is BLOCK values: a whole subtree of the reduction, so the result is the same whatever BLOCK is.
 * It gives two cells: its value, then a mean's squared deviations or a sum's overflow. */
kernel void reduce_blocks(global long *heap, long values, long count, int reduction, long partials)
{
    FOR_EACH_ITEM (block, (uint)((count + BLOCK - 1) / BLOCK)) {
        global const long *own = heap + values + (long)block * BLOCK;
        const int size = (int)min((long)BLOCK, count - (long)block * BLOCK);
        long extra = 0;
        long value;

        /* The sums are the common cases, so each gets a copy without the switch. */
        if (reduction == SUM_INTEGERS)
            value = combine_all(SUM_INTEGERS, own, size, &extra);
        else if (reduction == SUM_REALS || reduction == MEAN_OF_REALS)
            value = combine_all(SUM_REALS, own, size, &extra);
        else
            value = combine_all((Reduction)reduction, own, size, &extra);
        if (reduction == MEAN_OF_REALS)
            extra = as_long(squared_deviations(own, size, as_double(value) / size));
        heap[partials + 2 * (long)block] = value;
        heap[partials + 2 * (long)block + 1] = extra;
    }
}

#else

/* The same with a team to a block, so that neighbouring work-items read neighbouring values. */
kernel void reduce_blocks(global long *heap, long values, long count, int reduction, long partials)
{
    local long level[BLOCK];
    local double scratch[TEAM];
    const long block = get_group_id(0);
    global const long *own = heap + values + block * BLOCK;
    const int size = (int)min((long)BLOCK, count - block * BLOCK);
    long overflow = 0;
    double extra = 0;

    for (int i = team_member(); i < size; i += TEAM)
        level[i] = own[i];
    team_sync();
    for (int stride = 1; stride < BLOCK; stride *= 2) {
        for (int i = 2 * stride * team_member(); i + stride < size; i += 2 * stride * TEAM)
            level[i] = combine((Reduction)reduction, level[i], level[i + stride], &overflow);
        team_sync();
    }

    const double mean = as_double(level[0]) / size;
    for (int i = team_member(); reduction == MEAN_OF_REALS && i < size; i += TEAM)
        extra += (as_double(own[i]) - mean) * (as_double(own[i]) - mean);
    /* A negative double is a negative cell too. */
    extra = team_sum(overflow < 0 ? -1 : extra, scratch);
    if (team_member() == 0) {
        heap[partials + 2 * block] = level[0];
        heap[partials + 2 * block + 1] = as_long(extra);
    }
}

#endif

/* One team is an input in a batch. Sums its adjoints, laid out as in tape.cl, and clears them. */
kernel void drain_adjoints(global double *adjoints, long strands, int batches, int width, long first_total,
                           global double *totals)
{
    local double scratch[TEAM];
    const long inputs = get_num_groups(0) / batches;
    const long input = get_group_id(0) % inputs;
    const long first = get_group_id(0) / inputs * (strands / batches);
    double total = 0;

    for (long strand = first + team_member(); strand < first + strands / batches; strand += TEAM) {
        global double *lanes =
            adjoints + (width == 1 ? input * strands + strand : (strand * inputs + input) * width);
        for (int lane = 0; lane < width; lane++) {
            total += lanes[lane];
            lanes[lane] = 0;
        }
    }
    total = team_sum(total, scratch);
    if (team_member() == 0)
        totals[first_total + get_group_id(0)] = total;
}
