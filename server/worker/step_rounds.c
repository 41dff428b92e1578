/* The steps by which a host worker carries a job of many shards: "restore", "advance", "fold" and "save".
 *
 * The state stays in the worker between them. A checkpoint is a Place, the round's arguments and the state.
 */
#include "base/json.h"
#include "server/worker/steps.h"
#include "server/worker/wire.h"

typedef struct Place {
    uint64_t shards;
    uint64_t folded;
    uint64_t position;
    double progress_from;
    double progress_to;
} Place;

static void send_round(Worker *worker)
{
    const Round *round = &worker->round;

    channel_send(worker->channel, "round",
                 json_pack("{s:I, s:I, s:I, s:f, s:f}", "shards", (json_int_t)round->shards, "folded",
                           (json_int_t)worker->folded, "position", (json_int_t)worker->position, "from",
                           round->progress_from, "to", round->progress_to),
                 wire_arrays_size(round->arguments));
    wire_write_arrays(worker->channel, round->arguments);
}

static void replace_round(Worker *worker, Round round)
{
    arrays_free(worker->round.arguments);
    worker->round = round;
}

static bool read_checkpoint(Worker *worker, Error *err)
{
    json_auto_t *answer = worker_ask(worker, "need_checkpoint", NULL, err);
    Place place;

    if (!answer || !channel_read(worker->channel, &place, sizeof place, err))
        return false;
    worker->folded = place.folded;
    worker->position = place.position;
    replace_round(worker, (Round){place.shards, wire_read_arrays(worker->channel, err), place.progress_from,
                                  place.progress_to});
    worker->state = worker->round.arguments ? wire_read_arrays(worker->channel, err) : NULL;
    return worker->state != NULL;
}

/* Takes up a job where its checkpoint left it, or at its first round. */
bool step_restore(Worker *worker, const json_t *request, Error *err)
{
    if (!worker_load_plan(worker, request, err))
        return false;
    g_clear_pointer(&worker->state, arrays_free);

    if (!json_get_flag(request, "has_checkpoint")) {
        worker->state = arrays_new();
        worker->position = 0;
        return step_advance(worker, request, err);
    }
    if (!read_checkpoint(worker, err))
        return false;
    send_round(worker);
    return true;
}

bool step_advance(Worker *worker, const json_t *request G_GNUC_UNUSED, Error *err)
{
    replace_round(worker, (Round){.arguments = arrays_new(), .progress_to = 1});
    worker->folded = 0;
    if (!worker->kind->advance(worker->plan, worker->state, &worker->round, &worker->outlet.sink, err))
        return false;
    send_round(worker);
    if (worker->round.shards == 0)
        worker_forget_job(worker);
    return true;
}

bool step_fold(Worker *worker, const json_t *request G_GNUC_UNUSED, Error *err)
{
    g_autoptr(Arrays) partial = wire_read_arrays(worker->channel, err);

    if (!partial || !worker->kind->fold(worker->plan, &worker->round, worker->folded, partial, worker->state,
                                        &worker->outlet.sink, err))
        return false;
    worker->folded++;
    worker->position++;
    return true;
}

bool step_save(Worker *worker, const json_t *request G_GNUC_UNUSED, Error *err G_GNUC_UNUSED)
{
    const Round *round = &worker->round;
    const Place place = {round->shards, worker->folded, worker->position, round->progress_from,
                         round->progress_to};

    channel_send(worker->channel, "checkpoint", NULL,
                 sizeof place + wire_arrays_size(round->arguments) + wire_arrays_size(worker->state));
    channel_write(worker->channel, &place, sizeof place);
    wire_write_arrays(worker->channel, round->arguments);
    wire_write_arrays(worker->channel, worker->state);
    return true;
}
