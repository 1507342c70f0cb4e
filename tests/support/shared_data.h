/* Real logs and topologies are not ours to ship. Without them, their tests skip. */
#pragma once

#include "support/testing.h"

#include <unistd.h>

#define SHARED_DATA "../shared/data"

#define skip_without_shared_data()          \
    do {                                    \
        if (access(SHARED_DATA, R_OK) != 0) \
            skip();                         \
    } while (0)
