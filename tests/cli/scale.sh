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
