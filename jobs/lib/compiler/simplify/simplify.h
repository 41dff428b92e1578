/* Passes that make a compiled program faster, and change nothing that it does. */
#pragma once

#include "jobs/lib/compiler/code.h"

/* Has a statement of sequential code write straight to the slot that its result would be copied to. Call it
 * once the sections' effects are known. */
void merge_copies(Code *code);

/* Removes the checks for overflow from the steps of Integers that only ever count by ones. */
void trust_counters(Code *code);
