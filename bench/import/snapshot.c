#include "import/snapshot.h"

#include <stdlib.h>

void snapshot_pause_release(struct snapshot_pause *pause)
{
    free(pause->classes.items);
    free(pause->regions.items);
    free(pause->objects.items);
    free(pause->references.items);
    free(pause->roots.items);
    *pause = (struct snapshot_pause){0};
}

void snapshot_release(struct snapshot *snapshot)
{
    FOR_EACH (pause, snapshot->pauses)
        snapshot_pause_release(pause);
    free(snapshot->pauses.items);
    *snapshot = (struct snapshot){0};
}
