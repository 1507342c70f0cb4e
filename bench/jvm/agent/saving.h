/* Saves the files of a struct stopped_heap while the program is suspended. */
#pragma once

#include "jvm/agent/hotspot.h"

enum saving {
    SAVING_DONE,
    SAVING_SPOILT, /* another pause may do; the error says what was wrong with this one */
    SAVING_FAILED,
};

/* Runs one young pause, too. `folder` is a descriptor of the scratch folder. */
enum saving save_stopped_heap(struct jni *jni, int folder, struct evac_error *error);
