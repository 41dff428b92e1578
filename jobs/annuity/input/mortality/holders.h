/* Gives each policy its death rates. Policies of one sex and age share them, once past any select years. */
#pragma once

#include "jobs/annuity/input/draft.h"

/* Adds "holders" and "lives", and sets each policy's life. Needs the policies and the mortality. */
void holders_list(Draft *draft);
