/* A job of many shards: the leader has its host worker advance, sees that each round's shards are run, and
 * has them folded in order, saving a checkpoint every few seconds. */
#include "base/clock.h"
#include "base/json.h"
#include "server/scheduler/pool.h"

static const double CHECKPOINT_SECONDS = 3;
static const double TICK_SECONDS = 0.05;

typedef struct Conductor {
    Attempt *attempt;
    Link *host;
    bool state_is_whole; /* no step of the host's has failed */
    double progress_from;
    double progress_to;
    uint64_t position;
    uint64_t saved_position;
    double saved_at;
} Conductor;

/* Shards, on any slot's thread */

bool rounds_take_partial(Attempt *attempt, Link *link, const json_t *frame, Error *err)
{
    const int64_t shard = json_get_integer(frame, "shard");
    GBytes *partial = channel_read_rest(link_channel(link), err);

    if (!partial)
        return false;
    pool_lock(attempt->scheduler);
    attempt->shards.bytes_each = MAX(attempt->shards.bytes_each, g_bytes_get_size(partial));
    g_hash_table_insert(attempt->shards.partials, g_memdup2(&shard, sizeof shard), partial);
    pool_unlock_changed(attempt->scheduler);
    return true;
}

static bool has_partials(const Shards *shards, Range range)
{
    for (uint64_t shard = MAX(range.first, shards->folded + 1); shard < range.first + range.count; shard++) {
        if (!g_hash_table_contains(shards->partials, &shard))
            return false;
    }
    return true;
}

/* The round cannot change under a range, since the leader waits for its helpers before it advances. */
bool rounds_run_range(Slot *slot, Attempt *attempt, Range range, Error *err)
{
    Shards *shards = &attempt->shards;
    const double start = clock_seconds();

    if (!slot_run_range(slot, attempt, range, shards->arguments, err))
        return false;

    pool_lock(attempt->scheduler);
    const bool is_whole = has_partials(shards, range);
    shards->last_count = range.count;
    shards->seconds_each = (clock_seconds() - start) / (double)range.count;
    pool_unlock(attempt->scheduler);
    return is_whole || fail(err, ERROR_INTERNAL, "a shard gave no partial, which is a bug in Throng");
}

/* The host worker */

static void note_progress(const Conductor *conductor)
{
    const Shards *shards = &conductor->attempt->shards;
    const double share = (double)shards->folded / (double)shards->count;

    recorder_note_progress(&conductor->attempt->recorder,
                           conductor->progress_from +
                               share * (conductor->progress_to - conductor->progress_from),
                           conductor->position);
}

static bool take_round(Conductor *conductor, Link *link, const json_t *frame, Error *err)
{
    Attempt *attempt = conductor->attempt;
    const uint64_t folded = (uint64_t)json_get_integer(frame, "folded");
    GBytes *arguments = channel_read_rest(link_channel(link), err);

    if (!arguments)
        return false;
    conductor->progress_from = json_get_number(frame, "from");
    conductor->progress_to = json_get_number(frame, "to");
    conductor->position = (uint64_t)json_get_integer(frame, "position");

    pool_lock(attempt->scheduler);
    g_bytes_unref(attempt->shards.arguments);
    attempt->shards = (Shards){.arguments = arguments,
                               .count = (uint64_t)json_get_integer(frame, "shards"),
                               .dispatched = folded,
                               .folded = folded,
                               .partials = attempt->shards.partials};
    pool_unlock_changed(attempt->scheduler);
    return true;
}

static bool take_frame(void *context, Link *link, const json_t *frame, Error *err)
{
    Conductor *conductor = context;

    if (json_text_is(frame, "op", "round"))
        return take_round(conductor, link, frame, err);
    return recorder_take_frame(&conductor->attempt->recorder, link, frame, err);
}

static bool carry_on(void *conductor, Error *err)
{
    return attempt_carry_on(((Conductor *)conductor)->attempt, err);
}

static Exchange exchange_for(Conductor *conductor)
{
    return (Exchange){take_frame, carry_on, conductor,
                      (double)conductor->attempt->scheduler->settings->prepare_seconds};
}

static bool call_host(Conductor *conductor, const char *op, json_t *fields, GBytes *payload, Error *err)
{
    const Exchange exchange = exchange_for(conductor);

    conductor->state_is_whole = link_call(conductor->host, op, fields, payload, &exchange, err);
    return conductor->state_is_whole;
}

/* A save is not stopped, since stopping is when it is most wanted. */
static bool save(Conductor *conductor, Error *err)
{
    Exchange exchange = exchange_for(conductor);

    exchange.carry_on = NULL;
    if (conductor->position > conductor->saved_position &&
        !link_call(conductor->host, "save", NULL, NULL, &exchange, err))
        return false;
    conductor->saved_position = conductor->position;
    conductor->saved_at = clock_seconds();
    return true;
}

/* The leader's loop */

static GBytes *next_partial(Attempt *attempt)
{
    g_autofree void *key = NULL;
    void *partial = NULL;

    pool_lock(attempt->scheduler);
    g_hash_table_steal_extended(attempt->shards.partials, &attempt->shards.folded, &key, &partial);
    pool_unlock(attempt->scheduler);
    return partial;
}

static bool fold_ready(Conductor *conductor, Error *err)
{
    Attempt *attempt = conductor->attempt;

    for (;;) {
        g_autoptr(GBytes) partial = next_partial(attempt);

        if (!partial)
            return true;
        if (!call_host(conductor, "fold", NULL, partial, err))
            return false;
        conductor->position++;
        pool_lock(attempt->scheduler);
        attempt->shards.folded++;
        pool_unlock_changed(attempt->scheduler);
        note_progress(conductor);
    }
}

/* Takes a range for the leader or, when there is none, waits a moment for the helpers. */
static bool choose_range(Attempt *attempt, Range *range, Error *err)
{
    bool may_go_on = true;

    pool_lock(attempt->scheduler);
    if (attempt->helper_failure.code) {
        may_go_on = error_move(err, &attempt->helper_failure);
    } else if (dispatch_should_yield(attempt)) {
        may_go_on = fail(err, ERROR_STOPPED, "a job with a better claim is waiting");
    } else {
        *range = dispatch_take_range(attempt);
        if (range->count == 0 && !g_hash_table_contains(attempt->shards.partials, &attempt->shards.folded))
            pool_wait(attempt->scheduler, TICK_SECONDS);
    }
    pool_unlock(attempt->scheduler);
    return may_go_on;
}

static void await_helpers(Attempt *attempt)
{
    pool_lock(attempt->scheduler);
    while (attempt->helpers > 0)
        pool_wait(attempt->scheduler, TICK_SECONDS);
    pool_unlock(attempt->scheduler);
}

static bool play_round(Conductor *conductor, Error *err)
{
    Attempt *attempt = conductor->attempt;

    note_progress(conductor);
    while (attempt->shards.folded < attempt->shards.count) {
        Range range = {0};

        if (!attempt_carry_on(attempt, err) || !choose_range(attempt, &range, err))
            return false;
        if (range.count > 0 && !rounds_run_range(attempt->leader, attempt, range, err))
            return false;
        if (!fold_ready(conductor, err))
            return false;
        if (clock_seconds() - conductor->saved_at > CHECKPOINT_SECONDS && !save(conductor, err))
            return false;
    }
    await_helpers(attempt);

    /* A helper's partials come before the self-test that may void them. */
    return attempt->helper_failure.code != ERROR_UNFIT || error_move(err, &attempt->helper_failure);
}

static bool restore(Conductor *conductor, Error *err)
{
    const Job *job = &conductor->attempt->recorder.job;
    json_t *fields = json_pack("{s:s, s:s, s:b}", "kind", job->kind, "plan", job->plan.digest.hex,
                               "has_checkpoint", job->checkpoint.id != 0);

    if (!call_host(conductor, "restore", fields, NULL, err))
        return false;
    conductor->saved_position = conductor->position;
    conductor->saved_at = clock_seconds();
    return true;
}

static bool play_rounds(Conductor *conductor, Error *err)
{
    const Attempt *attempt = conductor->attempt;

    while (attempt->shards.count > 0) {
        if (!play_round(conductor, err) || !call_host(conductor, "advance", NULL, NULL, err))
            return false;
    }
    return true;
}

static void dismiss_helpers(Attempt *attempt)
{
    attempt->halting = true;
    await_helpers(attempt);

    pool_lock(attempt->scheduler);
    g_bytes_unref(attempt->shards.arguments);
    g_hash_table_unref(attempt->shards.partials);
    attempt->shards = (Shards){0};
    error_clear(&attempt->helper_failure);
    pool_unlock(attempt->scheduler);
}

bool rounds_conduct(Attempt *attempt, bool *advanced, Error *err)
{
    Slot *leader = attempt->leader;

    if (!link_ensure_host(&leader->host, attempt->scheduler->settings, err))
        return false;

    Conductor conductor = {.attempt = attempt, .host = leader->host};
    pool_lock(attempt->scheduler);
    attempt->shards.partials =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_bytes_unref);
    pool_unlock(attempt->scheduler);

    const bool restored = restore(&conductor, err);
    const uint64_t first_position = conductor.saved_position;
    const bool ended = restored && play_rounds(&conductor, err);
    dismiss_helpers(attempt);

    const bool will_resume = (err->code == ERROR_STOPPED || err->code == ERROR_WORKER) && !attempt->cancelled;
    g_auto(Error) unsaved = {0};
    if (will_resume && conductor.state_is_whole && link_is_sound(conductor.host))
        save(&conductor, &unsaved);
    *advanced = conductor.saved_position > first_position;
    return ended;
}
