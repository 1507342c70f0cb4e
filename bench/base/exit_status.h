/* The program's exit statuses. Scripts rely on them. */
#pragma once

enum exit_status {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_USAGE = 2,
    EXIT_FAILED = 3,
    EXIT_INTERRUPTED = 130,
};
