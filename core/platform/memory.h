/*
 * Mapping memory and placing it on NUMA nodes. A page is placed when it is first written, so the
 * order of calls is: map, bind, advise, touch. Calls that the kernel may refuse return an errno, or
 * 0 for success.
 */
#pragma once

#include "platform/basics.h"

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
    MEMORY_BIND,       /* one node, with no fallback */
    MEMORY_INTERLEAVE, /* page by page over several nodes */
};

/* A range of bytes. */
struct extent {
    char *start;
    size_t bytes;
};

/* The whole pages whose first byte is in the range. Ranges that adjoin get no page twice. */
struct extent pages_starting_in(struct extent range);

/* The position of `id`, or the list's length if it is absent. */
unsigned node_list_find(const struct node_list *nodes, int id);
/* Adds `id` unless it is present, and returns its position. */
unsigned node_list_add(struct node_list *nodes, int id);

/* The kernel's transparent huge page: 2 MiB with 4 KiB pages, but up to 512 MiB on Arm. */
size_t memory_huge_page_bytes(void);

/* Maps zeroed pages, aligned to at least a page. `alignment` is a power of two. NULL on failure. */
void *memory_map(size_t bytes, size_t alignment);
/* The same, but also aligned to a huge page if it is large enough to hold one. */
void *memory_map_for_huge_pages(size_t bytes, size_t alignment);
void memory_unmap(void *start, size_t bytes);
/* Moves a mapping to a larger one with the same binding. On failure: NULL, and it stays. */
void *memory_grow(void *start, size_t bytes, size_t new_bytes);

/* Zeroed memory for a structure with CACHE_ALIGNED members. Release it with free(). */
void *memory_allocate_aligned(size_t bytes);

int memory_bind(void *start, size_t bytes, enum memory_binding binding,
                const struct node_list *nodes);
int memory_advise_huge_pages(void *start, size_t bytes, bool huge);

/* Makes pages resident by writing a zero to each, so they must hold no data yet. */
void memory_touch(void *start, size_t bytes);
/* Returns the pages to the kernel. They read as zeros afterwards. */
void memory_discard(void *start, size_t bytes);

/* Writes a range back and drops it from every cache. Does nothing but on x86-64 and 64-bit Arm. */
void memory_evict(const void *start, size_t bytes);

/* Adds each resident base page of the range to the count of the node that holds it. */
int memory_count_pages(void *start, size_t bytes, uint64_t pages_by_node[MAX_NODE_ID + 1]);
