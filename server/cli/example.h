/* The built-in examples, by the names that users give them. */
#pragma once

#include "base/error.h"

/* An example's whole name, given that, its last part, or a kind, which stands for its first example. */
const char *example_find(const char *word, Error *err);
