/* What the service adds to a job that does next to nothing. */
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/bench.h"
#include "tests/support/samples.h"

enum {
    SAMPLES = 301,
    CLIENTS = 16,
    JOBS_EACH = 100,
    CANCELS = 11
};

static double sync_seconds(const char *folder)
{
    static const char page[4096];
    const int file = open(text_of("%s/probe", folder), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    double seconds[SAMPLES];

    for (int i = 0; i < SAMPLES; i++) {
        const double start = clock_seconds();

        assert_true(write(file, page, sizeof page) == sizeof page && fsync(file) == 0);
        seconds[i] = clock_seconds() - start;
    }
    close(file);
    return median_of(seconds, SAMPLES);
}

/* Each has a seed of its own, so that no worker has its plan already. */
static Call *trivial_calls(int count)
{
    Call *calls = kept(g_new(Call, count));

    for (int i = 0; i < count; i++)
        calls[i] =
            (Call){"POST", "/v1/jobs?wait=300", .body = dumped(changed(trivial_job(), "/seed", "%d", i))};
    return calls;
}

static double call_seconds(const Call *calls, long status)
{
    double seconds[SAMPLES];

    for (int i = 0; i < SAMPLES; i++) {
        const double start = clock_seconds();

        expect(status, daemon_call(shared_daemon(), calls[i]));
        seconds[i] = clock_seconds() - start;
    }
    return median_of(seconds, SAMPLES);
}

static double round_trip_seconds(void)
{
    Call calls[SAMPLES];

    for (int i = 0; i < SAMPLES; i++)
        calls[i] = (Call){"GET", .path = "/healthz"};
    return call_seconds(calls, 200);
}

BENCH(latency, "service-latency")
{
    const double floor = sync_seconds(shared_daemon()->data) + round_trip_seconds();
    const double job = call_seconds(trivial_calls(SAMPLES), 201);

    bench_report("a trivial job, from POST to its end", 1e3 * job, "ms");
    bench_report("one fsync and one HTTP round trip", 1e3 * floor, "ms");
    bench_report("ratio", job / floor, "times");
}

static void *act_as_client(void *calls)
{
    Daemon own = *shared_daemon();

    own.curl = NULL;
    for (int i = 0; i < JOBS_EACH; i++)
        assert_string_equal(text_at(expect(201, daemon_call(&own, ((Call *)calls)[i])), "/state"),
                            "succeeded");
    return NULL;
}

BENCH(throughput, "service-throughput")
{
    Call *calls = trivial_calls(CLIENTS * JOBS_EACH);
    GThread *clients[CLIENTS];

    run_job(shared_daemon(), trivial_job());

    const double start = clock_seconds();
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = g_thread_new("client", act_as_client, &calls[i * JOBS_EACH]);
    for (int i = 0; i < CLIENTS; i++)
        g_thread_join(clients[i]);
    bench_report("trivial jobs from 16 clients", CLIENTS * JOBS_EACH / (clock_seconds() - start), "a second");
}

BENCH(cancelling, "service-cancel")
{
    double seconds[CANCELS];

    for (int i = 0; i < CANCELS; i++) {
        const char *id = occupy(shared_daemon());
        const double start = clock_seconds();

        cancel(shared_daemon(), id);
        await_device(shared_daemon(), "idle");
        seconds[i] = clock_seconds() - start;
    }
    bench_report("from a cancel until the device is free", 1e3 * median_of(seconds, CANCELS), "ms");
}
