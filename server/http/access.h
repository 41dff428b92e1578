/* Who may ask: bearer tokens, and the checks that keep a web page from driving a local daemon.
 * Safe from any thread. */
#pragma once

#include "server/store/store.h"

typedef struct Access Access;

/* With no token file, everyone is the admin "default". `is_local` then also refuses a Host that is not
 * this machine's, which is how a page would reach the daemon under a name of its own. */
Access *access_new(const char *token_file, bool is_local, Error *err);
void access_free(Access *access);

MUST_CHECK bool access_reload(Access *access, Error *err);

/* Either header may be NULL. */
MUST_CHECK bool access_check_site(const Access *access, const char *host, const char *origin, Error *err);

/* The caller's name is interned. The header may be NULL. */
MUST_CHECK bool access_identify(Access *access, const char *authorization, Caller *caller, Error *err);
