/* Asks the kernel whether the CPU has Arm's Large System Extensions (LSE). */
#include "platform/compare_and_swap.h"

#include <sys/auxv.h>

bool cpu_has_lse;

#ifdef __aarch64__
__attribute__((constructor)) static void detect_lse(void)
{
    cpu_has_lse = getauxval(AT_HWCAP) & HWCAP_ATOMICS;
}
#endif
