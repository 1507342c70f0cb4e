/* What changes to G1 said that they would mend. */
#include "benchmarks/experiments/experiment.h"

#include "analysis/scoring.h"
#include "model/samples.h"

static double model_error(const json_t *sample, const char *model)
{
    double predicted = get_number(json_object_get(sample, "predicted_ns"), model);
    return get_flag(sample, "scored") ? fabs(predicted / sample_copy_ns(sample) - 1) : NAN;
}

static double used_error(const json_t *sample)
{
    return model_error(sample, "used");
}

static double copied_error(const json_t *sample)
{
    return model_error(sample, "copied");
}

static double split_error(const json_t *sample)
{
    return model_error(sample, "copied-split");
}

static bool reclaims_eagerly(const json_t *over, const json_t *under)
{
    (void)under;
    return get_number(params_of(over), "reclaim_ratio") > 0;
}

static bool has_the_fix(const json_t *over, const json_t *under)
{
    (void)under;
    return jvm_has_8228609_fix(over);
}

static bool lacks_the_fix(const json_t *over, const json_t *under)
{
    return !has_the_fix(over, under);
}

static double share_of_mixed_pauses_above(const json_t *one_case, const char *key, double limit)
{
    double mixed = 0, above = 0;
    size_t i;
    json_t *sample;
    json_array_foreach (samples_of(one_case), i, sample) {
        if (same_text(get_text(sample, "kind"), "mixed")) {
            mixed++;
            above += get_number(sample, key) > limit;
        }
    }
    return above / mixed;
}

/* Too short a goal forces all regions, and too long a one leaves no overrun to mend. */
static bool has_overruns_to_mend(const json_t *abortable, const json_t *whole)
{
    double goal_ns = get_number(params_of(whole), "pause_goal");
    return share_of_mixed_pauses_above(abortable, "optional_old_regions", 0) >= 0.25 &&
           share_of_mixed_pauses_above(whole, "pause_ns", goal_ns) > 0.1;
}

static double failed_steals_per_steal(const json_t *sample)
{
    return get_number(sample, "steal_attempts") / get_number(sample, "steals") - 1;
}

#define USED_AGAINST_COPIED                               \
    .over = {.derive = used_error, .label = "used"},      \
    .under = {.derive = copied_error, .label = "copied"}, \
    .quantity = "median error of the copy time", .unit = UNIT_FRACTION

/* Not the median: G1's seeds keep the first twenty pauses small. */
#define JVM_EDENS                                                                   \
    JAVA_BENCHMARK, .contrast = "reclaim_ratio", .over = {"least", "eden_regions"}, \
                    .under = {"most"}, .quantity = "eden regions, upper quartile",  \
                    .quantile = 0.75, .is_dispensable = true

const struct experiment g1_experiments[] = {
    {
        "jdk-8228609",
        "Dividing by used bytes wrecks the prediction and shrinks eden; copied bytes mend it.",
        .source = "JDK-8228609, in JDK 14",
        .published = "No figure: the young generation collapses when humongous objects are "
                     "reclaimed eagerly.",
        .departure =
            "Both models drive the same engine and policy. The program reclaims about as many "
            "humongous bytes as it copies, which is the worst case. --java adds real JVMs, "
            "in which the change is one of many between releases.",
        .runs = {"policy --workload humongous --model used,copied --pauses 40 --forks 5",
                 JAVA_BENCHMARK
                 " --workload humongous --reclaim-ratio 0,1.3 --pauses 40 --forks 5"},
        .criteria =
            {
                {"used bytes predict worse",
                 "policy",
                 {"model", "used"},
                 USED_AGAINST_COPIED,
                 .applies = reclaims_eagerly,
                 .at_least = 3},
                {"copied bytes allow a larger eden", "policy", .contrast = "model",
                 .over = {"copied", "eden_regions"}, .under = {"used"},
                 .quantity = "eden regions, upper quartile", .quantile = 0.75,
                 .applies = reclaims_eagerly, .at_least = 2},
                {"so too on a real JVM's pauses",
                 JAVA_BENCHMARK,
                 {"reclaim_ratio", "most"},
                 USED_AGAINST_COPIED,
                 .at_least = 3},
                {"a JVM without the fix shrinks eden", JVM_EDENS, .applies = lacks_the_fix,
                 .at_least = 2},
                {"a JVM with the fix does not", JVM_EDENS, .applies = has_the_fix, .at_most = 1.25},
            },
    },
    {
        "jdk-8295476",
        "Young and mixed pauses need separate copy costs.",
        .source = "JDK-8295476, about JDK 20",
        .published = "No figure.",
        .departure = "The program is ours: young survivors are mostly 1 KiB arrays, and old ones "
                     "small nodes. Both models are scored on the same pauses, without the safety "
                     "margin, which hides a cost that is too low.",
        .runs = {"cost-model --workload cache --buffered 1M --heap 96M --young-size 4M --workers 1 "
                 "--confidence 0 --pauses 400 --forks 12"},
        .criteria =
            {
                {"one cost predicts mixed pauses worse", "cost-model",
                 .over = {.derive = copied_error, .label = "copied"},
                 .under = {.derive = split_error, .label = "copied-split"},
                 .quantity = "median error in mixed pauses", .unit = UNIT_FRACTION, .kind = "mixed",
                 .at_least = 1.25},
            },
    },
    {
        "jep-344",
        "Optional increments keep mixed pauses nearer the goal.",
        .source = "JEP 344, in JDK 12",
        .published = "No figure. The last 20% of a mixed pause's time goes to optional regions.",
        .departure =
            "One policy, with and without optional regions. It has no safety margin, and young "
            "survivors that are cheaper than old ones, so that forecasts can be too low. Few old "
            "regions are compulsory, so that the goal decides. A goal counts only if a quarter of "
            "the mixed pauses get optional regions, and a tenth overrun it without them: a much "
            "faster or slower machine needs another --pause-goal.",
        .runs = {"policy --workload cache --buffered 3M --heap 128M --ihop static --mixed-pauses "
                 "64 --pause-goal 4ms,6ms,9ms --workers 1 --model copied --confidence 0 --rules "
                 "jdk-25 --mixed abortable,whole --pauses 100 --forks 15"},
        .criteria =
            {
                {"pauses that overrun get shorter", "policy", .contrast = "mixed",
                 .over = {"abortable", "pause_ns"}, .under = {"whole"},
                 .quantity = "90th percentile of mixed pauses", .unit = UNIT_NS, .quantile = 0.9,
                 .kind = "mixed", .applies = has_overruns_to_mend, .at_most = 0.9},
            },
    },
    {
        "jdk-8019342",
        "Redirtying is a visible share of the pause, and parallelises.",
        .source = "JDK-8019342, 2014",
        .published = "No figure: serial redirtying inflates the log's Other.",
        .departure = "Half of the old cards refer to a survivor. The share grows with the workers, "
                     "who shorten the rest of the pause. The speed-up is of the phase alone, with "
                     "waking the workers.",
        .cores = 2,
        .runs = {"pause --engine g1 --live 16M --old-size 128M --card-density 0.5 --redirty serial "
                 "--samples 2 --forks 15",
                 "redirty --cards 1000000 --duplication 1 --workers all --redirty serial,parallel "
                 "--forks 15"},
        .criteria =
            {
                {"it is a visible share", "pause",
                 .over = {.metric = "redirty_cards_ns", .label = "redirtying"},
                 .under = {.metric = "pause_ns", .label = "the pause"}, .quantity = "time",
                 .unit = UNIT_NS, .at_least = 0.01},
                {"it parallelises", "redirty", .contrast = "redirty",
                 .over = {"serial", "redirty_ns"}, .under = {"parallel"}, .quantity = "redirtying",
                 .unit = UNIT_NS, .at_least = 1.25},
            },
    },
    {
        "jdk-8150629",
        "Per-thread state costs workers x regions, whatever is copied.",
        .source = "JDK-8150629, in JDK 9",
        .published = "No figure: serial work on the states shows as Other.",
        .departure =
            "The report is about setting the states up; this times merging them, which touches the "
            "same counters. There are more states than threads. Each factor grows eightfold, and "
            "the survivors sixteenfold.",
        .runs =
            {"merge-pss --merge serial --states 32,256 --regions 2048,16384 --workers 2? --forks 9",
             "cost-model --workload steady --young-size 256M --live 1M,16M --workers 2? --pauses 8 "
             "--forks 9"},
        .criteria =
            {
                {"it grows with the workers",
                 "merge-pss",
                 {"regions", "most"},
                 "states",
                 {"most", "merge_pss_ns"},
                 {"least"},
                 "merging",
                 UNIT_NS,
                 .at_least = 4},
                {"it grows with the regions",
                 "merge-pss",
                 {"states", "most"},
                 "regions",
                 {"most", "merge_pss_ns"},
                 {"least"},
                 "merging",
                 UNIT_NS,
                 .at_least = 4},
                {"it does not grow with the survivors", "cost-model", .contrast = "live",
                 .over = {"most", "merge_pss_ns"}, .under = {"least"}, .quantity = "merging",
                 .unit = UNIT_NS, .at_most = 2},
            },
    },
    {
        "jdk-8204947",
        "Spin-master termination burns less CPU at equal wall time.",
        .source = "Hassanein, ISMM 2016; JDK-8204947, in JDK 12",
        .published = "38% less CPU time in GC and 16% shorter pauses, over about 59,000 jobs.",
        .departure = "One chain of synthetic tasks, which is the best case. Spinning and sleeping "
                     "differ only with several idle workers.",
        .cores = 4,
        .runs = {"termination --pattern chain --terminator classic,spin-master --workers all "
                 "--forks 15"},
        .criteria =
            {
                {"it burns less CPU", "termination", .contrast = "terminator",
                 .over = {"spin-master", "phase_cpu_ns"}, .under = {"classic"},
                 .quantity = "CPU time", .unit = UNIT_NS, .at_most = 0.8},
                {"it takes no longer", "termination", .contrast = "terminator",
                 .over = {"spin-master", "phase_ns"}, .under = {"classic"}, .quantity = "wall time",
                 .unit = UNIT_NS, .at_most = 1.1},
            },
    },
    {
        "jdk-8205921",
        "Remembering the last victim saves failed steals.",
        .source = "JDK-8205921, in JDK 12",
        .published = "No figure for this change alone.",
        .departure = "Synthetic tasks from one producer. A thief looks at two deques, so it takes "
                     "many for it to miss the full one.",
        .cores = 8,
        .runs = {"termination --pattern bursts --terminator spin-master --victim last,random "
                 "--workers all --forks 15"},
        .criteria =
            {
                {"random victims fail more often", "termination", .contrast = "victim",
                 .over = {"random", .derive = failed_steals_per_steal}, .under = {"last"},
                 .quantity = "failed steals for each that worked", .unit = UNIT_RATIO,
                 .at_least = 1.1},
            },
    },
    {
        "jdk-8253237",
        "Array fan-out restores parallelism on one large array.",
        .source = "JDK-8253237, in JDK 16",
        .published = "No figure.",
        .departure = "One young array of just under half a region, of leaf nodes. Its one task is "
                     "pushed again before each chunk is scanned, so that keeps a few workers busy "
                     "even without the change.",
        .cores = 8,
        .runs =
            {"copy --engine g1 --shape ref-array --array-length 2000000 --live 76M --region-size "
             "32M --array-tasks single,fan-out --workers all --placement compact --forks 15"},
        .criteria =
            {
                {"one task at a time is slower", "copy", .contrast = "array_tasks",
                 .over = {"single", "pause_ns"}, .under = {"fan-out"}, .quantity = "pause",
                 .unit = UNIT_NS, .at_least = 1.1},
            },
    },
    {
        "jdk-8288966",
        "Growing PLABs within a pause cuts refills in a burst.",
        .source = "JDK-8288966, about JDK 20",
        .published = "Over 500,000 refills in one pause, before the change.",
        .departure = "The burst is 16 MiB, after seven quiet pauses. This counts refills; the time "
                     "that they cost takes many workers to see.",
        .runs = {"cost-model --workload bursty --plab-growth none,boost --workers 2? --pauses 18 "
                 "--forks 5"},
        .criteria =
            {
                {"fixed buffers take more refills", "cost-model", .contrast = "plab_growth",
                 .over = {"none", "lab_refills"}, .under = {"boost"},
                 .quantity = "refills in the worst pause", .quantile = 1, .at_least = 4},
            },
    },
    {0},
};
