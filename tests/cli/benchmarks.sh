# shellcheck shell=bash
# Each benchmark, small, through the command line. The sanitizer builds run this file too.

BALANCES='all(.cases[].samples[]; .used_bytes == .copied_bytes + .lab_waste_bytes
    + .lab_unused_bytes + .lab_undo_waste_bytes + .region_end_waste_bytes)'

test_copy_verifies_every_engine_and_shape() {
    expect 0 evacbench run copy --live 1M --workers 1,2,8 --oversubscribe --placement compact \
        --region-size 1M --samples 1 --forks 1 -o r.json
    holds r.json '.format == 1 and .complete and (.cases | length) == 63 and all(.cases[]; .verified)'
    holds r.json "$BALANCES"
    holds r.json 'all(.cases[]; (.workers | length) == .params.workers)'
    holds r.json 'all(.cases[].samples[]; (.per_worker.copied_bytes | add) == .copied_bytes
        and ([.copied_bytes_by_node[][]] | add) == .copied_bytes
        and (.copied_bytes_to_node | add) == .copied_bytes)'
    holds r.json '[.cases[] | select(.params.shape == "graph") | .samples[].copied_objects]
        | unique == [32768]'
    holds r.json '[.cases[] | [.params.shape, .heap_checksum]] | unique | length == 7'
    holds r.json '[.cases[] | [.params.shape, (.samples[0] | .copied_objects, .copied_bytes)]] | unique | length == 7'
    contains out "ns/object"
}

test_every_tactic_can_be_switched_off() {
    expect 0 evacbench run copy --without auto,all --shape hashmap --live 1M --workers 2 \
        --oversubscribe --samples 1 --forks 1 -o r.json
    holds r.json '[.cases[] | select(.params.engine == "tuned").params.without] | length == 8'
    holds r.json 'all(.cases[]; .verified and (.summary.speed_over_full_engine.median != null) == (.params.without != null))'
    refused "applies to none" run copy --engine g1 --without fifo
}

test_termination_runs_every_terminator_and_pattern() {
    expect 0 evacbench run termination --tasks 12000 --workers 1,7 --oversubscribe --samples 2 \
        --forks 1 -o r.json
    holds r.json '(.cases | length) == 32 and all(.cases[]; .verified)'
    holds r.json 'all(.cases[]; .params.workers as $n | all(.samples[];
        .termination_attempts >= $n and .latency_ns <= .phase_ns))'
    holds r.json 'all(.cases[] | select(.params.pattern == "none").samples[]; .steals == 0)'
}

test_merge_pss_takes_more_states_than_threads() {
    expect 0 evacbench run merge-pss --states 1,37 --regions 1,3000 --workers 3 --oversubscribe \
        --samples 1 --forks 1 -o r.json
    holds r.json '(.cases | length) == 12 and all(.cases[]; .verified)'
    holds r.json '[.cases[].samples[].merged_counters] | unique == [2, 61, 74, 2257, 3001, 111037]'
}

# Six pages of counters, so some pages have three workers and some four.
test_merge_pss_splits_by_counters_and_states_at_once() {
    expect 0 evacbench run merge-pss --merge parallel --states 2,37 --regions 3000 --workers 20 \
        --oversubscribe --samples 2 --forks 1 -o r.json
    holds r.json '(.cases | length) == 2 and all(.cases[]; .verified)'
}

test_cost_model_runs_every_workload() {
    expect 0 evacbench run cost-model --workload all --engine all --live 1M --reclaim-ratio 2 \
        --pauses 18 --forks 1 -o r.json
    holds r.json "$BALANCES"
    holds r.json '(.cases | length) == 15
        and all(.cases[] | select(.params.workload != "cache").scores[]; .scored_pauses == 13)'
    # 256 chains of 4 KiB, and the ring of 2064 bytes that holds them.
    holds r.json 'all(.cases[] | select(.params.workload == "steady").samples[:15][];
        .copied_bytes == 1050640 and .eden_regions == 4)'
    holds r.json 'all(.cases[] | select(.params.workload == "bursty").samples;
        .[5].copied_bytes > 20 * .[10].copied_bytes)'
    holds r.json 'all(.cases[] | select(.params.workload == "shifting").samples;
        .[5].copied_objects == 32769 and .[10].copied_objects == 2049)'
    holds r.json 'all(.cases[] | select(.params.workload == "humongous").samples;
        map(.eager_reclaimed_bytes) | add / length / 1048576 | . > 1.7 and . < 2.3)'
}

SMALL_PAUSE=(pause --live 6M --old-size 16M --workers 3 --oversubscribe --samples 1 --forks 1)

test_the_default_pause_sweep_has_increments_and_a_failure() {
    expect 0 evacbench run "${SMALL_PAUSE[@]}" -o r.json
    holds r.json "$BALANCES"
    holds r.json 'any(.cases[].samples[]; .optional_increments == 3 and .optional_scanned_refs > 0)'
    holds r.json 'any(.cases[].samples[]; .evacuation_failed and .remove_self_forwards_ns > 0)'
    holds r.json 'all(.cases[].samples[]; .pause_ns == .pre_evacuate_ns + .merge_heap_roots_ns
        + .evacuate_ns + .merge_optional_heap_roots_ns + .evacuate_optional_ns + .post_evacuate_ns
        + .other_ns)'
    holds r.json 'all(.cases[].samples[]; .pause_ns as $pause | (.timeline.workers | length) == 3
        and all(.timeline.workers[][]; .[1] + .[2] <= $pause))'
    # 1% of 32768 cards; and half of each collected old region is alive.
    holds r.json 'all(.cases[] | select(.study == null).samples[]; .scanned_cards == 328)'
    holds r.json 'all(.cases[] | select(.study == "mixed");
        .samples[0].promoted_bytes == .params.old_regions * 524288)'
}

test_a_pause_survives_a_tight_or_growing_heap() {
    local one=("${SMALL_PAUSE[@]}" --old-regions 2)
    expect 0 evacbench run "${one[@]}" --heap 25M -o r.json
    contains err "the heap ran full"
    holds r.json 'all(.cases[].samples[]; .evacuation_failed and .failed_regions > 0)'
    expect 0 evacbench run "${one[@]}" --initial-heap 1M -o r.json
    holds r.json 'all(.cases[].samples[]; .heap_expanded_bytes > 6291456 and (.evacuation_failed | not))'
    expect 0 evacbench run "${one[@]}" --optional-regions 4 --pause-goal 1us -o r.json
    holds r.json 'all(.cases[].samples[]; .optional_increments == 0 and .evacuate_optional_ns == null)'
}

test_the_copy_forward_sweep_moves_every_counter() {
    expect 0 evacbench run copy-forward --live 4M --old-size 8M --region-size 1M --workers 3 \
        --oversubscribe --samples 1 --forks 1 -o r.json
    holds r.json "$BALANCES"
    contains out "Every copy-forward counter moved"
    holds r.json 'all(.cases[].samples[] | select(.copy_forward); .copied_bytes == .copy_forward.copy_bytes_total
        and .lab_waste_bytes == .copy_forward.copy_discard_bytes_total and (.copy_forward
        | .copy_objects_total == .copy_objects_eden + .copy_objects_non_eden
        and .scan_bytes_total == .scan_bytes_eden + .scan_bytes_non_eden))'
    holds r.json '[.cases[] | select(.study == null) | [.params.shape, (.samples[0] | .copied_objects, .copied_bytes)]]
        | unique | length == 4'
}

test_copy_forward_has_the_counters_of_openj9() {
    local names=$SHARED/../reference/copy-forward-counters.txt
    [ -e "$names" ] || skip "there is no list of their names"
    expect 0 evacbench run copy --engine copy-forward --shape tree --live 1M --workers 1 --forks 1 --samples 1 -o r.json
    jq -r '.cases[0].samples[0].copy_forward | keys_unsorted[:59][]' r.json | diff - "$names"
}

test_redirty_counts_duplicates() {
    expect 0 evacbench run redirty --cards 5000 --duplication 1,7 --old-size 8M --workers 3 \
        --oversubscribe --samples 1 --forks 1 -o r.json
    holds r.json '[.cases[].samples[] | [.redirtied_cards, .distinct_cards]] | unique == [[5000, 715], [5000, 5000]]'
}

test_replay_recovers_the_bytes_from_our_own_log() {
    local bytes='[.cases[].samples[] | [.kind, .evacuation_failed, .eden_regions, .copied_bytes,
        .used_bytes, .lab_waste_bytes, .lab_unused_bytes, .lab_undo_waste_bytes,
        .region_end_waste_bytes, .eager_reclaimed_bytes, .scanned_cards, .optional_scanned_cards,
        .optional_scanned_refs, .redirtied_cards, .termination_attempts]]'
    evacbench run "${SMALL_PAUSE[@]}" --log phases -o pause.json >pause.log 2>err
    evacbench run cost-model --workload humongous --live 2M --pauses 8 --forks 2 --log phases \
        -o series.json >series.log 2>err
    for run in pause series; do
        expect 0 evacbench replay $run.log -o replayed.json
        [ "$(jq -c "$bytes" $run.json)" = "$(jq -c "$bytes" replayed.json)" ] || fail "$run.log differs"
    done
    grep -qE '^\[[0-9.]+s\]\[debug\]\[gc,phases +\] GC\(0\) {9}Copied Bytes {19}Min: [0-9]+, Avg: +[0-9.]+, Max: [0-9]+, Diff: [0-9]+, Sum: [0-9]+, Workers: 3$' pause.log ||
        fail "no Copied Bytes line as JDK 17 prints it"
    contains pause.log "Remove Self Forwards (ms):     skipped"
}
