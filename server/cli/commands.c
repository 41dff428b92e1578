#include "server/cli/commands.h"

#include "server/cli/terminal.h"

bool parse_arguments(const Usage *usage, int *argc, char ***argv, Error *err)
{
    g_autofree char *name = g_strconcat("throng ", (*argv)[0], NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_autoptr(GError) cause = NULL;

    g_set_prgname(name);
    g_option_context_set_summary(context, usage->summary);
    for (size_t i = 0; i < MAX_OPTION_LISTS && usage->options[i]; i++)
        g_option_context_add_main_entries(context, usage->options[i], NULL);
    if (!g_option_context_parse(context, argc, argv, &cause))
        return fail(err, ERROR_SYNTAX, "%s. `%s --help` gives the options.", cause->message, name);
    if (*argc - 1 < usage->least || *argc - 1 > usage->most)
        return fail(err, ERROR_SYNTAX, "usage: %s [OPTION...] %s", name,
                    usage->operands ? usage->operands : "");
    return true;
}

int report_error(const Error *err)
{
    for (size_t i = 0; i < error_count(err); i++) {
        g_autofree char *text = fault_text(json_array_get(err->faults, i));
        fputs("throng: ", stderr);
        print_text(stderr, text);
        fputc('\n', stderr);
    }

    const bool is_usage = err->code == ERROR_SYNTAX || err->code == ERROR_INVALID ||
                          err->code == ERROR_NOT_FOUND || err->code == ERROR_TOO_LARGE;
    return is_usage ? EXIT_USAGE : EXIT_FAILED;
}
