/*
 * The JVMTI agent of `capture`: a shared object that runs in the JVM. Its own thread does all the
 * work, so that the program goes on whatever becomes of evacbench. Each capture loads a fresh copy.
 */
#include "jvm/agent/critical_regions.h"
#include "jvm/agent/eden_watch.h"
#include "jvm/agent/protocol.h"
#include "jvm/agent/saving.h"
#include "jvm/agent/suspension.h"
#include "jvm/agent/waiting.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
EXPORTED int Agent_OnLoad(struct java_vm *java_vm, char *options, void *reserved);
EXPORTED int Agent_OnAttach(struct java_vm *java_vm, char *options, void *reserved);

#define LOOK_SECONDS 0.1
#define REPORT_SECONDS 10.0
/* A program is idle if eden would take longer than this to fill. */
#define IDLE_SECONDS 600.0

enum {
    MOST_SPOILT_PAUSES = 20,
    /* How long a program that is not ours stands still for the last dump to be converted. */
    LONGEST_CONVERSION_MS = 30000,
    NO_LIMIT = -1,
};

static char folder_path[PATH_MAX];
static int folder = -1, channel = -1;
static bool owns_program; /* capture started it */
static struct agent_order order;
static struct agent_report report;
static uint64_t pauses_before_agent;
static bool may_save;
static sem_t is_watching;

static bool send_report(enum report_kind kind)
{
    report.kind = kind;
    return send(channel, &report, sizeof report, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

/* Only if evacbench has read all the others: if it is stopped, these must not fill the socket. */
static void report_waiting(void)
{
    int unread_bytes = 0;
    if (ioctl(channel, TIOCOUTQ, &unread_bytes) == 0 && unread_bytes == 0)
        send_report(REPORT_WAITING);
}

/* Waits that long for leave to save a pause. False if evacbench has gone. */
static bool listen_for(int milliseconds)
{
    struct pollfd wanted = {.fd = channel, .events = POLLIN};
    int ready;
    do
        ready = poll(&wanted, 1, may_save ? 0 : milliseconds);
    while (ready < 0 && errno == EINTR);
    if (ready == 0)
        return true;
    char leave;
    may_save = recv(channel, &leave, 1, 0) == 1;
    return may_save;
}

static void look_at_heap(struct jni *jni)
{
    struct heap_usage usage = {0};
    report.young_pauses = young_pause_count(jni) - pauses_before_agent;
    if (read_heap_usage(jni, &usage)) {
        report.heap_bytes = usage.retained_bytes + usage.eden_capacity;
        report.eden_share = (double)usage.eden_bytes / (double)usage.eden_capacity;
    }
}

/* Until eden is full, or will not be. False if evacbench has gone. */
static bool await_pause(struct jni *jni)
{
    static bool has_planned;
    struct agent_report earlier = report;
    double earlier_seconds = 0;
    for (bool is_full = false;; is_full = await_full_eden(jni, LOOK_SECONDS)) {
        look_at_heap(jni);
        if (!has_planned && report.young_pauses >= order.after)
            has_planned = send_report(REPORT_PLAN);
        if (!listen_for(0))
            return false;
        report.was_idle = false;
        if (is_full)
            return true;
        if (monotonic_seconds() < earlier_seconds + REPORT_SECONDS)
            continue;
        if (earlier_seconds > 0) {
            double growth = (report.eden_share - earlier.eden_share) / REPORT_SECONDS;
            report.was_idle = has_planned && report.young_pauses == earlier.young_pauses &&
                              growth * IDLE_SECONDS < 1 - report.eden_share;
            if (report.was_idle)
                return true;
            report_waiting();
        }
        earlier = report;
        earlier_seconds = monotonic_seconds();
    }
}

/* Leaves the program suspended. If evacbench has gone, it fails with no error. */
static enum saving take_pause(struct jni *jni)
{
    if (!await_pause(jni))
        return SAVING_FAILED;
    double start = monotonic_seconds();
    close_critical_regions();
    bool is_suspended = suspend_program(jni, &report.error);
    reopen_critical_regions();
    stop_eden_watch();
    begin_long_step();
    if (!is_suspended || !listen_for(LONGEST_CONVERSION_MS))
        return SAVING_FAILED;
    if (!may_save) {
        resume_program(jni);
        error_format(&report.error, "the last dump was still being converted");
        return listen_for(NO_LIMIT) ? SAVING_SPOILT : SAVING_FAILED;
    }
    /* Keeps the folder's guard off: a JVM that loses its dump complains on the program's output. */
    flock(folder, LOCK_EX);
    enum saving saving =
        listen_for(0) ? save_stopped_heap(jni, folder, &report.error) : SAVING_FAILED;
    flock(folder, LOCK_UN);
    begin_long_step();
    report.young_pauses = young_pause_count(jni) - pauses_before_agent;
    report.still_ns = (monotonic_seconds() - start) * 1e9;
    return saving;
}

static bool take_pauses(struct jni *jni)
{
    for (uint32_t saved = 0, spoilt = 0; saved < order.pauses;) {
        enum saving saving = take_pause(jni);
        if (saving == SAVING_FAILED)
            return false;
        if (saving == SAVING_SPOILT && ++spoilt == MOST_SPOILT_PAUSES) {
            struct evac_error last = report.error;
            return FAIL(&report.error,
                        "none of %d pauses in a row could be used; the last time, %s",
                        MOST_SPOILT_PAUSES, last.message);
        }
        if (saving == SAVING_DONE) {
            saved++;
            spoilt = 0;
            may_save = false;
            if (!send_report(REPORT_SAVED) || (owns_program && !listen_for(NO_LIMIT)))
                return false;
        }
        if (saved < order.pauses)
            start_eden_watch(young_pause_count(jni));
        resume_program(jni);
    }
    return true;
}

static void remove_folder(void)
{
    DIR *entries = fdopendir(folder);
    for (struct dirent *entry; entries && (entry = readdir(entries));)
        unlinkat(folder, entry->d_name, 0);
    if (entries)
        closedir(entries);
    rmdir(folder_path);
}

/* The folder is evacbench's to read until it closes the socket. */
static void leave(void)
{
    for (may_save = false; listen_for(NO_LIMIT);)
        may_save = false;
    remove_folder();
    close(channel);
}

static void capture(struct jni *jni)
{
    while (recv(channel, &order, sizeof order, 0) < 0 && errno == EINTR)
        continue; /* if evacbench has gone, the order stays one of no pauses */
    bool is_usable =
        open_hotspot(jni, &report.jvm, &report.error) && open_suspension(jni, &report.error);
    if (is_usable) {
        pauses_before_agent = owns_program ? 0 : young_pause_count(jni);
        if (report.jvm.jdk < FIRST_JDK_WITHOUT_GC_LOCKER)
            start_counting_critical_regions();
        open_eden_watch(report.jvm.region_bytes);
        start_eden_watch(pauses_before_agent + order.after);
        sem_post(&is_watching);
    }
    if (!is_usable || !take_pauses(jni))
        send_report(is_usable ? REPORT_FAILED : REPORT_REFUSED);
    if (owns_program) {
        leave();
        halt_jvm();
    }
    close_eden_watch();
    resume_program(jni);
    close_suspension();
    stop_counting_critical_regions();
}

static void *run_agent(void *unused)
{
    struct jni *jni = attach_thread("evac-capture", "evacbench capture");
    if (jni) {
        capture(jni);
        DisposeEnvironment(jvmti);
        DetachCurrentThread(vm);
    } else {
        error_format(&report.error, "the JVM cannot start another thread");
        send_report(REPORT_FAILED);
        sem_post(&is_watching);
    }
    leave();
    return unused;
}

static bool start_agent_thread(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, run_agent, NULL) == 0 && pthread_detach(thread) == 0;
}

/* The scratch folder is the one that this library is in. */
static bool connect_to_evacbench(struct java_vm *java_vm)
{
    vm = java_vm;
    sem_init(&is_watching, 0, 0);
    Dl_info library;
    if (!dladdr(&order, &library))
        return false;
    snprintf(folder_path, sizeof folder_path, "%.*s",
             (int)(strlen(library.dli_fname) - strlen("/" AGENT_LIBRARY)), library.dli_fname);
    folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    channel = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = agent_address(folder);
    if (connect(channel, (struct sockaddr *)&address, sizeof address) == 0 &&
        GetEnv(vm, &jvmti, JVMTI_VERSION) == 0)
        return true;
    close(folder);
    close(channel);
    return false;
}

/* main() waits, so that not even the first pause is missed. */
static void on_vm_init(void)
{
    if (!start_agent_thread())
        halt_jvm();
    while (sem_wait(&is_watching) != 0 && errno == EINTR)
        continue;
}

int Agent_OnLoad(struct java_vm *java_vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    owns_program = true;
    return connect_to_evacbench(java_vm) && set_callback(EVENT_VM_INIT, on_vm_init) ? 0 : -1;
}

int Agent_OnAttach(struct java_vm *java_vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    return connect_to_evacbench(java_vm) && start_agent_thread() ? 0 : -1;
}
