# shellcheck shell=bash
# Machines' scores, and machines side by side, on made-up results.

# made_up CPUS WORKERS:PAUSE_MS...: a result of `copy`, on a host that let it use CPUS of its 2.
made_up() {
    jq -n --argjson cpus "$1" '{format: 1, complete: true,
        host: {cpu_model: "Made up", present_cpus: 2, topology: {cpus: $cpus, cores_in_first_package: $cpus}},
        cases: [$ARGS.positional[] | split(":") | map(tonumber) as [$workers, $ms] | {benchmark: "copy",
            params: {shape: "tree", engine: "g1", workers: $workers},
            samples: [range(3) | {fork: ., pause_ns: ($ms * 1e6), copied_bytes: 44e6}]}]}' --args "${@:2}"
}

# score VERSION ONE_CORE WHOLE_MACHINE LATENCY BANDWIDTH ATOMIC, each within 5%.
score() {
    made_up 2 1:44 2:20 | jq '($ARGS.positional | map(tonumber)) as $given
        | ($given | map({median: ., low: (. / 1.05), high: (. * 1.05), coverage: 0.95})) as $all
        | .score = {version: $given[0], workers: 2, one_core: $all[1], whole_machine: $all[2],
            load_latency_ns: $all[3], bandwidth_gb_per_second: $all[4], atomic_ns: $all[5]}' --args "$@"
}

unwrap() {
    tr -s ' \n' ' ' <out >text
}

test_scores_open_with_their_ratios() {
    score 1 1 2 100 10 4 >a
    score 1 1.02 8 150 30 2 | jq '.warnings.restricted = "it had few CPUs" | .build.commit = "c0ffee"' >b
    local ratios="b is 1.02 times a per core and 4.00 times per machine (0.95 to 1.09, and 3.73 to 4.29)."
    expect 0 evacbench compare a b
    [[ $(head -1 out) == "- $ratios"* ]] || fail "it opens with: $(head -1 out)"
    unwrap
    contains text "Cannot tell which is faster per core."
    contains text "1.50 times (1.40 to 1.61) the latency, 3.00 times (2.80 to 3.21) the bandwidth and 0.50 times"
    contains text "b: it had few CPUs."
    contains text "a and b ran different versions"
    expect 0 evacbench compare a b --format json
    holds out '.cases | length == 2'
    expect 0 evacbench report a b -o report
    contains out "$ratios"
    grep -m1 "<li>" report/index.html >first
    contains first "$ratios"
}

test_other_versions_and_unfinished_scores_are_not_compared() {
    score 1 1 2 100 10 4 >a
    score 2 3 6 100 10 4 | jq '.cases[].params.shape = "list"' >b
    refused "versions 1 and 2" report a b --contrast shape -o report
    refused "versions 1 and 2" compare a b
    expect 0 evacbench report a b -o report
    contains report/index.html "b is not compared with a"
    lacks out "list"
    for text in "per core" "Side by side" "id=trend"; do lacks report/index.html "$text"; done
    jq '.complete = false' a >cut-short
    expect 0 evacbench compare a cut-short
    contains out "cut-short has no score"
    lacks out "per core"
}

test_the_set_cannot_be_changed() {
    refused "--live is not an option of 'score'" score --live 1M
    mkdir corpus
    cp "$ROOT/corpus/h2.snapshot" corpus/clojure.snapshot
    EVACBENCH_CORPUS=corpus refused "'clojure' is not the one" score -o r.json
    [ ! -e r.json ] || fail "a refused score left a file"
}

test_two_cores_against_one_have_a_ratio() {
    made_up 1 1:44 >one
    made_up 2 1:44 2:20 >two
    expect 0 evacbench report one two -o report
    contains report/index.html "two is 1.00 times one per core and 2.20 times per machine"
    contains report/index.html "2.20 (2.20 to 2.20)"
    contains report/index.html "one could use only 1 of its host"
}

test_one_worker_is_not_the_whole_machine() {
    made_up 2 1:44 >a
    made_up 2 1:22 >b
    expect 0 evacbench report a b -o report
    contains report/index.html "not run"
    [ "$(grep -o '2.00 on 1' report/index.html | wc -l)" = 1 ] || fail "one worker fills several columns"
}

test_rooflines_engines_are_compared_by_their_pauses() {
    made_up 2 1:10 | jq '.cases[0] |= (.benchmark = "roofline" | .params.subject = "pause"
        | .samples[].bare_copy_ns = 1e6)' >a
    jq '.cases[].samples[].pause_ns *= 3' a >b
    expect 1 evacbench compare a b
    expect 0 evacbench report a b -o report
    contains report/index.html "3.00 (3.00 to 3.00)"
}

test_a_run_and_a_replay_are_not_two_hosts() {
    made_up 2 1:10 >run
    jq '.host = {} | .cases[0] |= (.benchmark = "replay" | .params = {log: "gc.log", run: 1})' run >replay
    expect 0 evacbench report run replay -o report
    lacks report/index.html "Side by side"
    made_up 2 1:30 >again
    expect 0 evacbench report replay run again -o report
    contains report/index.html "The hosts and the builds are alike"
    contains report/index.html "3.00 (3.00 to 3.00)"
}
