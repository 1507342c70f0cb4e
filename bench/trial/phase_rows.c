#include "trial/phase_rows.h"

#define ROW(id, ...)                       \
    {                                      \
        .metric = METRIC_##id, __VA_ARGS__ \
    }

/* clang-format off */
static const struct phase_row rows[] = {
    ROW(PRE_EVACUATE_NS, 0),
    ROW(CHOOSE_COLLECTION_SET_NS, 0),
    ROW(REGION_REGISTER_NS, 0),
    ROW(PREPARE_HEAP_ROOTS_NS, 0),

    ROW(MERGE_HEAP_ROOTS_NS, 0),
    ROW(REMEMBERED_SETS_NS, 0),
    ROW(REMEMBERED_CARDS, .to = 17),
    ROW(MERGED_CARDS, .from = 21, .label = "Merged Cards:"),
    ROW(LOG_BUFFERS_NS, 0),
    ROW(LOGGED_CARDS, 0),
    ROW(LOGGED_CARDS_SKIPPED, 0),
    ROW(MERGE_REFINEMENT_TABLE_NS, .label = "Merge Refinement Table", .style = ROW_IF_RUN),
    ROW(SWEEP_NS, .label = "Sweep (ms):", .style = ROW_IF_RUN),

    ROW(EVACUATE_NS, 0),
    ROW(EXT_ROOT_SCAN_NS, 0),
    ROW(SCAN_HEAP_ROOTS_NS, 0),
    ROW(PENDING_CARDS, .label = "Pending Cards:", .style = ROW_IF_RUN),
    ROW(SCANNED_CARDS, 0),
    ROW(SCANNED_BLOCKS, 0),
    ROW(CLAIMED_CHUNKS, 0),
    ROW(CODE_ROOT_SCAN_NS, 0),
    ROW(OBJECT_COPY_NS, 0),
    ROW(TERMINATION_NS, 0),
    ROW(TERMINATION_ATTEMPTS, 0),
    ROW(WORKER_OTHER_NS, 0),
    ROW(WORKER_TOTAL_NS, 0),

    ROW(MERGE_OPTIONAL_ROOTS_NS, 0),
    ROW(OPTIONAL_REMEMBERED_SETS_NS, 0),
    ROW(OPTIONAL_REMEMBERED_CARDS, .to = 17),
    ROW(OPTIONAL_MERGED_CARDS, .from = 21, .label = "Merged Cards:"),
    ROW(EVACUATE_OPTIONAL_NS, 0),
    ROW(OPTIONAL_SCAN_HEAP_ROOTS_NS, 0),
    ROW(OPTIONAL_SCANNED_CARDS, 0),
    ROW(OPTIONAL_SCANNED_BLOCKS, 0),
    ROW(OPTIONAL_CLAIMED_CHUNKS, 0),
    ROW(OPTIONAL_SCANNED_REFS, 0),
    ROW(OPTIONAL_USED_MEMORY_BYTES, 0),
    ROW(OPTIONAL_OBJECT_COPY_NS, 0),
    ROW(OPTIONAL_CODE_ROOT_SCAN_NS, 0),
    ROW(OPTIONAL_TERMINATION_NS, 0),
    ROW(OPTIONAL_TERMINATION_ATTEMPTS, 0),

    ROW(POST_EVACUATE_NS, 0),
    ROW(CODE_ROOTS_FIXUP_NS, .to = 17),
    ROW(CODE_ROOTS_FIXUP_NS, .from = 21, .label = "NMethod List Cleanup"),
    ROW(CLEAR_CARD_TABLE_NS, .to = 14, .depth = 2, "Clear Card Table", ROW_ONE_TIME),
    ROW(REFERENCE_PROCESSING_NS, 0),
    ROW(WEAK_PROCESSING_NS, 0),
    ROW(WEAK_ROOTS_NS, .to = 14, .label = "VM weak"),
    ROW(WEAK_ROOTS_NS, .from = 17),
    ROW(DEAD_WEAK_ROOTS, 0),
    ROW(WEAK_ROOTS, 0),

    /* JDK 14 has no batches of cleanup tasks. */
    ROW(REMOVE_SELF_FORWARDS_NS, .to = 14, .depth = 2, "Evacuation Failure", ROW_ONE_TIME),
    ROW(MERGE_PSS_NS, .to = 14, .depth = 2, "Merge Per-Thread State", ROW_ONE_TIME),
    ROW(COPIED_BYTES, .to = 14, .depth = 3),
    ROW(LAB_WASTE_BYTES, .to = 14, .depth = 3),
    ROW(LAB_UNDO_WASTE_BYTES, .to = 14, .depth = 3),
    ROW(PURGE_CODE_ROOTS_NS, .to = 14, .depth = 2, "Code Roots Purge", ROW_ONE_TIME),
    ROW(REDIRTY_CARDS_NS, .to = 14, .depth = 2, "Redirty Cards", ROW_ONE_TIME),
    ROW(REDIRTY_CARDS_NS, .to = 14, .depth = 3, "Parallel Redirty (ms):", ROW_TRACE),
    ROW(REDIRTIED_CARDS, .to = 14, .style = ROW_TRACE),
    ROW(FREE_COLLECTION_SET_NS, .to = 14, .depth = 2, "Free Collection Set", ROW_ONE_TIME),
    ROW(EAGER_RECLAIM_NS, .to = 14, .depth = 2, "Humongous Reclaim", ROW_ONE_TIME),

    ROW(CLEANUP_1_NS, .from = 17),
    ROW(MERGE_PSS_NS, .from = 17),
    ROW(COPIED_BYTES, .from = 17, .to = 21),
    ROW(LAB_WASTE_BYTES, .from = 17, .to = 21),
    ROW(LAB_UNDO_WASTE_BYTES, .from = 17, .to = 21),
    ROW(COPIED_BYTES, .from = 25, .label = "Copied Bytes:"),
    ROW(LAB_WASTE_BYTES, .from = 25, .label = "LAB Waste:"),
    ROW(LAB_UNDO_WASTE_BYTES, .from = 25, .label = "LAB Undo Waste:"),
    ROW(MARKED_PENDING_CARDS, .from = 17, .label = "Pending Cards:", ROW_IF_RUN),
    ROW(MARKED_TO_YOUNG_CARDS, .from = 17, .label = "To-Young-Gen Cards:", ROW_IF_RUN),
    ROW(CLEAR_CARD_TABLE_NS, .from = 17, .to = 25),
    ROW(CLEAR_CARD_TABLE_NS, .from = 26, .label = "Clear Pending Cards (ms):"),
    ROW(RECALCULATE_USED_NS, .from = 17),
    ROW(REMOVE_SELF_FORWARDS_NS, .from = 17, .to = 17),
    ROW(REMOVE_SELF_FORWARDS_NS, .from = 21, .to = 21, .label = "Restore Retained Regions (ms):"),
    ROW(REMOVE_SELF_FORWARDS_NS, .from = 25, .label = "Restore Evacuation Failed Regions (ms):"),
    ROW(REMOVE_SELF_FORWARDS_NS, .from = 21, .depth = 4),

    ROW(CLEANUP_2_NS, .from = 17),
    ROW(RESTORE_MARKS_NS, .from = 17),
    ROW(CLEAR_FAILED_BITMAPS_NS, .from = 17, .to = 21, .style = ROW_IF_RUN),
    ROW(CLEAR_FAILED_BITMAPS_NS, .from = 25, .label = "Process Evacuation Failed Regions (ms):"),
    ROW(PURGE_CODE_ROOTS_NS, .from = 17, .to = 17),
    ROW(EAGER_RECLAIM_NS, .from = 17),
    ROW(HUMONGOUS_OBJECTS, .from = 17, .to = 21),
    ROW(HUMONGOUS_CANDIDATES, .from = 17, .to = 21),
    ROW(HUMONGOUS_RECLAIMED, .from = 17, .to = 21),
    ROW(HUMONGOUS_OBJECTS, .from = 25, .label = "Humongous Total:"),
    ROW(HUMONGOUS_CANDIDATES, .from = 25, .label = "Humongous Candidates:"),
    ROW(HUMONGOUS_RECLAIMED, .from = 25, .label = "Humongous Reclaimed:"),
    ROW(REDIRTY_CARDS_NS, .from = 17),
    ROW(REDIRTIED_CARDS, .from = 17),
    ROW(FREE_COLLECTION_SET_NS, .from = 17),
    ROW(FREE_YOUNG_NS, .style = ROW_OWN),
    ROW(FREE_NON_YOUNG_NS, .style = ROW_OWN),

    ROW(OTHER_NS, 0),
};
/* clang-format on */

const struct phase_row *phase_row_at(size_t index)
{
    return index < COUNT_OF(rows) ? &rows[index] : NULL;
}
