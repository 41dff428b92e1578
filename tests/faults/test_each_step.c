/* A fault at the first step of a job, then at the second, and so on until the job has no more steps. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/models/basket_specs.h"
#include "tests/support/samples.h"
#include "tests/trap/trap.h"

typedef struct Trial {
    Daemon *daemon;
    Trap *trap;
    const json_t *spec;
    const json_t *expected;
    int jobs; /* that were accepted */
    int faults;
    int retries;
    int failures;
} Trial;

/* A target error makes a job go in rounds, through the host worker. This one ends after the first. */
static json_t *one_round_job(void)
{
    return changed(changed(trivial_job(), "/params/paths", "16384"), "/params/target_stderr", "100");
}

static Trial trial_start(const json_t *spec, const char *flag)
{
    const char *path = write_file(scratch_folder(), "trap", "");
    const char *build = kept(g_path_get_dirname(throng_binary()));
    const int file = open(path, O_RDWR);
    Trial trial = {.spec = spec, .jobs = 1};

    assert_int_equal(ftruncate(file, sizeof(Trap)), 0);
    trial.trap = mmap(NULL, sizeof(Trap), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    trial.daemon = daemon_start(LIST(flag), LIST(text_of("LD_PRELOAD=%s/trap.so", build),
                                                 text_of("THRONG_TEST_TRAP=%s", path),
                                                 "ASAN_OPTIONS=verify_asan_link_order=0"));
    trial.expected = basket_numbers(run_job(trial.daemon, spec));
    return trial;
}

static void trial_finish(Trial *trial)
{
    daemon_stop(trial->daemon, SIGTERM);
    assert_string_equal(daemon_query(trial->daemon, "PRAGMA integrity_check"), "ok");
    assert_string_equal(daemon_query(trial->daemon, "SELECT count(*) FROM jobs"), text_of("%d", trial->jobs));
    assert_string_equal(daemon_query(trial->daemon, "SELECT count(*) FROM blobs"), "0");
}

/* The same key each time, as a client would send again a request that got no answer. */
static Reply post_job(const Trial *trial)
{
    const char *key = text_of("Idempotency-Key: %d", trial->jobs);

    return daemon_call(trial->daemon,
                       (Call){"POST", "/v1/jobs?wait=300", dumped(trial->spec), .headers = LIST(key)});
}

static void assert_undisturbed(Trial *trial, Reply reply)
{
    if (reply.status != 200)
        expect(201, reply);
    assert_json_equal(basket_numbers(outcome_of(trial->daemon, text_at(reply.json, "/id"))), trial->expected);
    trial->jobs++;
}

/* A worker that was killed just after its answer may still look alive. The next job would then meet two
 * faults, where it is promised to survive one. */
static void await_death(const Trap *trap)
{
    while (trap->caught == 0)
        g_usleep(1000);

    const int process = pidfd_open(trap->caught, 0);
    if (process < 0)
        return;
    assert_int_equal(poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, 60000), 1);
    close(process);
}

/* `recover` gets the reply to each job that was hit. Fails unless the job had `least` steps. */
static void spring_at_each_step(Trial *trial, Trap trap, int least,
                                void (*recover)(Trial *trial, Reply reply))
{
    for (int step = 1;; step++) {
        *trial->trap = trap;
        trial->trap->steps_left = step;

        const Reply reply = post_job(trial);
        if (atomic_exchange(&trial->trap->steps_left, 0) > 0) {
            assert_undisturbed(trial, reply);
            assert_true(step > least);
            return;
        }
        trial->faults++;
        if (trap.fault == FAULT_KILL)
            await_death(trial->trap);
        recover(trial, reply);
    }
}

/* A worker killed as one job ends may cost the next its retry, so they are counted together. */
static void expect_one_retry_at_most(Trial *trial, Reply reply)
{
    assert_undisturbed(trial, reply);
    trial->retries += (int)number_at(reply.json, "/stats/retries");
    assert_true(trial->retries <= trial->faults);
}

static void restart_and_ask_again(Trial *trial, Reply reply G_GNUC_UNUSED)
{
    assert_int_equal(WTERMSIG(daemon_stop(trial->daemon, 0)), SIGKILL);
    daemon_resume(trial->daemon);
    assert_undisturbed(trial, post_job(trial));
}

static void expect_a_result_or_word_of_the_disk(Trial *trial, Reply reply)
{
    if (reply.status == 507) {
        assert_undisturbed(trial, post_job(trial));
    } else if (json_text_is(reply.json, "state", "failed")) {
        assert_contains(text_at(reply.json, "/error/detail"), "disk");
        trial->jobs++;
    } else {
        assert_undisturbed(trial, reply);
    }
}

TEST(the_daemon_is_killed_at_each_frame_and_each_sync)
{
    Trial trial = trial_start(one_round_job(), NULL);

    spring_at_each_step(&trial, (Trap){DAEMON, STEP_FRAME, FAULT_KILL, .steps_left = 0}, 10,
                        restart_and_ask_again);
    spring_at_each_step(&trial, (Trap){DAEMON, STEP_SYNC, FAULT_KILL, .steps_left = 0}, 2,
                        restart_and_ask_again);
    trial_finish(&trial);
}

TEST(a_job_whose_plan_is_not_stored_survives_each_death)
{
    Trial trial = trial_start(trivial_job(), NULL);

    spring_at_each_step(&trial, (Trap){DAEMON, STEP_FRAME, FAULT_KILL, .steps_left = 0}, 4,
                        restart_and_ask_again);
    spring_at_each_step(&trial, (Trap){DEVICE_WORKER, STEP_FRAME, FAULT_KILL, .steps_left = 0}, 1,
                        expect_one_retry_at_most);
    trial_finish(&trial);
}

/* The daemon dies in place of its next sync, so any answer came too soon. The GET leaves no earlier one due.
 */
TEST(no_answer_comes_before_its_sync)
{
    Trial trial = trial_start(trivial_job(), NULL);
    const char *id = occupy(trial.daemon);
    const Call calls[] = {
        {"POST", "/v1/jobs", .body = dumped(trivial_job())},
        {"POST", "/v1/files", .body = "a,b"},
        {"POST", .path = text_of("/v1/jobs/%s/cancel", id)},
        {"DELETE", .path = text_of("/v1/jobs/%s", id)},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        expect(200, daemon_call(trial.daemon, (Call){"GET", .path = "/v1/status"}));
        *trial.trap = (Trap){DAEMON, STEP_SYNC, FAULT_SLOW_KILL, .steps_left = 1};
        assert_int_equal(daemon_call(trial.daemon, calls[i]).status, 0);
        assert_int_equal(WTERMSIG(daemon_stop(trial.daemon, 0)), SIGKILL);
        daemon_resume(trial.daemon);
    }
    daemon_stop(trial.daemon, SIGTERM);
}

TEST(each_worker_is_killed_at_each_frame)
{
    Trial trial = trial_start(one_round_job(), NULL);

    spring_at_each_step(&trial, (Trap){HOST_WORKER, STEP_FRAME, FAULT_KILL, .steps_left = 0}, 8,
                        expect_one_retry_at_most);
    spring_at_each_step(&trial, (Trap){DEVICE_WORKER, STEP_FRAME, FAULT_KILL, .steps_left = 0}, 2,
                        expect_one_retry_at_most);
    trial_finish(&trial);
}

TEST(each_opencl_call_fails)
{
    Trial trial = trial_start(one_round_job(), NULL);

    spring_at_each_step(&trial, (Trap){DEVICE_WORKER, STEP_OPENCL, FAULT_ERROR, .steps_left = 0}, 4,
                        expect_one_retry_at_most);
    trial_finish(&trial);
}

static void expect_a_result_or_word_of_memory(Trial *trial, Reply reply)
{
    if (json_text_is(reply.json, "state", "failed")) {
        assert_contains(text_at(reply.json, "/error/detail"), "out of memory");
        trial->jobs++;
        trial->failures++;
        assert_undisturbed(trial, post_job(trial));
    } else {
        assert_undisturbed(trial, reply);
    }
}

/* The economy leaves idle buffers, so the first shortages are cured by freeing those. */
TEST(a_device_that_runs_out_of_memory_fails_that_job_at_most_and_keeps_its_worker)
{
    Trial trial = trial_start(one_round_job(), NULL);

    run_job(trial.daemon, quick_job());
    trial.jobs++;
    spring_at_each_step(&trial, (Trap){DEVICE_WORKER, STEP_OPENCL, FAULT_NO_MEMORY, .steps_left = 0}, 4,
                        expect_a_result_or_word_of_memory);
    assert_in_range(trial.failures, 1, trial.faults - 1);
    assert_near(number_at(await_device(trial.daemon, "idle"), "/workers_lost"), 0, 0);
    trial_finish(&trial);
}

TEST(the_disk_is_full_at_each_write)
{
    Trial trial = trial_start(one_round_job(), NULL);

    spring_at_each_step(&trial, (Trap){DAEMON, STEP_DISK, FAULT_ERROR, .steps_left = 0}, 8,
                        expect_a_result_or_word_of_the_disk);
    trial_finish(&trial);
}

TEST(a_driver_hangs_in_a_call)
{
    Trial trial = trial_start(trivial_job(), "--hang-seconds=3");

    *trial.trap = (Trap){DEVICE_WORKER, STEP_OPENCL, FAULT_HANG, .steps_left = 2};

    const Reply reply = post_job(&trial);
    assert_undisturbed(&trial, reply);
    assert_true(number_at(reply.json, "/stats/retries") >= 1);
    assert_contains(daemon_journal(trial.daemon), "hung");
    trial_finish(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_daemon_is_killed_at_each_frame_and_each_sync),
        cmocka_unit_test(a_job_whose_plan_is_not_stored_survives_each_death),
        cmocka_unit_test(no_answer_comes_before_its_sync),
        cmocka_unit_test(each_worker_is_killed_at_each_frame),
        cmocka_unit_test(each_opencl_call_fails),
        cmocka_unit_test(a_device_that_runs_out_of_memory_fails_that_job_at_most_and_keeps_its_worker),
        cmocka_unit_test(the_disk_is_full_at_each_write),
        cmocka_unit_test(a_driver_hangs_in_a_call),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
