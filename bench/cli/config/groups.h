/* The groups of cases that `ab` judges: one for each metric of each section of a --config file. */
#pragma once

#include "analysis/gate.h"
#include "cli/config/keys.h"

struct gate_plan {
    struct ini_file file;       /* empty without --config: the command line is then the one group */
    struct arguments arguments; /* the command line's, with the keys at the top of the file */
    struct result *result;      /* has each case once */
    struct gate_groups groups;
    struct texts notes; /* on groups that were left out */
};

/* `plan` starts zeroed; release it either way. */
bool plan_gate(const struct arguments *command_line, const struct machine *machine,
               struct gate_plan *plan, struct evac_error *error);
void gate_plan_release(struct gate_plan *plan);

void print_gate_plan(const struct gate_plan *plan, const struct machine *machine);

/* A metric of the file that none of its group's cases has would pass unseen. */
bool check_metrics_judged(const struct gate_plan *plan, struct evac_error *error);
