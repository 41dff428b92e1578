/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011): four random words as a pure function of a counter
 * and a key, so that no draw depends on how the work was cut. Each lane has its own counter. */

typedef struct Words {
    uints word[4];
} Words;

/* On a CPU a word lives in the low half of a 64-bit lane, where one instruction gives both halves of a
 * product. The high half holds rubbish, which the next product ignores. */
INLINE ulongs philox_product(ulongs word, uint multiplier)
{
    return (word & 0xFFFFFFFFUL) * multiplier;
}

#define PHILOX_ROUNDS 10

/* The key is the seed's low word, then its high word. */
INLINE void philox_round(ulongs x[4], ulong seed, uint round)
{
    const ulongs first = philox_product(x[0], 0xD2511F53U);
    const ulongs second = philox_product(x[2], 0xCD9E8D57U);

    x[0] = (second >> 32) ^ x[1] ^ (ulong)((uint)seed + round * 0x9E3779B9U);
    x[2] = (first >> 32) ^ x[3] ^ (ulong)((uint)(seed >> 32) + round * 0xBB67AE85U);
    x[1] = second;
    x[3] = first;
}

INLINE void philox_rounds(ulongs x[4], ulong seed)
{
#pragma unroll
    for (uint round = 0; round < PHILOX_ROUNDS; round++)
        philox_round(x, seed, round);
}

INLINE Words philox(uints counter0, uints counter1, uints counter2, uints counter3, ulong seed)
{
    ulongs x[4] = {to_ulongs(counter0), to_ulongs(counter1), to_ulongs(counter2), to_ulongs(counter3)};

    philox_rounds(x, seed);

    const Words words = {{to_uints(x[0]), to_uints(x[1]), to_uints(x[2]), to_uints(x[3])}};
    return words;
}

/* A word as a number strictly between 0 and 1. A float keeps 23 bits, so that it cannot round to 1. */
INLINE real word_to_uniform(uints word)
{
#if SINGLE
    return (to_real(to_ints(word >> 9)) + 0.5F) * 0x1p-23F;
#else
    /* The last place of 2^20 is 2^-32, so the word can be laid in its low half, with no conversion. */
    return bits_as_real(to_longs(word) | as_long(0x1p20)) - (0x1p20 - 0x1p-33);
#endif
}
