# shellcheck shell=bash

# plant FILE [LINE...]
plant() {
    mkdir -p "tree/$(dirname "$1")"
    printf '%s\n' "${@:2}" >"tree/$1"
}

sound_tree() {
    rm -rf tree
    plant include/evac/evac.h '#include <stddef.h>'
    plant core/api.c '#include "evac/evac.h"' '#include "pause/plan.h"'
    plant core/pause/plan.h '#include "../heap/heap.h"' '#include "engine/g1/g1.h"'
    plant core/heap/heap.h '#include <sys/mman.h>' '#include "generated.h"'
    plant core/engine/g1/g1.h
    plant core/engine/engine.c '#include "g1/g1.h"'
    plant bench/results/json.h '#include <jansson.h>'
    plant bench/results/file.h '#include "json.h"'
    plant bench/render/export/gbench.c '#include "results/file.h"'
    plant bench/import/log.c '#include <jansson.h>' '#include <pause/plan.h>'
    plant bench/cli/run.h
    plant tests/test_json.c '#include <jansson.h>' '#include "cli/run.h"'
    touch tree/bench/cli/{1..29}.c
}

# caught MESSAGE FILE [LINE...]: that file is the only fault in a sound tree.
caught() {
    sound_tree
    plant "${@:2}"
    expect 1 "$ROOT/scripts/check-structure" tree
    contains err "$1"
    [ "$(wc -l <err)" = 1 ] || fail "more than one fault: $(cat err)"
}

test_the_structure_check_catches_each_planted_fault() {
    sound_tree
    expect 0 "$ROOT/scripts/check-structure" tree
    local line
    for line in '#include "pause/plan.h"' '#include <pause/plan.h>' ' # include"../../pause/plan.h"' \
        '#include "heap/../pause/./plan.h"' '#include <../core/pause/plan.h>'; do
        caught "g1/a.c:2: core/engine may not include core/pause/plan.h" core/engine/g1/a.c '' "$line"
    done
    caught "may not include bench/cli/run.h" core/a.c '#include "cli/run.h"'
    caught "may not include core/heap/heap.h" include/evac/a.h '#include "heap/heap.h"'
    caught "is outside" core/heap/a.c '#include "../../tests/test_json.c"'
    caught "cannot be checked" core/heap/a.c '#include HEADER'
    caught "bench/harness has no place" bench/harness/a.c
    caught "bench has no place" bench/main.c
    caught "bench/cli: holds 31 files" bench/cli/30.c
    caught "a.c: includes jansson.h directly" bench/render/a.c '#include "jansson.h"'
    caught "a.c: includes jansson.h through bench/results/file.h" bench/render/a.c '#include "results/file.h"'
}
