/*
 * libevac: a region-based heap and the parallel pause that evacuates it.
 *
 * One thread at a time may use a heap. Objects move in evac_pause() and nowhere else, so an object
 * pointer is good until the next pause; keep what must last in a root.
 *
 * A call with a bad argument changes nothing and returns its error value: NULL, -1 or false. Bad
 * arguments are a NULL heap, name, holder or `value`, an unknown class or root, an index past the
 * object's references, and an object outside the heap's used space. Not every stale pointer can be
 * detected. `error` may be NULL, if the message is not wanted.
 *
 * A heap's worker threads do not survive fork(). In the child, evac_pause() on an inherited heap
 * fails. The child may read that heap or destroy it, and the parent's is not affected.
 */
#ifndef EVAC_EVAC_H
#define EVAC_EVAC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EVAC_API __attribute__((visibility("default")))

struct evac_heap;
struct evac_object;

/* Filled in by a call that fails. */
struct evac_error {
    char message[1024];
};

/* `engine` is a name such as "g1" or "tuned". Zero workers means one for each allowed CPU.
 * The heap is from 1 MiB to 1 TiB, and all of it becomes resident, so it must fit in memory. */
EVAC_API struct evac_heap *evac_create(const char *engine, size_t heap_bytes, unsigned workers,
                                       struct evac_error *error);

/* The object layouts of 64-bit HotSpot. */
enum evac_layout {
    EVAC_LAYOUT_WIDE,       /* 8-byte references and 12-byte headers, as evac_create() has */
    EVAC_LAYOUT_COMPRESSED, /* 4-byte references and 12-byte headers */
    EVAC_LAYOUT_COMPACT     /* 4-byte references and 8-byte headers */
};

/* As evac_create(). A heap with 4-byte references must be smaller than 32 GiB, and its references
 * are read with evac_heap_load(). */
EVAC_API struct evac_heap *evac_create_with_layout(const char *engine, enum evac_layout layout,
                                                   size_t heap_bytes, unsigned workers,
                                                   struct evac_error *error);
EVAC_API void evac_destroy(struct evac_heap *heap);

/* An instance holds its references, then its payload. Returns the class, or -1. A compact
 * header has room for 4194298 of these classes. */
EVAC_API int evac_define_class(struct evac_heap *heap, uint32_t references, uint32_t payload_bytes);

/* New objects are zeroed. These never pause: if the heap is full they return NULL. Call
 * evac_pause() and try once more; a second NULL means that the live objects leave no room. */
EVAC_API struct evac_object *evac_new(struct evac_heap *heap, int class_index);
EVAC_API struct evac_object *evac_new_reference_array(struct evac_heap *heap, uint32_t length);
EVAC_API struct evac_object *evac_new_byte_array(struct evac_heap *heap, uint32_t length);

/* `index` counts an instance's references or an array's elements, from 0. `target` may be NULL. */
EVAC_API struct evac_object *evac_heap_load(const struct evac_heap *heap,
                                            struct evac_object *holder, uint32_t index);
EVAC_API void evac_store(struct evac_heap *heap, struct evac_object *holder, uint32_t index,
                         struct evac_object *target);

/* The same load, for the wide layout only. An object of another layout is a bad argument. */
EVAC_API struct evac_object *evac_load(struct evac_object *holder, uint32_t index);

/* Aligned to 8 bytes. With 4-byte references, an instance's payload of up to 4 bytes and a compact
 * byte array's elements are only sure to be aligned to 4. */
EVAC_API void *evac_payload(const struct evac_heap *heap, struct evac_object *object);

/* Returns the root's number, or -1. `target` may be NULL. */
EVAC_API long evac_add_root(struct evac_heap *heap, struct evac_object *target);
EVAC_API struct evac_object *evac_root(const struct evac_heap *heap, long root);
EVAC_API void evac_set_root(struct evac_heap *heap, long root, struct evac_object *target);

/*
 * Evacuates the young regions. If that leaves too little room, it goes on to a full collection,
 * which frees all that is unreachable. If it fails for want of memory, the heap can only be
 * destroyed, and every other call on it returns its error value.
 */
EVAC_API bool evac_pause(struct evac_heap *heap, struct evac_error *error);

/*
 * Reads a metric of the last pause, such as "pause_ns". False if unknown or not measured.
 * "full_collection_ns" is measured if the pause had a full collection. "pause_ns" and
 * "heap_used_after_bytes" then include it, and all other metrics describe the evacuation before it.
 */
EVAC_API bool evac_metric(const struct evac_heap *heap, const char *name, uint64_t *value);

#ifdef __cplusplus
}
#endif

#endif
