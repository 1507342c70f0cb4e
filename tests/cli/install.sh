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

    make -s -C "$ROOT" uninstall PREFIX="$PWD/prefix"
    [ -z "$(find prefix ! -type d)" ] || fail "uninstall left $(find prefix ! -type d)"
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
    completes "jep-344" reproduce --dry-run je
    completes "copy cost-model copy-forward" run co
    completes "--threshold" compare --thr
    completes "list,tree list,tree-shuffled" run copy --shape list,tr
    completes "compressed compact" run copy --layout co
    completes "14,21 14,25 14,26 14,27" run pause --jdk 14,2
    completes "gbench gbench-median" export --format gb
}
