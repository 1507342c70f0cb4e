#include "analysis/stops/phases.h"

static const struct log_phase detailed[] = {
    {PAUSE_METRIC(CHOOSE_COLLECTION_SET_NS), .name = "Choose Collection Set"},
    {PAUSE_METRIC(REGION_REGISTER_NS), .name = "Region Register"},
    {PAUSE_METRIC(MERGE_HEAP_ROOTS_NS), .name = "Merge Heap Roots"},
    {PAUSE_METRIC(LOG_BUFFERS_NS), .name = "Update RS"},
    {PAUSE_METRIC(EXT_ROOT_SCAN_NS), .name = "Ext Root Scanning"},
    {PAUSE_METRIC(SCAN_HEAP_ROOTS_NS), .name = "Scan Heap Roots", .older_name = "Scan RS"},
    {PAUSE_METRIC(CODE_ROOT_SCAN_NS), .name = "Code Root Scan", .older_name = "Code Root Scanning"},
    {PAUSE_METRIC(OBJECT_COPY_NS), .name = "Object Copy"},
    {PAUSE_METRIC(TERMINATION_NS), .name = "Termination"},
    {PAUSE_METRIC(MERGE_OPTIONAL_ROOTS_NS), .name = "Merge Optional Heap Roots"},
    {PAUSE_METRIC(EVACUATE_OPTIONAL_NS), .name = "Evacuate Optional Collection Set"},
    {PAUSE_METRIC(CODE_ROOTS_FIXUP_NS), .name = "Code Roots Fixup"},
    {PAUSE_METRIC(REFERENCE_PROCESSING_NS), .name = "Reference Processing"},
    {PAUSE_METRIC(WEAK_PROCESSING_NS), .name = "Weak Processing"},
    {PAUSE_METRIC(MERGE_PSS_NS), .name = "Merge Per-Thread State"},
    {PAUSE_METRIC(CLEAR_CARD_TABLE_NS), .name = "Clear Card Table"},
    {PAUSE_METRIC(REMOVE_SELF_FORWARDS_NS), .name = "Remove Self Forwards",
     .older_name = "Evacuation Failure"},
    {PAUSE_METRIC(RESTORE_MARKS_NS), .name = "Restore Preserved Marks"},
    {PAUSE_METRIC(PURGE_CODE_ROOTS_NS), .name = "Purge Code Roots"},
    {PAUSE_METRIC(EAGER_RECLAIM_NS), .name = "Humongous Reclaim"},
    {PAUSE_METRIC(REDIRTY_CARDS_NS), .name = "Redirty Cards"},
    {PAUSE_METRIC(FREE_COLLECTION_SET_NS), .name = "Free Collection Set"},
    {0},
};

static const struct log_phase outline[] = {
    {PAUSE_METRIC(PRE_EVACUATE_NS), .name = "Pre Evacuate Collection Set"},
    {PAUSE_METRIC(MERGE_HEAP_ROOTS_NS), .name = "Merge Heap Roots"},
    {PAUSE_METRIC(EVACUATE_NS), .name = "Evacuate Collection Set"},
    {PAUSE_METRIC(MERGE_OPTIONAL_ROOTS_NS), .name = "Merge Optional Heap Roots"},
    {PAUSE_METRIC(EVACUATE_OPTIONAL_NS), .name = "Evacuate Optional Collection Set"},
    {PAUSE_METRIC(POST_EVACUATE_NS), .name = "Post Evacuate Collection Set"},
    {PAUSE_METRIC(OTHER_NS), .name = "Other"},
    {0},
};

const struct log_phase *log_phases(bool in_detail)
{
    return in_detail ? detailed : outline;
}

static bool is_openj9(const struct bench_case *one_case)
{
    return same_text(one_case->log_format, "balanced");
}

static bool has_any(const struct bench_case *one_case, const struct metric *metric)
{
    FOR_EACH (sample, one_case->samples)
        if (!isnan(sample_value(sample, metric)))
            return true;
    return false;
}

bool has_detailed_phases(const struct bench_case *one_case)
{
    return !is_openj9(one_case) && has_any(one_case, PAUSE_METRIC(OBJECT_COPY_NS));
}

bool has_phases(const struct sample *sample, bool in_detail)
{
    const struct metric *main =
        in_detail ? PAUSE_METRIC(OBJECT_COPY_NS) : PAUSE_METRIC(EVACUATE_NS);
    return !isnan(sample_value(sample, main) + sample_value(sample, PAUSE_METRIC(PAUSE_NS)));
}

double phase_ns(const struct sample *sample, const struct metric *phase)
{
    /* From JDK 14, the successor of Update RS is a part of Merge Heap Roots. */
    if (phase == PAUSE_METRIC(LOG_BUFFERS_NS) &&
        !isnan(sample_value(sample, PAUSE_METRIC(MERGE_HEAP_ROOTS_NS))))
        return 0;
    /* OpenJ9 clears its remembered set within the copy-forward. Only it counts objects. */
    if (phase == PAUSE_METRIC(MERGE_HEAP_ROOTS_NS) &&
        !isnan(sample_value(sample, PAUSE_METRIC(COPIED_OBJECTS))))
        return 0;
    return fmax(sample_value(sample, phase), 0);
}

const char *phase_name(const struct bench_case *one_case, const struct metric *phase)
{
    if (is_openj9(one_case) && phase == PAUSE_METRIC(EVACUATE_NS))
        return "copy forward";
    bool is_older = !has_any(one_case, PAUSE_METRIC(MERGE_HEAP_ROOTS_NS));
    for (int in_detail = 0; in_detail <= 1; in_detail++)
        for (const struct log_phase *known = log_phases(in_detail); known->metric; known++)
            if (known->metric == phase)
                return is_older && known->older_name ? known->older_name : known->name;
    return phase->key;
}

const char *flag_for_phases(const struct bench_case *one_case)
{
    if (is_openj9(one_case))
        return NULL;
    return same_text(one_case->log_format, "print-details") ? "-XX:+PrintGCDetails"
                                                            : "-Xlog:gc*,gc+phases=debug";
}
