/*
 * Every metric of a pause, declared once, as X(id, key, kind, depth, label, help). A key ends in
 * its unit. The kinds are:
 *
 *     SERIAL    the wall time of a phase
 *     PARALLEL  a time for each worker that took part; the pause's value is their mean, as in G1
 *     ITEM      a count for each worker (G1's work item); the pause's value is their sum
 *     TOTAL     one number for the pause
 *
 * Labels and depths are those of JDK 17's gc+phases log. bench/trial/phase_rows.c lists the rows
 * that each release prints.
 */
#pragma once

#include "platform/basics.h"

/* clang-format off */
#define PAUSE_METRICS(X) \
    X(PAUSE_NS, "pause_ns", TOTAL, 0, NULL, "wall time of the whole pause") \
    X(PRE_EVACUATE_NS, "pre_evacuate_ns", SERIAL, 1, "Pre Evacuate Collection Set", "the serial steps before any root is read") \
    X(CHOOSE_COLLECTION_SET_NS, "choose_collection_set_ns", SERIAL, 2, "Choose Collection Set", "turning the plan into a collection set") \
    X(REGION_REGISTER_NS, "region_register_ns", SERIAL, 2, "Region Register", "freezing scan limits, finding reclaim candidates") \
    X(PREPARE_HEAP_ROOTS_NS, "prepare_heap_roots_ns", SERIAL, 2, "Prepare Heap Roots", "opening the destination regions") \
    X(MERGE_HEAP_ROOTS_NS, "merge_heap_roots_ns", SERIAL, 1, "Merge Heap Roots", "gathering the cards to scan") \
    X(REMEMBERED_SETS_NS, "remembered_sets_ns", PARALLEL, 2, "Remembered Sets (ms):", "marking the cards of remembered sets") \
    X(REMEMBERED_CARDS, "remembered_cards", ITEM, 3, "Dirty Cards:", "cards that remembered sets made dirty") \
    X(MERGED_CARDS, "merged_cards", ITEM, 3, NULL, "entries in those sets, duplicates and stale ones included") \
    X(LOG_BUFFERS_NS, "log_buffers_ns", PARALLEL, 2, "Log Buffers (ms):", "marking the cards that were not refined") \
    X(LOGGED_CARDS, "logged_cards", ITEM, 3, "Dirty Cards:", "log entries that need a scan") \
    X(LOGGED_CARDS_SKIPPED, "skipped_logged_cards", ITEM, 3, "Skipped Cards:", "log entries that were stale or in the collection set") \
    X(MERGE_REFINEMENT_TABLE_NS, "merge_refinement_table_ns", SERIAL, 2, NULL, "two card tables: taking over what refinement had not swept") \
    X(SWEEP_NS, "refinement_sweep_ns", PARALLEL, 3, NULL, "a worker's part of that") \
    X(EVACUATE_NS, "evacuate_ns", SERIAL, 1, "Evacuate Collection Set", "the initial increment") \
    X(EXT_ROOT_SCAN_NS, "ext_root_scan_ns", PARALLEL, 2, "Ext Root Scanning (ms):", "scanning the roots outside the heap") \
    X(SCAN_HEAP_ROOTS_NS, "scan_heap_roots_ns", PARALLEL, 2, "Scan Heap Roots (ms):", "scanning dirty cards") \
    X(SCANNED_CARDS, "scanned_cards", ITEM, 3, "Scanned Cards:", "dirty cards scanned") \
    X(SCANNED_BLOCKS, "scanned_blocks", ITEM, 3, "Scanned Blocks:", "runs of dirty cards") \
    X(CLAIMED_CHUNKS, "claimed_chunks", ITEM, 3, "Claimed Chunks:", "pieces of the card table claimed") \
    X(CLAIMED_CARDS, "claimed_cards", ITEM, 3, NULL, "cards in those pieces") \
    X(SKIPPED_CARDS, "skipped_cards", ITEM, 3, NULL, "claimed cards that needed no scan") \
    X(PENDING_CARDS, "pending_cards", ITEM, 3, NULL, "two card tables: scanned cards that were not refined") \
    X(CODE_ROOT_SCAN_NS, "code_root_scan_ns", PARALLEL, 2, "Code Root Scan (ms):", "scanning the collection set's code roots") \
    X(OBJECT_COPY_NS, "object_copy_ns", PARALLEL, 2, "Object Copy (ms):", "copying and stealing, without the terminator") \
    X(TERMINATION_NS, "termination_ns", PARALLEL, 2, "Termination (ms):", "idle in the terminator") \
    X(TERMINATION_ATTEMPTS, "termination_attempts", ITEM, 3, "Termination Attempts:", "times that a worker entered the terminator") \
    X(WORKER_OTHER_NS, "worker_other_ns", PARALLEL, 2, "GC Worker Other (ms):", "the rest of a worker's time, mostly clearing its state") \
    X(WORKER_TOTAL_NS, "worker_total_ns", PARALLEL, 2, "GC Worker Total (ms):", "a worker's whole initial increment") \
    X(MERGE_OPTIONAL_ROOTS_NS, "merge_optional_heap_roots_ns", SERIAL, 1, "Merge Optional Heap Roots", "gathering cards for optional increments") \
    X(OPTIONAL_REMEMBERED_SETS_NS, "optional_remembered_sets_ns", PARALLEL, 2, "Optional Remembered Sets (ms):", "remembered_sets_ns, in optional increments") \
    X(OPTIONAL_REMEMBERED_CARDS, "optional_remembered_cards", ITEM, 3, "Dirty Cards:", "remembered_cards, in optional increments") \
    X(OPTIONAL_MERGED_CARDS, "optional_merged_cards", ITEM, 3, NULL, "merged_cards, in optional increments") \
    X(EVACUATE_OPTIONAL_NS, "evacuate_optional_ns", SERIAL, 1, "Evacuate Optional Collection Set", "all optional increments") \
    X(OPTIONAL_SCAN_HEAP_ROOTS_NS, "optional_scan_heap_roots_ns", PARALLEL, 2, "Optional Scan Heap Roots (ms):", "scanning their cards and remembered slots") \
    X(OPTIONAL_SCANNED_CARDS, "optional_scanned_cards", ITEM, 3, "Scanned Cards:", "scanned_cards, in optional increments") \
    X(OPTIONAL_SCANNED_BLOCKS, "optional_scanned_blocks", ITEM, 3, "Scanned Blocks:", "scanned_blocks, in optional increments") \
    X(OPTIONAL_CLAIMED_CHUNKS, "optional_claimed_chunks", ITEM, 3, "Claimed Chunks:", "claimed_chunks, in optional increments") \
    X(OPTIONAL_CLAIMED_CARDS, "optional_claimed_cards", ITEM, 3, NULL, "claimed_cards, in optional increments") \
    X(OPTIONAL_SKIPPED_CARDS, "optional_skipped_cards", ITEM, 3, NULL, "skipped_cards, in optional increments") \
    X(OPTIONAL_SCANNED_REFS, "optional_scanned_refs", ITEM, 3, "Scanned Refs:", "slots remembered by earlier increments") \
    X(OPTIONAL_USED_MEMORY_BYTES, "optional_used_memory_bytes", ITEM, 3, "Used Memory:", "memory that held those slots") \
    X(OPTIONAL_OBJECT_COPY_NS, "optional_object_copy_ns", PARALLEL, 2, "Optional Object Copy (ms):", "object_copy_ns, in optional increments") \
    X(OPTIONAL_CODE_ROOT_SCAN_NS, "optional_code_root_scan_ns", PARALLEL, 2, "Optional Code Root Scan (ms):", "code_root_scan_ns, in optional increments") \
    X(OPTIONAL_TERMINATION_NS, "optional_termination_ns", PARALLEL, 2, "Optional Termination (ms):", "termination_ns, in optional increments") \
    X(OPTIONAL_TERMINATION_ATTEMPTS, "optional_termination_attempts", ITEM, 3, "Optional Termination Attempts:", "termination_attempts, in optional increments") \
    X(POST_EVACUATE_NS, "post_evacuate_ns", SERIAL, 1, "Post Evacuate Collection Set", "the steps after the copying") \
    X(CODE_ROOTS_FIXUP_NS, "code_roots_fixup_ns", SERIAL, 2, "Code Roots Fixup", "filing code roots under their new regions") \
    X(REFERENCE_PROCESSING_NS, "reference_processing_ns", SERIAL, 2, "Reference Processing", "updating, or clearing and enqueueing, weak references") \
    X(DISCOVERED_REFERENCES, "discovered_references", ITEM, 3, NULL, "weak references whose referent was in the collection set") \
    X(CLEARED_REFERENCES, "cleared_references", ITEM, 3, NULL, "those whose referent died") \
    X(WEAK_PROCESSING_NS, "weak_processing_ns", SERIAL, 2, "Weak Processing", "updating or clearing weak roots") \
    X(WEAK_ROOTS_NS, "weak_roots_ns", PARALLEL, 3, "VM Weak", "a worker's part of that") \
    X(DEAD_WEAK_ROOTS, "dead_weak_roots", ITEM, 4, "Dead", "weak roots cleared") \
    X(WEAK_ROOTS, "weak_roots", ITEM, 4, "Total", "weak roots visited") \
    X(CLEANUP_1_NS, "post_evacuate_cleanup_1_ns", SERIAL, 2, "Post Evacuate Cleanup 1", "recovery, merging and clearing cards") \
    X(MERGE_PSS_NS, "merge_pss_ns", PARALLEL, 3, "Merge Per-Thread State (ms):", "adding up the workers' states") \
    X(COPIED_BYTES, "copied_bytes", ITEM, 4, "Copied Bytes", "the size of all objects copied") \
    X(LAB_WASTE_BYTES, "lab_waste_bytes", ITEM, 4, "LAB Waste", "tails of buffers that were replaced") \
    X(LAB_UNDO_WASTE_BYTES, "lab_undo_waste_bytes", ITEM, 4, "LAB Undo Waste", "direct allocations abandoned after a lost race") \
    X(MARKED_PENDING_CARDS, "marked_pending_cards", ITEM, 4, NULL, "two card tables: cards that the workers left for refinement") \
    X(MARKED_TO_YOUNG_CARDS, "marked_to_young_cards", ITEM, 4, NULL, "and those that they marked as referring to a survivor") \
    X(CLEAR_CARD_TABLE_NS, "clear_card_table_ns", PARALLEL, 3, "Clear Logged Cards (ms):", "cleaning the cards that were scanned") \
    X(RECALCULATE_USED_NS, "recalculate_used_ns", PARALLEL, 3, "Recalculate Used Memory (ms):", "counting used bytes again after a failure") \
    X(REMOVE_SELF_FORWARDS_NS, "remove_self_forwards_ns", PARALLEL, 3, "Remove Self Forwards (ms):", "making failed regions walkable") \
    X(CLEANUP_2_NS, "post_evacuate_cleanup_2_ns", SERIAL, 2, "Post Evacuate Cleanup 2", "redirtying and freeing") \
    X(RESTORE_MARKS_NS, "restore_preserved_marks_ns", PARALLEL, 3, "Restore Preserved Marks (ms):", "giving objects that stayed their hashes back") \
    X(CLEAR_FAILED_BITMAPS_NS, "clear_failed_bitmaps_ns", PARALLEL, 3, "Clear Retained Region Bitmaps (ms):", "clearing the mark bits of objects that stayed") \
    X(PURGE_CODE_ROOTS_NS, "purge_code_roots_ns", PARALLEL, 3, "Purge Code Roots (ms):", "dropping the emptied regions' code roots") \
    X(EAGER_RECLAIM_NS, "eager_reclaim_ns", PARALLEL, 3, "Eagerly Reclaim Humongous Objects (ms):", "freeing dead humongous arrays") \
    X(HUMONGOUS_OBJECTS, "humongous_objects", ITEM, 4, "Humongous Total", "humongous objects in the heap") \
    X(HUMONGOUS_CANDIDATES, "humongous_candidates", ITEM, 4, "Humongous Candidates", "those that could be reclaimed") \
    X(HUMONGOUS_RECLAIMED, "humongous_reclaimed", ITEM, 4, "Humongous Reclaimed", "those that were") \
    X(REDIRTY_CARDS_NS, "redirty_cards_ns", PARALLEL, 3, "Redirty Logged Cards (ms):", "dirtying the cards that the copying logged") \
    X(REDIRTIED_CARDS, "redirtied_cards", ITEM, 4, "Redirtied Cards:", "log entries dirtied, duplicates included") \
    X(FREE_COLLECTION_SET_NS, "free_collection_set_ns", PARALLEL, 3, "Free Collection Set (ms):", "returning the emptied regions") \
    X(FREE_YOUNG_NS, "young_free_collection_set_ns", PARALLEL, 4, "Young Free Collection Set (ms):", "the young ones") \
    X(FREE_NON_YOUNG_NS, "non_young_free_collection_set_ns", PARALLEL, 4, "Non-Young Free Collection Set (ms):", "the old ones") \
    X(OTHER_NS, "other_ns", SERIAL, 1, "Other", "the part of the pause that no phase accounts for") \
    X(COPIED_OBJECTS, "copied_objects", ITEM, 0, NULL, "objects copied") \
    X(SCANNED_SLOTS, "scanned_slots", ITEM, 0, NULL, "reference slots in the objects that survived") \
    X(CARD_OBJECTS, "card_objects", ITEM, 0, NULL, "objects on the runs of dirty cards, in all increments") \
    X(CARD_OBJECT_BYTES, "card_object_bytes", ITEM, 0, NULL, "their bytes on those cards") \
    X(STEAL_ATTEMPTS, "steal_attempts", ITEM, 0, NULL, "tries to get work from another worker") \
    X(STEALS, "steals", ITEM, 0, NULL, "tasks stolen, or batches handed over") \
    X(REMOTE_STEALS, "remote_steals", ITEM, 0, NULL, "those from a worker on another node") \
    X(FAILED_OBJECTS, "failed_objects", ITEM, 0, NULL, "objects that stayed where they were") \
    X(FAILED_BYTES, "failed_bytes", ITEM, 0, NULL, "their size") \
    X(PINNED_OBJECTS, "pinned_objects", ITEM, 0, NULL, "those that stayed for a pin, not for lack of room") \
    X(SERIAL_NS, "serial_ns", TOTAL, 0, NULL, "the part of the pause in which only the coordinator runs") \
    X(MERGE_ROOTS_WORKERS, "merge_heap_roots_workers", TOTAL, 0, NULL, "the workers of Merge Heap Roots; 1 if the coordinator did it alone") \
    X(SWEEP_WORKERS, "refinement_sweep_workers", TOTAL, 0, NULL, "the same for refinement_sweep_ns; 0 if it did not run") \
    X(REFERENCE_WORKERS, "reference_processing_workers", TOTAL, 0, NULL, "the workers for Reference Processing") \
    X(WEAK_ROOTS_WORKERS, "weak_roots_workers", TOTAL, 0, NULL, "the workers for Weak Processing") \
    X(ABANDON_WORKERS, "abandon_optional_workers", TOTAL, 0, NULL, "the workers for dropping the slots saved for optional regions that were not collected") \
    X(RECOVERY_WORKERS, "remove_self_forwards_workers", TOTAL, 0, NULL, "the workers for Remove Self Forwards") \
    X(FLUSH_WORKERS, "flush_workers", TOTAL, 0, NULL, "the workers for retiring the buffers of all states") \
    X(MERGE_PSS_WORKERS, "merge_pss_workers", TOTAL, 0, NULL, "the workers for adding up the states") \
    X(CLEAR_CARDS_WORKERS, "clear_card_table_workers", TOTAL, 0, NULL, "the workers for Clear Logged Cards") \
    X(RESTORE_MARKS_WORKERS, "restore_preserved_marks_workers", TOTAL, 0, NULL, "the workers for Restore Preserved Marks") \
    X(CLEAR_BITMAPS_WORKERS, "clear_failed_bitmaps_workers", TOTAL, 0, NULL, "the workers for Clear Retained Region Bitmaps") \
    X(REDIRTY_WORKERS, "redirty_workers", TOTAL, 0, NULL, "the workers for Redirty Logged Cards") \
    X(USED_BYTES, "used_bytes", TOTAL, 0, NULL, "the drop in the destination regions' free bytes") \
    X(LAB_UNUSED_BYTES, "lab_unused_bytes", TOTAL, 0, NULL, "tails of the workers' last buffers") \
    X(REGION_END_WASTE_BYTES, "region_end_waste_bytes", TOTAL, 0, NULL, "plugged region ends and card padding") \
    X(LAB_REFILLS, "lab_refills", TOTAL, 0, NULL, "buffers handed out") \
    X(DIRECT_ALLOCATED_BYTES, "direct_allocated_bytes", TOTAL, 0, NULL, "allocated outside any buffer") \
    X(PROMOTED_BYTES, "promoted_bytes", TOTAL, 0, NULL, "copied into old regions") \
    X(REMOTE_COPIED_BYTES, "remote_copied_bytes", TOTAL, 0, NULL, "copied by a worker on another node than the source") \
    X(EAGER_RECLAIMED_BYTES, "eager_reclaimed_bytes", TOTAL, 0, NULL, "humongous regions freed") \
    X(HEAP_EXPANDED_BYTES, "heap_expanded_bytes", TOTAL, 0, NULL, "regions that got their pages in the pause") \
    X(HEAP_EXPANSION_NS, "heap_expansion_ns", TOTAL, 0, NULL, "the time that took, inside the copying") \
    X(HEAP_USED_BEFORE_BYTES, "heap_used_before_bytes", TOTAL, 0, NULL, "the heap's used bytes before the pause") \
    X(HEAP_USED_AFTER_BYTES, "heap_used_after_bytes", TOTAL, 0, NULL, "and after") \
    X(EDEN_REGIONS, "eden_regions", TOTAL, 0, NULL, "eden regions collected") \
    X(COLLECTION_SET_REGIONS, "collection_set_regions", TOTAL, 0, NULL, "regions collected, of all kinds") \
    X(COLLECTION_SET_USED_BEFORE_BYTES, "collection_set_used_before_bytes", TOTAL, 0, NULL, "their used bytes before the pause") \
    X(COLLECTION_SET_USED_AFTER_BYTES, "collection_set_used_after_bytes", TOTAL, 0, NULL, "and after: 0 unless evacuation failed") \
    X(ALLOCATION_REGIONS, "allocation_regions", TOTAL, 0, NULL, "regions copied into") \
    X(REGION_LOCK_ACQUISITIONS, "region_lock_acquisitions", TOTAL, 0, NULL, "times that a worker locked a node's region to replace it") \
    X(REGION_LOCK_WAITS, "region_lock_waits", TOTAL, 0, NULL, "times that another slept until it had") \
    X(SPILLED_ALLOCATIONS, "spilled_allocations", TOTAL, 0, NULL, "buffers and large copies that went to another node, as theirs was full") \
    X(REGIONS_FREED, "regions_freed", TOTAL, 0, NULL, "collected regions that were freed") \
    X(FAILED_REGIONS, "failed_regions", TOTAL, 0, NULL, "and those that became old instead") \
    X(PINNED_REGIONS, "pinned_regions", TOTAL, 0, NULL, "the failed regions that were pinned") \
    X(RETAINED_REGIONS, "retained_regions", TOTAL, 0, NULL, "failed regions that the policy made candidates at once") \
    X(RETAINED_REGIONS_COLLECTED, "retained_regions_collected", TOTAL, 0, NULL, "such regions of earlier pauses in the collection set") \
    X(RETAINED_REGIONS_DROPPED, "retained_regions_dropped", TOTAL, 0, NULL, "and those given up, as they stayed pinned") \
    X(OPTIONAL_INCREMENTS, "optional_increments", TOTAL, 0, NULL, "increments after the initial one") \
    X(OPTIONAL_REGIONS, "optional_regions", TOTAL, 0, NULL, "optional regions that they collected")
/* clang-format on */

#define METRIC_ID(id, ...) METRIC_##id,
enum metric_id { PAUSE_METRICS(METRIC_ID) METRIC_COUNT };
#undef METRIC_ID

enum metric_kind { KIND_SERIAL, KIND_PARALLEL, KIND_ITEM, KIND_TOTAL };

struct metric_info {
    const char *key;
    enum metric_kind kind;
    int depth;
    const char *label;
    const char *help;
};

extern const struct metric_info metric_infos[METRIC_COUNT];

/* METRIC_COUNT for an unknown key. */
enum metric_id metric_id_named(const char *key);
