/*
 * Tells Callgrind what to count. A client request is a series of instructions that changes nothing
 * on a processor, and that Valgrind recognises. Writing it here spares the build Valgrind's
 * headers.
 */
#pragma once

#include <stdint.h>

/* A tool's requests are numbered from its two letters. */
enum callgrind_request {
    CALLGRIND_DUMP = 'C' << 24 | 'T' << 16, /* writes the counts to the next file */
    CALLGRIND_ZERO = CALLGRIND_DUMP + 1,
    CALLGRIND_START = CALLGRIND_DUMP + 4, /* on all threads, with empty simulated caches */
    CALLGRIND_STOP = CALLGRIND_DUMP + 5,
};

/*
 * Valgrind looks for these four rotations, which leave their register as it was, and the no-op
 * after them. It reads the request through rax or x4, and replies in rdx or x3.
 */
static inline void callgrind_request(enum callgrind_request request)
{
    uint64_t words[6] = {request};
#if defined(__x86_64__)
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     :
                     : "a"(words)
                     : "rdx", "cc", "memory");
#elif defined(__aarch64__)
    __asm__ volatile("mov x4, %0\n"
                     "ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n"
                     "orr x10, x10, x10"
                     :
                     : "r"(words)
                     : "x3", "x4", "cc", "memory");
#else
    (void)words;
#endif
}
