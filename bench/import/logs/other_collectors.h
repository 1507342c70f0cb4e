/* Tells another collector's log by its header or, as a rotated file has none, by its pauses. */
#pragma once

/* Each gives the collector's name, or NULL. */

/* From a unified log's "Using ..." message. */
const char *collector_of_header(const char *message);

/* From the text after a "GC(n)". */
const char *collector_of_unified_event(const char *text);

/* From the text at an opening bracket of a JDK 7 or 8 log. */
const char *collector_of_bracket(const char *text);
