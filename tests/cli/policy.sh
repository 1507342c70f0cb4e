# shellcheck shell=bash
# G1's policy on real pauses. A goal that nothing can meet, or miss, keeps time out of the answers.

TIGHT_CACHE=(policy --workload cache --heap 16M --cache-share 0.5 --ihop static --model work --workers 2 --oversubscribe)

test_a_tight_cache_passes_through_every_kind_of_pause() {
    # A larger eden leaves mixed pauses to the workers' races, and a smaller one needs no full collection.
    expect 0 evacbench run "${TIGHT_CACHE[@]}" --young-size 3M --pause-goal 1s --pauses 150 --verify every -o r.json
    holds r.json '[.cases[0].samples[].kind] | length == 150
        and unique == ["cleanup", "concurrent-start", "full", "mixed", "remark", "young"]'
    holds r.json 'all(.cases[0].samples[] | select(.kind == "full"); .heap_used_after_bytes / 16777216 | . > 0.49 and . < 0.51)'
    holds r.json '.cases[0] | .summary.missed_fraction.median == 0
        and (.summary.gc_time_fraction.median * .samples[-1].end_ns / ([.samples[].pause_ns] | add) - 1 | fabs) < 1e-4'
}

test_every_model_meets_the_same_program() {
    expect 0 evacbench run policy --workload shifting --live 1M --heap 32M --allocation 40M \
        --young-size 4M --pause-goal 1us --engine tuned -o r.json
    holds r.json '(.cases | length) == 6 and ([.cases[].heap_checksum] | unique | length) == 1'
    holds r.json 'all(.cases[]; .summary.missed_fraction.median == 1 and (.scores | length) == 6)'
    expect 0 evacbench report r.json -o report
    for figure in policy-pauses policy-eden policy-mmu; do
        [ -s report/figures/$figure.svg ] || fail "no $figure"
    done
}

test_each_decision_is_explained_in_a_line() {
    expect 0 evacbench run policy --workload cache --heap 64M --initial-heap 32M --cache-share 0.3 --model copied \
        --pause-goal 1s --pauses 60 --log decisions -o r.json
    for decision in "young: " "tenuring: at age" "marking: wanted" "mixed pauses: " "old regions: "; do
        contains out "$decision"
    done
    [ "$(grep -c '] tenuring: ' out)" -ge "$(jq '[.cases[0].samples[] | select(.copied_bytes)] | length' r.json)" ] ||
        fail "some pause has no decision"
    refused "run no policy" run copy --log decisions
}

test_young_regions_stay_within_the_fast_memory() {
    [ -z "${EMULATED:-}" ] || skip "qemu-user has no mbind"
    expect 0 evacbench run policy --workload steady --live 1M --heap 128M --model copied --pause-goal 10s \
        --old-memory bind:0 --young-memory 16M --pauses 12 -o r.json
    holds r.json '[.cases[0].samples[].collection_set_regions] | max == 14'
}

test_a_live_set_that_cannot_fit_ends_in_a_clear_message() {
    refused "does not fit" run policy --workload steady --live 32M --heap 32M
    expect 3 evacbench run policy --workload steady --live 15M --heap 16M --model copied
    contains err "the live set does not fit: after 3 full collections in a row"
    expect 3 evacbench run "${TIGHT_CACHE[@]:0:5}" --cache-share 0.97 --model copied
    contains err "give a larger --heap"
}
