# shellcheck shell=bash
# The options for evacuation failure, pinned regions and retained regions.

SMALL=(--workers 2 --oversubscribe --forks 1 --region-size 1M)
ARRAYS=(copy --shape byte-arrays --live 3500K --samples 1 "${SMALL[@]}")

test_a_share_of_the_regions_is_pinned_and_the_heap_did_not_run_full() {
    expect 0 evacbench run "${ARRAYS[@]}" --pinned-share 0.5 -o r.json
    ! grep -q "ran full" err || fail "$(cat err)"
    # Two of four regions, and no more than a region's thousand arrays in each.
    holds r.json '(.cases | length) == 3 and all(.cases[]; .verified) and all(.cases[].samples[];
        .pinned_regions == 2 and .failed_regions == 2 and .pinned_objects == .failed_objects
        and .pinned_objects > 1900 and .pinned_objects <= 2048)'
}

test_only_a_logged_pause_that_ran_out_of_room_is_read_as_failed() {
    local cause
    for cause in Pinned Allocation "Allocation / Pinned"; do
        echo "GC(${#cause})     Object Copy (ms):  Min: 1.0, Avg: 2.0, Max: 3.0, Diff: 2.0, Sum: 4.0, Workers: 2"
        echo "GC(${#cause}) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: $cause) 9M->1M(64M) 9.000ms"
    done >gc.log
    expect 0 evacbench replay gc.log -o r.json
    holds r.json '[.cases[0].samples[].evacuation_failed] == [false, true, true]'
}

test_retained_regions_are_collected_by_young_pauses() {
    expect 0 evacbench run policy --workload steady --model copied --live 1M --heap 96M --young-size 4M \
        --pauses 8 --pinned-share 0.25 --failed-regions old,retained --verify every "${SMALL[@]}" -o r.json
    holds r.json '.cases[0] | (.params | has("failed_regions") | not)
        and all(.samples[]; .retained_regions == 0) and .samples[-1].heap_used_after_bytes > 8 * 1048576'
    holds r.json '.cases[1] | .samples[-1].heap_used_after_bytes < 6 * 1048576
        and all(.samples[1:][]; .kind == "young" and .retained_regions_collected > 0)'
    holds r.json 'all(.cases[]; .scores.copied.median_error != null)'
}

test_failure_options_apply_only_where_they_can() {
    refused "applies to none" run "${ARRAYS[@]}" --engine copy-forward --failure-cleanup chunks
    refused "applies to none" run "${ARRAYS[@]}" --failed-regions retained
    refused "would overwrite the class" run "${ARRAYS[@]}" --layout compact --self-forwarding pointer
    expect 0 evacbench run "${ARRAYS[@]}" --engine g1 --jdk 21 --layout compact --fail-rate 0.01 -o r.json
    holds r.json '.cases[0] | .params.self_forwarding == "bit" and .samples[0].clear_failed_bitmaps_ns > 0'
}

test_an_option_given_after_the_engine_is_not_added_to_its_default() {
    expect 0 evacbench run "${ARRAYS[@]}" --engine g1 --failure-cleanup chunks --dry-run
    contains out "failure-cleanup=chunks"
    [ "$(grep -c " copy " out)" = 1 ] || fail "$(cat out)"
}

test_retained_and_pinned_regions_pass_through_every_kind_of_pause() {
    # The policy keeps them on a list of its own, which marking, mixed pauses and compaction must respect.
    expect 0 evacbench run policy --workload cache --heap 24M --cache-share 0.4 --ihop static --young-size 3M \
        --pause-goal 1s --pauses 70 --engine g1 --jdk 27 --fail-rate 0.0002 --pinned-share 0.3 --pinned-pauses 2,10 \
        --verify every "${SMALL[@]}" -o r.json
    holds r.json '[.cases[].samples[].kind] | unique == ["cleanup", "concurrent-start", "full", "mixed", "remark", "young"]'
    holds r.json '[.cases[].samples[] | select(.retained_regions_collected > 0) | .kind]
        | unique == ["concurrent-start", "mixed", "young"]'
}
