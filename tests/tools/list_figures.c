/* Prints the name of every figure that a benchmark declares. */
#include "benchmarks/registry.h"
#include "render/figures/figure.h"

int main(void)
{
    register_builtins();
    for (size_t i = 0; benchmark_at(i); i++)
        for (const struct figure *figure = benchmark_at(i)->figures; figure->name; figure++)
            puts(figure->name);
    return 0;
}
