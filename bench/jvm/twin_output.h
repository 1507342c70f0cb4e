/* The twin's output: the JVM's GC log, with the twin's own lines between the pauses. */
#pragma once

#include "trial/trial.h"

/* Adds the samples and the JVM's version to the case, and checks that the shape was copied. */
bool read_twin_output(FILE *output, struct trial *trial, struct evac_error *error);
