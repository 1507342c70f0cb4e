#include "jvm/capture.h"

#include "base/console.h"
#include "base/units.h"
#include "import/stopped_heap.h"
#include "jvm/agent_link.h"
#include "jvm/running_jvm.h"

#include <inttypes.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A dump spends 8 bytes on every reference and 25 on every header, so small objects cost most. */
static const double dump_bytes_per_heap_byte[LAYOUT_KINDS] = {
    [LAYOUT_WIDE] = 1.5, [LAYOUT_COMPRESSED] = 2, [LAYOUT_COMPACT] = 2.5};
/* Roughly, for the announcement alone. */
#define DUMP_BYTES_OF_CLASSES (4.0 * MIB)
#define DUMP_BYTES_PER_SECOND (300.0 * MIB)

struct capture {
    const struct capture_request *request;
    struct agent_link link;
    struct snapshot *snapshot;
    uint64_t last_pause; /* the agent's count at the latest that was saved */
    struct evac_error *error;
};

static const char *show_bytes(double bytes)
{
    return show_quantity(bytes, UNIT_BYTES);
}

static bool announce(const struct capture *capture, const struct agent_report *plan)
{
    double dump_bytes = DUMP_BYTES_OF_CLASSES +
                        (double)plan->heap_bytes * dump_bytes_per_heap_byte[plan->jvm.layout];
    const char *folder = capture->link.folder;
    fprintf(stderr,
            "The program will stand still for about %.1f seconds%s, and again if a pause proves "
            "unusable. The dump needs up to %s of disk, in %s.\n",
            0.1 + dump_bytes / DUMP_BYTES_PER_SECOND,
            capture->request->order.pauses > 1
                ? " at each pause, or until the last dump is converted"
                : "",
            show_bytes(dump_bytes), folder);
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0)
        return true;
    double free_bytes = (double)disk.f_bavail * (double)disk.f_frsize;
    return free_bytes >= dump_bytes ||
           FAIL(capture->error,
                "the disk is too full: the dump needs up to %s of space, and %s has %s; set "
                "TMPDIR to a folder with more",
                show_bytes(dump_bytes), folder, show_bytes(free_bytes));
}

static void say_waiting(const struct capture *capture, const struct agent_report *report)
{
    uint32_t after = capture->request->order.after;
    fputs("Waiting: ", stderr);
    if (report->young_pauses < after)
        fprintf(stderr, "%" PRIu64 " of %u young pauses have passed, and ", report->young_pauses,
                after);
    fprintf(stderr, "eden is %.0f%% full.\n", 100 * report->eden_share);
}

static void comment_on_pause(struct capture *capture, const struct agent_report *saved)
{
    size_t count = capture->snapshot->pauses.count;
    if (saved->was_idle)
        print_warning(format_text("the program hardly allocates, so this pause was taken with "
                                  "eden %.0f%% full, and may not be typical",
                                  100 * saved->eden_share));
    if (count > 0 && saved->young_pauses > capture->last_pause + 1)
        print_warning(format_text("%" PRIu64 " of the JVM's pauses are left out after pause %zu: "
                                  "they were mixed, failed, or came before eden was full",
                                  saved->young_pauses - capture->last_pause - 1, count));
    capture->last_pause = saved->young_pauses;
    fprintf(stderr, "Pause %zu of %u: the program stood still for %s.\n", count + 1,
            capture->request->order.pauses, show_quantity(saved->still_ns, UNIT_NS));
}

static bool convert_pause(struct capture *capture, struct snapshot_jvm jvm)
{
    const char *folder = capture->link.folder;
    struct stopped_heap files = {.dump = format_text("%s/" SAVED_DUMP, folder),
                                 .regions = format_text("%s/" SAVED_REGIONS, folder),
                                 .survivors = format_text("%s/" SAVED_SURVIVORS, folder),
                                 .log = format_text("%s/" SAVED_LOG, folder)};
    struct snapshot_pause pause = {0};
    exit_on_interrupt(true); /* a large dump takes minutes */
    bool is_read = !was_interrupted() && read_stopped_heap(&files, jvm, &pause, capture->error);
    exit_on_interrupt(false);
    unlink(files.dump);
    unlink(files.survivors);
    if (!is_read) {
        snapshot_pause_release(&pause);
        return false;
    }
    capture->snapshot->jvm = jvm;
    APPEND(capture->snapshot->pauses, pause);
    return true;
}

static enum exit_status fail_for_early_end(struct capture *capture)
{
    const struct capture_request *request = capture->request;
    size_t count = capture->snapshot->pauses.count;
    const char *text = "the program ended";
    if (!request->pid)
        append_text(&text, " ", "(%s)", await_program_end(&capture->link));
    if (count > 0)
        append_text(&text, " ", "after %zu of %u pauses", count, request->order.pauses);
    else
        append_text(&text, " ", "before a pause was captured");
    if (capture->link.program_status == 0)
        append_text(&text, "; ", "give it more work or a smaller eden (-Xmn), or lower --after");
    error_format(capture->error, "%s", text);
    return EXIT_FAILED;
}

static enum exit_status follow_agent(struct capture *capture)
{
    while (capture->snapshot->pauses.count < capture->request->order.pauses) {
        struct agent_report report;
        if (!receive_report(&capture->link, &report))
            return was_interrupted() ? EXIT_INTERRUPTED : fail_for_early_end(capture);
        switch (report.kind) {
        case REPORT_WAITING:
            say_waiting(capture, &report);
            continue;
        case REPORT_PLAN:
            if (!announce(capture, &report))
                return EXIT_FAILED;
            break;
        case REPORT_SAVED:
            comment_on_pause(capture, &report);
            if (!convert_pause(capture, report.jvm))
                return EXIT_FAILED;
            break;
        case REPORT_REFUSED:
        case REPORT_FAILED:
            *capture->error = report.error;
            return report.kind == REPORT_REFUSED ? EXIT_USAGE : EXIT_FAILED;
        }
        if (capture->snapshot->pauses.count < capture->request->order.pauses)
            let_agent_save(&capture->link);
    }
    return EXIT_DONE;
}

static enum exit_status connect_agent(struct capture *capture)
{
    const struct capture_request *request = capture->request;
    struct agent_link *link = &capture->link;
    struct evac_error *error = capture->error;
    const char *jcmd = request->pid ? check_running_jvm(request->pid, error) : NULL;
    if (request->pid && !jcmd)
        return EXIT_USAGE;
    if (!open_agent_link(link, error))
        return EXIT_FAILED;
    if (jcmd ? !load_agent(jcmd, request->pid, link->library, error)
             : !start_with_agent(link, request->command, error))
        return EXIT_USAGE;
    if (accept_agent(link, request->order))
        return EXIT_DONE;
    if (jcmd || link->channel > 0)
        return fail_for_early_end(capture);
    error_format(error,
                 "'%s' ended (%s) and started no JVM; capture needs a java command, of JDK "
                 "%d or later",
                 request->command->items[0], await_program_end(link), OLDEST_CAPTURED_JDK);
    return EXIT_USAGE;
}

enum exit_status capture_pauses(const struct capture_request *request, struct snapshot *snapshot,
                                struct evac_error *error)
{
    struct capture capture = {.request = request, .snapshot = snapshot, .error = error};
    catch_interrupts();
    enum exit_status status = connect_agent(&capture);
    if (status == EXIT_DONE)
        status = follow_agent(&capture);
    close_agent_link(&capture.link);
    if (!was_interrupted())
        return status;
    error_format(error, "interrupted");
    return EXIT_INTERRUPTED;
}
