# shellcheck shell=bash
# Counting instructions under Callgrind. A trial there takes a second, so the tests share them.

COUNTED=(copy --instrument callgrind --engine g1 --shape tree --region-size 1M --pages small)

needs_valgrind() {
    [ -z "${EMULATED:-}" ] || skip "Valgrind cannot run an emulated program"
    command -v valgrind >/dev/null || skip "needs valgrind"
}

runs_under_valgrind() {
    needs_valgrind
    [ -z "${EMULATED:-}" ] || skip "the host's Valgrind cannot run a foreign program"
}

# adding FUNCTION INLINED SHARE: as if the first case on stdin had that share more instructions there.
adding() {
    jq --arg name "$1" --arg inlined "$2" --argjson share "$3" '.cases[0] |= (
        (.samples[0].instructions * $share | round) as $more
        | .samples[].instructions += $more
        | .functions += [{$name, instructions: $more, inlined: [{name: $inlined, instructions: $more}]}])'
}

test_a_count_is_of_the_timed_part_and_every_command_reads_it() {
    runs_under_valgrind
    expect 0 evacbench run "${COUNTED[@]}" --live 256K,512K --samples 2 -o base.json
    contains out "cannot see prefetching, contention or parallel speed"
    holds base.json '(.warnings | length == 0) and all(.cases[]; .verified and .params.instrument == "callgrind"
        and .params.workers == 1 and .effort.forks == 1)'
    holds base.json '[.cases[].samples[] | to_entries[] | select(.key | endswith("_ns")) | .value]
        | length > 0 and all(. == null)'
    holds base.json '.cases[1].samples[0].instructions / .cases[0].samples[0].instructions
        | . > 1.9 and . < 2.01'
    # From empty caches, each line of the objects and of their copies misses once.
    holds base.json 'all(.cases[].samples[]; .simulated_ll_cache_misses / (2 * .copied_bytes / 64)
        | . > 0.99 and . < 1.2)'
    holds base.json 'all(.cases[]; ([.functions[].instructions] | add)
        / ([.samples[].instructions] | add / length) - 1 | fabs < 1e-4)'
    holds base.json '[.cases[].functions[].name] | index("g1_drain") and index("collector_pause")
        and all(test("verifier|build|[.]") | not)'

    expect 0 evacbench export base.json --format csv
    contains out simulated_branch_mispredictions
    expect 0 evacbench export base.json --format markdown
    contains out "| instructions |"
    contains out "cannot see prefetching"
    refused "counted cases have none" export base.json --format gbench
    expect 0 evacbench report base.json -o page
    contains page/index.html g1_drain
    expect 0 evacbench compare base.json --contrast live --format json
    holds out '[.. | .verdict? // empty] | length == 2 and all(. == "slower")'
    jq 'del(.cases[].params.instrument)' base.json >timed.json
    refused "nothing was compared" compare timed.json base.json
    refused "cannot be set against a time" compare timed.json base.json --contrast instrument

    jq '.cases[0].functions[0].inlined += [{name: "unmoved", instructions: 1}]' base.json >old.json
    adding outer inner 0.005 <old.json >near.json
    expect 0 evacbench compare old.json near.json --strict
    lacks out outer
    adding outer inner 0.015 <old.json >new.json
    expect 0 evacbench compare old.json new.json --threshold 2% --strict
    for format in text markdown; do
        expect 1 evacbench compare old.json new.json --format $format
        contains out "moved most in: outer +"
        contains out "inlined there: inner +"
        contains out "cannot see prefetching"
    done
    expect 0 evacbench compare new.json old.json --format json
    holds out '.cases[0] | .verdict == "faster" and .metric == "instructions"
        and (.functions | map(.name)) == ["outer"] and .functions[0].instructions == .new - .base'
    # Inlining that only one side knows of is no change.
    jq 'del(.cases[].functions[].inlined)' old.json >bare.json
    expect 1 evacbench compare bare.json new.json --format json
    holds out '.cases[0].functions | length == 1 and .[0].inlined == null'
}

test_equal_builds_count_alike_wherever_they_are() {
    runs_under_valgrind
    local odd="$PWD/a folder with 100%p and %q{HOME}"
    mkdir "$odd"
    cp "$BUILD/evacbench" "$odd/another name"
    echo --cache-sim=no --no-such-option >.valgrindrc
    HOME=$PWD TMPDIR=$odd VALGRIND_OPTS=--no-such-option expect 0 \
        evacbench ab evacbench "$odd/another name" "${COUNTED[@]}" --live 256K --strict --format json
    holds out '.cases[0] | .verdict == "same" and .base_forks == 1 and (.ratio - 1 | fabs) < 0.001'
    [ "$(ls -A "$odd")" = "another name" ] || fail "files are left: $(ls -A "$odd")"
}

test_a_count_too_small_to_be_steady_gets_a_warning() {
    needs_valgrind
    expect 0 evacbench run redirty --instrument callgrind --cards 100 --duplication 1 --old-size 64M \
        --redirty parallel -o r.json
    holds r.json '.cases[0] | .warnings == ["few-instructions"]
        and any(.functions[]; .name == "redirty_cards" and .instructions > 100)'
}

test_what_cannot_be_counted_is_refused() {
    needs_valgrind
    refused "needs --workers 1" run "${COUNTED[@]}" --workers 2 --oversubscribe
    refused "follows the clock" run policy --instrument callgrind
    refused "runs a JVM" ab evacbench evacbench jvm --instrument callgrind
    refused "would profile Valgrind" run "${COUNTED[@]}" --profile
    refused "takes none" run "${COUNTED[@]}" --log phases
    refused callgrind run copy --instrument cachegrind
}

test_only_counting_needs_valgrind() {
    [ -z "${EMULATED:-}" ] || skip "the emulator is found in PATH"
    mkdir empty
    local without=(env "PATH=$PWD/empty" "$BUILD/evacbench")
    expect 2 "${without[@]}" run "${COUNTED[@]}"
    contains err "needs valgrind, which is not in PATH"
    expect 0 "${without[@]}" run redirty --instrument none --cards 1000 --old-size 64M --workers 1 \
        --forks 1 -o r.json
    holds r.json 'all(.cases[].params; has("instrument") | not)'
}

test_the_counted_suite_has_every_engine() {
    needs_valgrind
    expect 0 evacbench run --instrument callgrind --dry-run
    for word in engine={g1,copy-forward,tuned} programs; do
        contains out "$word"
    done
    ! grep ' workers=' out | grep -v ' workers=1 .*instrument=callgrind' || fail "not all are counted"
    expect 0 evacbench run --instrument callgrind --preset full --dry-run
    expect 0 evacbench run copy --instrument none,callgrind --engine g1 --shape tree --workers 1 --dry-run
    contains out "2 cases"
}

test_memcheck_follows_a_trial() {
    runs_under_valgrind
    expect 0 valgrind --trace-children=yes --error-exitcode=9 --log-file=memcheck.%p "$BUILD/evacbench" \
        run copy --engine g1 --shape tree --live 64K --region-size 1M --workers 1 --samples 1 --forks 1
    contains "$(grep -l 'Command: .*trial' memcheck.*)" "ERROR SUMMARY: 0 errors"
}

test_perf_follows_a_trial() {
    [ -z "${EMULATED:-}" ] || skip "perf would sample the emulator"
    export HOME=$PWD # for perf's cache
    local record=(perf record -q --no-bpf-event --no-buildid -o perf.data)
    "${record[@]}" true 2>/dev/null || skip "perf cannot sample here"
    expect 0 "${record[@]}" evacbench run copy --engine g1 --shape tree --live 8M --workers 1 --forks 1
    perf script -F comm,ip,sym >samples
    grep -qE '^ *evac-worker0 .* g1_' samples || fail "no sample is of a worker: $(head samples)"
}
