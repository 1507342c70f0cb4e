/*
 * OpenJ9's 59 copy-forward statistics, and two that are derived. Each worker keeps its own, and
 * adds them to the pause's under one lock. Those that describe the whole pause are not merged.
 */
#pragma once

#include <pthread.h>
#include <stdint.h>

/* clang-format off */
#define COPY_FORWARD_STATISTICS(X) \
    X(GC_COUNT, "gc_count", NOT_MERGED, "the pause's number, from 1") \
    X(START_TIME_NS, "start_time_ns", NOT_MERGED, "when the workers were first started, on the monotonic clock") \
    X(END_TIME_NS, "end_time_ns", NOT_MERGED, "and when the first of them last finished") \
    X(FREE_MEMORY_BEFORE, "free_memory_before", NOT_MERGED, "free bytes in regions with pages, before the pause") \
    X(TOTAL_MEMORY_BEFORE, "total_memory_before", NOT_MERGED, "all bytes of those regions") \
    X(FREE_MEMORY_AFTER, "free_memory_after", NOT_MERGED, "the same after it") \
    X(TOTAL_MEMORY_AFTER, "total_memory_after", NOT_MERGED, "the same after it") \
    X(COPY_OBJECTS_TOTAL, "copy_objects_total", SUMMED, "eden plus non-eden") \
    X(COPY_BYTES_TOTAL, "copy_bytes_total", SUMMED, "eden plus non-eden") \
    X(COPY_DISCARD_BYTES_TOTAL, "copy_discard_bytes_total", SUMMED, "eden plus non-eden") \
    X(TLH_REMAINDER_COUNT, "tlh_remainder_count", SUMMED, "tails of caches that were saved for later") \
    X(SCAN_OBJECTS_TOTAL, "scan_objects_total", SUMMED, "eden plus non-eden") \
    X(SCAN_BYTES_TOTAL, "scan_bytes_total", SUMMED, "eden plus non-eden") \
    X(COPY_OBJECTS_EDEN, "copy_objects_eden", SUMMED, "objects copied out of eden") \
    X(COPY_BYTES_EDEN, "copy_bytes_eden", SUMMED, "their size") \
    X(COPY_DISCARD_BYTES_EDEN, "copy_discard_bytes_eden", SUMMED, "tails given up, and carved descriptors, in the groups of age 0") \
    X(SCAN_OBJECTS_EDEN, "scan_objects_eden", SUMMED, "eden objects scanned in place") \
    X(SCAN_BYTES_EDEN, "scan_bytes_eden", SUMMED, "their size") \
    X(COPY_OBJECTS_NON_EDEN, "copy_objects_non_eden", SUMMED, "objects copied out of other regions") \
    X(COPY_BYTES_NON_EDEN, "copy_bytes_non_eden", SUMMED, "their size") \
    X(COPY_DISCARD_BYTES_NON_EDEN, "copy_discard_bytes_non_eden", SUMMED, "the same in the other groups") \
    X(SCAN_OBJECTS_NON_EDEN, "scan_objects_non_eden", SUMMED, "other objects scanned in place") \
    X(SCAN_BYTES_NON_EDEN, "scan_bytes_non_eden", SUMMED, "their size") \
    X(OBJECTS_CARD_CLEAN, "objects_card_clean", NOT_MERGED, "objects scanned for a dirty card") \
    X(BYTES_CARD_CLEAN, "bytes_card_clean", NOT_MERGED, "their bytes on those cards") \
    X(SCAN_CACHE_OVERFLOW, "scan_cache_overflow", ORED, "1 if cache descriptors had to be carved from the heap") \
    X(ABORTED, "aborted", ORED, "1 if a copy found no room, so that the rest was marked in place") \
    X(NON_EVACUATE_REGION_COUNT, "non_evacuate_region_count", NOT_MERGED, "regions chosen beforehand to be marked in place") \
    X(EDEN_EVACUATE_REGION_COUNT, "eden_evacuate_region_count", NOT_MERGED, "eden regions in the collection set") \
    X(NON_EDEN_EVACUATE_REGION_COUNT, "non_eden_evacuate_region_count", NOT_MERGED, "its other regions") \
    X(EDEN_SURVIVOR_REGION_COUNT, "eden_survivor_region_count", NOT_MERGED, "empty regions opened by a group of age 0") \
    X(NON_EDEN_SURVIVOR_REGION_COUNT, "non_eden_survivor_region_count", NOT_MERGED, "and by the other groups") \
    X(RELEASE_SCAN_LIST_COUNT, "release_scan_list_count", SUMMED, "retired caches put on a scan list") \
    X(ACQUIRE_FREE_LIST_COUNT, "acquire_free_list_count", SUMMED, "requests for a descriptor") \
    X(RELEASE_FREE_LIST_COUNT, "release_free_list_count", SUMMED, "descriptors freed after their scan") \
    X(ACQUIRE_SCAN_LIST_COUNT, "acquire_scan_list_count", SUMMED, "turns to the shared lists") \
    X(SYNC_STALL_COUNT, "sync_stall_count", SUMMED, "barriers around compaction") \
    X(ABORT_STALL_COUNT, "abort_stall_count", SUMMED, "barriers after a drain loop that copied") \
    X(MARK_STALL_COUNT, "mark_stall_count", SUMMED, "barriers while marking in place or handling overflow") \
    X(IRRS_STALL_COUNT, "irrs_stall_count", SUMMED, "barriers after remembered sets are pruned") \
    X(WORK_STALL_COUNT, "work_stall_count", SUMMED, "waits that ended before the round did") \
    X(COMPLETE_STALL_COUNT, "complete_stall_count", SUMMED, "waits that the round's end ended") \
    X(SYNC_STALL_TIME_NS, "sync_stall_time_ns", SUMMED, "the time in those barriers, over all workers") \
    X(ABORT_STALL_TIME_NS, "abort_stall_time_ns", SUMMED, "likewise") \
    X(MARK_STALL_TIME_NS, "mark_stall_time_ns", SUMMED, "likewise") \
    X(IRRS_STALL_TIME_NS, "irrs_stall_time_ns", SUMMED, "likewise") \
    X(WORK_STALL_TIME_NS, "work_stall_time_ns", SUMMED, "the time in those waits") \
    X(COMPLETE_STALL_TIME_NS, "complete_stall_time_ns", SUMMED, "likewise") \
    X(COPIED_ARRAYS_SPLIT, "copied_arrays_split", SUMMED, "continuations published for copied arrays") \
    X(MARKED_ARRAYS_SPLIT, "marked_arrays_split", SUMMED, "and for arrays marked in place") \
    X(HEAP_EXPANDED_BYTES, "heap_expanded_bytes", NOT_MERGED, "regions that got their pages in the pause") \
    X(HEAP_EXPANDED_COUNT, "heap_expanded_count", NOT_MERGED, "their number") \
    X(HEAP_EXPANDED_TIME_NS, "heap_expanded_time_ns", NOT_MERGED, "the time that took") \
    X(EXTERNAL_COMPACT_BYTES, "external_compact_bytes", NOT_MERGED, "live bytes of the kept regions that were compacted") \
    X(OBJECTS_SCANNED_FROM_WORK_PACKETS, "objects_scanned_from_work_packets", SUMMED, "objects, or rests of them, taken from a packet") \
    X(OBJECTS_SCANNED_FROM_OVERFLOWED_REGION, "objects_scanned_from_overflowed_region", SUMMED, "objects found again after a packet overflowed") \
    X(OBJECTS_SCANNED_FROM_NEXT_IN_CHAIN, "objects_scanned_from_next_in_chain", SUMMED, "depth-first: objects reached by descending") \
    X(OBJECTS_SCANNED_FROM_DEPTH_STACK, "objects_scanned_from_depth_stack", SUMMED, "depth-first: objects returned to") \
    X(OBJECTS_SCANNED_FROM_ROOT, "objects_scanned_from_root", SUMMED, "depth-first: objects scanned straight from a root outside the heap") \
    X(TOTAL_STALL_TIME_NS, "total_stall_time_ns", SUMMED, "derived: all six stall times") \
    X(COPY_FORWARD_STALL_TIME_NS, "copy_forward_stall_time_ns", SUMMED, "derived: sync, work and complete")
/* clang-format on */

#define STATISTIC_ID(id, ...) STAT_##id,
enum statistic { COPY_FORWARD_STATISTICS(STATISTIC_ID) STATISTIC_COUNT };
#undef STATISTIC_ID

struct statistics {
    uint64_t values[STATISTIC_COUNT];
};

/* Zeroes all but the pause's number and its start and end times. */
void statistics_clear(struct statistics *statistics);

/* Computes the worker's derived totals, then adds its statistics to the pause's under `lock`. */
void statistics_merge(struct statistics *pause, pthread_mutex_t *lock, struct statistics *worker);
