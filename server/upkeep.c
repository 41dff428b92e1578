#include "server/upkeep.h"

#include "base/clock.h"
#include "server/journal.h"
#include "server/store/room.h"

static const double DAY_SECONDS = 24 * 60 * 60;
static const double REST_SECONDS = 2;
static const double WORK_SECONDS = 1;                     /* after which a stop is heeded */
static const gulong BETWEEN_REMOVALS_MICROSECONDS = 1000; /* in which others get to write */

static int64_t time_ago(double seconds)
{
    return (int64_t)MAX((double)clock_unix_ms() - 1000 * seconds, 0);
}

static bool remove_one(Store *store, const char *owner, int64_t before, Removal *removal, Error *err)
{
    if (!store_remove_oldest(store, owner, before, removal, err))
        return false;
    if (removal->what) {
        journal(JOURNAL_INFO, "removed", "{s:s}", removal->what, removal->id);
        g_usleep(BETWEEN_REMOVALS_MICROSECONDS);
    }
    return true;
}

static bool remove_by_age(const Service *service, double deadline, Error *err)
{
    const int64_t before = time_ago((double)service->settings->keep_days * DAY_SECONDS);
    Removal removal;

    do {
        if (!remove_one(service->store, NULL, before, &removal, err))
            return false;
    } while (removal.what && clock_seconds() < deadline);
    return true;
}

/* The owner who has the most. If all of that is too young, the next pays only if that can meet the aim. */
static Holding *choose_owner(GArray *holdings, int64_t excess)
{
    Holding *largest = NULL;
    Holding *largest_old = NULL;
    int64_t old_bytes = 0;

    for (guint i = 0; i < holdings->len; i++) {
        Holding *holding = &g_array_index(holdings, Holding, i);

        old_bytes += holding->old_bytes;
        if (!largest || holding->bytes > largest->bytes)
            largest = holding;
        if (holding->old_bytes > 0 && (!largest_old || holding->bytes > largest_old->bytes))
            largest_old = holding;
    }
    return largest_old == largest || old_bytes >= excess ? largest_old : NULL;
}

/* The store's size counts its trash, so it is measured only when there is none. */
static bool remove_by_size(const Service *service, double deadline, Error *err)
{
    const int64_t before = time_ago((double)service->settings->grace_seconds);
    StoreRoom room;

    if (store_empty_trash(service->store))
        return true;
    if (!store_measure(service->store, &room, err))
        return false;

    int64_t excess = room.used_bytes - service->settings->keep_bytes;
    g_autoptr(GArray) holdings = excess > 0 ? store_holdings(service->store, before, err) : NULL;
    while (holdings && excess > 0 && clock_seconds() < deadline) {
        Holding *holding = choose_owner(holdings, excess);
        Removal removal;

        if (!holding || !remove_one(service->store, holding->owner, before, &removal, err))
            break;
        excess -= removal.bytes;
        holding->bytes -= removal.bytes;
        holding->old_bytes = removal.what ? MAX(holding->old_bytes - removal.bytes, 0) : 0;
    }
    return !err->code;
}

static double keep_up(void *context)
{
    const Service *service = context;
    const double deadline = clock_seconds() + WORK_SECONDS;
    g_auto(Error) err = {0};

    if ((service->settings->keep_days && !remove_by_age(service, deadline, &err)) ||
        (service->settings->keep_bytes && !remove_by_size(service, deadline, &err)))
        journal(JOURNAL_ERROR, "retention_failed", "{s:s}", "detail", error_detail(&err));

    const bool has_more = clock_seconds() > deadline || store_empty_trash(service->store);
    store_checkpoint(service->store);
    return has_more && !err.code ? 0 : REST_SECONDS;
}

Ticker *upkeep_start(Service *service)
{
    return ticker_new(keep_up, service);
}
