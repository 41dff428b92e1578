/* The daemon's memory and descriptors under many jobs and many clients. */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/samples.h"
#include "tests/support/sockets.h"

enum {
    SWEEP_JOBS = 10000,
    WAITERS = 2000,
    SLOW_SENDERS = 40
};

static int descriptors(pid_t pid)
{
    g_autoptr(GDir) folder = g_dir_open(text_of("/proc/%d/fd", pid), 0, NULL);
    int count = 0;

    while (g_dir_read_name(folder))
        count++;
    return count;
}

static const char *largest_sweep(void)
{
    json_t *seeds = json_array();

    for (int seed = 0; seed < SWEEP_JOBS; seed++)
        json_array_append_new(seeds, json_integer(seed));
    return dumped(kept_json(json_pack("{s:O, s:{s:o}}", "job", trivial_job(), "vary", "/seed", seeds)));
}

TEST(a_full_queue_and_a_crowd_leave_the_daemon_answering)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *id = occupy(daemon);
    const char *most_of_a_spec = kept(g_strnfill(2000000, ' '));
    int clients[WAITERS + SLOW_SENDERS];

    for (int i = 0; i < 10; i++)
        expect(201, POST(daemon, largest_sweep(), "/v1/sweeps"));
    expect(429, POST(daemon, dumped(trivial_job()), "/v1/jobs"));
    for (int i = 0; i < WAITERS; i++)
        clients[i] =
            socket_open(daemon, text_of("GET /v1/jobs/%s?wait=300 HTTP/1.1\r\nHost: localhost\r\n\r\n", id));
    for (int i = WAITERS; i < WAITERS + SLOW_SENDERS; i++) {
        clients[i] = socket_open(
            daemon, "POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2097152\r\n\r\n");
        assert_true(socket_send(clients[i], most_of_a_spec, strlen(most_of_a_spec)));
    }

    assert_int_equal(json_array_size(at(expect(200, GET(daemon, "/v1/jobs?state=queued")), "/jobs")), 100);
    expect(200, POST(daemon, dumped(trivial_job()), "/v1/validate"));
    assert_contains(GET(daemon, "/metrics").body, "throng_jobs{state=\"queued\"} 100000");
    cancel(daemon, id);
    for (int i = 0; i < WAITERS; i++)
        assert_contains(socket_answer(clients[i]), "200 OK");

    print_message("the daemon's peak: %.0f MiB\n", process_mebibytes(daemon->pid, "VmHWM"));
    assert_true(process_mebibytes(daemon->pid, "VmHWM") < 200e6 / 0x1p20);
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++)
        close(clients[i]);
    daemon_stop(daemon, SIGTERM);
}

static void run_many(Daemon *daemon, int count)
{
    for (int i = 0; i < count; i++) {
        const json_t *job =
            expect(201, POST(daemon, dumped(changed(trivial_job(), "/seed", "%d", i)), "/v1/jobs?wait=300"));

        expect(200, GET(daemon, "/v1/jobs/%s/result", text_at(job, "/id")));
    }
}

/* The first jobs fill SQLite's caches and the allocator's pools. */
TEST(memory_and_descriptors_are_flat_over_twenty_thousand_jobs)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const pid_t pids[] = {daemon->pid, (pid_t)number_at(await_device(daemon, "idle"), "/worker_pid")};
    double memory[2];
    int open_files[2];

    run_many(daemon, 4000);
    for (int i = 0; i < 2; i++) {
        memory[i] = process_mebibytes(pids[i], "VmRSS");
        open_files[i] = descriptors(pids[i]);
    }
    run_many(daemon, 20000);
    for (int i = 0; i < 2; i++) {
        print_message("%s: from %.1f to %.1f MiB\n", i ? "worker" : "daemon", memory[i],
                      process_mebibytes(pids[i], "VmRSS"));
        assert_true(process_mebibytes(pids[i], "VmRSS") < memory[i] + 2);
        assert_int_equal(descriptors(pids[i]), open_files[i]);
    }
    daemon_stop(daemon, SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_queue_and_a_crowd_leave_the_daemon_answering),
        cmocka_unit_test(memory_and_descriptors_are_flat_over_twenty_thousand_jobs),
    };
    struct rlimit files;

    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    return cmocka_run_group_tests(tests, NULL, NULL);
}
