/* Builds a tree, evacuates it and prints the cost.
 *     cc embed.c $(pkg-config --cflags --libs evac) */
#include <evac/evac.h>
#include <stdio.h>

int main(void)
{
    enum { NODES = 1 << 20 };
    static struct evac_object *nodes[NODES];
    struct evac_error error;
    struct evac_heap *heap = evac_create("tuned", 128 << 20, 0, &error);
    if (!heap) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    /* Nothing moves before the pause, so plain pointers will do until then. */
    int node = evac_define_class(heap, 2, 0);
    for (unsigned i = 0; i < NODES; i++) {
        nodes[i] = evac_new(heap, node);
        if (i > 0)
            evac_store(heap, nodes[(i - 1) / 2], (i - 1) % 2, nodes[i]);
    }
    long root = evac_add_root(heap, nodes[0]);

    bool paused = evac_pause(heap, &error);
    if (paused) {
        uint64_t objects, pause_ns;
        evac_metric(heap, "copied_objects", &objects);
        evac_metric(heap, "pause_ns", &pause_ns);
        printf("copied %llu objects in %.1f ms; the root moved from %p to %p\n",
               (unsigned long long)objects, (double)pause_ns / 1e6, (void *)nodes[0],
               (void *)evac_root(heap, root));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    evac_destroy(heap);
    return paused ? 0 : 1;
}
