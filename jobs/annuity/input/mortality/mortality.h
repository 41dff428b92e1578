/* The tables of death rates and of their improvement. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* The ages that a table covers, and the field of `mortality` that gave it. */
typedef struct Coverage {
    const char *field; /* NULL when the sex has no table */
    int first;
    int last;
    bool of_other_sex; /* by its own description */
} Coverage;

typedef struct MortalitySources {
    Coverage rates[SEXES];
    Coverage improvement[SEXES];
    bool by_nearest_birthday; /* some table of death rates says that its ages are */
    bool differs_by_sex;      /* in any way */
    bool has_tables_by_sex;   /* both are given, and differ */
} MortalitySources;

/* Adds "mortality", and the grids of lives.h. */
MUST_CHECK bool mortality_read(Draft *draft, MortalitySources *sources);

/* Refuses tables that are missing for some policyholder, or start too late. Needs the holders. */
MUST_CHECK bool mortality_check_holders(Draft *draft, const MortalitySources *sources);
