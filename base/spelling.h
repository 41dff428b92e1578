/* Finding the name that a user meant. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Insertions, deletions, changes and swaps of neighbours that turn one text into the other, ignoring
 * ASCII case. Only the first 64 bytes of each count. */
size_t spelling_distance(const char *a, const char *b);

/* The nearest of `names`, which has a final NULL; the first on a tie; NULL when the list is empty. */
const char *spelling_nearest(const char *word, const char *const *names);

/* Whether `word` is so near `name` that it is probably a slip of the hand. */
bool spelling_is_slip(const char *word, const char *name);
