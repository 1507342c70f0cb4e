/* Callgrind knows only symbols, and an engine's loop has nearly all its functions inlined. */
#pragma once

#include "host/callgrind/dump.h"

/* Sets `inlined` in the code of that program. It needs debug information and addr2line. */
void name_inlined_functions(const char *program, struct code_counts *code);
