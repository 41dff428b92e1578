/* The fixed kernels, which combine what the generated ones give: reductions, tallies and groups.
 * The runtime defines BLOCK, a power of two. */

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

INLINE long run_start(Grouping grouping, long run)
{
    return grouping.count * run / grouping.runs;
}

/* One work-item counts one run of keys into its own bins. After a fault the keys are rubbish. */
kernel void count_keys(global long *heap, Grouping grouping)
{
    const long run = get_global_id(0);
    if (run >= grouping.runs)
        return;

    global long *bins = heap + grouping.bins + run * grouping.groups;
    const long end = run_start(grouping, run + 1);
    for (long group = 0; group < grouping.groups; group++)
        bins[group] = 0;
    for (long i = run_start(grouping, run); i < end; i++) {
        const long key = heap[grouping.keys + i];
        if (key >= 0 && key < grouping.groups)
            bins[key]++;
    }
}

/* One item is a group. Each run's count becomes the number of members that earlier runs have. */
kernel void total_bins(global long *heap, Grouping grouping)
{
    FOR_EACH_ITEM (group, (uint)grouping.groups) {
        long total = 0;

        for (long run = 0; run < grouping.runs; run++) {
            global long *bin = heap + grouping.bins + run * grouping.groups + group;
            const long own = *bin;
            *bin = total;
            total += own;
        }
        heap[grouping.sizes + group] = total;
    }
}

/* One work-item moves one run's elements into their groups, in order. */
kernel void place_members(global long *heap, Grouping grouping)
{
    const long run = get_global_id(0);
    if (run >= grouping.runs)
        return;

    global long *bins = heap + grouping.bins + run * grouping.groups;
    const long end = run_start(grouping, run + 1);
    for (long i = run_start(grouping, run); i < end; i++) {
        const long key = heap[grouping.keys + i];
        const long place = grouping.source.start + i;
        if (key >= 0)
            heap[heap[grouping.starts + key] + bins[key]++] = grouping.source.is_range ? place : heap[place];
    }
}

/* One item is an input. Sums its adjoints, which are [strand][input][lane], and clears them. */
kernel void drain_adjoints(global double *adjoints, long strands, long inputs, int width,
                           global double *totals)
{
    FOR_EACH_ITEM (input, (uint)inputs) {
        double total = 0;

        for (long strand = 0; strand < strands; strand++) {
            global double *lanes = adjoints + (strand * inputs + input) * width;
            for (int lane = 0; lane < width; lane++) {
                total += lanes[lane];
                lanes[lane] = 0;
            }
        }
        totals[input] = total;
    }
}
