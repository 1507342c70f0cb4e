/* Mapping memory, binding it to NUMA nodes, and asking the kernel where it is. */
#include "platform/memory.h"

#include "platform/streaming.h"

#include <errno.h>
#include <numaif.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t memory_huge_page_bytes(void)
{
    char line[32];
    FILE *file = fopen("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "re");
    size_t bytes = file && fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
    if (file)
        fclose(file);
    if (bytes >= page_bytes() && is_power_of_two(bytes))
        return bytes;
    /* Without sysfs: a huge page replaces one page of 8-byte page-table entries. */
    return page_bytes() / sizeof(uint64_t) * page_bytes();
}

struct extent pages_starting_in(struct extent range)
{
    uintptr_t start = (uintptr_t)range.start, first = round_up(start, page_bytes());
    return (struct extent){range.start + (first - start),
                           round_up(start + range.bytes, page_bytes()) - first};
}

unsigned node_list_find(const struct node_list *nodes, int id)
{
    unsigned index = 0;
    while (index < nodes->count && nodes->ids[index] != id)
        index++;
    return index;
}

unsigned node_list_add(struct node_list *nodes, int id)
{
    unsigned index = node_list_find(nodes, id);
    if (index == nodes->count)
        nodes->ids[nodes->count++] = id;
    return index;
}

void *memory_map(size_t bytes, size_t alignment)
{
    bytes = round_up(max_size(bytes, 1), page_bytes());
    size_t slack = alignment > page_bytes() ? alignment : 0;
    char *mapped = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    if (slack == 0)
        return mapped;

    size_t lead = round_up((uintptr_t)mapped, alignment) - (uintptr_t)mapped;
    if (lead > 0)
        munmap(mapped, lead);
    munmap(mapped + lead + bytes, slack - lead);
    return mapped + lead;
}

void *memory_map_for_huge_pages(size_t bytes, size_t alignment)
{
    size_t huge = memory_huge_page_bytes();
    return memory_map(bytes, bytes >= huge ? max_size(alignment, huge) : alignment);
}

void memory_unmap(void *start, size_t bytes)
{
    if (start)
        munmap(start, max_size(bytes, 1));
}

void *memory_grow(void *start, size_t bytes, size_t new_bytes)
{
    /* The target is mapped first, because ThreadSanitizer follows mmap() but not mremap(). */
    void *target = memory_map(new_bytes, 0);
    if (!target || mremap(start, bytes, new_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, target) == target)
        return target;
    return NULL; /* the kernel may have unmapped the target, and another thread reused it */
}

void *memory_allocate_aligned(size_t bytes)
{
    struct line {
        CACHE_ALIGNED char first;
    };
    bytes = round_up(bytes, sizeof(struct line));
    void *memory = aligned_alloc(sizeof(struct line), bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

/* Uses mbind(), because numa_alloc_onnode() silently returns unbound memory if binding fails. */
int memory_bind(void *start, size_t bytes, enum memory_binding binding,
                const struct node_list *nodes)
{
    static const int modes[] = {
        [MEMORY_PREFER] = MPOL_PREFERRED,
        [MEMORY_BIND] = MPOL_BIND,
        [MEMORY_INTERLEAVE] = MPOL_INTERLEAVE,
    };
    unsigned long mask[(MAX_NODE_ID + 1) / 64] = {0};
    for (unsigned i = 0; i < nodes->count; i++)
        mask[nodes->ids[i] / 64] |= 1UL << (nodes->ids[i] % 64);
    /* The kernel reads maxnode - 1 bits of the mask, hence the 2. */
    return mbind(start, bytes, modes[binding], mask, MAX_NODE_ID + 2, 0) == 0 ? 0 : errno;
}

int memory_advise_huge_pages(void *start, size_t bytes, bool huge)
{
    return madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) == 0 ? 0 : errno;
}

void memory_touch(void *start, size_t bytes)
{
    size_t step = page_bytes();
    for (size_t offset = 0; offset < bytes; offset += step)
        ((volatile char *)start)[offset] = 0;
}

void memory_discard(void *start, size_t bytes)
{
    madvise(start, bytes, MADV_DONTNEED);
}

int memory_count_pages(void *start, size_t bytes, uint64_t pages_by_node[MAX_NODE_ID + 1])
{
    enum { BATCH = 1024 };
    size_t step = page_bytes();
    for (size_t offset = 0; offset < bytes;) {
        void *pages[BATCH];
        int nodes[BATCH];
        size_t count = 0;
        for (; count < BATCH && offset < bytes; offset += step)
            pages[count++] = (char *)start + offset;
        /* With no target nodes, move_pages() moves nothing and reports each page's node. */
        if (move_pages(0, count, pages, NULL, nodes, 0) != 0)
            return errno;
        for (size_t i = 0; i < count; i++)
            if (nodes[i] >= 0 && nodes[i] <= MAX_NODE_ID)
                pages_by_node[nodes[i]]++;
    }
    return 0;
}

#ifdef __x86_64__
/* On Intel's processors, CLFLUSHOPT flushes lines in parallel, and CLFLUSH one at a time. */
__attribute__((target("clflushopt"))) static void evict_unordered(char *line, const char *end)
{
    for (; line < end; line += LINE_BYTES)
        _mm_clflushopt(line);
}
#endif

void memory_evict(const void *start, size_t bytes)
{
    char *line = (char *)start - (uintptr_t)start % LINE_BYTES;
    const char *end = (const char *)start + bytes;
#if defined(__x86_64__)
    unsigned unused, features = 0;
    __get_cpuid_count(7, 0, &unused, &features, &unused, &unused);
    if (features & bit_CLFLUSHOPT)
        evict_unordered(line, end);
    else
        for (; line < end; line += LINE_BYTES)
            _mm_clflush(line);
    _mm_mfence();
#elif defined(__aarch64__)
    for (; line < end; line += LINE_BYTES)
        __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
#else
    (void)line, (void)end;
#endif
}
