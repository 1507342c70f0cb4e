# shellcheck shell=bash
# Run by tests/full/numa. Each test boots a guest, then judges the files that it wrote.
# shellcheck source=tests/full/guest.sh
source "$ROOT/tests/full/guest.sh"

SMALL="--shape byte-arrays --live 4M --region-size 1M --samples 1 --forks 1"
COPY="run copy $SMALL --heap 24M"
PAUSE="run pause $SMALL --old-size 4M --old-regions 2 --weak-refs 16 --heap 40M"

# placed FILE CASES SELECTION FILTER: so many cases match the jq selection, and the filter is true
# of each. It may use `places`, the workers' [CPU, node]; `mebibytes`, the heap by node; and
# `sources`, the nodes that something was copied from.
placed() {
    local wrong terms='def places: [.workers[] | [.cpu, .node]];
        def mebibytes: .memory.pages_by_node | map_values(. / 256);
        def sources: .samples[0].copied_bytes_by_node | with_entries(select(.value | add > 0)) | keys;'
    holds "$1" "[.cases[] | select(.params | $3)] | length == $2"
    wrong=$(jq -c "$terms"'.cases[] | select(.params | '"$3"') | select(('"$4"') | not)
        | {params, places: places, mebibytes: mebibytes, copied: .samples[0].copied_bytes_by_node,
            copied_to: [.samples[].copied_bytes_to_node], memory}' "$1")
    [ -z "$wrong" ] || fail "not true in $1: $4"$'\n'"$wrong"
}

# The accounts by node go by the plan. They must agree with the kernel's word on each worker.
accounts_agree() {
    placed "$1" "$2" true '.verified and .memory.bound and all(.workers[]; .pinned)
        and (any(.warnings[]?; . == "numa-spilled") | not)'
    placed "$1" "$2" true '.workers as $workers | .samples[0] | . as $sample
        | ([.copied_bytes_by_node[] | keys] | unique == [[$workers[].node | tostring] | unique])
        and all($workers[].node; . as $node | ([$sample.copied_bytes_by_node[]["\($node)"]] | add)
            == ([$workers | keys[] | select($workers[.].node == $node) | $sample.per_worker.copied_bytes[.]] | add))'
    placed "$1" "$2" true '.samples[0] | .remote_copied_bytes == (.copied_bytes_by_node
        | if .interleaved then null else [to_entries[] | .key as $own | .value | del(.[$own])[]] | add // 0 end)'
}

test_every_placement_and_policy_under_every_engine() {
    guest four_nodes <<END
evacbench $COPY --engine all --workers 4 --placement compact,scatter --memory local,interleave,bind:3 -o r.json
evacbench $COPY --engine tuned --workers 2 --placement scatter --memory local,interleave --pages small -o small.json
END
    holds r.json '.host.topology | [.packages, .cpu_nodes, .memory_nodes, .cpus] == [2, 4, 4, 8]'
    accounts_agree r.json 18
    placed r.json 9 '.placement == "compact"' 'places == [[0, 0], [1, 0], [2, 1], [3, 1]]'
    placed r.json 9 '.placement == "scatter"' 'places == [[0, 0], [4, 2], [2, 1], [6, 3]]'
    placed r.json 3 '.memory == "local" and .placement == "compact"' \
        'mebibytes == {"0": 12, "1": 12} and sources == ["0", "1"]'
    placed r.json 3 '.memory == "local" and .placement == "scatter"' \
        'mebibytes == {"0": 6, "1": 6, "2": 6, "3": 6} and sources == ["0", "1", "2", "3"]'
    placed r.json 6 '.memory == "interleave"' \
        'mebibytes == {"0": 6, "1": 6, "2": 6, "3": 6} and sources == ["interleaved"]'
    placed r.json 6 '.memory == "bind:3"' 'mebibytes == {"3": 24} and sources == ["3"]'

    accounts_agree small.json 2
    placed small.json 1 '.memory == "local"' 'mebibytes == {"0": 12, "2": 12}'
    placed small.json 1 '.memory == "interleave"' 'mebibytes == {"0": 6, "1": 6, "2": 6, "3": 6}'
}

# `tuned` copies to the worker's node, so its shares are even only if the CPUs are equally fast.
test_every_engine_spreads_its_copies_over_four_nodes() {
    local arrays="run copy --shape ref-array --region-size 1M --forks 1 --placement scatter"
    guest four_equal_nodes <<END
evacbench $arrays --live 32M --roots 64 --samples 3 --engine all --workers 4 -o r.json
evacbench $arrays --live 2M --samples 1 --engine copy-forward --workers 4 -o one-root.json
evacbench $COPY --engine all --workers 2 --placement scatter --memory bind:3 -o apart.json
END
    local even='def even: add as $all | keys == ["0", "1", "2", "3"] and all(.[]; . / $all | . >= 0.15 and . <= 0.35);'
    accounts_agree r.json 3
    placed r.json 3 true '([.workers[].node] | sort) == [0, 1, 2, 3]'
    placed r.json 3 true "$even"'all(.samples[]; .copied_bytes_by_node | map_values(add) | even)'
    placed r.json 3 true "$even"'all(.samples[]; .copied_bytes_to_node | even)'
    placed r.json 3 true 'all(.samples[]; (.copied_bytes_to_node | add) == .copied_bytes and .spilled_allocations == 0)'
    placed r.json 3 true "$even"'.memory | all(.survivors, .worker_state, .side_tables;
        .misplaced_pages == 0 and (.pages_by_node | even))'
    placed r.json 3 true '(.memory.survivors.pages_by_node | add * 4096) / .samples[0].copied_bytes | . >= 1 and . < 1.25'
    # The other engines' rules do not depend on which worker copies, so all their pauses are alike.
    placed r.json 2 '.engine != "tuned"' '.memory.survivors.pages_by_node as $pages
        | all(.samples[].copied_bytes_to_node | to_entries[]; $pages[.key] * 4096 / .value | . >= 1 and . < 1.25)'

    # One root is not enough for an engine that follows the referrer.
    placed one-root.json 1 true "$even"'.samples[0].copied_bytes_to_node | even | not'
    # Worker state stays with the workers, and the rest goes with the heap.
    placed apart.json 3 true '(.samples[0].copied_bytes_to_node | keys) == ["3"]
        and (.memory | [.survivors, .worker_state, .side_tables] | map(.pages_by_node | keys))
            == [["3"], ["0", "2"], ["3"]]'
}

test_a_node_without_cpus_holds_the_old_generation_or_the_heap() {
    guest uneven_nodes <<END
evacbench $PAUSE --engine all --workers 2 --placement scatter --memory local,bind:1 --old-memory bind:3 -o split.json
evacbench $COPY --engine tuned --workers 2 --placement scatter --memory bind:3,interleave -o r.json
END
    accounts_agree split.json 6
    # The old partition is what 4 MiB of old objects and the copies of two regions need.
    placed split.json 3 '.memory == "local"' 'mebibytes == {"0": 14, "1": 14, "3": 12} and sources == ["0", "1", "3"]'
    placed split.json 3 '.memory == "bind:1"' 'mebibytes == {"1": 28, "3": 12} and sources == ["1", "3"]'
    # Half of each of the two collected old regions is alive, and nothing else comes from there.
    placed split.json 6 true '.samples[0].copied_bytes_by_node["3"] | add == 1048576'

    accounts_agree r.json 2
    placed r.json 1 '.memory == "bind:3"' 'mebibytes == {"3": 24}'
    placed r.json 1 '.memory == "interleave"' 'mebibytes == {"0": 12, "1": 12}'
}

test_a_node_without_memory_uses_its_nearest() {
    guest uneven_nodes <<END
refused "'bind:2' names no node with memory" $COPY --memory bind:2
refused "'bind:2' names no node with memory" $PAUSE --old-memory bind:2
evacbench $COPY --engine all --workers 3 --placement scatter -o r.json
taskset -c 4,5 evacbench $COPY --engine tuned --workers 2 --placement compact -o alone.json
evacbench run roofline $SMALL --engine tuned --workers 1 --placement compact -o roofline.json
END
    holds r.json '.host.topology | [.cpu_nodes, .memory_nodes] == [3, 3]'
    accounts_agree r.json 3
    placed r.json 3 true 'places == [[0, 0], [2, 1], [4, 2]] and mebibytes == {"0": 12, "1": 12}'
    accounts_agree alone.json 1
    placed alone.json 1 true 'places == [[4, 2], [5, 2]] and mebibytes == {"1": 24}'
    holds roofline.json '.cases[0].samples[0].node_matrix | keys == ["0", "1", "2"]
        and all(.[]; keys == ["0", "1", "3"] and all(.[]; . != null))'
}

test_a_cpuset_confines_workers_and_pages() {
    guest four_nodes <<END
confine 3,5-6 2-3
refused "there is bind:2, bind:3" $COPY --memory bind:1
refused "the 3 CPUs allowed" $COPY --workers 4
refused "the memory available is" run copy $SMALL --heap 520M --workers 1
evacbench $COPY --engine all --workers 3 --placement compact -o r.json
evacbench $COPY --engine tuned --workers 1 --placement compact --memory interleave,bind:3 -o one.json
END
    holds r.json '.host | .allowed_cpus == "3,5-6" and (.topology | [.cpu_nodes, .memory_nodes] == [3, 2])'
    accounts_agree r.json 3
    placed r.json 3 true 'places == [[3, 1], [5, 2], [6, 3]] and mebibytes == {"2": 12, "3": 12}'
    accounts_agree one.json 2
    placed one.json 1 '.memory == "interleave"' 'mebibytes == {"2": 12, "3": 12}'
    placed one.json 1 '.memory == "bind:3"' 'mebibytes == {"3": 24}'
}

test_a_full_node_is_never_silent() {
    local one="$SMALL --engine tuned --workers 1 --placement compact"
    guest four_nodes <<END
refused "do not fit node 1" run copy $one --memory bind:1 --heap 300M
expect 3 evacbench run pause $one --memory bind:1 --old-memory bind:1 --old-size 100M --heap 300M
contains err "300 MiB of heap are bound to node 1"
expect 0 evacbench run copy $one --heap 300M -o r.json
END
    contains err "node 0 had too little free memory"
    placed r.json 1 true 'any(.warnings[]; . == "numa-spilled") and (mebibytes | add == 300 and .["0"] < 256)'
}

test_the_numa_experiment_runs_in_full_on_enough_nodes() {
    guest sixteen_cores <<END
evacbench reproduce numa-placement --live 2M --region-size 1M --forks 1 --samples 1 -o claims || contains guest.log gnuplot
END
    holds claims/results.json '.experiments[0] | .needs == null and .verdict == "inconclusive" and [.measured[].forks] == [1, 1]'
    placed claims/results.json 2 '.memory == "bind:0"' 'mebibytes | keys == ["0"]'
    placed claims/results.json 2 '.memory == "interleave"' 'mebibytes | keys == ["0", "1"]'
}
