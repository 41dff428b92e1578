/* Turns the requests for an audit into traces. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "traces". Needs all the rest, with the policies in their final order. */
MUST_CHECK bool audit_read(Draft *draft);
