/* What people reach for from the rest of Ruby, and what serves here. */
#pragma once

#include <stdbool.h>

typedef enum Misuse {
    UNKNOWN_NAME,    /* a method or a constant that the subset lacks */
    NO_RECEIVER,     /* a built-in method, called as a function */
    NOT_FOR_ARRAYS,  /* a method that only other types have here */
    WRONG_ARGUMENTS, /* too many or too few, or no block */
} Misuse;

/* What to write instead, or `otherwise` when nothing is known of that name. */
const char *remedy_of(Misuse misuse, const char *name, const char *otherwise);

/* Whether the name is never to be taken for a misspelling. */
bool is_rubys_own(const char *name);
