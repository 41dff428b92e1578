/* Where a network's nodes lie. That changes no figure: it lets the streets be drawn as a map. */
#pragma once

#include "jobs/traffic/network.h"

enum {
    STREET_ENDS = 4 /* from_x, from_y, to_x, to_y */
};

/* Reads params.nodes, if it is given. The plan then has "street_ends", which is [STREET_ENDS][street], and
 * "in_degrees". */
MUST_CHECK bool nodes_read(Spec *spec, const Network *network, Arrays *plan, Error *err);
