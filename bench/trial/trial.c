#include "trial/trial.h"

#include "base/process.h"
#include "host/callgrind/client_request.h"
#include "model/core_choice.h"
#include "results/trial_messages.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>

void trial_begin_interval(struct trial *trial, bool is_sample)
{
    counters_start(trial->counters);
    if (is_sample)
        profiler_resume(&trial->profiler);
    trial->is_counting = is_sample && has_param(trial->params, &instrument_parameter);
    if (trial->is_counting) {
        callgrind_request(CALLGRIND_START);
        callgrind_request(CALLGRIND_ZERO);
    }
}

void trial_end_interval(struct trial *trial)
{
    if (trial->is_counting) {
        callgrind_request(CALLGRIND_DUMP);
        callgrind_request(CALLGRIND_STOP);
    }
    profiler_suspend(&trial->profiler);
    counters_stop(trial->counters);
}

struct sample trial_new_sample(const struct trial *trial)
{
    struct sample sample = {.fork = trial->fork};
    sample_add_counters(&sample, trial->counters, trial->pool->size);
    return sample;
}

struct sample *trial_add_sample(struct trial *trial)
{
    APPEND(trial->measured->samples, trial_new_sample(trial));
    return latest_sample(trial);
}

struct sample *latest_sample(const struct trial *trial)
{
    const struct samples *samples = &trial->measured->samples;
    return samples->count > 0 ? &samples->items[samples->count - 1] : NULL;
}

void trial_warn(struct trial *trial, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_warning(trial->reply, trial->measured,
                   (struct warning){key, format_text_list(format, arguments)});
    va_end(arguments);
}

static bool check_pinning(struct trial *trial, struct evac_error *error)
{
    int cause = trial->pool->pin_errno;
    /* The serial phases run on this thread. It shares a CPU with worker 0, which sleeps then. */
    if (cause == 0)
        cause = topology_pin_thread(trial->topology, trial->pool->workers[0].place->cpu);
    const char *why =
        trial->topology->is_this_machine ? strerror(cause) : "the topology is made up";
    if (cause != 0 && has_param(trial->given, &placement_parameter))
        return FAIL(error, "--placement: cannot pin the workers: %s", why);
    if (cause != 0 && trial->topology->is_this_machine &&
        has_param(trial->params, &cores_parameter))
        return FAIL(error, "--cores: cannot pin the workers: %s", why);
    if (cause != 0 && trial->topology->is_this_machine)
        trial_warn(trial, "unpinned", "the kernel refused to pin the workers (%s)", why);

    for (unsigned i = 0; i < trial->pool->size; i++) {
        const struct pool_worker *worker = &trial->pool->workers[i];
        APPEND(trial->measured->workers,
               {(int)worker->actual_cpu, (int)worker->actual_node, worker->pin_errno == 0});
    }
    return true;
}

static bool run_trial(struct trial *trial, const struct benchmark *benchmark, const char *profile,
                      struct evac_error *error)
{
    if (!benchmark || !benchmark->measure)
        return FAIL(error, "%s is for evacbench's own use", TRIAL_COMMAND);
    if (!(trial->whole_topology = topology_load(error)))
        return false;
    const char *cores = param_text(trial->params, &cores_parameter);
    if (!(trial->topology = topology_with_cores(trial->whole_topology, cores)))
        return FAIL(error, "--cores: this process may no longer use any %s core", cores);
    /* A woken thread then does not preempt the one that woke it, so both wait alike each time. */
    if (has_param(trial->params, &instrument_parameter))
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    trial->pool = pool_create(trial->topology, placement_of(trial->params),
                              (unsigned)param_count(trial->params, &workers_parameter), error);
    /* perf must find the workers there, and must not inherit this thread's pinning. */
    if (!trial->pool || (profile && !profiler_attach(&trial->profiler, profile, error)) ||
        !check_pinning(trial, error))
        return false;
    trial->counters = counters_open(trial->pool, hardware_events);
    bool done = benchmark->measure(trial, error);
    if (counters_unavailable(trial->counters))
        trial->measured->counters_unavailable = counters_unavailable(trial->counters);
    counters_close(trial->counters);
    return done;
}

/* All that was written to the scratch file. Free it. NULL if some of it is lost. */
static char *read_back(FILE *file, struct evac_error *error)
{
    if (!flush_scratch_file(file, error))
        return NULL;
    size_t length = (size_t)ftell(file);
    char *text = allocate(length + 1, 1);
    rewind(file);
    require_memory(fread(text, 1, length, file) == length);
    return text;
}

enum exit_status trial_main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* never outlive the run, holding its memory */
    prctl(PR_SET_NAME, "evacbench");  /* not a number, after the link that it was started by */
    struct trial_request request;
    trial_request_read(stdin, &request); /* an unreadable one has no benchmark, and is refused */
    AUTO_RELEASE(trial_reply_release) struct trial_reply reply = {0};
    AUTO_CLOSE FILE *log = request.log ? open_scratch_file() : NULL;
    bool logs_decisions = same_text(request.log, "decisions");
    struct trial trial = {
        .params = &request.params,
        .given = &request.given,
        .fork = (unsigned)request.fork,
        .samples = (unsigned)request.samples,
        .folder = request.folder,
        .log = logs_decisions ? NULL : log,
        .decisions = logs_decisions ? log : NULL,
        .measured = &reply.measured,
        .reply = &reply.result,
    };

    struct evac_error error;
    AUTO_FREE char *log_text = NULL;
    bool done = run_trial(&trial, request.benchmark, request.profile, &error);
    struct evac_error later;
    done = profiler_detach(&trial.profiler, done ? &error : &later) && done;
    if (done && log)
        done = (log_text = read_back(log, &error)) != NULL;
    reply.log = log_text;
    reply.error = done ? NULL : error.message;
    reply.measured.verified = answer_of(done); /* measure() fails if any of its checks does */
    if (!trial_reply_write(stdout, &reply)) {
        perror("evacbench: cannot hand over a fork's samples");
        done = false;
    }
    pool_destroy(trial.pool);
    topology_destroy(trial.whole_topology);
    return done ? EXIT_DONE : EXIT_FAILED;
}
