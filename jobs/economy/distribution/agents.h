/* What the kernels need to follow individual agents: their lookups, and room for them. */
#pragma once

#include "jobs/economy/household/households.h"

/* Agents are counted in integers, so this may depend on the device without changing a result. */
unsigned agent_teams(const Households *households);

/* Appends the lookups to the bytes, which start with the setting, and notes there where they are. */
void agents_add_lookups(const Households *households, Setting *setting, GByteArray *bytes);

/* The agents' own buffer, whose layout it notes in the setting. */
Buffer *agents_allocate(const Households *households, Setting *setting);

/* Appends at an offset that suits any type, and gives that offset. */
uint64_t append_aligned(GByteArray *bytes, const void *data, size_t size);
