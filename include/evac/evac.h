/*
 * libevac: a region-based heap and the parallel pause that evacuates it.
 *
 * One thread at a time may use a heap. Objects move in evac_pause() and nowhere else, so an object
 * pointer is good until the next pause; keep what must last in a root.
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

/* `engine` is a name such as "g1" or "tuned". Zero workers means one for each allowed CPU. */
EVAC_API struct evac_heap *evac_create(const char *engine, size_t heap_bytes, unsigned workers,
                                       struct evac_error *error);
EVAC_API void evac_destroy(struct evac_heap *heap);

/* An instance holds its references, then its payload. Returns the class, or -1. */
EVAC_API int evac_define_class(struct evac_heap *heap, uint32_t references, uint32_t payload_bytes);

/* New objects are zeroed. NULL means that the heap is full or the class unknown. */
EVAC_API struct evac_object *evac_new(struct evac_heap *heap, int class_index);
EVAC_API struct evac_object *evac_new_reference_array(struct evac_heap *heap, uint32_t length);
EVAC_API struct evac_object *evac_new_byte_array(struct evac_heap *heap, uint32_t length);

/* `index` must be below the object's number of references. */
EVAC_API struct evac_object *evac_load(struct evac_object *holder, uint32_t index);
EVAC_API void evac_store(struct evac_heap *heap, struct evac_object *holder, uint32_t index,
                         struct evac_object *target);
EVAC_API void *evac_payload(const struct evac_heap *heap, struct evac_object *object);

/* Returns the root's number, or -1 when out of memory. */
EVAC_API long evac_add_root(struct evac_heap *heap, struct evac_object *target);
EVAC_API struct evac_object *evac_root(const struct evac_heap *heap, long root);
EVAC_API void evac_set_root(struct evac_heap *heap, long root, struct evac_object *target);

/* Evacuates the young regions. After a failure the heap can only be destroyed. */
EVAC_API bool evac_pause(struct evac_heap *heap, struct evac_error *error);

/* Reads a metric of the last pause, such as "pause_ns". False if unknown or not measured. */
EVAC_API bool evac_metric(const struct evac_heap *heap, const char *name, uint64_t *value);

#ifdef __cplusplus
}
#endif

#endif
