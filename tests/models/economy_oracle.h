/* A plain reading of the economy's method, sharing nothing with the product: bisection wherever there is a
 * search, and each agent on its own. It takes a resolved spec with stated levels and one income chain for all
 * macro states. */
#pragma once

#include <jansson.h>

/* With one macro state: {"price", "welfare", "mass": [...], "consumption": [...]}. */
json_t *economy_oracle_stationary(const json_t *spec);

/* A bond economy's first round with agents, from the marginal distribution of the averaged economy:
 * {"price": [...], "assets": [the last period's, of each agent], "seconds": of the simulation}. */
json_t *economy_oracle_agents(const json_t *spec, const json_t *macro_states);
