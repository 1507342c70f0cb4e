/*
 * Redirty Logged Cards (JDK-8035398). When evacuation leaves an old slot pointing into a tracked
 * region, it cannot dirty the slot's card, because the scan is using the card table. It logs the
 * card instead. Once the table is clean, this phase dirties the logged cards, as if the mutator had
 * stored to them.
 */
#pragma once

#include "heap/heap.h"

/* Any number of workers may share one cursor. Returns how many cards this one dirtied. */
uint64_t redirty_cards(struct heap *heap, struct card_log_cursor *cursor);
