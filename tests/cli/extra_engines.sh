# shellcheck shell=bash

# Copies the objects under test into ./build, and examples/engine into ./mine.
start_from_this_build() {
    [ -z "${EMULATED:-}" ] || skip "the host's compiler cannot link foreign objects"
    mkdir -p build/tests/core
    cp -a "$BUILD"/{core,bench,flags,build_info.h,*.inc} build
    cp -a "$BUILD"/tests/support build/tests
    cp -a "$BUILD"/tests/core/test_random_pauses.o build/tests/core
    cp -r "$ROOT/examples/engine" mine
}

# build FOLDERS [TARGET...]: compiles only what the folders change, with the same flags as the rest.
build() {
    local flags targets=("${@:2}")
    mapfile -t flags < <(grep -E '^(CC|[A-Z]+FLAGS)=' build/flags)
    ((${#targets[@]})) || targets=(evacbench)
    make -s -C "$ROOT" BUILD="$PWD/build" "${flags[@]}" EXTRA_ENGINES="$1" \
        "${targets[@]/#/$PWD/build/}"
}

# variant FOLDER SED_SCRIPT: the example, edited.
variant() {
    mkdir -p "$1"
    sed "$2" mine/example.c >"$1/example.c"
}

test_extra_engines_are_built_in_and_dropped_again() {
    start_from_this_build
    variant other 's/example_engine/other_engine/; s/"example"/"other"/; s/"scan_block"/"other_block"/
        s/32 \* KIB/other_lab_bytes()/; /<stdlib.h>/a #include "sizes.h"'
    printf '#include <stddef.h>\nsize_t other_lab_bytes(void);\n' >other/sizes.h
    printf '#include "sizes.h"\nsize_t other_lab_bytes(void) { return 4096; }\n' >other/sizes.c

    expect 0 build "examples/engine $PWD/other/" evacbench libevac.a libevac.so
    expect 0 build/evacbench run copy --shape graph --live 1M --forks 1 --samples 1 --workers 1 \
        --engine example,other -o both.json
    holds both.json '[.cases[] | select(.verified) | .params.engine] == ["example", "other"]'
    holds both.json '.cases[0].samples[0].example.scanned_blocks > 0'
    expect 0 build/evacbench run copy --shape tree --live 1M --forks 1 --samples 1 --workers 1 \
        --engine example,g1 --scan-block 1024,8192 -o option.json
    holds option.json '[.cases[].params.scan_block] == [1024, 8192, null]'
    holds option.json '[.cases[0, 1].samples[0].example.scanned_blocks] | .[0] > .[1]'
    contains build/libevac.a other_engine
    contains build/libevac.so "Cheney"
    (($(cat "$ROOT"/examples/engine/* | wc -l) < 200)) || fail "the example has outgrown a tutorial"

    expect 0 build ""
    expect 2 build/evacbench run copy --engine example
    contains err example
}

test_the_random_pauses_take_up_an_extra_engine() {
    start_from_this_build
    export EVAC_RUNS=2
    expect 0 build "$PWD/mine" tests/core/test_random_pauses
    expect 0 build/tests/core/test_random_pauses

    variant broken 's/slot_needs_cards(&state->view, slot)/false/'
    expect 0 build "$PWD/broken" tests/core/test_random_pauses
    ! build/tests/core/test_random_pauses >out 2>&1 || fail "an engine that logs no card has passed"
    contains out "replay with EVAC_SEED"
}

# refuses CAUSE FOLDERS
refuses() {
    expect 2 build "$2"
    contains err "EXTRA_ENGINES: "
    contains err "$1"
    [ ! -e build/evacbench ] || fail "it was linked all the same"
}

test_a_bad_folder_or_row_stops_the_build_and_names_the_cause() {
    start_from_this_build
    refuses "there is no folder '$PWD/absent'" "$PWD/mine $PWD/absent"
    mkdir empty
    refuses "'$PWD/empty' defines no engine" "$PWD/empty"
    refuses "define example_engine" "examples/engine $PWD/mine"
    variant bad 's/example_engine/g1_engine/'
    refuses "define g1_engine" "$PWD/bad"
    variant bad 's/"example"/"tuned"/'
    refuses "two engines are named 'tuned'" "$PWD/bad"
    variant bad 's/"scan_block"/"victim"/'
    refuses "'g1' and 'example' both have an option 'victim'" "$PWD/bad"
    variant bad 's/"example"/"a,b"/'
    refuses "the engine name 'a,b'" "$PWD/bad"
    variant bad '/\.flush =/d'
    refuses "'example' has no .flush" "$PWD/bad"
}

test_an_engine_option_cannot_take_the_name_of_another_option() {
    start_from_this_build
    for key in workers dry_run; do
        variant "$key" "s/\"scan_block\"/\"$key\"/"
        expect 0 build "$PWD/$key"
        expect 3 build/evacbench list
        contains err "'$key'"
    done
}
