#include "server/retention.h"

#include "base/clock.h"
#include "server/journal.h"
#include "server/store/room.h"

static const double DAY_SECONDS = 24 * 60 * 60;
static const double CHECK_SECONDS = 2;
static const double BETWEEN_REMOVALS_SECONDS = 0.001; /* in which others get to write */

/* The age past which things go: the grace while the store is too large, and else the days to keep. */
static double age_limit(const Settings *settings, const StoreRoom *room)
{
    const double by_age = settings->keep_days ? (double)settings->keep_days * DAY_SECONDS : G_MAXDOUBLE;
    const bool is_too_large = settings->keep_bytes && room->used_bytes > settings->keep_bytes;

    return is_too_large ? MIN(by_age, (double)settings->grace_seconds) : by_age;
}

static bool remove_one(const Service *service, Removal *removal, Error *err)
{
    StoreRoom room;

    if (!store_measure(service->store, &room, err))
        return false;

    const double now = (double)clock_unix_ms() / 1000;
    const double before = MAX(now - age_limit(service->settings, &room), 0);
    return store_remove_oldest(service->store, (int64_t)(1000 * before), removal, err);
}

static double retain(void *service)
{
    g_auto(Error) err = {0};
    Removal removal;

    if (!remove_one(service, &removal, &err)) {
        journal(JOURNAL_ERROR, "retention_failed", "{s:s}", "detail", error_detail(&err));
        return CHECK_SECONDS;
    }
    if (!removal.what)
        return CHECK_SECONDS;
    journal(JOURNAL_INFO, "removed", "{s:s}", removal.what, removal.id);
    return BETWEEN_REMOVALS_SECONDS;
}

Ticker *retention_start(Service *service)
{
    const Settings *settings = service->settings;

    return settings->keep_days || settings->keep_bytes ? ticker_new(retain, service) : NULL;
}
