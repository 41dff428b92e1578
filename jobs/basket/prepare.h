#pragma once

#include "jobs/kind.h"

/* The kind's `prepare`. */
bool basket_prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err);
