# shellcheck shell=bash
# --layout and --jdk: the same objects in every layout, and what a release decides.

SMALL=(--workers 2 --oversubscribe --forks 1 --region-size 1M)
TREE=(copy --shape tree --live 256K --engine g1 --samples 1 "${SMALL[@]}")

# planned KEY ARGUMENT...: the key's value in each case that `run` plans, or "-".
planned() {
    local key=$1
    shift
    expect 0 evacbench run "$@" --dry-run
    sed -E "\$d; s/.* $key=([^ ]+).*/\\1/; t; s/.*/-/" out | xargs
}

# plans VALUES KEY ARGUMENT...
plans() {
    local wanted=$1 found
    shift
    found=$(planned "$@") || fail "$found"
    [ "$found" = "$wanted" ] || fail "$*: '$found', not '$wanted'"
}

test_every_layout_copies_the_same_objects() {
    expect 0 evacbench run copy --layout all --live 256K --samples 1 "${SMALL[@]}" -o r.json
    holds r.json '(.cases | length) == 7 * 3 * 3 and all(.cases[]; .verified)'
    holds r.json '.cases | group_by(.params.shape) | all(map(.samples[0].copied_objects) | unique | length == 1)'
    holds r.json '[.cases[] | select(.params.shape == "tree") | [.params.layout, .samples[0].copied_bytes / 262144]]
        | unique == [[null, 1], ["compact", 0.5], ["compressed", 0.75]]'
    # An array of one map, its table, and 1723 entries: each with a string, 20 bytes, a long and two slots.
    holds r.json '[.cases[] | select(.params.shape == "hashmap") | [.params.layout, .samples[0].copied_bytes]]
        | unique == [[null, 24 + 64 + 16 + 1723 * (40 + 32 + 40 + 24 + 16)],
            ["compact", 16 + 48 + 16 + 1723 * (24 + 24 + 32 + 16 + 8)],
            ["compressed", 24 + 48 + 16 + 1723 * (32 + 24 + 40 + 24 + 8)]]'
}

test_a_dump_is_laid_out_afresh() {
    "$ROOT/tests/tools/small-dump" >app.hprof
    expect 0 evacbench run copy --heap-dump app.hprof --layout all --samples 1 "${SMALL[@]}" -o r.json
    # Four arrays of 3 references, two pairs with 12 bytes of fields, 9 bytes, and a weak reference.
    holds r.json '[.cases[] | [.params.layout, (.samples[0] | .copied_bytes, .cleared_references)]]
        | length == 9 and unique == [[null, 4 * 40 + 2 * 40 + 32 + 32, 1],
            ["compact", 4 * 24 + 2 * 32 + 24 + 16, 1], ["compressed", 4 * 32 + 2 * 32 + 32 + 24, 1]]'
    expect 0 evacbench run pause --heap-dump app.hprof --layout compressed,compact --live 256K --old-size 2M \
        --samples 1 "${SMALL[@]}" -o r.json
    holds r.json '[.cases[].verified] == [range(6) | true]'
}

test_every_benchmark_runs_in_every_layout_under_every_engine() {
    local options
    while read -r -a options; do
        expect 0 evacbench run "${options[@]}" --layout compressed,compact --engine all "${SMALL[@]}" -o r.json
        holds r.json '[.cases[] | select(.verified) | .params | [.layout, .engine]] | unique | length == 6'
    done <<'END'
pause --live 256K --old-size 4M --old-regions 1 --optional-regions 2 --samples 1
copy-forward --shape hashmap --scan-order hot-fields --live 256K --old-size 1M --samples 1
roofline --subject pause --shape graph --live 256K --samples 1
cost-model --workload humongous --live 256K --reclaim-ratio 4 --pauses 6
policy --workload cache --heap 16M --model copied --young-size 1M --pauses 12
END
}

test_a_workload_is_the_same_program_in_every_layout() {
    expect 0 evacbench run policy --workload steady --layout all --live 1M --heap 32M --young-size 3M \
        --allocation 36M --model copied --pause-goal 10s "${SMALL[@]}" -o r.json
    # A step allocates 128 nodes and 8 KiB of arrays: 12, 11 or 10 KiB, which all count as 12.
    holds r.json '[.cases[].samples[0].allocated_bytes] | [.[0] / .[1] * 12, .[0] / .[2] * 12] | map(round) == [11, 10]'
    # The last pause comes less than an eden before the end.
    holds r.json 'all(.cases[].samples[-1]; .allocated_bytes / 1048576 | . > 32 and . < 36)'
    holds r.json '[.cases[].samples | length] | .[0] > .[2]'
}

test_every_release_runs_and_is_drawn_under_its_name() {
    expect 0 evacbench run pause --jdk all --engine g1,tuned --live 256K --old-size 2M --samples 1 "${SMALL[@]}" -o r.json
    holds r.json '[.cases[] | select(.verified and .params.engine == "g1") | .params.jdk] == [14, 17, 21, 25, 26, 27]'
    grep -qE '^ +engine +jdk +pause ' out || fail "the table has more than the engine and the release: $(cat out)"
    lacks out "layout="
    expect 0 evacbench report r.json -o report
    contains report/figures/pause-releases.svg ">JDK 27<"
    lacks report/figures/pause-releases.svg splitter
}

test_a_release_sets_defaults_and_a_given_option_wins() {
    local g1=("${TREE[@]}" --jdk all) policy=(policy --workload steady --jdk all)
    plans "compressed compressed compressed compressed compressed compact" layout "${g1[@]}"
    plans "single fan-out fan-out splitter splitter splitter" array-tasks "${g1[@]}"
    plans "none none boost boost boost boost" plab-growth "${g1[@]}"
    plans "jdk-14 jdk-17 jdk-21 jdk-25 jdk-25 jdk-25" rules "${policy[@]}"
    plans "copied copied copied-split copied-split copied-split copied-split" model "${policy[@]}"
    plans "work work work work work work" model "${policy[@]}" --model work
    plans "-" model cost-model --workload steady --jdk 25
    plans "wide wide" layout "${TREE[@]}" --jdk 14,26 --layout wide
    plans "compact wide" layout "${TREE[@]}" --jdk 27 --layout auto,wide
    plans "- compact" layout "${TREE[@]}" --jdk auto,27
    plans "- compressed" layout "${TREE[@]}" --layout wide,compressed
    plans "compact" layout "${TREE[@]}" --seed 2 --layout compact
    plans "compact" layout "${TREE[@]}" --seed 2 --jdk 27
    plans "splitter - -" array-tasks copy --shape tree --workers 1 --jdk 25
    plans "-" plab-growth "${TREE[@]}" --jdk 25 --plab-size 4K
    plans "-" layout roofline --subject machine --workers 1
}

test_wide_is_absent_from_params_but_shown_beside_other_layouts() {
    expect 0 evacbench run "${TREE[@]}" --layout wide,compact -o r.json
    holds r.json '[.cases[].params.layout] == [null, "compact"]'
    holds r.json '[.cases[] | .summary.speed_over_wide.median * .samples[0].pause_ns] | (.[0] / .[1] - 1 | fabs) < 1e-4'
    contains out "vs wide"
    grep -qE '^ +wide ' out || fail "no row is called wide: $(cat out)"
    expect 0 evacbench export r.json --format csv
    contains out ",wide,"
    expect 0 evacbench report r.json -o report
    contains report/figures/copy-layouts.svg ">wide<"
    expect 0 evacbench run "${TREE[@]}" --layout wide -o r.json
    lacks out wide
    expect 0 evacbench report r.json -o alone
    [ ! -e alone/figures/copy-layouts.svg ] || fail "one layout is set beside itself"
}

test_engines_are_compared_within_a_release() {
    expect 0 evacbench run copy --shape tree --live 256K --engine g1,tuned --jdk 17,27 --samples 1 "${SMALL[@]}" -o r.json
    holds r.json '.cases | group_by(.params.jdk) | length == 2 and all(
        .[1].summary.speed_over_g1.median * .[1].samples[0].pause_ns / .[0].samples[0].pause_ns - 1 | fabs < 1e-4)'
}

test_releases_go_through_resume_and_ab() {
    expect 0 evacbench run "${TREE[@]}" --jdk 14,26 --layout wide -o first.json
    jq '.complete = false | del(.cases[1])' first.json >r.json
    expect 0 evacbench run "${TREE[@]}" --jdk 14,26 --layout wide --resume -o r.json
    holds r.json "[.cases[].params | [.jdk, .layout]] == [[14, \"wide\"], [26, \"wide\"]]
        and .cases[0].samples == $(jq -c '.cases[0].samples' first.json)"
    expect 0 evacbench ab "$BUILD/evacbench" "$BUILD/evacbench" copy --shape tree --live 256K --engine g1 --workers 1 \
        --region-size 1M --samples 1 --jdk auto,27 --layout wide --threshold 900% --budget 20s -o ab.json
    holds ab.json '[.cases[] | [.params.jdk, .params.layout, .samples[0].copied_bytes]]
        | unique == [[null, null, 262144], [27, "wide", 262144]]'
}

test_the_first_releases_cases_still_match() {
    [ -z "${EMULATED:-}" ] || skip "qemu-user has no mbind"
    local name command
    for name in copy pause; do
        gzip -dc "$FIXTURES/format-1/$name.json.gz" >old.json
        mapfile -t command < <(jq -r '.command[1:][]' old.json)
        expect 0 evacbench "${command[@]}" --layout wide --oversubscribe
        holds "$name.json" "[.cases[] | [(.params | to_entries), .heap_checksum]]
            == $(jq -c '[.cases[] | [(.params | to_entries), .heap_checksum]]' old.json)"
    done
}

test_what_cannot_work_is_refused() {
    refused "too large for the 4-byte references of the compressed layout" run copy --layout compressed --heap 32G
    refused "too large for the 4-byte references of the compact layout" run copy --jdk 27 --live 40G
    refused "too large for the 4-byte references" run policy --jdk 17 --heap 64G
    refused "there are 14, 17, 21, 25, 26, 27" run copy --jdk 11
    refused "--layout: unknown value 'narrow'" run copy --layout narrow
    refused "--jdk applies to none" run termination --jdk 25
    refused "--layout applies to none" run roofline --subject machine --layout wide
    refused "--array-tasks applies to none" run copy --engine tuned --jdk 25 --array-tasks single
}

test_a_heap_is_sized_by_real_bytes() {
    refused "cannot hold the case's objects" run copy --shape tree --live 16M --region-size 1M --heap 12M --dry-run
    expect 0 evacbench run copy --shape tree --live 16M --region-size 1M --heap 12M --layout compact --dry-run
}
