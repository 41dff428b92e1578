/* Which slots the pool has, from this machine's devices and the operator's launchers, and how they look
 * from outside. */
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/journal.h"
#include "server/scheduler/pool.h"
#include "server/worker/wire.h"

enum {
    MAX_LAUNCHED_WORKERS = 1024,
    NARROW_SLOTS = 4,
    WIDE_SLOTS = 16
};

static const char *const state_names[] = {
    [SLOT_STARTING] = "starting", [SLOT_IDLE] = "idle", [SLOT_BUSY] = "busy", [SLOT_UNHEALTHY] = "unhealthy"};

/* This machine's */

static json_t *survey_machine(const char *option, Error *err)
{
    g_autoptr(Link) link = link_start_own(option, &(Exchange){.silence_seconds = 60}, err);

    return link ? json_deep_copy(link_greeting(link)) : NULL;
}

json_t *scheduler_find_devices(Error *err)
{
    return survey_machine("--list", err);
}

static bool any_answers_to(const json_t *devices, const char *name)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);

        if (json_text_is(device, "id", name) || json_text_is(device, "type", name))
            return true;
    }
    return false;
}

static Slot *add_slot(Scheduler *scheduler, const char *id)
{
    scheduler->slots = g_renew(Slot, scheduler->slots, scheduler->slot_count + 1);

    Slot *slot = &scheduler->slots[scheduler->slot_count++];
    *slot = (Slot){.scheduler = scheduler, .sharers = 1, .unfit = json_object()};
    g_strlcpy(slot->info.id, id, sizeof slot->info.id);
    return slot;
}

void slot_adopt_device(Slot *slot, const json_t *device)
{
    DeviceInfo info = wire_to_device(device);
    g_autofree char *pin = g_strjoin("|", info.name, info.driver, slot->scheduler->build, NULL);

    g_strlcpy(info.id, slot->info.id, sizeof info.id);
    slot->info = info;
    slot->pin = g_intern_string(pin);
}

static void add_own_device(Scheduler *scheduler, const json_t *device)
{
    const gint64 given = scheduler->settings->jobs_per_device;
    const size_t sharers = given ? (size_t)given : wire_to_device(device).is_wide ? WIDE_SLOTS : NARROW_SLOTS;

    for (size_t i = 0; i < sharers; i++) {
        Slot *slot = add_slot(scheduler, json_get_text(device, "id"));

        slot->sharers = sharers;
        slot->command = g_strdupv((char *[]){OWN_PROGRAM, "worker", "--device", slot->info.id, NULL});
        slot_adopt_device(slot, device);
    }
}

static bool add_own_slots(Scheduler *scheduler, const json_t *devices, Error *err)
{
    const char *fallback = any_answers_to(devices, "gpu") ? "gpu" : "cpu0";
    g_auto(GStrv) names =
        g_strsplit(scheduler->settings->devices ? scheduler->settings->devices : fallback, ",", 0);

    for (char **name = names; *name; name++) {
        if (!any_answers_to(devices, g_strstrip(*name)))
            return fail(err, ERROR_INVALID, "there is no device \"%s\"; `throng devices` lists them", *name);
    }
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);

        if (g_strv_contains((const char *const *)names, json_get_text(device, "id")) ||
            g_strv_contains((const char *const *)names, json_get_text(device, "type")))
            add_own_device(scheduler, device);
    }
    return scheduler->slot_count > 0 || fail(err, ERROR_INVALID, "the list of devices is empty");
}

/* Launched ones */

/* A command without the word "worker" is a launcher alone, and is given the path of this program. */
static char **launch_command(const char *text, Error *err)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *program = g_file_read_link(OWN_PROGRAM, NULL);
    g_autoptr(GError) cause = NULL;
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(text, NULL, &words, &cause)) {
        fail(err, ERROR_INVALID, "--worker-command: %s", cause->message);
        return NULL;
    }
    g_strv_builder_addv(command, (const char **)words);
    if (!g_strv_contains((const char *const *)words, "worker"))
        g_strv_builder_add_many(command, program, "worker", NULL);
    return g_strv_builder_end(command);
}

static bool add_launched_slots(Scheduler *scheduler, Error *err)
{
    const Settings *settings = scheduler->settings;
    int count = 0;

    for (char **text = settings->worker_commands; text && *text; text++) {
        g_auto(GStrv) command = launch_command(*text, err);

        if (!command)
            return false;
        if (settings->workers > MAX_LAUNCHED_WORKERS - count)
            return fail(err, ERROR_INVALID, "at most %d workers may be launched", MAX_LAUNCHED_WORKERS);
        for (gint64 i = 0; i < settings->workers; i++) {
            g_autofree char *id = g_strdup_printf("node%d", count++);
            Slot *slot = add_slot(scheduler, id);

            slot->command = g_strdupv(command);
            slot->is_launched = true;
        }
    }
    return true;
}

/* A daemon that only launches workers needs no OpenCL, so a host worker tells it the build. */
bool pool_fill(Scheduler *scheduler, Error *err)
{
    const bool uses_own = !scheduler->settings->worker_commands || scheduler->settings->devices;
    json_auto_t *survey = survey_machine(uses_own ? "--list" : "--host=1073741824", err);

    if (!survey)
        return false;
    scheduler->build = g_strdup(json_get_text(survey, "build"));
    for (size_t i = 0; i < json_array_size(json_object_get(survey, "notes")); i++)
        journal(JOURNAL_WARNING, "device_left_out", "{s:O}", "detail",
                json_array_get(json_object_get(survey, "notes"), i));
    if ((uses_own && !add_own_slots(scheduler, json_object_get(survey, "devices"), err)) ||
        !add_launched_slots(scheduler, err))
        return false;
    for (size_t first = 0; first < scheduler->slot_count; first += scheduler->slots[first].sharers) {
        for (size_t i = 0; i < scheduler->slots[first].sharers; i++)
            scheduler->slots[first + i].first = &scheduler->slots[first];
    }
    return true;
}

/* As the API shows them */

bool slot_is_ready(const Slot *slot)
{
    return slot->state == SLOT_IDLE || slot->state == SLOT_BUSY;
}

/* Adds what all the device's slots are doing. */
static void describe_work(const Slot *first, const Caller *caller, json_t *device)
{
    json_t *jobs = json_array();
    SlotState state = first->state;
    json_int_t resident_bytes = 0;
    json_int_t workers_lost = 0;

    FOR_EACH_SHARER (slot, first) {
        const Ticket *ticket = slot->attempt ? &slot->attempt->ticket : NULL;

        if (ticket && (caller->is_admin || strcmp(caller->owner, ticket->owner) == 0))
            json_array_append_new(jobs, json_string(ticket->id.text));
        if (ticket && state == SLOT_IDLE)
            state = SLOT_BUSY;
        resident_bytes += (json_int_t)slot->resident_bytes;
        workers_lost += (json_int_t)slot->workers_lost;
    }
    json_object_update_new(device, json_pack("{s:s, s:O?, s:o, s:I, s:I}", "state", state_names[state], "job",
                                             json_array_get(jobs, 0), "jobs", jobs, "resident_bytes",
                                             resident_bytes, "workers_lost", workers_lost));
}

static json_t *describe_device(const Slot *first, const Caller *caller)
{
    json_t *device = wire_from_device(&first->info);

    describe_work(first, caller, device);
    json_object_update_new(device,
                           json_pack("{s:o, s:s?, s:s?, s:s?, s:o}", "worker_pid",
                                     first->worker_pid ? json_integer(first->worker_pid) : json_null(),
                                     "host", first->host_name, "detail", first->trouble, "retry_at",
                                     first->retry_at ? clock_format(first->retry_at).text : NULL, "unfit",
                                     json_deep_copy(first->unfit)));
    if (!first->pin)
        json_object_set_new(device, "type", json_null());
    return device;
}

json_t *scheduler_devices(Scheduler *scheduler, const Caller *caller)
{
    json_t *devices = json_array();

    pool_lock(scheduler);
    FOR_EACH_SLOT (slot, scheduler) {
        if (slot == slot->first)
            json_array_append_new(devices, describe_device(slot, caller));
    }
    pool_unlock(scheduler);
    return devices;
}

bool scheduler_is_ready(Scheduler *scheduler)
{
    bool is_ready = false;

    pool_lock(scheduler);
    FOR_EACH_SLOT (slot, scheduler)
        is_ready |= slot == slot->first && slot_is_ready(slot);
    pool_unlock(scheduler);
    return is_ready;
}
