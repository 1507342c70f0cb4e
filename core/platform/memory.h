/*
 * Mapping and placing memory. Only a write places a page, so the order is: map, bind, advise,
 * touch. Calls that the kernel may refuse return its errno, or 0.
 */
#pragma once

#include "platform/basics.h"

#define HUGE_PAGE_BYTES (2 * MIB)

enum {
    MAX_NODES = 64,
    MAX_NODE_ID = 1023, /* the kernel's node numbers have gaps */
    NO_NODE = -1,
};

struct node_list {
    unsigned count;
    int ids[MAX_NODES];
};

enum memory_binding {
    MEMORY_PREFER,     /* one node, spilling to others when it is full */
    MEMORY_BIND,       /* one node, or nothing */
    MEMORY_INTERLEAVE, /* page by page over several */
};

/* The position of `id`, or the list's length if it is absent. */
unsigned node_list_find(const struct node_list *nodes, int id);
unsigned node_list_add(struct node_list *nodes, int id);

/* Zeroed pages, aligned to a power of two and to the page size; NULL if there are none. */
void *memory_map(size_t bytes, size_t alignment);
void memory_unmap(void *start, size_t bytes);

/* Zeroed memory for a structure with CACHE_ALIGNED members. Release it with free(). */
void *memory_allocate_aligned(size_t bytes);

int memory_bind(void *start, size_t bytes, enum memory_binding binding,
                const struct node_list *nodes);
int memory_advise_huge_pages(void *start, size_t bytes, bool huge);

/* Makes never-used pages resident. */
void memory_touch(void *start, size_t bytes);
void memory_discard(void *start, size_t bytes);

/* Adds each resident base page of the range to the count of the node that holds it. */
int memory_count_pages(void *start, size_t bytes, uint64_t pages_by_node[MAX_NODE_ID + 1]);
