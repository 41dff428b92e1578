/* The Mersenne Twister MT19937 of Matsumoto and Nishimura (1998), seeded as std::mt19937 is.
 *
 * GLib's cannot be used: its state cannot be saved, and a job saves one for each block of scenarios. */
#pragma once

#include <stdint.h>

enum {
    TWISTER_WORDS = 624
};

typedef struct Twister {
    uint32_t state[TWISTER_WORDS];
    uint32_t used;
} Twister;

void twister_seed(Twister *twister, uint32_t seed);
uint32_t twister_next(Twister *twister);
void twister_skip(Twister *twister, uint64_t outputs);
