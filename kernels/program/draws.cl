/* Random numbers. Draw k of an element in a pass is word k % 4 of Philox's call number k / 4. */

typedef struct Draws {
    longs taken;
    longs place; /* of the latest word, among its four */
    longs words[4];
    real normals[4]; /* of those words, when they are made ahead */
} Draws;

/* One normal is a long chain of steps that each wait for the last. Four side by side take little longer. */
INLINE void make_normals(Draws *draws)
{
    real uniforms[4];
    real distances[4];

#pragma unroll
    for (int i = 0; i < 4; i++) {
        uniforms[i] = uniform_of(draws->words[i]);
        distances[i] = tail_distance(uniforms[i]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        draws->normals[i] = quantile_at(uniforms[i], distances[i]);
}

/* Philox is called only when a live lane needs the first of four words. */
INLINE longs draw_word(Draws *draws, longs positions, long pass, long seed, longs live, bool with_normals)
{
    const longs place = draws->place = draws->taken & 3;

    if (any_of(live & (place == 0))) {
        const Words words =
            philox(to_uints(draws->taken >> 2), to_uints(positions), (uint)pass, (uint)(pass >> 32), seed);

#pragma unroll
        for (int i = 0; i < 4; i++)
            draws->words[i] = to_longs(words.word[i]);
        if (with_normals)
            make_normals(draws);
    }
    draws->taken += live & 1;
    return place < 2 ? (place == 0 ? draws->words[0] : draws->words[1])
                     : (place == 2 ? draws->words[2] : draws->words[3]);
}

/* The normal of the latest word, which was drawn `with_normals`. */
INLINE real latest_normal(const Draws *draws)
{
    const real low = real_where(draws->place == 0, draws->normals[0], draws->normals[1]);
    const real high = real_where(draws->place == 2, draws->normals[2], draws->normals[3]);

    return real_where(draws->place < 2, low, high);
}
