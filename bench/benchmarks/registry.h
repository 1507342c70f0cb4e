/* The list of the program's benchmarks. */
#pragma once

/*
 * Registers them and the engines' options. Call it once, before anything looks one up. It stops the
 * program if an engine declares a faulty option.
 */
void register_builtins(void);
