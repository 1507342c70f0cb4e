/* Writes a made-up snapshot, for tests of the command line. */
#include "import/snapshot_file.h"
#include "model/common_parameters.h"
#include "support/made_up_snapshot.h"

int main(int argc, char **argv)
{
    size_t layout = argc >= 5 ? choice_index(layout_parameter.choices, argv[2]) : SIZE_MAX;
    if (layout == SIZE_MAX) {
        fputs("Usage: make-up-snapshot FILE LAYOUT OBJECTS PAUSES [untimed]\n", stderr);
        return 2;
    }
    struct snapshot snapshot = make_up_snapshot((struct snapshot_recipe){
        .seed = 1,
        .layout = (enum layout_kind)layout,
        .objects = strtoul(argv[3], NULL, 10),
        .pauses = strtoul(argv[4], NULL, 10),
    });
    FOR_EACH (pause, snapshot.pauses)
        if (same_text(argv[5], "untimed"))
            pause->jvm.pause_ns = pause->jvm.object_copy_ns = NAN;
    struct evac_error error;
    bool is_written = write_snapshot(argv[1], &snapshot, &error);
    if (!is_written)
        fprintf(stderr, "%s\n", error.message);
    snapshot_release(&snapshot);
    return is_written ? 0 : 1;
}
