/* What the spec leaves to Throng, and the warnings for what it does not. Each needs those before it, and has
 * a file of its own. */
#pragma once

#include "jobs/basket/input/draft.h"

void draft_list_events(Draft *draft); /* timeline.c */
void draft_fit_quotes(Draft *draft);  /* fits.c; needs the draft's model */
void draft_lay_steps(Draft *draft);   /* steps.c; this and the rest need its market */
void draft_size_jumps(Draft *draft);
void draft_try_scripts(Draft *draft);  /* trials.c */
void draft_choose_sizes(Draft *draft); /* of gamma's moves and of bumps */
void draft_choose_paths(Draft *draft);
void draft_check_roughness(Draft *draft);
