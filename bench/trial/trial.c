#include "trial/trial.h"

#include "platform/pool.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

json_t *trial_new_sample(const struct trial *trial)
{
    json_t *sample = json_pack("{si}", "fork", (int)trial->fork);
    counters_to_sample(trial->counters, sample);
    return sample;
}

json_t *trial_add_sample(struct trial *trial)
{
    json_t *sample = trial_new_sample(trial);
    json_array_append_new(array_member(trial->reply, "samples"), sample);
    return sample;
}

json_t *latest_sample(const struct trial *trial)
{
    return json_array_get(samples_of(trial->reply), json_array_size(samples_of(trial->reply)) - 1);
}

void trial_warn(struct trial *trial, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(object_member(trial->reply, "warnings"), key,
                        json_vsprintf(format, arguments));
    va_end(arguments);
}

static bool check_pinning(struct trial *trial, struct evac_error *error)
{
    int cause = trial->pool->pin_errno;
    /* The serial phases need a known place too, and worker 0 sleeps through them. */
    if (cause == 0)
        cause = topology_pin_thread(trial->topology, trial->pool->workers[0].place->cpu);
    const char *why =
        trial->topology->is_this_machine ? strerror(cause) : "the topology is made up";
    if (cause != 0 && json_object_get(trial->given, "placement"))
        return FAIL(error, "--placement: cannot pin the workers: %s", why);
    if (cause != 0 && trial->topology->is_this_machine)
        trial_warn(trial, "unpinned", "the kernel refused to pin the workers (%s)", why);

    json_t *workers = array_member(trial->reply, "workers");
    for (unsigned i = 0; i < trial->pool->size; i++) {
        const struct pool_worker *worker = &trial->pool->workers[i];
        json_array_append_new(workers, json_pack("{si si sb}", "cpu", (int)worker->actual_cpu,
                                                 "node", (int)worker->actual_node, "pinned",
                                                 worker->pin_errno == 0));
    }
    return true;
}

static bool run_trial(struct trial *trial, const struct benchmark *benchmark,
                      struct evac_error *error)
{
    if (!benchmark || !benchmark->measure)
        return FAIL(error, "%s is for evacbench's own use", TRIAL_COMMAND);
    if (!(trial->topology = topology_load(error)))
        return false;
    trial->pool = pool_create(trial->topology, placement_of(trial->params),
                              (unsigned)get_count(trial->params, "workers"), error);
    if (!trial->pool || !check_pinning(trial, error))
        return false;
    trial->counters = counters_open(trial->pool, hardware_events);
    bool done = benchmark->measure(trial, error);
    if (counters_unavailable(trial->counters))
        set_text(trial->reply, "counters_unavailable", counters_unavailable(trial->counters));
    counters_close(trial->counters);
    return done;
}

struct text_buffer {
    char *text;
    size_t length;
    size_t capacity;
};

/* Not open_memstream(), which drops text in silence when memory runs out. */
static ssize_t add_to_buffer(void *context, const char *text, size_t length)
{
    struct text_buffer *buffer = context;
    if (buffer->length + length >= buffer->capacity) {
        size_t capacity = 2 * (buffer->length + length + 1);
        char *grown = realloc(buffer->text, capacity); /* no exit here: exit() flushes streams */
        if (!grown)
            return 0;
        buffer->text = grown;
        buffer->capacity = capacity;
    }
    memcpy(buffer->text + buffer->length, text, length);
    buffer->length += length;
    buffer->text[buffer->length] = '\0';
    return (ssize_t)length;
}

static FILE *open_buffer(struct text_buffer *buffer)
{
    FILE *file = fopencookie(buffer, "w", (cookie_io_functions_t){.write = add_to_buffer});
    require_memory(file != NULL);
    return file;
}

enum exit_status trial_main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* never outlive the run, holding its memory */
    json_t *request = json_loadf(stdin, 0, NULL);
    struct trial trial = {
        .params = params_of(request),
        .given = json_object_get(request, "given"),
        .fork = (unsigned)get_count(request, "fork"),
        .samples = (unsigned)get_count(request, "samples"),
        .folder = get_text(request, "folder"),
        .reply = json_object(),
    };
    struct text_buffer log = {0};
    FILE *file = get_text(request, "log") ? open_buffer(&log) : NULL;
    *(same_text(get_text(request, "log"), "decisions") ? &trial.decisions : &trial.log) = file;

    struct evac_error error;
    bool done = run_trial(&trial, benchmark_of(request), &error);
    if (file) {
        require_memory(!ferror(file) && fclose(file) == 0);
        set_text(trial.reply, "log", or_empty(log.text));
    }
    free(log.text);
    if (!done)
        set_text(trial.reply, "error", error.message);
    if (json_dumpf(trial.reply, stdout, JSON_COMPACT) != 0 || fflush(stdout) != 0) {
        perror("evacbench: cannot hand over a fork's samples");
        done = false;
    }

    pool_destroy(trial.pool);
    topology_destroy(trial.topology);
    json_decref(trial.reply);
    json_decref(request);
    return done ? EXIT_DONE : EXIT_FAILED;
}
