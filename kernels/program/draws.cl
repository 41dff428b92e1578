/* Random numbers. Draw k of an element in a pass is word k % 4 of Philox's call number k / 4. */

/* What one call gives. */
typedef struct Block {
    longs words[4];  /* in the low halves */
    real normals[4]; /* of those words, when they are made ahead */
} Block;

/* Each word is in the low half of its lane. */
typedef struct Call {
    ulongs words[4];
} Call;

INLINE Call counters_of(longs taken, longs positions, long pass)
{
    const Call call = {{as_ulongs(taken >> 2), as_ulongs(positions), (ulongs)pass, (ulongs)(pass >> 32)}};

    return call;
}

INLINE void keep_words(Block *block, const Call *call)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        block->words[i] = as_longs(call->words[i]);
}

/* Unrolled, so that a constant count folds into the first rounds and the keys leave any loop around it. */
INLINE void make_words_unrolled(Block *block, longs taken, longs positions, long pass, long seed)
{
    Call call = counters_of(taken, positions, pass);

    philox_rounds(call.words, seed);
    keep_words(block, &call);
}

/* On a CPU a loop is a little slower, and builds much faster. */
INLINE void make_words(Block *block, longs taken, longs positions, long pass, long seed)
{
    Call call = counters_of(taken, positions, pass);

    ROLLED_ON_CPU
    for (uint round = 0; round < PHILOX_ROUNDS; round++)
        philox_round(call.words, seed, round);
    keep_words(block, &call);
}

APART void make_words_apart(Block *block, longs taken, longs positions, long pass, long seed)
{
    make_words(block, taken, positions, pass, seed);
}

/* A CPU overlaps the turns of a loop only if they are short, so each stage of the four normals has a loop. */
APART void make_normals(Block *block, long taken, longs positions, long pass, long seed)
{
    ReducedLog reduced[4];
    real variables[4];
    real farthest = 0;

    make_words_unrolled(block, taken, positions, pass, seed);
    ROLLED_ON_CPU
    for (int i = 0; i < 4; i++)
        reduced[i] = reduce_for_quantile(uniform_of(block->words[i]));
    ROLLED_ON_CPU
    for (int i = 0; i < 4; i++) {
        variables[i] = quantile_variable(reduced[i]);
        farthest = greater(variables[i], farthest);
    }
    ROLLED_ON_CPU
    for (int i = 0; i < 4; i++)
        block->normals[i] = near_quantile(uniform_of(block->words[i]), variables[i]);
    if (any_of(to_longs(farthest > HALF_REACH))) {
        ROLLED_ON_CPU
        for (int i = 0; i < 4; i++)
            block->normals[i] = mended_far(uniform_of(block->words[i]), variables[i], block->normals[i]);
    }
}

/* Philox is called only when a live lane needs the first of four words. */
INLINE longs draw_word(longs *taken, Block *block, longs positions, long pass, long seed, longs live,
                       bool is_in_place)
{
    const longs place = *taken & 3;

    if (any_lane(to_mask(live & (place == 0)))) {
        if (is_in_place)
            make_words_unrolled(block, *taken, positions, pass, seed);
        else
            make_words_apart(block, *taken, positions, pass, seed);
    }
    *taken += live & 1;
    return LOW_HALF & (place < 2 ? (place == 0 ? block->words[0] : block->words[1])
                                 : (place == 2 ? block->words[2] : block->words[3]));
}

/* The same where all the lanes take every draw, and so share their place. Most of the draws are normals. */
INLINE longs draw_in_step(longs *taken, Block *block, longs positions, long pass, long seed)
{
    const long before = first_lane(*taken);

    if ((before & 3) == 0)
        make_normals(block, before, positions, pass, seed);
    *taken = before + 1;
    return block->words[before & 3] & LOW_HALF;
}

/* The normal of the word that it gave last. */
INLINE real normal_in_step(longs taken, const Block *block)
{
    return block->normals[(first_lane(taken) - 1) & 3];
}
