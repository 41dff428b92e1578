#include "server/upkeep.h"

#include "base/clock.h"
#include "server/journal.h"
#include "server/store/room.h"

static const double DAY_SECONDS = 24 * 60 * 60;
static const double REST_SECONDS = 2;
static const gulong BETWEEN_REMOVALS_MICROSECONDS = 1000; /* in which others get to write */

/* After so many, the store is measured again, and a stop is heeded. */
enum {
    REMOVALS_AT_ONCE = 64
};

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

/* Like remove_by_size(), gives whether there may be more to remove. */
static bool remove_by_age(const Service *service, Error *err)
{
    const int64_t before = time_ago((double)service->settings->keep_days * DAY_SECONDS);
    Removal removal;

    for (int i = 0; i < REMOVALS_AT_ONCE; i++) {
        if (!remove_one(service->store, NULL, before, &removal, err) || !removal.what)
            return false;
    }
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

static bool remove_by_size(const Service *service, Error *err)
{
    const int64_t before = time_ago((double)service->settings->grace_seconds);
    StoreRoom room;
    int64_t kept_bytes;

    /* The first measure is the cheaper, and never the smaller. */
    if (!store_measure(service->store, &room, err) || room.used_bytes <= service->settings->keep_bytes ||
        !store_measure_kept(service->store, &kept_bytes, err))
        return false;

    int64_t excess = kept_bytes - service->settings->keep_bytes;
    g_autoptr(GArray) holdings = excess > 0 ? store_holdings(service->store, before, err) : NULL;
    int removals = 0;
    while (holdings && excess > 0 && removals < REMOVALS_AT_ONCE) {
        Holding *holding = choose_owner(holdings, excess);
        Removal removal;

        if (!holding || !remove_one(service->store, holding->owner, before, &removal, err))
            break;
        removals += removal.what != NULL;
        excess -= removal.bytes;
        holding->bytes -= removal.bytes;
        holding->old_bytes = removal.what ? MAX(holding->old_bytes - removal.bytes, 0) : 0;
    }
    return removals > 0;
}

static bool empty_trash(Store *store)
{
    g_auto(Error) err = {0};
    const bool has_more = store_empty_trash(store, &err);

    if (err.code)
        journal(JOURNAL_ERROR, "space_not_returned", "{s:s}", "detail", error_detail(&err));
    return has_more;
}

/* One chore at a time. Trash goes first, since that costs nobody anything. */
static double keep_up(void *context)
{
    const Service *service = context;
    g_auto(Error) err = {0};

    if (empty_trash(service->store) || (service->settings->keep_days && remove_by_age(service, &err)) ||
        (service->settings->keep_bytes && remove_by_size(service, &err)))
        return 0;
    if (err.code)
        journal(JOURNAL_ERROR, "retention_failed", "{s:s}", "detail", error_detail(&err));
    store_checkpoint(service->store);
    return REST_SECONDS;
}

Ticker *upkeep_start(Service *service)
{
    return ticker_new(keep_up, service);
}
