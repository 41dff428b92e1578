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

static double call_seconds(Call call, long status)
{
    double seconds[SAMPLES];

    for (int i = 0; i < SAMPLES; i++) {
        const double start = clock_seconds();

        expect(status, daemon_call(shared_daemon(), call));
        seconds[i] = clock_seconds() - start;
    }
    return median_of(seconds, SAMPLES);
}

static Call run_trivial(void)
{
    return (Call){"POST", "/v1/jobs?wait=300", .body = dumped(trivial_job())};
}

BENCH(latency, "service-latency")
{
    const double floor =
        sync_seconds(shared_daemon()->data) + call_seconds((Call){"GET", .path = "/healthz"}, 200);
    const double job = call_seconds(run_trivial(), 201);

    bench_report("a trivial job, from POST to its end", 1e3 * job, "ms");
    bench_report("one fsync and one HTTP round trip", 1e3 * floor, "ms");
    bench_report("ratio", job / floor, "times");
}

static void *act_as_client(void *call)
{
    Daemon own = *shared_daemon();

    own.curl = NULL;
    for (int i = 0; i < JOBS_EACH; i++)
        assert_string_equal(text_at(expect(201, daemon_call(&own, *(Call *)call)), "/state"), "succeeded");
    return NULL;
}

BENCH(throughput, "service-throughput")
{
    Call call = run_trivial();
    GThread *clients[CLIENTS];

    expect(201, daemon_call(shared_daemon(), call));

    const double start = clock_seconds();
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = g_thread_new("client", act_as_client, &call);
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
