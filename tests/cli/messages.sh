# shellcheck shell=bash
# What a run says while it works, and when it cannot: progress, signals, profiles and refusals.

TINY=(copy --engine g1 --shape tree --live 64K --workers 1 --samples 1 --region-size 1M --pages small)

# on_terminal TERM SETTINGS [&]: a run's stderr on a terminal with those stty settings goes to `seen`.
on_terminal() {
    command -v script >/dev/null || skip "there is no script(1) to make a terminal"
    TERM=$1 LC_ALL=C SHELL=$BASH script -qec "set -m; stty $2
        evacbench run ${TINY[*]} --forks 2 >/dev/null ${3:-;} wait" /dev/null </dev/null >seen
}

test_the_progress_bar_fits_the_terminal() {
    local columns longest
    for columns in 8 20 80; do
        on_terminal xterm "cols $columns"
        longest=$(grep -aoP '\e\[K\K[^\r]*2/2[^\r]*' seen | wc -L)
        ((longest > 0 && longest < columns)) || fail "$longest characters in $columns columns"
    done
    contains seen "[############............] 2/2 copy"
    ! LC_ALL=C grep -qaP '[\x80-\xff]' seen || fail "the bar is not ASCII"
}

test_a_dumb_terminal_and_a_background_job_get_plain_lines() {
    on_terminal dumb "cols 80"
    contains seen "[2/2] copy"
    lacks seen $'\e'
    on_terminal xterm "cols 80" "&"
    contains seen "[2/2] copy"
    lacks seen $'\e'
}

# dies_of COMMAND CAUSE: a JVM that runs the command is reported with that cause.
dies_of() {
    printf '#!/bin/sh\n%s\n' "$1" >java
    chmod +x java
    expect 3 evacbench run jvm --runtime hotspot --collector g1 --references wide --shape tree \
        --workers 1 --live 4M --forks 1 --java ./java
    contains err "$2"
    lacks err "out of memory"
}

test_a_signal_is_given_its_own_cause() {
    ulimit -c 0
    dies_of 'kill -KILL $$' "Killed (probably by a user"
    dies_of 'kill -XCPU $$' "ulimit -t"
    dies_of 'ulimit -f 0; echo >large' "ulimit -f"
    (ulimit -t 1 && dies_of 'while :; do :; done' "the CPU time limit of 1 s")
}

test_an_android_dump_is_named() {
    printf 'JAVA PROFILE 1.0.3\0\0\0\0\4%b\x1c\0\0\0\0\0\0\0\x09\xfe\0\0\0A\0\0\0\1' '\0\0\0\0\0\0\0\0' >a.hprof
    refused "an Android (ART) dump" run copy --heap-dump a.hprof
    contains err hprof-conv
}

test_a_profile_needs_a_perf_that_may_sample() {
    mkdir bin
    expect 2 env PATH="$PWD/bin" "$BUILD/evacbench" run "${TINY[@]}" --profile
    contains err "needs perf"
    printf '#!/bin/sh\necho No permission to enable cycles event. >&2; exit 255\n' >bin/perf
    chmod +x bin/perf
    PATH=$PWD/bin:$PATH refused "perf is not allowed to sample" run "${TINY[@]}" --profile
    [ ! -e evacbench.profile ] || fail "a refused run left a folder"
}

test_a_profile_holds_the_timed_pauses_alone() {
    [ -z "${EMULATED:-}" ] || skip "perf would sample the emulator"
    export HOME=$PWD # for perf's cache
    perf record -q --no-bpf-event -o /dev/null true 2>/dev/null || skip "perf cannot sample here"
    expect 0 evacbench run copy --engine g1 --shape tree --live 16M --workers 1 --samples 3 \
        --forks 1 --profile -o r.json
    contains out "Profile of copy"
    holds r.json '.warnings.profiled != null and (.cases[0].warnings | index("profiled") != null)'
    perf script -i r.profile/copy-*-fork0.data -F comm,ip,sym,dso >samples
    grep -qE '^ *evac-worker0 .* g1_[a-z_]* \(.*/evacbench\)' samples ||
        fail "no sample is of a worker that copies: $(head samples)"
    ! grep -E 'graph_|verif|build_|check_walkable' samples || fail "those are outside the pause"
    expect 0 evacbench export r.json --format csv
    contains err "are profiled"
    refused "another choice of --profile" run copy --engine g1 --shape tree --live 16M --workers 1 \
        --samples 3 --forks 1 --resume -o r.json
}
