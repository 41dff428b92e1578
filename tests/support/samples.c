#include "tests/support/samples.h"

json_t *trivial_job(void)
{
    return json_of("{'kind': 'basket', 'params': {'assets': [{'spot': 100, 'volatility': 0.25}], 'paths': 64,"
                   " 'instruments': [{'strike': 105, 'maturity': 1}], 'steps_per_year': 1}}");
}

json_t *quick_job(void)
{
    return json_of("{'kind': 'economy', 'params': {'discount_factor': 0.5, 'borrowing_limit': 0.1,"
                   " 'income': {'states': 2, 'persistence': 0}, 'grid': {'points': 16, 'max_assets': 2}}}");
}

json_t *brief_job(void)
{
    return changed(example("economy/paper"), "/params/simulation/agents", "20000");
}

json_t *endless_job(void)
{
    return changed(quick_job(), "/params/simulation", "{'method': 'agents', 'agents': 1e6, 'periods': 1e6}");
}

const char *occupy(Daemon *daemon)
{
    const char *id = submit(daemon, endless_job());

    await_progress(daemon, id, 0);
    return id;
}

json_t *cancel(Daemon *daemon, const char *id)
{
    return expect(200, POST(daemon, "", "/v1/jobs/%s/cancel", id));
}

json_t *await_device(Daemon *daemon, const char *state)
{
    for (;; g_usleep(2000)) {
        json_t *device = at(expect(200, GET(daemon, "/v1/devices")), "/devices/0");

        if (json_text_is(device, "state", state))
            return device;
    }
}

const char *team_tokens(void)
{
    return write_file(scratch_folder(), "tokens", ANN " ann\n" BOB " bob\n" ADMIN " ops admin\n");
}

Daemon *team_daemon(const char *flag)
{
    return daemon_start(LIST("--token-file", team_tokens(), flag), NULL);
}
