/* What papers on tracing collectors found. The figures are those of their abstracts. */
#include "benchmarks/benchmarks.h"
#include "benchmarks/experiments/registry.h"
#include "model/common_parameters.h"
#include "scenes/locality.h"
#include "scenes/shape.h"
#include "trial/engine_parameters.h"

static double other_page_fraction(const struct sample *sample)
{
    return 1 - sample_value(sample, &same_page_fraction_metric);
}

static bool exceeds_the_caches(const struct bench_case *over, const struct bench_case *under)
{
    (void)under;
    return !texts_contain(&over->warnings, "fits-in-cache");
}

/* The most that k chains may speed up, over k. */
#define CHAIN_SPEED_UP_LIMIT 1.1

/* With fewer workers, not even a perfect speed-up could break the limit. */
static bool has_workers_to_spare(const struct bench_case *fewest, const struct bench_case *most)
{
    double chains = fmax(param_number(&fewest->params, &chains_parameter), 1);
    return param_number(&most->params, &workers_parameter) >
           CHAIN_SPEED_UP_LIMIT * chains * param_number(&fewest->params, &workers_parameter);
}

#define SPEED_UP                                                                                  \
    .contrast = &workers_parameter, .over = {"least", PAUSE_METRIC(PAUSE_NS)}, .under = {"most"}, \
    .quantity = "pause", .unit = UNIT_NS

#define WITHOUT_FIFO                                                                \
    .contrast = &without_parameter, .over = {"fifo", PAUSE_METRIC(OBJECT_COPY_NS)}, \
    .under = {"auto", .label = "with the FIFO"}, .quantity = "copying", .unit = UNIT_NS

#define BOUND_AGAINST_INTERLEAVED                                            \
    .contrast = &memory_parameter, .over = {"bind", PAUSE_METRIC(PAUSE_NS)}, \
    .under = {"interleave"}, .quantity = "pause", .unit = UNIT_NS

const struct experiment paper_experiments[] = {
    {
        "prefetch-fifo",
        "Prefetching through a FIFO makes tracing faster.",
        .source =
            "Cher, Hosking and Vijaykumar, ASPLOS 2004; Garner, Blackburn and Frampton, ISMM 2007",
        .citations = {CITE_PAPER("10.1145/1024393.1024417",
                                 "Software Prefetching for Mark-Sweep Garbage Collection: Hardware "
                                 "Analysis and Software Redesign"),
                      CITE_PAPER("10.1145/1296907.1296915",
                                 "Effective Prefetch for Mark-Sweep Garbage Collection")},
        .published = "20 to 30% less GC time on four architectures, with a FIFO of edges (Garner).",
        .departure = "Theirs is marking on real programs. Our test is the tuned engine copying a "
                     "shuffled tree, with one worker. Its FIFO holds the next task of each of 16 "
                     "traversals, and must win beyond the cache and, as a control, not inside it.",
        .runs = {{&copy_benchmark,
                  SETTINGS({&engine_parameter, "tuned"}, {&shape_parameter, "tree-shuffled"},
                           {&live_parameter, "128K,beyond-caches"},
                           {&without_parameter, "auto,fifo"}, {&workers_parameter, "1"},
                           {&placement_parameter, "compact"}, {&region_size_parameter, "1M"},
                           {&samples_parameter, "5"}, {&forks_parameter, "17"})}},
        .criteria =
            {
                {"it wins beyond the cache", &copy_benchmark, .only = {&live_parameter, "most"},
                 WITHOUT_FIFO, .applies = exceeds_the_caches, .at_least = 1.25},
                {"it does not inside", &copy_benchmark, .only = {&live_parameter, "least"},
                 WITHOUT_FIFO, .at_most = 1.25},
            },
    },
    {
        "heap-shape",
        "Deep, narrow graphs cannot be traced in parallel, by any scheduler.",
        .source = "Barabash and Petrank, ISMM 2010",
        .citations = {CITE_PAPER("10.1145/1806651.1806653",
                                 "Tracing Garbage Collection on Highly Parallel Platforms")},
        .published = "No figure: several Java benchmarks hold long lists.",
        .departure =
            "Theirs is an idealised trace of Java heaps. Our test times the g1 engine: k equal "
            "chains must speed up at most k times, while a tree of the same size must speed up, "
            "which shows that the shape is the limit. Only cases with more workers than chains "
            "count, since no other could break the bound.",
        .cores = 2,
        .runs = {{&copy_benchmark,
                  SETTINGS({&engine_parameter, "g1"}, {&shape_parameter, "list,tree"},
                           {&chains_parameter, "1,2,4"}, {&live_parameter, "16M"},
                           {&workers_parameter, "1,all"}, {&placement_parameter, "compact"},
                           {&samples_parameter, "3"}, {&forks_parameter, "15"})}},
        .criteria =
            {
                {"k chains speed up at most k times", &copy_benchmark,
                 .only = {&shape_parameter, "list"}, SPEED_UP, .per = &chains_parameter,
                 .applies = has_workers_to_spare, .at_most = CHAIN_SPEED_UP_LIMIT},
                {"a tree speeds up", &copy_benchmark, .only = {&shape_parameter, "tree"}, SPEED_UP,
                 .at_least = 1.25},
            },
    },
    {
        "copy-order",
        "Hierarchical copying leaves better locality than breadth-first.",
        .source = "Siegwart and Hirzel, ISMM 2006",
        .citations = {CITE_PAPER("10.1145/1133956.1133964",
                                 "Improving Locality with Parallel Hierarchical Copying GC")},
        .published = "Fewer cache and TLB misses; 14 of 26 benchmarks ran faster.",
        .departure = "There is no program to run afterwards. This counts the references that leave "
                     "their page, and times one depth-first walk of a tree.",
        .runs = {{&copy_forward_benchmark,
                  SETTINGS({&engine_parameter, "copy-forward"}, {&shape_parameter, "tree"},
                           {&scan_order_parameter, "breadth-first,hierarchical"},
                           {&workers_parameter, "2?"}, {&samples_parameter, "3"},
                           {&forks_parameter, "15"})}},
        .criteria =
            {
                {"breadth-first parts children from parents", &copy_forward_benchmark,
                 .contrast = &scan_order_parameter,
                 .over = {"breadth-first", DERIVED(other_page_fraction)}, .under = {"hierarchical"},
                 .quantity = "references to another page", .unit = UNIT_FRACTION, .at_least = 2},
                {"and is slower to walk", &copy_forward_benchmark,
                 .contrast = &scan_order_parameter, .over = {"breadth-first", &walk_ns_metric},
                 .under = {"hierarchical"}, .quantity = "a later walk", .unit = UNIT_NS,
                 .at_least = 1.1},
            },
    },
    {
        "numa-placement",
        "A heap on one node saturates before an interleaved one.",
        .source = "Gidra, Thomas, Sopena and Shapiro, ASPLOS 2013",
        .citations = {CITE_PAPER(
            "10.1145/2451116.2451142",
            "A Study of the Scalability of Stop-the-World Garbage Collectors on Multicores")},
        .published = "Parallel Scavenge stopped scaling at about 8 of 48 cores.",
        .departure =
            "They also mended a contended lock. Our test changes only the pages' nodes, under "
            "the tuned engine on the shape that needs most bandwidth.",
        .cores = 16,
        .nodes = 2,
        .runs = {{&copy_benchmark,
                  SETTINGS({&engine_parameter, "tuned"}, {&shape_parameter, "byte-arrays"},
                           {&live_parameter, "beyond-caches"},
                           {&memory_parameter, "bind,interleave"}, {&workers_parameter, "1,all"},
                           {&placement_parameter, "scatter"}, {&forks_parameter, "9"})}},
        .criteria =
            {
                {"one node is no slower for one worker", &copy_benchmark,
                 .only = {&workers_parameter, "least"}, BOUND_AGAINST_INTERLEAVED, .at_most = 1.1},
                {"it is slower for all", &copy_benchmark, .only = {&workers_parameter, "most"},
                 BOUND_AGAINST_INTERLEAVED, .at_least = 1.25},
            },
    },
    {0},
};
