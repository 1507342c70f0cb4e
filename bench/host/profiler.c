#include "host/profiler.h"

#include "base/process.h"
#include "host/machine.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUOTED_BYTES = 500 };

/* A prime, so that sampling does not keep step with the work. */
#define SAMPLES_PER_SECOND "9973"

static void send_command(struct profiler *profiler, const char *line)
{
    if (!profiler->perf || profiler->has_failed)
        return;
    char answer[16];
    ssize_t length = (ssize_t)strlen(line);
    profiler->has_failed = send(profiler->control, line, (size_t)length, MSG_NOSIGNAL) != length ||
                           TEMP_FAILURE_RETRY(read(profiler->control, answer, sizeof answer)) <= 0;
}

void profiler_resume(struct profiler *profiler)
{
    send_command(profiler, "enable\n");
    profiler->is_sampling = true;
}

void profiler_suspend(struct profiler *profiler)
{
    if (profiler->is_sampling)
        send_command(profiler, "disable\n");
    profiler->is_sampling = false;
}

static bool fail_with_messages(FILE *messages, struct evac_error *error)
{
    rewind(messages);
    const char *said = read_excerpt(messages, QUOTED_BYTES);
    if (!strcasestr(said, "permission") && !strstr(said, "perf_event_paranoid") &&
        !strstr(said, "not permitted"))
        return FAIL(error, "--profile: perf failed (it must be 5.12 or later), and said:\n%s",
                    said);
    return FAIL(error,
                "--profile: perf is not allowed to sample here. kernel.perf_event_paranoid is %s, "
                "and must be 2 or less; a container also needs CAP_PERFMON. perf said:\n%s",
                or_empty(read_first_line("/proc/sys/kernel/perf_event_paranoid")), said);
}

bool profiler_detach(struct profiler *profiler, struct evac_error *error)
{
    if (!profiler->perf)
        return true;
    send_command(profiler, "stop\n");
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(profiler->perf, &status, 0));
    close(profiler->control);
    bool done =
        (!profiler->has_failed && status == 0) || fail_with_messages(profiler->messages, error);
    fclose(profiler->messages);
    *profiler = (struct profiler){0};
    return done;
}

/* perf gets the other end of the control socket as its standard input. */
bool profiler_attach(struct profiler *profiler, const char *data_path, struct evac_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "--profile: cannot make a socket for perf: %s", strerror(errno));
    FILE *messages = open_scratch_file();
    struct child perf = {
        .program = "perf",
        .arguments =
            (const char *[]){"perf", "record", "--delay=-1", "--control=fd:0,0", "--no-bpf-event",
                             "--freq", SAMPLES_PER_SECOND, format_text("--pid=%d", (int)getpid()),
                             format_text("--output=%s", data_path), NULL},
        .input = open_descriptor(ends[1], "r"),
        .output = messages,
        .errors = messages,
    };
    require_memory(perf.input != NULL);
    pid_t pid = 0;
    enum child_outcome outcome = start_child(&perf, &pid, error);
    fclose(perf.input);
    if (outcome == CHILD_NOT_FOUND)
        error_format(error, "--profile needs perf, which is not in PATH (Debian: linux-perf; "
                            "Ubuntu: linux-tools-generic)");
    if (outcome != CHILD_SUCCEEDED) {
        close(ends[0]);
        fclose(messages);
        return false;
    }
    *profiler = (struct profiler){.perf = pid, .control = ends[0], .messages = messages};
    send_command(profiler, "ping\n");
    return !profiler->has_failed || profiler_detach(profiler, error);
}

/* A line is "PERIOD ADDRESS FUNCTION (OBJECT)". */
static void add_sample(struct profile *profile, char *line)
{
    char *name, *object = strstr(line, " ("), *end = strrchr(line, ')');
    double period = strtod(line, &name);
    if (name == line || !object || !end)
        return;
    *object = *end = '\0';
    (void)strtoull(name, &name, 16);
    struct profiled_function key = {trim_spaces(name), keep_text(basename(object + 2)), 0, 0};
    size_t i = 0;
    while (i < profile->count && !(same_text(profile->items[i].name, key.name) &&
                                   same_text(profile->items[i].object, key.object)))
        i++;
    if (i == profile->count)
        APPEND(*profile, key);
    profile->items[i].samples++;
    profile->items[i].events += period;
    profile->samples++;
    profile->events += period;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct profiled_function *a = left, *b = right;
    return a->events != b->events ? (a->events < b->events) - (a->events > b->events)
                                  : strcmp(a->name, b->name);
}

bool profile_add_data(struct profile *profile, const char *data_path, struct evac_error *error)
{
    AUTO_CLOSE FILE *samples = open_scratch_file();
    AUTO_CLOSE FILE *messages = open_scratch_file();
    struct child perf = {
        .program = "perf",
        .arguments =
            (const char *[]){"perf", "script", "--hide-call-graph", "--fields=period,ip,sym,dso",
                             format_text("--input=%s", data_path), NULL},
        .output = samples,
        .errors = messages,
    };
    if (run_child(&perf, error) != CHILD_SUCCEEDED)
        return FAIL(error, "--profile: perf cannot read %s: %s\n%s", data_path, error->message,
                    read_excerpt(messages, QUOTED_BYTES));
    for (char line[8192]; fgets(line, sizeof line, samples);)
        add_sample(profile, line);
    if (profile->count > 0)
        qsort(profile->items, profile->count, sizeof *profile->items, heaviest_first);
    return true;
}
