/* The THRONG_ variables. */
#pragma once

#include <glib.h>

/* --max-nesting is also THRONG_MAX_NESTING. The caller frees it. */
char *variable_for(const GOptionEntry *flag);

/* A sentence for each variable that is set and that nothing reads. */
GStrv variables_unknown(void);
