#include "jobs/economy/market/market.h"

#include <string.h>

#include "base/json.h"

const Market *market_named(const char *name)
{
    static const Market *const markets[] = {&bond_market, &capital_market, &no_market};

    for (size_t i = 0; i < G_N_ELEMENTS(markets); i++) {
        if (strcmp(markets[i]->name, name) == 0)
            return markets[i];
    }
    g_error("there is no market %s", name);
}

double balancing_transfer(const Government *government, double revenue, const Prices *prices)
{
    return revenue - government->spending - (prices->gross_return - prices->price) * government->debt;
}

void append_to_list(json_t *lists, const char *name, double value)
{
    json_set_default(lists, name, json_array());
    json_array_append_new(json_object_get(lists, name), json_real_or_null(value));
}
