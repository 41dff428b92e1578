#include "server/scheduler/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "server/worker/channel.h"

/* Given SIGTERM, a launcher ends its worker and frees the node; killed, it leaves that to a time-out. */
static const double LAUNCHER_GRACE_SECONDS = 0.5;

/* A group of its own keeps a terminal's Ctrl-C from the worker, and lets one signal end all it started. */
static int spawn(pid_t *pid, char *const *command, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    const int status = posix_spawnp(pid, command[0], &actions, &attributes, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return status;
}

bool process_start(Process *process, char *const *command, int *to, int *from, Error *err)
{
    int down[2] = {-1, -1};
    int up[2] = {-1, -1};

    *process = (Process){.is_launcher = strcmp(command[0], OWN_PROGRAM) != 0};

    const bool piped = pipe2(down, O_CLOEXEC) == 0 && pipe2(up, O_CLOEXEC) == 0;
    const int status = piped ? spawn(&process->pid, command, down[0], up[1]) : errno;
    close(down[0]);
    close(up[1]);
    if (status != 0) {
        close(down[1]);
        close(up[0]);
        return fail(err, ERROR_WORKER, "cannot start %s: %s", process->is_launcher ? command[0] : "a worker",
                    g_strerror(status));
    }
    *to = down[1];
    *from = up[0];
    fcntl(*to, F_SETPIPE_SZ, PIECE_BYTES);
    fcntl(*from, F_SETPIPE_SZ, PIECE_BYTES);
    return true;
}

/* It is left unreaped, so that its group's number cannot pass to a stranger before process_end(). */
bool process_exits_within(const Process *process, double seconds)
{
    const double deadline = clock_seconds() + seconds;

    for (;;) {
        siginfo_t exit = {0};

        if (waitid(P_PID, (id_t)process->pid, &exit, WEXITED | WNOHANG | WNOWAIT) != 0 || exit.si_pid)
            return true;
        if (clock_seconds() > deadline)
            return false;
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
}

int process_end(Process *process)
{
    int status = 0;

    if (process->pid <= 0)
        return status;
    if (process->is_launcher) {
        kill(-process->pid, SIGTERM);
        process_exits_within(process, LAUNCHER_GRACE_SECONDS);
    }
    kill(-process->pid, SIGKILL);
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    process->pid = 0;
    return status;
}
