/* The kind `basket`: Monte Carlo prices of options on correlated assets, with every Greek from one adjoint
 * sweep. */
#pragma once

#include "jobs/kind.h"

extern const Kind basket_kind;
