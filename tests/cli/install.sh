# shellcheck shell=bash

test_the_installed_library_builds_the_example_with_pkg_config() {
    [ -z "${EMULATED:-}" ] || skip "the host's compiler cannot link a foreign library"
    # -o all: install what was built and tested, whatever flags that was with.
    make -s -C "$ROOT" BUILD="$BUILD" -o all install PREFIX="$PWD/prefix"
    read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs evac)
    cc prefix/share/doc/evacbench/embed.c "${flags[@]}" -o embed
    readelf -d embed >dynamic
    lacks dynamic "$PWD/prefix" # no rpath
    LD_LIBRARY_PATH=prefix/lib expect 0 ./embed
    contains out "copied 1048576 objects"
    nm -D --defined-only prefix/lib/libevac.so >symbols
    ! grep -v ' evac_' symbols || fail "the library exports its insides"
    expect 0 prefix/bin/evacbench --version
    diff -r -x programs -x '*.md' "$ROOT/corpus" prefix/share/evacbench/corpus

    make -s -C "$ROOT" uninstall PREFIX="$PWD/prefix"
    [ -z "$(find prefix ! -type d)" ] || fail "uninstall left $(find prefix ! -type d)"
}

test_the_corpus_is_found_wherever_the_program_is_put() {
    [ -z "${EMULATED:-}" ] || skip "the launcher runs the program from its build folder"
    [ "$BUILD/share/evacbench/corpus" -ef "$ROOT/corpus" ] || fail "the build has no corpus"
    make-up-snapshot staged.snapshot compressed 100 1
    make -s -C "$ROOT" BUILD="$BUILD" -o all install DESTDIR="$PWD/stage" PREFIX=/opt/evac \
        SNAPSHOTS="$PWD/staged.snapshot"
    mv stage/opt/evac "moved prefix"
    ln -s "moved prefix/bin/evacbench" linked
    local case=(programs --engine g1 --workers 1 --samples 1)
    expect 0 ./linked run "${case[@]}" --forks 1 -o r.json
    holds r.json '[.cases[].params.snapshot] == ["staged"]'
    expect 2 ./linked run programs --snapshot stage.snapshot
    contains err "neither a file nor a program of the corpus, which has staged"

    # A bare copy has no corpus, unless it is told of one, or is a side of ab.
    mkdir bare
    cp "$BUILD/evacbench" bare
    expect 2 bare/evacbench run programs
    contains err "the corpus is missing: $(pwd -P)/share/evacbench/corpus: No such file"
    EVACBENCH_CORPUS=. expect 0 bare/evacbench run "${case[@]}" --dry-run
    ./linked ab bare/evacbench bare/evacbench "${case[@]}" --budget 1ms -o ab.json >out 2>err || true
    holds ab.json '[.cases[].params.snapshot] == ["staged", "staged"]'
}

test_the_man_page_has_every_command_and_option() {
    sed 's/\\-/-/g' "$ROOT/packaging/evacbench.1" >page
    evacbench --help | awk '/^  [a-z]+  / { print $1 }' | while read -r command; do
        grep -qE "^\.BR? $command\b" page || fail "no $command"
        evacbench "$command" --help | sed -n '/^Options:/,/^$/p' | grep -oE -- '--[a-z-]+' |
            while read -r option; do contains page "$option"; done
    done
}

completes() {
    local wanted=$1
    shift
    COMP_WORDS=(evacbench "$@") COMP_CWORD=$#
    _evacbench evacbench "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [ "${COMPREPLY[*]}" = "$wanted" ] || fail "'$*' completes to '${COMPREPLY[*]}'"
}

test_bash_completes_commands_options_and_values() {
    # shellcheck source=/dev/null
    source "$ROOT/packaging/evacbench.bash"
    completes "report replay reproduce" rep
    completes "jep-344 jep-519 jep-522" reproduce je
    completes "jep-344 jep-519 jep-522" reproduce --dry-run je
    completes "copy cost-model copy-forward" run co
    completes "--threshold" compare --thr
    completes "list,tree list,tree-shuffled" run copy --shape list,tr
    completes "compressed compact" run copy --layout co
    completes "14,21 14,25 14,26 14,27" run pause --jdk 14,2
    completes "gbench gbench-median" export --format gb
}
