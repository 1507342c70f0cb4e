# shellcheck shell=bash
# Many workers and many nodes, on made-up machines. tests/full/scale has the whole matrix.

ONCE=(--oversubscribe --pages small --samples 1 --forks 1)

# on_nodes COUNT COMMAND...
on_nodes() {
    HWLOC_SYNTHETIC="pack:1 numa:$1 core:1 pu:1" "${@:2}"
}

test_a_shape_with_many_roots_is_the_same_on_every_machine() {
    local nodes small=(--roots "auto,7" --live 256K --region-size 1M --engine g1 --workers 3 "${ONCE[@]}")
    for nodes in 1 3; do
        on_nodes $nodes expect 0 evacbench run copy "${small[@]}" -o r.json
        jq '.cases[].heap_checksum' r.json >$nodes.sums
    done
    cmp 1.sums 3.sums
    [ "$(sort -u 1.sums | wc -l)" = 14 ] || fail "two graphs are the same: $(cat 1.sums)"
    # 8192 nodes; or 7 holders, each with 1169 of them.
    holds r.json '[.cases[] | select(.params.shape == "graph") | .params.roots, .samples[0].copied_objects]
        == [null, 8192, 7, 8190]'
}

test_roots_are_refused_where_they_cannot_work() {
    refused "give at most 16," run copy --live 64K --roots 17
    refused "give at most 4096," run pause --roots 4097
    refused "--roots" run jvm --roots 4
}

test_many_roots_spread_the_source_and_its_copies_evenly() {
    on_nodes 4 expect 0 evacbench run copy --shape ref-array --roots 16 --live 8M --region-size 1M \
        --engine g1,copy-forward --workers 4 "${ONCE[@]}" -o r.json
    # Eden's regions go round the nodes. copy-forward puts four whole parts on each.
    holds r.json '.cases[0].samples[0].copied_bytes_to_node | map(.) | length == 4 and max - min <= 1048576'
    holds r.json '.cases[1].samples[0].copied_bytes_to_node | map(.) | length == 4 and max == min'
}

survived() {
    holds "$1" "(.cases | length == $2 and all(.verified)) and all(.cases[].samples[]; .evacuation_failed | not)"
}

# With one root, copy-forward fills one node, and spills to the next.
test_many_roots_send_each_node_its_share() {
    on_nodes 4 expect 0 evacbench run copy --shape ref-array --live 16M --region-size 1M --roots auto,4,64 \
        --engine copy-forward --workers 4 "${ONCE[@]}" -o r.json
    holds r.json '[.cases[].samples[0] | [.copied_bytes_to_node[] / .copied_bytes * 100 | round] | max]
        | .[0] > 35 and .[1:] == [25, 25]'
}

test_the_default_heap_has_room_for_g1s_buffers_on_every_node() {
    local graph=(run copy --shape graph --engine g1 --live 8M --region-size 1M --workers 32 "${ONCE[@]}")
    on_nodes 16 expect 0 evacbench "${graph[@]}" --plab-growth auto,boost -o r.json
    survived r.json 2
}

test_the_default_heap_of_two_workers_is_the_same_on_every_machine() {
    local nodes
    for nodes in 1 8; do
        on_nodes $nodes expect 0 evacbench run copy --shape list --engine g1 --live 8M --region-size 1M --workers 1,2 \
            "${ONCE[@]}" -o r.json
        # Two and a half times the live set, a region for buffers, four spare, and one for each worker.
        holds r.json '[.cases[].memory.heap_bytes / 1048576] == [26, 27]'
    done
}

test_every_engine_verifies_with_many_workers_on_many_nodes() {
    on_nodes 8 expect 0 evacbench run pause --shape hashmap --live 2M --old-size 4M --workers 65 "${ONCE[@]}" -o r.json
    survived r.json 3
    on_nodes 24 expect 0 evacbench run programs --snapshot xerces --workers 65 "${ONCE[@]}" -o r.json
    survived r.json 3
}
