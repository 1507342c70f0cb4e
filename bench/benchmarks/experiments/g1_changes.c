/* What changes to G1 said that they would mend. */
#include "analysis/scoring.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/experiments/registry.h"
#include "model/common_parameters.h"
#include "policy/cost_model.h"
#include "scenes/shape.h"
#include "scenes/task_graph.h"
#include "scenes/workload.h"
#include "trial/engine_parameters.h"
#include "trial/heap_setup.h"
#include "trial/policy_run.h"

static double model_error(const struct sample *sample, const struct cost_model *model)
{
    return fabs(prediction_error(sample, prediction_metric(model->name)));
}

static double used_error(const struct sample *sample)
{
    return model_error(sample, &used_model);
}

static double copied_error(const struct sample *sample)
{
    return model_error(sample, &copied_model);
}

static double split_error(const struct sample *sample)
{
    return model_error(sample, &copied_split_model);
}

static bool reclaims_eagerly(const struct bench_case *over, const struct bench_case *under)
{
    (void)under;
    return param_number(&over->params, &reclaim_ratio_parameter) > 0;
}

static bool has_the_fix(const struct bench_case *over, const struct bench_case *under)
{
    (void)under;
    return jvm_has_8228609_fix(over);
}

static bool lacks_the_fix(const struct bench_case *over, const struct bench_case *under)
{
    return !has_the_fix(over, under);
}

static double share_of_mixed_pauses_above(const struct bench_case *one_case,
                                          const struct metric *metric, double limit)
{
    double mixed = 0, above = 0;
    FOR_EACH (sample, one_case->samples) {
        if (sample->kind == PAUSE_MIXED) {
            mixed++;
            above += sample_value(sample, metric) > limit;
        }
    }
    return above / mixed;
}

/* Under too short a goal no region is optional, and under too long a one no pause overruns it. */
static bool has_overruns_to_mend(const struct bench_case *abortable, const struct bench_case *whole)
{
    double goal_ns = param_number(&whole->params, &pause_goal_parameter);
    return share_of_mixed_pauses_above(abortable, &optional_old_regions_metric, 0) >= 0.25 &&
           share_of_mixed_pauses_above(whole, PAUSE_METRIC(PAUSE_NS), goal_ns) > 0.1;
}

static double failed_steals_per_steal(const struct sample *sample)
{
    double steals = sample_value(sample, PAUSE_METRIC(STEALS));
    return sample_value(sample, PAUSE_METRIC(STEAL_ATTEMPTS)) / steals - 1;
}

#define USED_AGAINST_COPIED                                        \
    .over = {.metric = DERIVED(used_error), .label = "used"},      \
    .under = {.metric = DERIVED(copied_error), .label = "copied"}, \
    .quantity = "median error of the copy time", .unit = UNIT_FRACTION

/* Not the median: G1's initial cost estimates keep the first twenty pauses small. */
#define JVM_EDENS                                                             \
    .benchmark = &jvm_policy_benchmark, .contrast = &reclaim_ratio_parameter, \
    .over = {"least", PAUSE_METRIC(EDEN_REGIONS)}, .under = {"most"},         \
    .quantity = "eden regions, upper quartile", .quantile = 0.75, .is_optional = true

const struct experiment g1_experiments[] = {
    {
        "jdk-8228609",
        "Dividing by used bytes wrecks the prediction and shrinks eden; copied bytes mend it.",
        .source = "JDK-8228609, in JDK 14",
        .citations = {CITE_BUG(8228609,
                               "G1 copy cost prediction uses used vs. actual copied bytes")},
        .published = "No figure: the young generation collapses when humongous objects are "
                     "reclaimed eagerly.",
        .departure =
            "Both models drive the same engine and policy. The program reclaims about as many "
            "humongous bytes as it copies, which is the worst case. --java adds real JVMs, "
            "in which the change is one of many between releases.",
        .runs = {{&policy_benchmark,
                  SETTINGS({&workload_parameter, "humongous"}, {&model_parameter, "used,copied"},
                           {&pauses_parameter, "40"}, {&forks_parameter, "5"})},
                 {&jvm_policy_benchmark,
                  SETTINGS({&workload_parameter, "humongous"}, {&reclaim_ratio_parameter, "0,1.3"},
                           {&pauses_parameter, "40"}, {&forks_parameter, "5"})}},
        .criteria =
            {
                {"used bytes predict worse", &policy_benchmark, .only = {&model_parameter, "used"},
                 USED_AGAINST_COPIED, .applies = reclaims_eagerly, .at_least = 3},
                {"copied bytes allow a larger eden", &policy_benchmark,
                 .contrast = &model_parameter, .over = {"copied", PAUSE_METRIC(EDEN_REGIONS)},
                 .under = {"used"}, .quantity = "eden regions, upper quartile", .quantile = 0.75,
                 .applies = reclaims_eagerly, .at_least = 2},
                {"so too on a real JVM's pauses", &jvm_policy_benchmark,
                 .only = {&reclaim_ratio_parameter, "most"}, USED_AGAINST_COPIED, .at_least = 3},
                {"a JVM without the fix shrinks eden", JVM_EDENS, .applies = lacks_the_fix,
                 .at_least = 2},
                {"a JVM with the fix does not", JVM_EDENS, .applies = has_the_fix, .at_most = 1.25},
            },
    },
    {
        "jdk-8295476",
        "Young and mixed pauses need separate copy costs.",
        .source = "JDK-8295476, about JDK 20",
        .citations = {CITE_BUG(8295476, "Split G1 cost per byte predictor on gc phase")},
        .published = "No figure.",
        .departure = "The program is ours: young survivors are mostly 1 KiB arrays, and old ones "
                     "small nodes. Both models are scored on the same pauses, without the safety "
                     "margin, which hides a cost that is too low.",
        .runs = {{&cost_model_benchmark,
                  SETTINGS({&workload_parameter, "cache"}, {&buffered_parameter, "1M"},
                           {&heap_parameter, "96M"}, {&young_size_parameter, "4M"},
                           {&workers_parameter, "1"}, {&confidence_parameter, "0"},
                           {&pauses_parameter, "400"}, {&forks_parameter, "12"})}},
        .criteria =
            {
                {"one cost predicts mixed pauses worse", &cost_model_benchmark,
                 .over = {.metric = DERIVED(copied_error), .label = "copied"},
                 .under = {.metric = DERIVED(split_error), .label = "copied-split"},
                 .quantity = "median error in mixed pauses", .unit = UNIT_FRACTION,
                 .mixed_pauses_only = true, .at_least = 1.25},
            },
    },
    {
        "jep-344",
        "Optional increments keep mixed pauses nearer the goal.",
        .source = "JEP 344, in JDK 12",
        .citations = {CITE_JEP(344, "Abortable Mixed Collections for G1")},
        .published = "No figure. The last 20% of a mixed pause's time goes to optional regions.",
        .departure =
            "One policy, with and without optional regions. It has no safety margin, and young "
            "survivors that are cheaper than old ones, so that forecasts can be too low. Few old "
            "regions are compulsory, so that the goal decides. A goal counts only if a quarter of "
            "the mixed pauses get optional regions, and a tenth overrun it without them: a much "
            "faster or slower machine needs another --pause-goal.",
        .runs = {{&policy_benchmark,
                  SETTINGS({&workload_parameter, "cache"}, {&buffered_parameter, "3M"},
                           {&heap_parameter, "128M"}, {&ihop_parameter, "static"},
                           {&mixed_pauses_parameter, "64"}, {&pause_goal_parameter, "4ms,6ms,9ms"},
                           {&workers_parameter, "1"}, {&model_parameter, "copied"},
                           {&confidence_parameter, "0"}, {&rules_parameter, "jdk-25"},
                           {&mixed_parameter, "abortable,whole"}, {&pauses_parameter, "100"},
                           {&forks_parameter, "15"})}},
        .criteria =
            {
                {"pauses that overrun get shorter", &policy_benchmark, .contrast = &mixed_parameter,
                 .over = {"abortable", PAUSE_METRIC(PAUSE_NS)}, .under = {"whole"},
                 .quantity = "90th percentile of mixed pauses", .unit = UNIT_NS, .quantile = 0.9,
                 .mixed_pauses_only = true, .applies = has_overruns_to_mend, .at_most = 0.9},
            },
    },
    {
        "jdk-8019342",
        "Redirtying is a visible share of the pause, and parallelises.",
        .source = "JDK-8019342, 2014",
        .citations = {CITE_BUG(8019342,
                               "G1: High \"Other\" time most likely due to card redirtying")},
        .published = "No figure: serial redirtying inflates the log's Other.",
        .departure = "Half of the old cards refer to a survivor. The share grows with the workers, "
                     "who shorten the rest of the pause. The speed-up is of the phase alone, with "
                     "waking the workers.",
        .cores = 2,
        .runs = {{&pause_benchmark,
                  SETTINGS({&engine_parameter, "g1"}, {&live_parameter, "16M"},
                           {&old_size_parameter, "128M"}, {&card_density_parameter, "0.5"},
                           {&redirty_parameter, "serial"}, {&samples_parameter, "2"},
                           {&forks_parameter, "15"})},
                 {&redirty_benchmark,
                  SETTINGS({&cards_parameter, "1000000"}, {&duplication_parameter, "1"},
                           {&workers_parameter, "all"}, {&redirty_parameter, "serial,parallel"},
                           {&forks_parameter, "15"})}},
        .criteria =
            {
                {"it is a visible share", &pause_benchmark,
                 .over = {.metric = PAUSE_METRIC(REDIRTY_CARDS_NS), .label = "redirtying"},
                 .under = {.metric = PAUSE_METRIC(PAUSE_NS), .label = "the pause"},
                 .quantity = "time", .unit = UNIT_NS, .at_least = 0.01},
                {"it parallelises", &redirty_benchmark, .contrast = &redirty_parameter,
                 .over = {"serial", &redirty_ns_metric}, .under = {"parallel"},
                 .quantity = "redirtying", .unit = UNIT_NS, .at_least = 1.25},
            },
    },
    {
        "jdk-8150629",
        "Setting up the per-thread states serially is slow with many workers; let each set up its "
        "own.",
        .source = "JDK-8150629, in JDK 9",
        .citations = {CITE_BUG(
            8150629,
            "Initializing all ParScanThreadStates causes significant unaccounted \"Other\" times")},
        .published = "No figure: the serial set-up shows as Other.",
        .departure =
            "HotSpot allocates and clears its states in each pause; ours are only cleared. Our "
            "test "
            "times that, with waking the workers, on the coordinator and on the workers. There are "
            "more states than threads, to stand for a large machine, and their number grows "
            "eightfold.",
        .cores = 2,
        .runs = {{&merge_pss_benchmark,
                  SETTINGS({&merge_parameter, "serial"}, {&set_up_parameter, "serial,parallel"},
                           {&states_parameter, "32,256"}, {&regions_parameter, "2048"},
                           {&workers_parameter, "all"}, {&forks_parameter, "15"})}},
        .criteria =
            {
                {"serial set-up grows with the states", &merge_pss_benchmark,
                 .only = {&set_up_parameter, "serial"}, .contrast = &states_parameter,
                 .over = {"most", &set_up_ns_metric}, .under = {"least"}, .quantity = "set-up",
                 .unit = UNIT_NS, .at_least = 4},
                {"the workers do it faster", &merge_pss_benchmark,
                 .only = {&states_parameter, "most"}, .contrast = &set_up_parameter,
                 .over = {"serial", &set_up_ns_metric}, .under = {"parallel"}, .quantity = "set-up",
                 .unit = UNIT_NS, .at_least = 1.25},
            },
    },
    {
        "jdk-8204947",
        "Spin-master termination burns less CPU, and shortens pauses.",
        .source = "Hassanein, ISMM 2016; JDK-8204947, in JDK 12",
        .citations =
            {CITE_PAPER(
                 "10.1145/2926697.2926706",
                 "Understanding and Improving JVM GC Work Stealing at the Data Center Scale"),
             CITE_BUG(8204947, "Port ShenandoahTaskTerminator to mainline and make it default")},
        .published = "38% less CPU time in GC and 16% shorter pauses, over about 59,000 jobs.",
        .departure =
            "Our test is one chain of synthetic tasks, the best case for CPU time. The chain's "
            "length sets the wall time, so we ask only that it does not grow, and leave their "
            "shorter pauses untested. Spinning and sleeping differ only with several idle workers.",
        .cores = 4,
        .runs = {{&termination_benchmark,
                  SETTINGS({&pattern_parameter, "chain"},
                           {&terminator_parameter, "classic,spin-master"},
                           {&workers_parameter, "all"}, {&forks_parameter, "15"})}},
        .criteria =
            {
                {"it burns less CPU", &termination_benchmark, .contrast = &terminator_parameter,
                 .over = {"spin-master", &phase_cpu_ns_metric}, .under = {"classic"},
                 .quantity = "CPU time", .unit = UNIT_NS, .at_most = 0.8},
                {"it takes no longer", &termination_benchmark, .contrast = &terminator_parameter,
                 .over = {"spin-master", &phase_ns_metric}, .under = {"classic"},
                 .quantity = "wall time", .unit = UNIT_NS, .at_most = 1.1},
            },
    },
    {
        "jdk-8205921",
        "Remembering the last victim saves failed steals.",
        .source = "JDK-8205921, in JDK 12",
        .citations = {CITE_BUG(8205921, "Optimizing best-of-2 work stealing queue selection")},
        .published = "No figure for this change alone.",
        .departure = "Synthetic tasks from one producer. A thief looks at two deques, so it takes "
                     "many for it to miss the full one.",
        .cores = 8,
        .runs = {{&termination_benchmark,
                  SETTINGS({&pattern_parameter, "bursts"}, {&terminator_parameter, "spin-master"},
                           {&victim_parameter, "last,random"}, {&workers_parameter, "all"},
                           {&forks_parameter, "15"})}},
        .criteria =
            {
                {"random victims fail more often", &termination_benchmark,
                 .contrast = &victim_parameter,
                 .over = {"random", DERIVED(failed_steals_per_steal)}, .under = {"last"},
                 .quantity = "failed steals for each that worked", .unit = UNIT_RATIO,
                 .at_least = 1.1},
            },
    },
    {
        "jdk-8253237",
        "Array fan-out restores parallelism on one large array.",
        .source = "JDK-8253237, in JDK 16",
        .citations = {CITE_BUG(8253237, "[REDO] Improve large object handling during evacuation")},
        .published = "No figure.",
        .departure = "One young array of just under half a region, of leaf nodes. Its one task is "
                     "pushed again before each chunk is scanned, so that keeps a few workers busy "
                     "even without the change.",
        .cores = 8,
        .runs = {{&copy_benchmark,
                  SETTINGS({&engine_parameter, "g1"}, {&shape_parameter, "ref-array"},
                           {&array_length_parameter, "2000000"}, {&live_parameter, "76M"},
                           {&region_size_parameter, "32M"},
                           {&array_tasks_parameter, "single,fan-out"}, {&workers_parameter, "all"},
                           {&placement_parameter, "compact"}, {&forks_parameter, "15"})}},
        .criteria =
            {
                {"one task at a time is slower", &copy_benchmark,
                 .contrast = &array_tasks_parameter, .over = {"single", PAUSE_METRIC(PAUSE_NS)},
                 .under = {"fan-out"}, .quantity = "pause", .unit = UNIT_NS, .at_least = 1.1},
            },
    },
    {
        "jdk-8288966",
        "Growing PLABs within a pause cuts refills in a burst.",
        .source = "JDK-8288966, about JDK 20",
        .citations = {CITE_BUG(8288966, "Better handle very spiky promotion in G1")},
        .published = "Over 500,000 refills in one pause, before the change.",
        .departure = "The burst is 16 MiB, after seven quiet pauses. This counts refills; the time "
                     "that they cost takes many workers to see.",
        .runs = {{&cost_model_benchmark,
                  SETTINGS({&workload_parameter, "bursty"}, {&plab_growth_parameter, "none,boost"},
                           {&workers_parameter, "2?"}, {&pauses_parameter, "18"},
                           {&forks_parameter, "5"})}},
        .criteria =
            {
                {"fixed buffers take more refills", &cost_model_benchmark,
                 .contrast = &plab_growth_parameter, .over = {"none", PAUSE_METRIC(LAB_REFILLS)},
                 .under = {"boost"}, .quantity = "refills in the worst pause", .quantile = 1,
                 .at_least = 4},
            },
    },
    {0},
};
