/* Random numbers. Draw k of an element in a pass is word k % 4 of Philox's call number k / 4. */

/* What one call gives. */
typedef struct Block {
    longs words[4];
    real normals[4]; /* of those words, when they are made ahead */
} Block;

typedef struct Draws {
    longs taken;
    longs place; /* of the latest word, among its four */
} Draws;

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
        block->words[i] = as_longs(call->words[i]) & LOW_HALF;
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

#if !ON_GPU
#pragma nounroll
#endif
    for (uint round = 0; round < PHILOX_ROUNDS; round++)
        philox_round(call.words, seed, round);
    keep_words(block, &call);
}

APART void make_words_apart(Block *block, longs taken, longs positions, long pass, long seed)
{
    make_words(block, taken, positions, pass, seed);
}

/* One normal is a long chain of steps that each wait for the last. Four side by side take little longer. */
APART void make_normals(Block *block, longs taken, longs positions, long pass, long seed)
{
    real uniforms[4];
    real variables[4];

    make_words(block, taken, positions, pass, seed);
#pragma unroll
    for (int i = 0; i < 4; i++) {
        uniforms[i] = uniform_of(block->words[i]);
        variables[i] = quantile_variable(uniforms[i]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        block->normals[i] = near_quantile(uniforms[i], variables[i]);
    if (any_lane(greater(greater(variables[0], variables[1]), greater(variables[2], variables[3])) >
                 HALF_REACH)) {
        for (int i = 0; i < 4; i++)
            block->normals[i] = mended_far(uniforms[i], variables[i], block->normals[i]);
    }
}

typedef enum Refill {
    WORDS,
    WORDS_APART,
    NORMALS
} Refill;

/* Philox is called only when a live lane needs the first of four words. */
INLINE longs draw_word(Draws *draws, Block *block, longs positions, long pass, long seed, longs live,
                       Refill refill)
{
    const longs place = draws->place = draws->taken & 3;

    if (any_in(live, place == 0)) {
        if (refill == NORMALS)
            make_normals(block, draws->taken, positions, pass, seed);
        else if (refill == WORDS_APART)
            make_words_apart(block, draws->taken, positions, pass, seed);
        else
            make_words_unrolled(block, draws->taken, positions, pass, seed);
    }
    draws->taken += live & 1;
    return place < 2 ? (place == 0 ? block->words[0] : block->words[1])
                     : (place == 2 ? block->words[2] : block->words[3]);
}

/* The normal of the latest word, which was drawn with NORMALS. */
INLINE real latest_normal(const Draws *draws, const Block *block)
{
    const real low = real_where(draws->place == 0, block->normals[0], block->normals[1]);
    const real high = real_where(draws->place == 2, block->normals[2], block->normals[3]);

    return real_where(draws->place < 2, low, high);
}

/* The same two, where all the lanes take every draw and so share their place. */

INLINE longs draw_in_step(Draws *draws, Block *block, longs positions, long pass, long seed)
{
    const long taken = first_lane(draws->taken);

    if ((taken & 3) == 0)
        make_normals(block, taken, positions, pass, seed);
    draws->taken = taken + 1;
    return block->words[taken & 3];
}

INLINE real normal_in_step(const Draws *draws, const Block *block)
{
    return block->normals[(first_lane(draws->taken) - 1) & 3];
}

/* Philox is a long chain too, so the first calls of several ticks are made side by side. */
#define TICKS_AHEAD (LANES == 1 ? 1 : 4)

typedef struct Openings {
    long first_pass;
    long end_pass;
    Call calls[TICKS_AHEAD];
} Openings;

INLINE void make_openings(Openings *openings, longs positions, long pass, long seed)
{
#pragma unroll
    for (int t = 0; t < TICKS_AHEAD; t++)
        openings->calls[t] = counters_of(0, positions, pass + t);
#pragma unroll
    for (int step = 0; step < PHILOX_ROUNDS * TICKS_AHEAD; step++)
        philox_round(openings->calls[step % TICKS_AHEAD].words, seed, step / TICKS_AHEAD);
    openings->first_pass = pass;
    openings->end_pass = pass + TICKS_AHEAD;
}

/* As draw_word(), for the first draw of a tick of peach when all the lanes take it. */
INLINE longs draw_opening(Draws *draws, Block *block, Openings *openings, longs positions, long pass,
                          long seed, long ticks_left)
{
    if (pass >= openings->end_pass && ticks_left >= TICKS_AHEAD)
        make_openings(openings, positions, pass, seed);
    if (pass < openings->end_pass)
        keep_words(block, &openings->calls[pass - openings->first_pass]);
    else
        make_words(block, 0, positions, pass, seed);
    draws->taken = 1;
    return block->words[0];
}
