#include "base/allocation.h"

#include "base/exit_status.h"
#include "platform/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void *reserve;
static bool has_spent_reserve;

void keep_memory_reserve(void)
{
    if (!reserve)
        reserve = reallocate(NULL, 16, MIB); /* never touched, so it takes no physical memory */
}

bool memory_ran_out(void)
{
    return has_spent_reserve;
}

void require_memory(bool succeeded)
{
    if (!succeeded) {
        fputs("evacbench: out of memory\n", stderr);
        exit(EXIT_FAILED);
    }
}

static void spend_reserve(void)
{
    require_memory(reserve != NULL);
    free(reserve);
    reserve = NULL;
    has_spent_reserve = true;
}

bool should_retry(int cause)
{
    if (cause == ENOMEM)
        spend_reserve();
    return cause == ENOMEM;
}

FILE *open_file(const char *path, const char *mode)
{
    FILE *file;
    do
        file = fopen(path, mode);
    while (!file && should_retry(errno));
    return file;
}

bool read_line(FILE *file, char **line, size_t *capacity)
{
    errno = 0;
    bool has_line = getline(line, capacity, file) > 0;
    require_memory(has_line || feof(file) || errno != ENOMEM);
    return has_line;
}

void *allocate(size_t count, size_t size)
{
    void *memory;
    while (!(memory = calloc(max_size(count, 1), size)))
        spend_reserve();
    return memory;
}

void *reallocate(void *memory, size_t count, size_t size)
{
    void *moved;
    while (!(moved = reallocarray(memory, max_size(count, 1), size)))
        spend_reserve();
    return moved;
}

void *allocate_aligned(size_t count, size_t size)
{
    void *memory;
    while (!(memory = memory_allocate_aligned(count * size)))
        spend_reserve();
    return memory;
}

/* The blocks are chained, so that a leak checker finds them and all that they own reachable. */
void *allocate_lasting(size_t size)
{
    static struct block {
        struct block *previous;
        max_align_t content[];
    } *volatile latest;
    struct block *block = allocate(1, sizeof *block + size);
    block->previous = latest;
    latest = block;
    return block->content;
}

void free_pointer_at(void *variable)
{
    void *memory;
    memcpy(&memory, variable, sizeof memory);
    free(memory);
}

FILE *open_descriptor(int descriptor, const char *mode)
{
    if (descriptor < 0)
        return NULL;
    FILE *file;
    do
        file = fdopen(descriptor, mode);
    while (!file && should_retry(errno));
    return file;
}
