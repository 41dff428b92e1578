/* Clients that send slowly, or much at once, hold neither the daemon's connections nor its memory. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/samples.h"
#include "tests/support/sockets.h"

static const char *post_of(size_t size)
{
    return text_of("POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " ANN
                   "\r\nContent-Length: %zu\r\n\r\n",
                   size);
}

TEST(a_trickle_is_cut_off_and_a_long_wait_is_not)
{
    Daemon *daemon = daemon_start(LIST("--idle-seconds=1"), NULL);
    const char *id = occupy(daemon);
    const int waiter =
        socket_open(daemon, text_of("GET /v1/jobs/%s?wait=300 HTTP/1.1\r\nHost: localhost\r\n\r\n", id));
    const int in_headers = socket_open(daemon, "GET /v1/jobs HTTP/1.1\r\nX-Long: ");
    const int in_body = socket_open(daemon, post_of(100000));

    for (int sent = 0, open = 2; open > 0; sent++) {
        assert_true(sent < 600);
        g_usleep(G_USEC_PER_SEC / 10);
        open = socket_send(in_headers, " ", 1) + socket_send(in_body, " ", 1);
    }
    cancel(daemon, id);
    assert_contains(socket_answer(waiter), "200 OK");
    daemon_stop(daemon, SIGTERM);
}

static void await_status(Daemon *daemon, const char *spec, long status)
{
    for (int i = 0; POST(daemon, spec, "/v1/validate").status != status; i++) {
        assert_true(i < 3000);
        g_usleep(10000);
    }
}

TEST(unfinished_bodies_share_a_budget_that_spares_small_requests_and_other_owners)
{
    enum {
        SENDERS = 32,
        BYTES = 1 << 20
    };
    Daemon *daemon = team_daemon(NULL);
    const char *padding = kept(g_strnfill(BYTES, ' '));
    const char *large_spec = text_of("%s%s", padding, dumped(trivial_job()));
    int senders[SENDERS];

    for (int i = 0; i < SENDERS; i++) {
        senders[i] = socket_open(daemon, post_of(BYTES + 1));
        assert_true(socket_send(senders[i], padding, BYTES));
    }
    daemon->token = ANN;
    run_job(daemon, trivial_job());
    await_status(daemon, large_spec, 503);
    daemon->token = BOB;
    expect(200, POST(daemon, large_spec, "/v1/validate"));
    daemon->token = ANN;
    for (int i = 0; i < SENDERS; i++)
        close(senders[i]);
    await_status(daemon, large_spec, 200);
    daemon_stop(daemon, SIGTERM);
}

/* Each would hold its connection for an hour, and the call after them for longer than a test may take. */
TEST(abandoned_long_polls_give_their_connections_back)
{
    Daemon *daemon = daemon_start(LIST("--max-connections=8", "--max-wait-seconds=3600"), NULL);
    const char *request =
        text_of("GET /v1/jobs/%s?wait=3600 HTTP/1.1\r\nHost: localhost\r\n\r\n", occupy(daemon));

    for (int round = 0; round < 3; round++) {
        int pollers[7];

        for (size_t i = 0; i < G_N_ELEMENTS(pollers); i++)
            pollers[i] = socket_open(daemon, request);
        g_usleep(G_USEC_PER_SEC / 10);
        for (size_t i = 0; i < G_N_ELEMENTS(pollers); i++)
            close(pollers[i]);

        const int prober = socket_open(daemon, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
        assert_contains(socket_answer(prober), "200 OK");
        close(prober);
    }
    daemon_stop(daemon, SIGTERM);
}

static const char *read_until(int pipe, const char *words)
{
    GString *text = g_string_new(NULL);
    char piece[1 << 16];

    for (ssize_t size = 1; size > 0 && !strstr(text->str, words);) {
        size = read(pipe, piece, sizeof piece);
        g_string_append_len(text, piece, MAX(size, 0));
    }
    return kept(g_string_free(text, FALSE));
}

static void flood_log(Daemon *daemon)
{
    const char *path = kept(g_strnfill(8000, 'x'));

    for (int i = 0; i < 400; i++)
        expect(404, GET(daemon, "/%s", path));
}

TEST(a_log_that_nobody_reads_holds_up_nothing_and_counts_what_it_drops)
{
    Daemon *daemon = kept(g_new0(Daemon, 1));
    const char *const *serve = LIST(throng_binary(), "serve", "--listen=127.0.0.1:0", "--log-level=debug",
                                    "--data", scratch_folder());
    int log;

    daemon->journal = "/dev/null";
    assert_true(g_spawn_async_with_pipes(NULL, (char **)serve, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                         &daemon->pid, NULL, NULL, &log, NULL));

    const char *url = strstr(read_until(log, "\"version\""), "http://");
    daemon->url = kept(g_strndup(url, strcspn(url, "\"")));
    flood_log(daemon);
    run_job(daemon, trivial_job());
    assert_contains(read_until(log, "log_dropped"), "log_dropped");
    flood_log(daemon);
    daemon_stop(daemon, SIGTERM);
    close(log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trickle_is_cut_off_and_a_long_wait_is_not),
        cmocka_unit_test(unfinished_bodies_share_a_budget_that_spares_small_requests_and_other_owners),
        cmocka_unit_test(abandoned_long_polls_give_their_connections_back),
        cmocka_unit_test(a_log_that_nobody_reads_holds_up_nothing_and_counts_what_it_drops),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
