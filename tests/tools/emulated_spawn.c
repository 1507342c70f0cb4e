/*
 * Preloaded under qemu-user, to make posix_spawnp() behave as it does on a real machine. Without
 * binfmt_misc the kernel cannot run /proc/self/fd/N, so the script that EVAC_LAUNCHER names is
 * started instead. And QEMU turns vfork into fork, which loses the news that a program is missing.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The host's programs, such as gnuplot, cannot load this library. */
__attribute__((constructor)) static void hide_from_children(void)
{
    unsetenv("LD_PRELOAD");
}

static bool exists(const char *program)
{
    const char *folder = getenv("PATH");
    if (strchr(program, '/') || !folder)
        return access(program, F_OK) == 0;
    for (;; folder++) {
        char path[PATH_MAX];
        int length = (int)strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", program);
        if (access(path, F_OK) == 0)
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    __typeof__(posix_spawnp) *spawn = dlsym(RTLD_NEXT, "posix_spawnp");
    const char *launcher = getenv("EVAC_LAUNCHER");
    if (launcher && strncmp(file, "/proc/self/", strlen("/proc/self/")) == 0)
        file = launcher;
    return exists(file) ? spawn(pid, file, actions, attrp, argv, envp) : ENOENT;
}
