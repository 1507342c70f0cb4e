/*
 * Work packets: the mark stack, for objects to scan that are in no cache. The number of packets is
 * limited. When none is free, a worker empties its packet into the mark bitmap (overflow), and the
 * objects are later found again, region by region.
 *
 * An overflowed object has a slot, and so at least two words. Both their mark bits are set, which
 * tells it from other marked objects, so each is scanned only once. The bitmap cannot record a
 * partly scanned object, so that is published in a packet of its own, or stays with its worker if
 * none is free.
 */
#include "engine/copy_forward/parts.h"

#include "heap/marks.h"

#include <string.h>

struct entry whole_object(const struct worker *worker, struct object *object)
{
    return (struct entry){object, 0, (uint32_t)object_slots(&worker->state->view, object)};
}

static struct packet *empty_packet(struct worker *worker)
{
    struct copy_forward *engine = worker->engine;
    struct packet *packet = shared_list_pop(&engine->free_packets, worker->state->worker);
    if (packet ||
        (packet = allocate_shared(engine, &engine->packets_left, &(size_t){1}, sizeof *packet)))
        packet->count = 0;
    return packet;
}

static void publish(struct worker *worker, struct packet *packet)
{
    shared_list_push(&worker->engine->full_packets, worker->state->worker, &packet->link);
    monitor_notify(&worker->engine->monitor);
}

static void overflow(struct worker *worker, struct object *object)
{
    struct heap *heap = worker->state->heap;
    struct region *region = region_of(heap, object);
    set_marked_shared(heap, object);
    set_marked_shared(heap, (char *)object + WORD_BYTES);
    /* Relaxed, with other workers' exchanges: it only picks who lists the region. The next barrier
     * publishes the mark bits. */
    if (atomic_exchange_explicit(&region->is_flagged, true, memory_order_relaxed))
        return;
    pthread_mutex_lock(&worker->engine->lock);
    pointer_list_push(&worker->engine->overflowed_regions, region);
    worker->state->lost_tasks |= worker->engine->overflowed_regions.lost_items;
    pthread_mutex_unlock(&worker->engine->lock);
}

void push_object(struct worker *worker, struct object *object)
{
    struct entry entry = whole_object(worker, object);
    struct packet *packet = worker->packet;
    if (entry.end == 0)
        return;
    if (!packet || packet->count == PACKET_ENTRIES) {
        struct packet *empty = empty_packet(worker);
        if (empty && packet)
            publish(worker, packet);
        while (!empty && packet && packet->count > 0)
            overflow(worker, packet->entries[--packet->count].object);
        packet = worker->packet = empty ? empty : packet;
    }
    if (packet)
        packet->entries[packet->count++] = entry;
    else
        overflow(worker, object);
}

/* Shares one entry in a packet of its own. False if no packet is free. */
bool publish_entry(struct worker *worker, struct entry entry)
{
    struct packet *packet = empty_packet(worker);
    if (packet) {
        packet->entries[packet->count++] = entry;
        publish(worker, packet);
    }
    return packet != NULL;
}

static void share_older_half(struct worker *worker)
{
    struct packet *own = worker->packet, *other = empty_packet(worker);
    if (!other)
        return;
    other->count = own->count / 2;
    own->count -= other->count;
    memcpy(other->entries, own->entries, other->count * sizeof *own->entries);
    memmove(own->entries, own->entries + other->count, own->count * sizeof *own->entries);
    publish(worker, other);
}

bool pop_own_entry(struct worker *worker, struct entry *entry)
{
    struct packet *packet = worker->packet;
    if (!packet || packet->count == 0)
        return false;
    if (packet->count > 4 && wants_packets(worker->engine))
        share_older_half(worker);
    *entry = packet->entries[--packet->count];
    tally(worker, STAT_OBJECTS_SCANNED_FROM_WORK_PACKETS, 1);
    return true;
}

/* Frees the worker's own packet, which must be empty, and takes a full one if there is any. */
bool take_shared_packet(struct worker *worker)
{
    struct copy_forward *engine = worker->engine;
    if (worker->packet)
        shared_list_push(&engine->free_packets, worker->state->worker, &worker->packet->link);
    worker->packet = shared_list_pop(&engine->full_packets, worker->state->worker);
    if (worker->packet && shared_list_has_items(&engine->full_packets))
        monitor_notify(&engine->monitor);
    worker->state->work.steals += worker->packet != NULL;
    return worker->packet != NULL;
}

/* Lists one region's overflowed objects. Runs between two barriers, while nobody scans or marks. */
void collect_overflowed(struct worker *worker, struct pointer_list *objects)
{
    struct copy_forward *engine = worker->engine;
    struct heap *heap = worker->state->heap;
    pthread_mutex_lock(&engine->lock);
    struct region *region =
        engine->overflowed_regions.count > 0 ? pointer_list_pop(&engine->overflowed_regions) : NULL;
    pthread_mutex_unlock(&engine->lock);
    if (!region)
        return;
    atomic_init(&region->is_flagged, false);

    bool holds_copies = summary_of(heap, region)->role != ROLE_EVACUATED;
    char *top = region_top(region);
    for (char *at = region->scan_limit; (at = next_marked(heap, at, top)) < top;) {
        size_t bytes = object_bytes(&heap->view, (void *)at);
        /* After an object of one word, the next bit is its neighbour's. */
        if (bytes > WORD_BYTES && is_marked(heap, at + WORD_BYTES)) {
            pointer_list_push(objects, at);
            clear_marked(heap, at + WORD_BYTES);
        }
        if (holds_copies)
            clear_marked(heap, at);
        at += bytes;
    }
}
