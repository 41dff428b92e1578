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

/* The key is the seed's low word, then its high word. */
INLINE Words philox(uints counter0, uints counter1, uints counter2, uints counter3, ulong seed)
{
    ulongs x0 = to_ulongs(counter0);
    ulongs x1 = to_ulongs(counter1);
    ulongs x2 = to_ulongs(counter2);
    ulongs x3 = to_ulongs(counter3);
    uint key0 = (uint)seed;
    uint key1 = (uint)(seed >> 32);

#pragma unroll
    for (int round = 0; round < 10; round++) {
        const ulongs first = philox_product(x0, 0xD2511F53U);
        const ulongs second = philox_product(x2, 0xCD9E8D57U);

        x0 = (second >> 32) ^ x1 ^ (ulong)key0;
        x2 = (first >> 32) ^ x3 ^ (ulong)key1;
        x1 = second;
        x3 = first;
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }

    const Words words = {{to_uints(x0), to_uints(x1), to_uints(x2), to_uints(x3)}};
    return words;
}

/* A word as a number strictly between 0 and 1. A float keeps 23 bits, so that it cannot round to 1. */
INLINE real word_to_uniform(uints word)
{
#if SINGLE
    return (to_real(to_ints(word >> 9)) + 0.5F) * 0x1p-23F;
#else
    return (to_real(word) + 0.5) * 0x1p-32;
#endif
}
