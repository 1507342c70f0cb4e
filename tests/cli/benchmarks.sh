# shellcheck shell=bash
# Each benchmark, small, through the command line. The sanitizer builds run this file too.

BALANCES='all(.cases[].samples[]; .used_bytes == .copied_bytes + .lab_waste_bytes
    + .lab_unused_bytes + .lab_undo_waste_bytes + .region_end_waste_bytes)'

test_copy_verifies_every_engine_and_shape() {
    expect 0 evacbench run copy --live 1M --workers 1,2,8 --oversubscribe --placement compact \
        --region-size 1M --samples 1 --forks 1 -o r.json
    holds r.json '.format == 1 and .complete and (.cases | length) == 42 and all(.cases[]; .verified)'
    holds r.json "$BALANCES"
    holds r.json 'all(.cases[]; (.workers | length) == .params.workers)'
    holds r.json 'all(.cases[].samples[]; (.per_worker.copied_bytes | add) == .copied_bytes
        and ([.copied_bytes_by_node[][]] | add) == .copied_bytes)'
    holds r.json '[.cases[] | select(.params.shape == "graph") | .samples[].copied_objects]
        | unique == [32768]'
    holds r.json '[.cases[] | [.params.shape, .heap_checksum]] | unique | length == 7'
    contains out "ns/object"
}

test_termination_runs_every_terminator_and_pattern() {
    expect 0 evacbench run termination --tasks 12000 --workers 1,5 --oversubscribe --samples 2 \
        --forks 1 -o r.json
    holds r.json '(.cases | length) == 24 and all(.cases[]; .verified)'
    holds r.json 'all(.cases[]; .params.workers as $n | all(.samples[];
        .termination_attempts >= $n and .latency_ns <= .phase_ns))'
    holds r.json 'all(.cases[] | select(.params.pattern == "none").samples[]; .steals == 0)'
}

test_merge_pss_takes_more_states_than_threads() {
    expect 0 evacbench run merge-pss --states 1,37 --regions 1,3000 --workers 3 --oversubscribe \
        --samples 1 --forks 1 -o r.json
    holds r.json '(.cases | length) == 8 and all(.cases[]; .verified)'
    holds r.json '[.cases[].samples[].merged_counters] | unique == [2, 74, 3001, 111037]'
}

test_cost_model_runs_every_workload() {
    expect 0 evacbench run cost-model --workload all --engine all --live 1M --reclaim-ratio 2 \
        --pauses 18 --forks 1 -o r.json
    holds r.json "$BALANCES"
    holds r.json '(.cases | length) == 8 and all(.cases[].scores[]; .scored_pauses == 13)'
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
