/* Scripted payoffs, and a large book of dated trades. */
#include <math.h>
#include <signal.h>
#include <string.h>

#include "tests/bench/bench.h"
#include "tests/models/basket_specs.h"

enum {
    TRADES = 2000,
    BOOK_DAYS = 3 * 365
};

static const char asian_source[] = "STRIKE = input(:strike, Float)\n"
                                   "payoff do |path|\n"
                                   "  total = 0.0\n"
                                   "  path.dates.times { |date| total += path.spot(date, 0) }\n"
                                   "  path.pay(path.dates - 1, [total / path.dates - STRIKE, 0.0].max)\n"
                                   "end\n";

/* One flat asset with a fixing at every step, where the payoff is the largest share of the work. */
BENCH(asian, "basket-script-asian")
{
    const json_t *builtin =
        BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.2}], 'rate': 0.03, 'paths': 524288,"
                   "'instruments': [{'strike': 100, 'maturity': 1, 'fixings': 252}]");
    json_t *script = changed(builtin, "/params/instruments/0",
                             "{'payoff': 'script', 'dates': 252, 'maturity': 1, 'inputs': {'strike': 100}}");

    json_object_set_new(at(script, "/params/instruments/0"), "source", json_string(asian_source));
    bench_compare("scripted over built-in, with Greeks", script, builtin);
    bench_compare("scripted over built-in, price alone", changed(script, "/params/adjoint", "'none'"),
                  changed(builtin, "/params/adjoint", "'none'"));
}

/* Three assets at 100, each with 66 quotes from a month to three years. */
static json_t *quoted_market(void)
{
    const double times[] = {1 / 12.0, 0.25, 0.5, 1, 2, 3};
    json_t *job =
        BASKET_JOB("'valuation_date': '2026-06-15', 'assets': [], 'rate': 0.03, 'correlation': 0.5");

    for (int asset = 0; asset < 3; asset++) {
        const Ssvi smile = {0.2 + 0.03 * asset, -0.6, 0.9};
        json_t *quotes = json_array();

        for (size_t t = 0; t < G_N_ELEMENTS(times); t++) {
            for (int step = -6; step <= 4; step++) {
                const double k = 0.1 * step * sqrt(times[t]);

                json_array_append(quotes, json_of("{'time': %.17g, 'strike': %.17g, 'volatility': %.17g}",
                                                  times[t], exp(k), ssvi_volatility(smile, times[t], k)));
            }
        }
        json_array_append_new(at(job, "/params/assets"),
                              json_pack("{s:s, s:i, s:s, s:o}", "name", text_of("S%d", asset), "spot", 100,
                                        "strike_basis", "forward", "implied_volatility", quotes));
    }
    return job;
}

BENCH(autocall, "basket-script-autocall")
{
    json_t *note =
        changed(at(example("basket/scripts"), "/params/instruments/0"), "/inputs/initial", "[100, 100, 100]");
    json_t *job = changed(quoted_market(), "/params/paths", "524288");

    json_object_set_new(note, "dates", json_integer(12));
    json_object_set_new(at(job, "/params"), "instruments", json_pack("[O]", note));
    bench_report("a worst-of on three fitted surfaces, with Greeks", bench_job_seconds(job), "s");
    bench_compare("all Greeks over the price", job, changed(job, "/params/adjoint", "'none'"));
}

/* A tenth are worst-ofs. An eighth have daily barriers, and a sixteenth continuous ones. */
static void append_trade(GString *rows, GRand *random, int number)
{
    const int sort = g_rand_int_range(random, 0, 16);
    const bool is_worst = sort != 2 && g_rand_int_range(random, 0, 10) == 0;

    g_string_append_printf(rows, "T%d,%s,%s,%s,%d,%dD,%d,", number,
                           is_worst ? "" : text_of("S%d", number % 3), is_worst ? "worst_of" : "",
                           sort == 3    ? "digital_put"
                           : number % 2 ? "call"
                                        : "put",
                           g_rand_int_range(random, 75, 125), g_rand_int_range(random, 7, BOOK_DAYS),
                           g_rand_int_range(random, -500, 500));
    if (sort > 2)
        g_string_append(rows, ",,,\n");
    else
        g_string_append_printf(rows, "%s,%d,%s,%d\n", g_rand_boolean(random) ? "down_out" : "down_in",
                               g_rand_int_range(random, 55, 90), sort == 2 ? "continuous" : "daily",
                               number % 2);
}

static json_t *book_of(int trades)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) rows = g_string_new("name,asset,underlying,payoff,strike,maturity,quantity,"
                                           "barrier_type,barrier_level,barrier_dates,barrier_rebate\n");

    for (int number = 0; number < trades; number++)
        append_trade(rows, random, number);
    return basket_with_text(changed(quoted_market(), "/params/paths", "4096"), "/params/instruments",
                            rows->str);
}

/* The most that a process and those under it have held, in bytes. */
static double peak_memory(long process)
{
    g_autofree char *status = NULL;
    g_autoptr(GDir) threads = g_dir_open(text_of("/proc/%ld/task", process), 0, NULL);

    if (!threads || !g_file_get_contents(text_of("/proc/%ld/status", process), &status, NULL, NULL) ||
        !strstr(status, "VmHWM:"))
        return 0;

    double bytes = 1024 * g_ascii_strtod(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL);
    for (const char *thread = g_dir_read_name(threads); thread; thread = g_dir_read_name(threads)) {
        g_autofree char *children = NULL;

        g_file_get_contents(text_of("/proc/%ld/task/%s/children", process, thread), &children, NULL, NULL);
        for (char *at = children; at && *at; at += strspn(at, " "))
            bytes += peak_memory(strtol(at, &at, 10));
    }
    return bytes;
}

/* The shared daemon's peak would be that of an earlier row. */
static void report_memory(const json_t *spec)
{
    Daemon *daemon = daemon_start(NULL, NULL);

    run_job(daemon, spec);
    bench_report("peak memory of the daemon and its workers", peak_memory(daemon->pid) / 1e6, "MB");
    daemon_stop(daemon, SIGTERM);
}

BENCH(book, "basket-book")
{
    bench_report("2,000 dated trades, 4,096 paths, with Greeks", bench_job_seconds(book_of(TRADES)), "s");
    report_memory(book_of(TRADES));
    bench_compare("five times the trades", book_of(2 * TRADES), book_of(2 * TRADES / 5));
}
