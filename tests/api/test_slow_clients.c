/* Clients that send slowly, or much at once, hold neither the daemon's connections nor its memory. */
#include <signal.h>
#include <unistd.h>

#include "tests/support/samples.h"
#include "tests/support/sockets.h"

static const char *post_of(size_t size)
{
    return text_of("POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: %zu\r\n\r\n", size);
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

TEST(unfinished_bodies_share_a_budget_that_spares_small_requests)
{
    enum {
        SENDERS = 32,
        BYTES = 1 << 20
    };
    Daemon *daemon = daemon_start(NULL, NULL);
    const char *padding = kept(g_strnfill(BYTES, ' '));
    const char *large_spec = text_of("%s%s", padding, dumped(trivial_job()));
    int senders[SENDERS];

    for (int i = 0; i < SENDERS; i++) {
        senders[i] = socket_open(daemon, post_of(BYTES + 1));
        assert_true(socket_send(senders[i], padding, BYTES));
    }
    run_job(daemon, trivial_job());
    await_status(daemon, large_spec, 503);
    for (int i = 0; i < SENDERS; i++)
        close(senders[i]);
    await_status(daemon, large_spec, 200);
    daemon_stop(daemon, SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trickle_is_cut_off_and_a_long_wait_is_not),
        cmocka_unit_test(unfinished_bodies_share_a_budget_that_spares_small_requests),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
