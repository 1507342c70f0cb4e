/* How much of this process's CPUs went to others: other processes, and a hypervisor's guests. */
#pragma once

/* Running totals in seconds, over the CPUs in the affinity mask. */
struct cpu_use {
    double all;
    double busy; /* stolen time included */
    double own;  /* this process, and the children that it has waited for */
};

struct cpu_use read_cpu_use(void);

/* Of all the CPU time between the two. NaN if that is too short, or the kernel does not tell. */
double share_of_others(struct cpu_use before, struct cpu_use after);
