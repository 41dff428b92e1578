/* The host's random numbers: the same Philox4x32-10 as kernels/lib/philox.cl, from Random123. */
#pragma once

#include <Random123/philox.h>
#include <stdint.h>

/* The words are in .v[0] to .v[3]. */
static inline philox4x32_ctr_t random_words(uint32_t c0, uint32_t c1, uint32_t c2, uint32_t c3, uint64_t seed)
{
    const philox4x32_ctr_t counter = {{c0, c1, c2, c3}};
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};

    return philox4x32(counter, key);
}

/* A word as a number strictly between 0 and 1. */
static inline double random_uniform(uint32_t word)
{
    return (word + 0.5) * 0x1p-32;
}
