#include "server/worker/worker.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/json.h"
#include "base/version.h"
#include "server/worker/steps.h"
#include "server/worker/wire.h"

static const struct {
    const char *op;
    bool (*take)(Worker *worker, const json_t *request, Error *err);
} steps[] = {
    {"prepare", step_prepare}, {"run", step_run},   {"restore", step_restore},
    {"advance", step_advance}, {"fold", step_fold}, {"save", step_save},
};

json_t *worker_ask(Worker *worker, const char *question, json_t *fields, Error *err)
{
    channel_send(worker->channel, question, fields, 0);
    if (!channel_flush(worker->channel, err))
        return NULL;
    for (;;) {
        json_auto_t *answer = channel_receive(worker->channel, err);

        if (json_text_is(answer, "op", "stop")) {
            worker->outlet.stopped = true;
            continue;
        }
        if (json_text_is(answer, "op", "error")) {
            error_from_json(err, answer);
            return NULL;
        }
        return json_incref(answer);
    }
}

void worker_forget_job(Worker *worker)
{
    g_clear_pointer(&worker->plan, arrays_free);
    g_clear_pointer(&worker->state, arrays_free);
    g_clear_pointer(&worker->round.arguments, arrays_free);
    worker->plan_digest = (Digest){0};
}

bool worker_load_plan(Worker *worker, const json_t *request, Error *err)
{
    const char *digest = json_get_text(request, "plan");
    const bool is_enclosed = channel_unread(worker->channel) > 0;

    worker->kind = kind_find(json_get_text(request, "kind"));
    if (!worker->kind)
        return fail(err, ERROR_FAILED, "this build has no kind %s", json_get_text(request, "kind"));
    if (!is_enclosed && strcmp(digest, worker->plan_digest.hex) == 0)
        return true;

    worker_forget_job(worker);
    json_auto_t *answer = is_enclosed ? NULL : worker_ask(worker, "need_plan", NULL, err);
    worker->plan = is_enclosed || answer ? wire_read_arrays(worker->channel, err) : NULL;
    if (worker->plan)
        g_strlcpy(worker->plan_digest.hex, digest, sizeof worker->plan_digest.hex);
    return worker->plan != NULL;
}

/* Ends a step, or the worker's start, with "done" or "error". */
static bool conclude(Channel *channel, json_t *reply, const Error *failure)
{
    g_auto(Error) err = {0};

    if (failure->code)
        json_object_update_new(reply, error_to_json(failure));
    channel_send(channel, failure->code ? "error" : "done", reply, 0);
    return channel_flush(channel, &err);
}

/* A "stop" that came too late matches no step, and gets no answer. */
static void answer_request(Worker *worker, const json_t *request)
{
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_auto(Error) err = {0};

        if (!json_text_is(request, "op", steps[i].op))
            continue;
        worker->reply = json_object();
        outlet_open(&worker->outlet, worker->channel);
        if (!steps[i].take(worker, request, &err) && !err.code)
            fail(&err, ERROR_INTERNAL, "step %s failed without saying why", steps[i].op);
        outlet_close(&worker->outlet);
        conclude(worker->channel, g_steal_pointer(&worker->reply), &err);
    }
}

static int serve(Worker *worker)
{
    for (;;) {
        g_auto(Error) err = {0};
        json_auto_t *request = channel_receive(worker->channel, &err);

        if (!request)
            _exit(EXIT_SUCCESS);
        answer_request(worker, request);
    }
}

/* A step may be deep in a kernel when the daemon dies, so a thread of its own watches the pipe. */
static void *exit_when_orphaned(void *unused G_GNUC_UNUSED)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLRDHUP};

    while (poll(&input, 1, -1) < 1)
        continue;
    _exit(EXIT_SUCCESS);
}

/* A kernel's printf() goes to standard output, so frames move to a descriptor of their own. */
static Channel *connect_to_daemon(void)
{
    const int output = dup(STDOUT_FILENO);
    pthread_t watcher;

    dup2(STDERR_FILENO, STDOUT_FILENO);
    prctl(PR_SET_NAME, "throng-worker");
    pthread_create(&watcher, NULL, exit_when_orphaned, NULL);
    pthread_detach(watcher);
    return channel_new(STDIN_FILENO, output, NULL, NULL);
}

static json_t *greeting(void)
{
    const char *node = getenv("SLURMD_NODENAME");

    return json_pack("{s:s, s:o}", "build", build_hash().hex, "host",
                     json_valid_string(node ? node : g_get_host_name()));
}

int worker_list_devices(void)
{
    Worker worker = {.channel = connect_to_daemon()};
    g_auto(Error) err = {0};
    json_t *notes = json_array();
    g_autoptr(GArray) infos = device_list(notes, &err);
    json_t *devices = json_array();
    json_t *hello = greeting();

    for (guint i = 0; infos && i < infos->len; i++)
        json_array_append_new(devices, wire_from_device(&g_array_index(infos, DeviceInfo, i)));
    json_object_set_new(hello, "devices", devices);
    json_object_set_new(hello, "notes", notes);
    conclude(worker.channel, hello, &err);
    return serve(&worker);
}

/* A stop is reported again by the step's next heartbeat. */
static void show_life(void *sink)
{
    g_auto(Error) ignored = {0};
    G_GNUC_UNUSED const bool goes_on = sink_heartbeat(sink, &ignored);
}

int worker_serve_device(const char *id)
{
    Worker worker = {.channel = connect_to_daemon()};
    g_auto(Error) err = {0};
    json_t *hello = greeting();

    worker.device = device_open(id, &err);
    if (worker.device) {
        device_pulse(worker.device, show_life, &worker.outlet.sink);
        json_object_set_new(hello, "device", wire_from_device(device_info(worker.device)));
    }
    worker.checks = (DirectRun){worker.device, &worker.outlet.sink, .keeps_series = true};
    if (worker.device && !g_getenv("THRONG_SKIP_SELFTEST"))
        worker.selftest = selftest_new(&worker.checks, json_get_text(hello, "build"));
    conclude(worker.channel, hello, &err);
    return serve(&worker);
}

/* GLib's one fatal error is a failed allocation. */
static void exit_for_memory(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                            const char *message G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    _exit(WORKER_OUT_OF_MEMORY);
}

/* For jansson, whose allocations are so small that GLib would have no memory left to report one's failure. */
static void *allocate_or_exit(size_t bytes)
{
    void *memory = malloc(bytes);

    if (!memory)
        _exit(WORKER_OUT_OF_MEMORY);
    return memory;
}

int worker_serve_host(uint64_t memory_bytes G_GNUC_UNUSED)
{
    Worker worker = {.channel = connect_to_daemon()};
    const Error none = {0};

    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, exit_for_memory, NULL);
    json_set_alloc_funcs(allocate_or_exit, free);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* whose shadow memory would count */
    const struct rlimit limit = {memory_bytes, memory_bytes};
    setrlimit(RLIMIT_DATA, &limit);
#endif
    conclude(worker.channel, greeting(), &none);
    return serve(&worker);
}
