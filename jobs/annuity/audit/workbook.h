/* audit.xlsx: each trace worked out again in live formulas, beside the device's numbers.
 *
 * Its sheets are Summary, those of the basis, one for each scenario and one for each trace. */
#pragma once

#include "jobs/annuity/audit/traces.h"

MUST_CHECK bool workbook_write(const Audit *audit, Sink *out, Error *err);
