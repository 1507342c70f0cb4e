/*
 * Redirty Cards (JDK-8035398). The copying only logs the cards that it leaves pointing at tracked
 * regions, because the card table is in use for the scan. Once that has been cleared, the logged
 * cards are made dirty, as if the mutator had stored to them.
 */
#pragma once

#include "heap/heap.h"

/* Any number of workers may share one cursor. Returns how many cards this one dirtied. */
uint64_t redirty_cards(struct heap *heap, struct card_log_cursor *cursor);
