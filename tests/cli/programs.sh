# shellcheck shell=bash
# The benchmark `programs`, on made-up snapshots.

BRIEFLY=(--forks 1 --samples 1 --oversubscribe)

# Two programs, as from a JDK 17 and from a JDK 25 with compact headers.
make_up_corpus() {
    mkdir corpus
    make-up-snapshot corpus/first.snapshot compressed 3000 1
    make-up-snapshot corpus/second.snapshot compact 5000 1 untimed
    export EVACBENCH_CORPUS=$PWD/corpus
}

test_every_engine_copies_what_the_jvm_copied() {
    make_up_corpus
    expect 0 evacbench run programs --workers 1,2 "${BRIEFLY[@]}" -o r.json
    holds r.json '[.cases[] | [.params.snapshot, .params.jdk, .params.layout, .captured.jdk, .captured.layout]] | unique
        == [["first", 17, "compressed", 17, "compressed"], ["second", 25, "compact", 25, "compact"]]'
    holds r.json 'all(.cases[]; .verified and .tiles == 1 and .laid_out_afresh == false and .scores == null
        and .samples[0].copied_bytes == .captured.copied_bytes)'
    holds r.json '[.cases[].captured | [.pause_ns, .object_copy_ns | type]] | unique == [["null", "null"], ["number", "number"]]'
    holds r.json 'all(.cases[].samples[]; .walk_ns > 0 and .walked_objects == .copied_objects)'
    contains out "on the machine that captured the snapshot"

    local mean
    mean=$(jq '[.cases[] | select(.params.engine == "tuned" and .params.workers == 2).summary.speed_over_g1.median]
        | .[0] * .[1] | sqrt' r.json)
    grep "at workers=2, as the geometric mean of 2 programs" out >line || fail "no mean: $(cat out)"
    contains line "tuned $(LC_ALL=C printf %.2f "$mean")"

    expect 0 evacbench report r.json -o report
    for figure in pause speed-up walk; do
        contains report/figures/programs-$figure.svg second
        lacks report/figures/programs-$figure.svg jdk= # both programs share each panel
    done
    jq '.label = "other"' r.json >other.json
    expect 0 evacbench report r.json other.json -o both
    contains both/figures/side-by-side-programs.svg second
}

test_the_walk_covers_promoted_objects_and_no_other_old_ones() {
    make-up-snapshot a.snapshot wide 3000 1
    expect 0 evacbench run programs --snapshot a.snapshot --engine g1 --workers 1 --tenuring 0,auto,15 "${BRIEFLY[@]}" -o r.json
    holds r.json 'all(.cases[].samples[]; .walked_objects == .copied_objects)'
    holds r.json '[.cases[].samples[0].promoted_bytes] as [$all, $own, $few]
        | $all == .cases[0].captured.copied_bytes and $all > $own and $own > $few'
}

test_a_release_brings_its_layout_unless_another_was_chosen() {
    make_up_corpus
    make-up-snapshot large.snapshot wide 100 1
    local plan=(run programs --engine g1 --workers 1 --dry-run)
    expect 0 evacbench "${plan[@]}" --snapshot first --jdk 27
    contains out layout=compact
    expect 0 evacbench "${plan[@]}" --snapshot first --jdk 27 --layout wide
    contains out layout=wide
    expect 0 evacbench "${plan[@]}" --snapshot second --jdk 26
    contains out layout=compact
    contains out card-tables=two
    expect 0 evacbench "${plan[@]}" --snapshot large.snapshot --jdk 27
    contains out layout=wide
}

test_a_tiled_or_afresh_heap_says_so() {
    make-up-snapshot a.snapshot wide 3000 1
    local one=(run programs --snapshot a.snapshot --engine tuned --workers 2 "${BRIEFLY[@]}") bytes
    expect 0 evacbench "${one[@]}" --region-size 2M -o r.json
    holds r.json '.cases[0] | .laid_out_afresh and .captured.region_bytes == 1048576'
    bytes=$(jq '.cases[0].captured.copied_bytes' r.json)
    expect 0 evacbench "${one[@]}" --live $((2 * bytes + 8)) --layout wide,compact -o r.json
    holds r.json '[.cases[] | [.tiles, .laid_out_afresh]] == [[3, false], [3, true]]'
    holds r.json "[.cases[].samples[0]] | .[0].copied_bytes == 3 * $bytes and .[0].copied_over_jvm == 1
        and .[1].copied_bytes < .[0].copied_bytes and .[1].copied_objects == .[0].copied_objects"
    contains out "3 tiles, afresh"
}

test_the_heap_has_room_for_many_workers() {
    make-up-snapshot a.snapshot compressed 20000 1
    expect 0 evacbench run programs --snapshot a.snapshot --workers 32 "${BRIEFLY[@]}" -o r.json
    holds r.json 'all(.cases[].samples[]; .evacuation_failed == false)'
}

test_a_series_is_run_in_order_and_scored() {
    make-up-snapshot series.snapshot compressed 1000 8
    expect 0 evacbench run programs --snapshot series.snapshot --engine g1 --workers 1 --forks 2 -o r.json
    holds r.json '.cases[0] | .captured.pauses == 8 and (.samples | length == 16 and all(.copied_bytes == .captured.copied_bytes)
        and (map(.copied_bytes) | .[:8] == .[8:] and (unique | length) == 8))'
    holds r.json '.cases[0] | .scores.work.scored_pauses == 6 and .samples[7].predicted_ns.copied > 0'
    contains out "work error"
    expect 0 evacbench replay r.json --model rate -o again.json
    holds again.json '.cases[0].scores | keys == ["rate"]'
}

test_programs_refuses_what_cannot_work() {
    make_up_corpus
    refused "first, second" run programs --snapshot frist
    echo text >text.snapshot
    refused text.snapshot run programs --snapshot text.snapshot
    refused "--heap" run programs --heap 2M
    refused "the limit is 1 TiB" run programs --live 1T
    refused "--model applies to none" run programs --model work
    refused "--region-size" run copy --region-size auto
    EVACBENCH_CORPUS=$PWD/nowhere refused "corpus is missing" run programs
}

test_the_suite_starts_with_the_corpus_or_says_that_it_is_missing() {
    make_up_corpus
    expect 0 evacbench run --dry-run
    [ "$(awk 'NR == 1 { print $3, $4 }' out)" = "programs snapshot=first" ] || fail "it starts: $(head -n 1 out)"
    expect 0 evacbench ab "$BUILD/evacbench" "$BUILD/evacbench" --dry-run
    contains out "programs snapshot=second"
    EVACBENCH_CORPUS=$PWD/nowhere expect 0 evacbench run --dry-run
    contains err "'programs' is left out, as the corpus is missing"
    contains out "copy shape=tree"
}

test_ab_goes_on_if_the_base_lacks_programs() {
    make_up_corpus
    cat >old <<-'END'
	#!/bin/sh
	[ "$2" != programs ] || { echo "evacbench: unknown benchmark 'programs'" >&2; exit 2; }
	exec evacbench "$@"
	END
    chmod +x old
    local cases=(--snapshot second --engine g1 --workers 1 --samples 1 --budget 60s --threshold 1000%)
    expect 0 evacbench ab old "$BUILD/evacbench" programs copy --shape list --live 64K "${cases[@]}"
    contains out "the base build refused it"
    expect 0 evacbench ab "$BUILD/evacbench" "$BUILD/evacbench" programs "${cases[@]}" -o ab.json
    holds ab.json '[.cases[] | [.side, .captured.jdk]] == [["base", 25], ["new", 25]]'
}

# A pipe can be read only once, so a fork that read it again would fail.
test_forks_do_not_read_a_snapshot_again() {
    make-up-snapshot a.snapshot compressed 300 1
    expect 0 evacbench run programs --snapshot -,<(cat a.snapshot) --engine g1 --workers 1 \
        --samples 1 --forks 2 -o r.json < <(cat a.snapshot)
    holds r.json '[.cases[] | .captured.copied_bytes == .samples[].copied_bytes] == [true, true, true, true]'
}
