/* DIR/index.html, which stands alone, and DIR/figures. */
#pragma once

#include "harness/support.h"

/*
 * `results` is an array of loaded results, each with a `source`, the name that it goes by. The page
 * is written even if some figure cannot be drawn.
 */
enum exit_status write_report(json_t *results, const char *directory, const json_t *formats,
                              struct evac_error *error);
