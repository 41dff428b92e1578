#include "server/cli/variables.h"

#include "base/spelling.h"
#include "server/cli/commands.h"

char *variable_for(const GOptionEntry *flag)
{
    g_autofree char *upper = g_strdelimit(g_ascii_strup(flag->long_name, -1), "-", '_');

    return g_strconcat("THRONG_", upper, NULL);
}

static GStrv known_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    g_strv_builder_add_many(names, "THRONG_URL", "THRONG_TOKEN", "THRONG_BINARY", "THRONG_CPU_DRIVER",
                            "THRONG_LANES", "THRONG_PROFILE", "THRONG_SOURCES", "THRONG_SKIP_SELFTEST", NULL);
    for (const GOptionEntry *flag = serve_flags; flag->long_name; flag++) {
        g_autofree char *name = variable_for(flag);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

/* Those that begin THRONG_TEST_ are the tests' own. */
GStrv variables_unknown(void)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    g_auto(GStrv) known = known_names();
    g_auto(GStrv) set = g_listenv();

    for (char **name = set; *name; name++) {
        if (!g_str_has_prefix(*name, "THRONG_") || g_str_has_prefix(*name, "THRONG_TEST_") ||
            g_strv_contains((const char *const *)known, *name))
            continue;

        g_autofree char *sentence =
            g_strdup_printf("the variable %s is ignored; the nearest that Throng reads is %s", *name,
                            spelling_nearest(*name, (const char *const *)known));
        g_strv_builder_add(sentences, sentence);
    }
    return g_strv_builder_end(sentences);
}
