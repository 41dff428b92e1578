#include "tests/support/process.h"

#include <string.h>
#include <sys/wait.h>

const char *throng_binary(void)
{
    const char *path = g_getenv("THRONG_BINARY");

    return kept(g_canonicalize_filename(path ? path : "build/throng", NULL));
}

char **environment_with(const char *const *variables)
{
    char **environment = g_get_environ();

    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

Ran run_program(const char *const *arguments, const char *const *variables)
{
    g_auto(GStrv) environment = environment_with(variables);
    g_autoptr(GError) cause = NULL;
    char *out = NULL;
    char *err = NULL;
    int status = 0;

    if (!g_spawn_sync(NULL, (char **)arguments, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                      &status, &cause))
        fail_test("%s", cause->message);
    return (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), kept(out), kept(err)};
}

Ran expect_exit(int status, Ran ran)
{
    if (ran.status != status)
        fail_test("the exit status is %d, not %d: %s%s", ran.status, status, ran.out, ran.err);
    return ran;
}

const char *spec_file(const json_t *spec)
{
    return write_file(scratch_folder(), "spec.json", dumped(spec));
}

const char *content_at(const char *path)
{
    char *text = NULL;

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return kept(text);
}

const char *content_of(const char *folder, const char *name)
{
    return content_at(text_of("%s/%s", folder, name));
}

double process_mebibytes(GPid pid, const char *field)
{
    const char *line = strstr(content_of(text_of("/proc/%d", pid), "status"), field);

    return line ? g_ascii_strtod(strchr(line, ':') + 1, NULL) / 1024 : 0;
}
