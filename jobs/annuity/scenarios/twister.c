#include "jobs/annuity/scenarios/twister.h"

enum {
    SHIFT = 397
};

void twister_seed(Twister *twister, uint32_t seed)
{
    uint32_t *state = twister->state;

    state[0] = seed;
    for (uint32_t i = 1; i < TWISTER_WORDS; i++)
        state[i] = 1812433253U * (state[i - 1] ^ state[i - 1] >> 30) + i;
    twister->used = TWISTER_WORDS;
}

static uint32_t twisted(uint32_t word, uint32_t next, uint32_t shifted)
{
    const uint32_t joined = (word & 0x80000000U) | (next & 0x7FFFFFFFU);

    return shifted ^ joined >> 1 ^ (joined & 1) * 0x9908B0DFU;
}

static void refill(uint32_t *state)
{
    enum {
        LAST = TWISTER_WORDS - 1,
        WRAP = TWISTER_WORDS - SHIFT
    };

    for (int i = 0; i < WRAP; i++)
        state[i] = twisted(state[i], state[i + 1], state[i + SHIFT]);
    for (int i = WRAP; i < LAST; i++)
        state[i] = twisted(state[i], state[i + 1], state[i - WRAP]);
    state[LAST] = twisted(state[LAST], state[0], state[LAST - WRAP]);
}

void twister_skip(Twister *twister, uint64_t outputs)
{
    uint64_t used = twister->used + outputs;

    for (; used > TWISTER_WORDS; used -= TWISTER_WORDS)
        refill(twister->state);
    twister->used = (uint32_t)used;
}

uint32_t twister_next(Twister *twister)
{
    twister_skip(twister, 1);

    uint32_t word = twister->state[twister->used - 1];
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680U;
    word ^= word << 15 & 0xEFC60000U;
    return word ^ word >> 18;
}
