/* What the changes of JDK 25 and 26 do to the pause. Each is measured alone, in its own release. */
#include "benchmarks/benchmarks.h"
#include "benchmarks/experiments/registry.h"
#include "scenes/shape.h"
#include "trial/heap_setup.h"

#define COMPACT_AGAINST_COMPRESSED(metric) \
    .contrast = &layout_parameter, .over = {"compact", (metric)}, .under = {"compressed"}

const struct experiment recent_jep_experiments[] = {
    {
        "jep-519",
        "Compact headers make small objects smaller, and so cheaper to collect.",
        .source = "JEP 519, in JDK 25",
        .citations = {CITE_JEP(519, "Compact Object Headers")},
        .published = "Headers shrink from 12 bytes to 8. We know of no figure for the pause.",
        .departure = "Our test is the g1 engine copying the same graphs of small objects in both "
                     "layouts: it must copy 10% fewer bytes, in a pause that is 5% shorter. A "
                     "program would also pause less often, which this leaves out.",
        .runs = {{&copy_benchmark, SETTINGS({&engine_parameter, "g1"}, {&jdk_parameter, "25"},
                                            {&layout_parameter, "compressed,compact"},
                                            {&shape_parameter, "tree,tree-shuffled,hashmap"},
                                            {&live_parameter, "32M"}, {&workers_parameter, "1"},
                                            {&placement_parameter, "compact"},
                                            {&samples_parameter, "3"}, {&forks_parameter, "11"})}},
        .criteria =
            {
                {"fewer bytes are copied", &copy_benchmark,
                 COMPACT_AGAINST_COMPRESSED(PAUSE_METRIC(COPIED_BYTES)), .quantity = "copied",
                 .unit = UNIT_BYTES, .at_most = 0.9},
                {"the pause is shorter", &copy_benchmark,
                 COMPACT_AGAINST_COMPRESSED(PAUSE_METRIC(PAUSE_NS)), .quantity = "pause",
                 .unit = UNIT_NS, .at_most = 0.95},
            },
    },
    {
        "jep-522",
        "With two card tables, pauses are equal or slightly shorter.",
        .source = "JEP 522, in JDK 26; Thomas Schatzl's account of it",
        .citations = {CITE_JEP(522, "G1 GC: Improve Throughput by Reducing Synchronization")},
        .published = "No figure for the pause. The JEP's aim is throughput: 5 to 15% more in "
                     "programs that write many references.",
        .departure =
            "There is no mutator, so the cheaper barrier is not measured. Our test is one "
            "young pause with many dirty cards, where redirtying is saved, and one with a "
            "large old generation, few dirty cards and few survivors, where searching "
            "every old region's cards could cost more than is saved. Equal means within 5%.",
        .runs = {{&pause_benchmark,
                  SETTINGS({&engine_parameter, "g1"}, {&jdk_parameter, "26"},
                           {&card_tables_parameter, "one,two"}, {&live_parameter, "8M"},
                           {&old_size_parameter, "64M"}, {&card_density_parameter, "0.5"},
                           {&workers_parameter, "1"}, {&samples_parameter, "3"},
                           {&forks_parameter, "11"})},
                 {&pause_benchmark,
                  SETTINGS({&engine_parameter, "g1"}, {&jdk_parameter, "26"},
                           {&card_tables_parameter, "one,two"}, {&live_parameter, "1M"},
                           {&old_size_parameter, "512M"}, {&card_density_parameter, "0.001"},
                           {&workers_parameter, "1"}, {&samples_parameter, "2"},
                           {&forks_parameter, "7"})}},
        .criteria =
            {
                {"the pause is no longer", &pause_benchmark, .contrast = &card_tables_parameter,
                 .over = {"two", PAUSE_METRIC(PAUSE_NS)}, .under = {"one"}, .quantity = "pause",
                 .unit = UNIT_NS, .at_most = 1.05},
            },
    },
    {0},
};
