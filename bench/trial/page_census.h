/* Asks the kernel on which nodes a pause's survivors, worker state and side tables lie. */
#pragma once

#include "model/case_facts.h"
#include "pause/collector.h"

/* Call after an evacuation, off the clock. Each call replaces the last one's answers. */
void locate_pause_memory(struct heap_pages *memory, const struct collector *collector);
