/* What papers on tracing collectors found. The figures are those of their abstracts. */
#include "benchmarks/experiments/experiment.h"

#include "base/console.h"

static double other_page_fraction(const json_t *sample)
{
    return 1 - get_number(sample, "same_page_fraction");
}

static bool exceeds_the_caches(const json_t *over, const json_t *under)
{
    (void)under;
    return !has_warning(over, "fits-in-cache");
}

#define WITHOUT_FIFO \
    "without", {"fifo", "object_copy_ns"}, {"auto", .label = "with the FIFO"}, "copying", UNIT_NS
#define BOUND_AGAINST_INTERLEAVED "memory", {"bind", "pause_ns"}, {"interleave"}, "pause", UNIT_NS

const struct experiment paper_experiments[] = {
    {
        "prefetch-fifo",
        "A prefetch FIFO wins beyond the cache, and not inside it.",
        .source =
            "Cher, Hosking and Vijaykumar, ASPLOS 2004; Garner, Blackburn and Frampton, ISMM 2007",
        .published = "20 to 30% less GC time on four architectures, with a FIFO of edges (Garner).",
        .departure = "Theirs is marking on real programs. This is the tuned engine copying a "
                     "shuffled tree, with one worker. The case inside the cache is our control, "
                     "and not their claim.",
        .runs =
            {"copy --engine tuned --shape tree-shuffled --live 128K,beyond-caches --without "
             "auto,fifo --workers 1 --placement compact --region-size 1M --samples 5 --forks 17"},
        .criteria =
            {
                {"it wins beyond the cache",
                 "copy",
                 {"live", "most"},
                 WITHOUT_FIFO,
                 .applies = exceeds_the_caches,
                 .at_least = 1.25},
                {"it does not inside", "copy", {"live", "least"}, WITHOUT_FIFO, .at_most = 1.25},
            },
    },
    {
        "heap-shape",
        "k chains never speed up more than k times.",
        .source = "Barabash and Petrank, ISMM 2010",
        .published =
            "No figure: deep, narrow graphs cannot be traced in parallel by any scheduler.",
        .departure =
            "Theirs is an idealised trace of Java heaps. This times the g1 engine on equal chains. "
            "The chains are our test of their point. The bound bites only where there are more "
            "workers than chains.",
        .cores = 2,
        .runs = {"copy --engine g1 --shape list --chains 1,2,4 --live 16M --workers 1,all "
                 "--placement compact --samples 5 --forks 25"},
        .criteria =
            {
                {"the speed-up over k is at most 1", "copy", .contrast = "workers",
                 .over = {"least", "pause_ns"}, .under = {"most"}, .quantity = "pause",
                 .unit = UNIT_NS, .per = "chains", .at_most = 1.1},
            },
    },
    {
        "copy-order",
        "Hierarchical copying leaves better locality than breadth-first.",
        .source = "Siegwart and Hirzel, ISMM 2006",
        .published = "Fewer cache and TLB misses; 14 of 26 benchmarks ran faster.",
        .departure = "There is no program to run afterwards. This counts the references that leave "
                     "their page, and times one depth-first walk of a tree.",
        .runs = {"copy-forward --engine copy-forward --shape tree --scan-order "
                 "breadth-first,hierarchical --workers 2? --samples 3 --forks 15"},
        .criteria =
            {
                {"breadth-first parts children from parents", "copy-forward",
                 .contrast = "scan_order", .over = {"breadth-first", .derive = other_page_fraction},
                 .under = {"hierarchical"}, .quantity = "references to another page",
                 .unit = UNIT_FRACTION, .at_least = 2},
                {"and is slower to walk", "copy-forward", .contrast = "scan_order",
                 .over = {"breadth-first", "walk_ns"}, .under = {"hierarchical"},
                 .quantity = "a later walk", .unit = UNIT_NS, .at_least = 1.1},
            },
    },
    {
        "numa-placement",
        "A heap on one node saturates before an interleaved one.",
        .source = "Gidra, Thomas, Sopena and Shapiro, ASPLOS 2013",
        .published = "Parallel Scavenge stopped scaling at about 8 of 48 cores.",
        .departure =
            "They also mended a contended lock. Our test changes only the pages' nodes, under "
            "the tuned engine on the shape that needs most bandwidth.",
        .cores = 16,
        .nodes = 2,
        .runs = {"copy --engine tuned --shape byte-arrays --live beyond-caches --memory "
                 "bind,interleave --workers 1,all --placement scatter --forks 9"},
        .criteria =
            {
                {"one node is no slower for one worker",
                 "copy",
                 {"workers", "least"},
                 BOUND_AGAINST_INTERLEAVED,
                 .at_most = 1.1},
                {"it is slower for all",
                 "copy",
                 {"workers", "most"},
                 BOUND_AGAINST_INTERLEAVED,
                 .at_least = 1.25},
            },
    },
    {0},
};
