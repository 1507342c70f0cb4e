# shellcheck shell=bash
# Faults injected from outside. Each must end in a message that names it and in the right status,
# with finished results kept and earlier files unharmed. Needs a build without sanitizers.

SMALL=(--pages small --oversubscribe --samples 1)
COPY=(copy --shape list --engine g1 --live 64K --region-size 1M "${SMALL[@]}")
# Every phase that allocates: cards, optional regions, weak references, code roots and a full heap.
PAUSE=(pause --shape graph --live 128K --old-size 3M --old-regions 1 --optional-regions 1 --code-roots 16
    --weak-refs 64 --fail-rate 0.01 --workers 2 --forks 1 "${SMALL[@]}")
# A heap so tight that marking starts at once.
POLICY=(policy --workload cache --cache-share 0.6 --model work --heap 16M --pauses 14
    --workers 2 --oversubscribe --pages small --log decisions)

# with_fault KIND FORK NTH ARGUMENT...: runs evacbench under tests/tools/faults.c.
with_fault() {
    [ -e faults.so ] || cc -O1 -D_GNU_SOURCE -shared -fPIC -o faults.so "$ROOT/tests/tools/faults.c"
    rm -f fired forks
    FAULT=$1 FAULT_FORK=$2 FAULT_AT=$3 LD_PRELOAD=$PWD/faults.so timeout -s KILL 60 evacbench "${@:4}"
}

# with_limit FLAG VALUE ARGUMENT...: runs evacbench under ulimit. Its messages pass through a pipe,
# which no limit on files cuts short.
with_limit() {
    (ulimit "$1" "$2" && exec timeout -s KILL 60 evacbench "${@:3}" 2>&1 >/dev/null) | cat >&2
}

is_intact() {
    [ "$(cat "$1")" = earlier ] || fail "$1 was replaced"
}

has_no_temporaries() {
    [ -z "$(find . -name '*.tmp')" ] || fail "it left $(find . -name '*.tmp')"
}

# ends_second_fork KIND NTH CAUSE ARGUMENT...: the fault ends the run, and the first fork is kept.
ends_second_fork() {
    rm -f r.partial.json
    echo earlier >r.json
    expect 3 with_fault "$1" 2 "$2" run "${@:4}" --forks 3 -o r.json
    contains err "$3"
    contains err "in the case: $4"
    is_intact r.json
    holds r.partial.json '(.complete | not) and .cases[0].verified and [.cases[].samples[].fork] == [0]'
}

test_a_refused_binding_that_was_named_is_an_error() {
    local memory nth
    for memory in local interleave bind:0; do
        ends_second_fork mbind 1 "--memory: cannot bind the heap: Operation not permitted" \
            "${COPY[@]}" --workers 1 --memory "$memory"
    done
    for nth in 1 2 5; do # the young partition, the first of its three side tables, then the old
        ends_second_fork mbind "$nth" "--old-memory: cannot bind the heap: Operation not permitted" \
            pause --live 64K --old-size 2M --card-density 0.01 --code-roots 1 --weak-refs 1 --engine g1 --workers 1 \
            --old-memory bind:0 "${SMALL[@]}"
    done
}

test_a_refused_pinning_is_an_error_only_if_it_was_named() {
    local nth
    for nth in 1 2 3; do # the two workers, then the thread of the serial phases
        ends_second_fork affinity "$nth" "--placement: cannot pin the workers: Operation not permitted" \
            "${COPY[@]}" --workers 2 --placement compact
        expect 0 with_fault affinity 1 "$nth" run "${COPY[@]}" --workers 2 --forks 1 -o unnamed.json
        contains err "refused to pin"
        holds unnamed.json '.complete and .warnings.unpinned != null'
    done
}

test_a_thread_that_does_not_start_is_named() {
    local nth
    for nth in 1 3 4; do
        ends_second_fork thread "$nth" "cannot start worker $nth of 4: Resource temporarily unavailable" \
            "${COPY[@]}" --workers 4 --placement compact
    done
}

test_a_run_resumes_after_a_killed_fork() {
    ends_second_fork kill 2 "Killed (probably by a user or a job scheduler)" "${COPY[@]}" --workers 2 --placement compact
    cp r.partial.json kept.json
    expect 0 evacbench run "${COPY[@]}" --workers 2 --placement compact --forks 3 -o r.json --resume
    holds r.json "[.cases[].samples[].fork] == [0, 1, 2]
        and .cases[0].samples[0] == $(jq -c '.cases[0].samples[0]' kept.json)"
}

# What no fault may change in a result that is passed as good.
essence() {
    jq -c '[.complete, .build, .host.topology, (.host | map_values(type)), (.cases[] | .params, .verified,
        (.memory // {} | map_values(type)), (.samples | length),
        (select(.benchmark != "policy") | .heap_checksum, [.samples[] | .copied_objects + .failed_objects]))]' "$1"
}

# sweep FORK JUDGE ARGUMENT...: fails each allocation in turn, until there is none left to fail; and
# from every fifth, all that follow too. JUDGE sees what each left, with `kind` and `status` set.
sweep() {
    local fork=$1 judge=$2 kind nth status stride=1 failures=0
    shift 2
    for kind in allocation exhaustion; do
        for ((nth = 1; ; nth += stride)); do
            rm -f r.partial.json
            echo earlier >r.json
            status=0
            with_fault "$kind" "$fork" "$nth" "$@" >out 2>err || status=$?
            [ -e fired ] || break
            failures=$((failures + (status != 0)))
            (blames_memory && has_no_temporaries && "$judge") ||
                fail "after FAULT=$kind FAULT_FORK=$fork FAULT_AT=$nth evacbench $*: $(cat err)"
        done
        ((status == 0)) || fail "with no fault it exited $status: $(cat err)"
        stride=5
    done
    ((failures >= 10)) || fail "only $failures faults had any effect"
}

blames_memory() {
    ((status != 0)) || return 0
    ((status == ${failure_status:-3})) || fail "it exited $status"
    grep -qE 'out of memory|Cannot allocate memory|no memory for' err || fail "memory is not named"
    ! grep -E 'signal|Segmentation|hangs|verification failed|larger --heap' err || fail "it blames something else"
}

is_right_or_absent() {
    if ((status == 0)); then
        [ "$(essence r.json)" = "$expected" ] || fail "the result is $(essence r.json), not $expected"
    else
        is_intact r.json
        [ ! -e r.partial.json ] || fail "the failed fork's samples were kept"
    fi
}

sweep_a_fork() {
    expect 0 evacbench run "${@:2}" -o good.json
    expected=$(essence good.json)
    sweep 1 "$1" run "${@:2}" -o r.json
}

test_allocations_fail_under_g1() {
    sweep_a_fork is_right_or_absent "${PAUSE[@]}" --engine g1
}

test_allocations_fail_under_copy_forward() {
    sweep_a_fork is_right_or_absent "${PAUSE[@]}" --engine copy-forward
}

test_allocations_fail_under_tuned() {
    sweep_a_fork is_right_or_absent "${PAUSE[@]}" --engine tuned
}

test_allocations_fail_in_the_benchmarks_without_a_pause() {
    local effort=(--workers 2 --oversubscribe --samples 1 --forks 1)
    sweep_a_fork is_right_or_absent termination --pattern chain --tasks 1000 --terminator sleeping "${effort[@]}"
    sweep_a_fork is_right_or_absent merge-pss --regions 64 --states 4 --merge parallel "${effort[@]}"
    sweep_a_fork is_right_or_absent redirty --cards 1000 --duplication 1 --old-size 4M --redirty parallel \
        --placement compact "${effort[@]}"
}

has_its_whole_log() {
    is_right_or_absent
    ((status != 0)) || [ "$(grep -cE 'pause [0-9]+ was' out)" -gt 14 ] || fail "the log is cut short"
}

test_allocations_fail_under_the_policy() {
    sweep_a_fork has_its_whole_log "${POLICY[@]}"
}

# Their tiny queues and buffers overflow, and so allocate, where a benchmark's never do.
test_allocations_fail_in_random_pauses() {
    local seed
    mkdir bin
    ln -s "$BUILD/stress" bin/evacbench # the only name under which faults.so acts
    ulimit -c 0
    for seed in 5 6 7 8 9 10; do # each engine twice; seeds 1 to 4 have 64 to 1024 workers
        PATH=$PWD/bin:$PATH failure_status=1 sweep 0 true 8 "$seed" 30
    done
}

keeps_finished_forks() {
    if [ "$(cat r.json)" != earlier ]; then
        [ "$(essence r.json)" = "$expected" ] || fail "the result is $(essence r.json), not $expected"
    elif ((status == 0)); then
        fail "there is no result"
    elif [ "$kind" = allocation ] && [ -e forks ]; then
        holds r.partial.json "(.complete | not) and (.cases[0].samples | length) == $(wc -c <forks)"
    fi
}

test_allocations_fail_in_the_run() {
    local command=(run "${COPY[@]}" --workers 1 --placement compact --forks 2)
    expect 0 evacbench "${command[@]}" -o good.json
    expected=$(essence good.json)
    sweep 0 keeps_finished_forks "${command[@]}" -o r.json
}

is_the_same_export() {
    if ((status == 0)); then cmp r.json good.csv; else is_intact r.json; fi
}

test_allocations_fail_in_an_export() {
    expect 0 evacbench replay "$FIXTURES/g1.log" -o good.json
    expect 0 evacbench export good.json --format csv -o good.csv
    sweep 0 is_the_same_export export good.json --format csv -o r.json
}

test_a_limit_on_addresses_is_met_by_the_heap() {
    expect 3 with_limit -v 200000 run "${COPY[@]}" --workers 1 --forks 1 --heap 16M,256M -o r.json
    contains err "cannot map a heap of 256 MiB: Cannot allocate memory"
    holds r.json '(.complete | not) and [.cases[].params.heap] == [16777216]'
}

# on_full_disk FREE_KIB ARGUMENT...: runs evacbench with the folder `disk` on a file system of its
# own, which has that much room left.
on_full_disk() {
    unshare -rm bash -ec '
        mkdir -p before && cp -a disk/. before
        mount -t tmpfs -o size=4m tmpfs disk
        cp -a before/. disk
        cat /dev/zero >disk/filler 2>/dev/null || truncate -s "-$1K" disk/filler
        status=0
        timeout -s KILL 60 evacbench "${@:2}" || status=$?
        rm -rf before disk/filler
        cp -a disk after
        exit "$status"' - "$@"
}

# fills_the_disk ARGUMENT...: with no room and with a little, the cause is named and no file changes.
fills_the_disk() {
    local room
    unshare -rm mount -t tmpfs tmpfs disk 2>/dev/null || skip "cannot mount a tmpfs in a user namespace"
    for room in 0 4; do
        rm -rf after
        expect 3 on_full_disk "$room" "$@"
        contains err "No space left on device"
        diff -rq disk after || fail "the files changed"
    done
}

test_a_full_disk_spares_an_earlier_result_and_export() {
    mkdir disk
    echo earlier >disk/r.json
    fills_the_disk run "${COPY[@]}" --workers 1 --forks 4 -o disk/r.json
    contains err "disk/r.json"
    contains out "ns/object"
    expect 0 evacbench run "${COPY[@]}" --workers 1 --forks 20 -o good.json
    fills_the_disk export good.json --format csv -o disk/r.json
}

test_a_full_disk_spares_an_earlier_report() {
    expect 0 evacbench replay "$FIXTURES/g1.log" -o r.json
    expect 0 evacbench report r.json -o disk --format png
    fills_the_disk report r.json -o disk --format png
}

test_a_full_standard_output_is_reported() {
    expect 0 evacbench replay "$FIXTURES/g1.log" -o r.json
    local format
    for format in csv markdown gbench gbench-median; do
        expect 3 bash -c 'timeout 60 evacbench export r.json --format "$1" >/dev/full' - "$format"
        contains err "No space left on device"
    done
    expect 3 bash -c 'timeout 60 evacbench "$@" >/dev/full' - run "${COPY[@]}" --workers 1 --forks 1 -o r.json
    contains err "No space left on device"
    holds r.json '.complete and .cases[0].benchmark == "copy"'
}

test_a_limit_on_file_size_is_reported() {
    local kib
    echo earlier >r.json
    for kib in 0 1 16; do # too small for a fork's request, for its reply, and for the result
        expect 3 with_limit -f "$kib" run "${COPY[@]}" --workers 1 --forks 20 -o r.json
        contains err "File too large"
        is_intact r.json
        has_no_temporaries
    done
}

# gnuplot_fails CAUSE SCRIPT [DRAWS_SVG]: with that script as gnuplot, the report has its tables,
# and the figures of an earlier report stay whole.
gnuplot_fails() {
    printf '#!/usr/bin/env bash\n%s\n' "$2" >bin/gnuplot
    chmod +x bin/gnuplot
    rm -rf report
    cp -r earlier report
    PATH=$PWD/bin:$PATH expect 3 timeout -s KILL 60 evacbench report r.json -o report --format png,pdf
    contains err "gnuplot failed on report/figures/"
    contains err "$1"
    contains report/index.html "used error"
    [ -n "${3:-}" ] || lacks report/index.html "<figure "
    diff -rq -x '*.pdf' earlier/figures report/figures || fail "a figure changed" # a PDF holds its date
    tail -qn 1 report/figures/*.pdf | sort -u | cmp - <(echo %%EOF)
}

test_a_failing_gnuplot_leaves_no_broken_figure() {
    local real
    real=$(command -v gnuplot)
    mkdir bin
    expect 0 evacbench replay "$FIXTURES/g1.log" -o r.json
    expect 0 evacbench report r.json -o earlier --format png,pdf
    gnuplot_fails "status 1" "$real \"\$@\" | head -c 2000; exit 1"
    gnuplot_fails Killed "$real \"\$@\" | head -c 2000; kill -KILL \$\$"
    gnuplot_fails "svg that it drew is cut short" "exit 0"
    gnuplot_fails "svg that it drew is cut short" "$real \"\$@\" | head -c 2000"
    for format in png pdf; do
        gnuplot_fails "$format that it drew is cut short" \
            "[[ \$* = *$format* ]] || exec $real \"\$@\"; $real \"\$@\" | head -c -20" svg-is-drawn
    done
}
