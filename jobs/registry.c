/* The one list of kinds. */
#include "jobs/annuity/annuity.h"
#include "jobs/basket/basket.h"
#include "jobs/economy/economy.h"
#include "jobs/kind.h"
#include "jobs/program/program.h"
#include "jobs/traffic/traffic.h"

static const Kind *const kinds[] = {
    &annuity_kind, &basket_kind, &economy_kind, &program_kind, &traffic_kind, NULL,
};

const Kind *kind_find(const char *name)
{
    for (const Kind *const *kind = kinds; *kind; kind++) {
        if (g_strcmp0((*kind)->name, name) == 0)
            return *kind;
    }
    return NULL;
}
