#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/spelling.h"
#include "base/version.h"
#include "server/cli/commands.h"
#include "server/cli/variables.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* NULL for one that only the daemon calls */
} commands[] = {
    {"serve", command_serve, "run the daemon"},
    {"run", command_run, "run a job or a sweep, with no daemon"},
    {"check", command_check, "check a spec without running it"},
    {"example", command_example, "list the built-in examples, or print one"},
    {"submit", command_submit, "queue a job or a sweep on a daemon"},
    {"jobs", command_jobs, "list a daemon's jobs"},
    {"logs", command_logs, "print or follow a job's log"},
    {"result", command_result, "show or save a job's result, or a sweep's table"},
    {"cancel", command_cancel, "cancel jobs or sweeps"},
    {"delete", command_delete, "delete jobs or sweeps that have ended, with their results"},
    {"devices", command_devices, "list this machine's OpenCL devices"},
    {"selftest", command_selftest, "check that this machine's devices give right answers"},
    {"verify", command_verify, "check a data folder or a backup for damage"},
    {"backup", command_backup, "copy a data folder to one file, while the daemon runs"},
    {"restore", command_restore, "put a backup in a data folder's place"},
    {"worker", command_worker, NULL},
};

static void print_usage(FILE *out)
{
    fputs("Throng simulates many things at once on OpenCL devices.\n\nUsage: throng COMMAND [OPTION...]\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].summary)
            fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n`throng COMMAND --help` gives a command's options. To begin:\n\n"
          "  throng run economy/aiyagari\n",
          out);
}

static int refuse_command(const char *word)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i].name;
    fprintf(stderr,
            "throng: there is no command \"%s\"; the nearest is \"%s\". `throng --help` lists them.\n", word,
            spelling_nearest(word, names));
    return EXIT_USAGE;
}

/* The daemon does this in its log, and for its workers. */
static void warn_of_variables(const char *command)
{
    g_auto(GStrv) strangers = variables_unknown();

    for (char **sentence = strangers;
         *sentence && strcmp(command, "serve") != 0 && strcmp(command, "worker") != 0; sentence++)
        fprintf(stderr, "throng: warning: %s\n", *sentence);
}

/* Output that a full disk has lost is a failure. A reader that has had enough, as `head` does, is not. */
static int flush_output(int status)
{
    if (fflush(stdout) == 0 || errno == EPIPE || status != EXIT_DONE)
        return status;
    fprintf(stderr, "throng: cannot write the output: %s\n", g_strerror(errno));
    return EXIT_FAILED;
}

int main(int argc, char **argv)
{
    /* The character set only: numbers are written the same everywhere. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A closed pipe or a file size limit is then an error where it happens. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("throng " THRONG_VERSION);
        return EXIT_DONE;
    }
    warn_of_variables(argv[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return flush_output(commands[i].run(argc - 1, argv + 1));
    }
    return refuse_command(argv[1]);
}
