# shellcheck shell=bash
# What `run` refuses, what it keeps when it is cut short, and what it says in a container.

TINY=(copy --shape list --engine tuned --workers 1 --live 1M --samples 1)

test_bad_usage_is_refused_by_name() {
    refused "did you mean '--workers'" run copy --wrokers 2
    refused "did you mean '--workers'" run copy --worker 2
    refused "did you mean 'copy'" run cpoy
    refused "evacbench run copy" copy
    refused "did you mean 'tuned'" run copy --engine tunde
    refused "'12Q' is not a size" run copy --live 12Q
    refused "outside the limits, 64K to 1T" run copy --live 1,5G
    refused "a value is missing" run copy --workers 1,,2
    refused "needs a value" run copy --workers --dry-run
    refused "1 to 1024" run copy --workers 1025 --oversubscribe
    refused "--oversubscribe" run copy --workers "$(($(nproc) + 1))"
    refused "one value" run copy --forks 1,2
    refused "--shape applies to none" run termination --shape tree
    refused "--reclaim-ratio applies to none" run cost-model --workload steady --reclaim-ratio 2
    refused "1M, 2M, 4M" run copy --region-size 3M
    refused "1M to 512M" run copy --region-size 1G
    refused "half a region" run copy --plab-size 4M
    refused "cannot hold" run copy --live 64M --heap 32M
    refused "names no node" run copy --memory bind:999
    refused "'sleeping' does not support" run copy --engine g1 --terminator sleeping
    refused "not an option of 'report'" report x.json --workers 2
    refused "the limit is 100000" run copy --seed "$(seq -s, 1 500)" --tenuring "$(seq -s, 0 15)"
    HWLOC_XMLFILE=absent.xml refused "HWLOC_XMLFILE=absent.xml" topo
}

test_a_heap_beyond_the_machine_is_refused() {
    (($(awk '/MemTotal/ { print $2 }' /proc/meminfo) < 1000000000)) || skip "this machine has 1 TiB"
    refused "of memory, but the" run copy --heap 1T
    refused "the limit is 1 TiB" run copy --live 900G
}

test_an_unwritable_output_is_refused() {
    refused "absent/r.json: No such file" run "${TINY[@]}" -o absent/r.json
    refused "Is a directory" run "${TINY[@]}" -o .
    refused "cannot write /proc/r.json" run "${TINY[@]}" -o /proc/r.json
}

test_lists_multiply_and_a_dry_run_writes_nothing() {
    expect 0 evacbench run copy --shape "tree, list" --live 1m,1MiB,2M --workers 1 \
        --placement compact --terminator classic,spin-master --dry-run -o r.json
    contains out "16 cases" # only g1 has a terminator to choose
    [ "$(ls)" = $'err\nout' ] || fail "it left $(ls)"
}

test_help_has_examples() {
    expect 0 evacbench --help
    contains out "Examples:"
    mapfile -t commands < <(awk '/^  [a-z]+  / { print $1 }' out)
    for command in "${commands[@]}"; do
        expect 0 evacbench "$command" --help
        contains out "  evacbench $command"
    done
    expect 0 evacbench list
    contains out "lab_undo_waste_bytes"
}

test_topo_plans_for_another_machine() {
    HWLOC_SYNTHETIC="package:2 numa:2 core:4 pu:2" expect 0 evacbench topo --workers 2 --placement scatter
    contains out "packages: 2   NUMA nodes: 4 with CPUs, 4 with memory   cores: 16   CPUs: 32"
    grep -qE '^ +1 +16 +1 +2 ' out || fail "worker 1 is not on CPU 16: $(cat out)"
    contains out "50.0%"
}

test_a_made_up_topology_is_marked() {
    export HWLOC_SYNTHETIC="package:2 numa:1 core:1 pu:1"
    expect 0 evacbench run "${TINY[@]}" --forks 1 -o r.json
    holds r.json '.warnings["made-up-topology"] and (.cases[0] | .memory.bound or .workers[0].pinned | not)'
    expect 3 evacbench run "${TINY[@]}" --placement scatter
    contains err "the topology is made up"
}

# Starts a long run in the background, and returns once some of it is done.
start_long_run() {
    : >err
    evacbench run "${TINY[@]}" --forks 200 --seed 1,2,3 -o "$1" >out 2>err &
    until grep -q '^\[61/' err; do
        kill -0 $! || fail "the run ended early: $(cat err)"
        sleep 0.05
    done
}

finishes_with() {
    local status=0
    wait $! || status=$?
    [ "$status" = "$1" ] || fail "exited $status, not $1: $(cat err)"
}

test_an_interrupt_keeps_the_finished_work() {
    start_long_run r.json
    kill -INT $!
    finishes_with 130
    holds r.json '(.complete | not) and (.cases | length) == 3
        and all(.cases[]; .verified and (.samples | length) >= 20 and .summary.pause_ns.median > 0)'
}

test_a_killed_fork_never_damages_an_earlier_result() {
    echo earlier >r.json
    start_long_run r.json
    while kill -0 $! 2>/dev/null; do
        pkill -KILL -P $! || true
    done
    finishes_with 3
    contains err "Killed"
    [ "$(cat r.json)" = earlier ] || fail "r.json was replaced"
    holds r.partial.json '(.cases | length) == 3'
}

test_a_full_disk_is_reported() {
    expect 3 evacbench run "${TINY[@]}" --forks 1 -o /dev/full
    contains err "No space left"
    contains out "ns/object"
}

test_a_full_heap_ends_in_a_clear_message() {
    expect 3 evacbench run cost-model --workload steady --live 2M --tenuring 0 --heap 16M -o r.json
    contains err "is full; give a larger --heap"
    [ ! -e r.json ] || fail "a run that measured nothing wrote a file"
}

test_the_suite_warns_once_in_a_container() {
    [ -z "${EMULATED:-}" ] || skip "qemu-user answers the NUMA calls itself, before any filter"
    cc -o without_numa_calls "$ROOT/tests/tools/without_numa_calls.c"
    make-up-snapshot a.snapshot compressed 30000 1
    local cpu contained
    cpu=$(awk '/Cpus_allowed_list/ { n = split($2, cpus, /[,-]/); print cpus[n] }' /proc/self/status)
    contained=(taskset -c "$cpu" ./without_numa_calls evacbench)
    expect 0 "${contained[@]}" run --live 1M --forks 1 --samples 1 --pauses 8 --states 4 --cards 100 \
        --old-size 4M --card-density 0.01 --snapshot a.snapshot -o r.json
    [ "$(grep -cE 'mbind|move_pages' err)" = 1 ] || fail "not one warning: $(cat err)"
    holds r.json "[.cases[].workers] | unique | length == 1 and .[0][0].cpu == $cpu"
    holds r.json 'all(.cases[].memory | values; .bound == false and .pages_by_node == null)'
    holds r.json '[.cases[].benchmark] | unique | contains(["copy", "cost-model", "merge-pss", "programs", "termination"])'

    expect 3 "${contained[@]}" run "${TINY[@]}" --memory interleave
    contains err "cannot bind the heap: Operation not permitted"
}

test_pages_are_read_back_from_the_kernel() {
    expect 0 evacbench run "${TINY[@]}" --forks 1 --heap 32M --pages small -o r.json
    ! grep -q move_pages err || skip "the kernel refuses move_pages here"
    holds r.json '.host.page_bytes as $page | .cases[0].memory
        | ([.pages_by_node[]] | add) * $page == 33554432 and .huge_page_bytes == 0'
    # For each 512 bytes of heap: a card, a block offset of 4 bytes and 8 bytes of marks.
    holds r.json '.host.page_bytes as $page | .cases[0] | .samples[0].copied_bytes as $copied | .memory
        | (.side_tables.pages_by_node | add) * $page == 33554432 / 512 * 13
        and (.survivors.pages_by_node | add) * $page >= $copied and (.worker_state.pages_by_node | add) >= 2
        and all(.survivors, .worker_state, .side_tables; .misplaced_pages == 0)'
}

test_copies_are_counted_by_node_and_a_spill_is_said_once() {
    export HWLOC_SYNTHETIC="pack:1 numa:4 core:1 pu:1"
    local list=(run copy --shape list --live 8M --region-size 1M --workers 4 --oversubscribe --samples 2 --forks 2)
    # A chain follows its one root, to a node with 4 MiB free.
    expect 0 evacbench "${list[@]}" --engine copy-forward --heap 24M -o r.json
    [ "$(grep -c 'copies went to other nodes' err)" = 1 ] || fail "not one warning: $(cat err)"
    holds r.json '.cases[0] | any(.warnings[]; . == "copies-spilled") and all(.samples[]; .spilled_allocations > 0)'

    expect 0 evacbench "${list[@]}" --engine g1 --heap 32M -o r.json
    holds r.json '.cases[0] | all(.warnings[]; . != "copies-spilled") and all(.samples[]; .spilled_allocations == 0
        and .copied_bytes_to_node == {"0": 2097152, "1": 2097152, "2": 2097152, "3": 2097152})'
    expect 0 evacbench report r.json -o report
    contains report/figures/copy-nodes.gp "node 3"
}

test_a_reader_that_leaves_does_not_cost_the_results() {
    { evacbench run "${TINY[@]}" --forks 20 --log phases -o r.json 2>err || true; } | head -n 1 >/dev/null
    holds r.json '.complete and (.cases[0].samples | length) == 20'
}
