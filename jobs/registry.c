/* The one list of kinds. */
#include "jobs/kind.h"

#include "jobs/economy/economy.h"

static const Kind *const kinds[] = {
    &economy_kind,
    NULL,
};

const Kind *kind_find(const char *name)
{
    for (const Kind *const *kind = kinds; *kind; kind++) {
        if (g_strcmp0((*kind)->name, name) == 0)
            return *kind;
    }
    return NULL;
}
