/* The format of the tuned engine's tasks. */
#pragma once

#include "heap/slot.h"
#include "work/donation.h"

/*
 * A task's first word is a slot's address, with these tags, and its second is the slot's target.
 * With TAG_RANGE, the second is instead a number of slots to scan, starting at that one.
 * TAG_NEEDS_CARDS says that the slot is in an old region. Even a 4-byte slot has two bits free.
 */
enum { TAG_NEEDS_CARDS = 1, TAG_RANGE = 2, TAGS = 3 };

enum { SCAN_CHUNK = 128 }; /* a longer range is split before it is scanned */

static inline struct slot *slot_of(uintptr_t word)
{
    return (struct slot *)(word & ~(uintptr_t)TAGS);
}

static inline struct object *target_of(struct task task)
{
    return (struct object *)task.second;
}

static inline bool is_range(struct task task)
{
    return task.first & TAG_RANGE;
}

static inline struct task range_task(uintptr_t first_slot, size_t count)
{
    return (struct task){first_slot | TAG_RANGE, count};
}
