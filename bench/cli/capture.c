/* The `capture` command. */
#include "cli/arguments.h"

#include "base/output.h"
#include "import/snapshot_file.h"
#include "jvm/capture.h"

#include <limits.h>

enum { MOST_PAUSES = 1000 };

/* Leaves `number` as it is if the option was not given. */
static bool read_number(const struct arguments *arguments, enum option_id option, uint32_t least,
                        uint32_t most, uint32_t *number, struct evac_error *error)
{
    const char *text = arguments->options[option];
    if (!text)
        return true;
    unsigned long long value = strtoull(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")] || value < least || value > most)
        return FAIL(error, "--%s takes a whole number from %u to %u, not '%s'",
                    command_options[option].name, least, most, text);
    *number = (uint32_t)value;
    return true;
}

static bool read_request(const struct arguments *arguments, struct capture_request *request,
                         struct evac_error *error)
{
    uint32_t pid = 0;
    *request = (struct capture_request){.command = &arguments->operands, .order.pauses = 1};
    if (!read_number(arguments, OPTION_PID, 1, INT_MAX, &pid, error) ||
        !read_number(arguments, OPTION_AFTER, 0, INT_MAX, &request->order.after, error) ||
        !read_number(arguments, OPTION_PAUSES, 1, MOST_PAUSES, &request->order.pauses, error))
        return false;
    request->pid = (pid_t)pid;
    if ((pid != 0) == (arguments->operands.count > 0))
        return FAIL(error, "capture needs either --pid PID or -- java ARGUMENT...");
    const char *output = arguments->options[OPTION_OUTPUT];
    if (!output)
        return FAIL(error, "capture needs -o FILE, for the snapshot");
    if (is_standard_output(output))
        return FAIL(error, "capture cannot write to standard output, which the program shares");
    return check_output_is_no_operand(arguments, error) && check_writable(output, error);
}

static void print_summary(const struct snapshot *snapshot, const char *path)
{
    struct layout layout = {.kind = snapshot->jvm.layout};
    double objects = 0, live_bytes = 0, copied_bytes = 0, pause_ns = 0;
    FOR_EACH (pause, snapshot->pauses) {
        const struct snapshot_object *object = pause->objects.items;
        FOR_EACH (region, pause->regions) {
            for (uint32_t i = 0; i < region->object_count; i++, object++) {
                if (snapshot_region_is_young(region)) {
                    objects++;
                    live_bytes += (double)snapshot_object_bytes(layout, pause, object);
                }
            }
        }
        copied_bytes += pause->jvm.copied_bytes;
        pause_ns += pause->jvm.pause_ns;
    }
    size_t count = snapshot->pauses.count;
    if (!strpbrk(path, "/.")) /* which could be taken for a program of the corpus */
        path = format_text("./%s", path);
    printf("Captured %zu pause%s of JDK %u: %.0f live young objects of %s. The JVM copied %s in "
           "%s.\nRun it with: evacbench run programs --snapshot %s\n",
           count, count == 1 ? "" : "s", snapshot->jvm.jdk, objects,
           show_quantity(live_bytes, UNIT_BYTES), show_quantity(copied_bytes, UNIT_BYTES),
           show_quantity(pause_ns, UNIT_NS), quote_for_shell(path));
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    struct capture_request request;
    if (!read_request(arguments, &request, error))
        return EXIT_USAGE;
    AUTO_RELEASE(snapshot_release) struct snapshot snapshot = {0};
    enum exit_status status = capture_pauses(&request, &snapshot, error);
    if (snapshot.pauses.count == 0)
        return status;
    const char *output = arguments->options[OPTION_OUTPUT];
    if (!write_snapshot(output, &snapshot, error))
        return EXIT_FAILED;
    print_summary(&snapshot, output);
    return status;
}

const struct command capture_command = {
    .name = "capture",
    .summary = "save young pauses of a real JVM as a snapshot, for 'run programs'",
    .operands = "-o FILE (--pid PID | -- java ARGUMENT...)",
    .details =
        "Stops a program on JDK 17 to 25 with G1 just before a young pause, dumps its heap, and\n"
        "lets the pause run. The snapshot has the heap's structure and what that pause did, but\n"
        "no name, string or field value. The dump is kept private in $TMPDIR, and removed.\n"
        "A program that capture starts is ended after the last pause; one that --pid names goes\n"
        "on. Options come before the --.\n",
    .examples = "  evacbench capture -o app.snapshot --after 20 -- java -XX:+UseG1GC -jar app.jar\n"
                "  evacbench capture -o series.snapshot --pauses 30 --pid 4242\n"
                "  evacbench run programs --snapshot app.snapshot --workers 1,2\n",
    .options = OPTIONS(OPTION_OUTPUT, OPTION_PID, OPTION_AFTER, OPTION_PAUSES),
    .run = run,
};
