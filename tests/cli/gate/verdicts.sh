# shellcheck shell=bash
# The gate's logic. Times are set by the tests, never measured, so that no test depends on the machine.

CASE=(copy --shape list --engine tuned --workers 1 --placement compact --live 256K --region-size 1M --samples 1)

# timed FACTOR [SPREAD]: gives each fork of the result on stdin a pause of about FACTOR x 10 ms.
timed() {
    jq --argjson factor "$1" --argjson spread "${2:-0.001}" '.cases[].samples[] |= (
        with_entries(if (.key | endswith("_ns")) and .value then .value = 1000 else . end)
        | .pause_ns = (1e7 * $factor * (1 + $spread * .fork) | round) | .object_copy_ns = .pause_ns - 5000)'
}

make_base() {
    evacbench run "${CASE[@]}" --forks 5 "$@" -o measured.json >/dev/null 2>&1
    timed 1 <measured.json >base.json
}

test_compare_gives_each_verdict_and_its_status() {
    make_base
    timed 1.02 <measured.json >same.json
    expect 0 evacbench compare base.json same.json --strict
    contains out "1 same"
    expect 1 evacbench compare base.json same.json --threshold 1%

    timed 1.3 <measured.json >slower.json
    expect 1 evacbench compare base.json slower.json
    contains out "object_copy_ns +3.01 ms"
    expect 0 evacbench compare slower.json base.json --format json
    holds out '.cases[0] | .verdict == "faster" and (.ratio - 1 / 1.3 | fabs) < 1e-6 and .low < .ratio'
    expect 1 evacbench compare base.json slower.json --metric gb_per_second --format markdown
    contains out "### REGRESSION: 1 slower"
    contains out "| SLOWER |"
    expect 0 evacbench compare base.json slower.json --min-time 5ms

    timed 0.8 0.3 <measured.json >noisy.json
    expect 0 evacbench compare base.json noisy.json
    contains out "1 inconclusive"
    expect 1 evacbench compare base.json noisy.json --strict
}

test_more_cases_widen_each_interval() {
    make_base --seed 1,2,3
    jq '.cases |= .[:1]' base.json >one.json
    evacbench compare one.json one.json --format json >few.json
    evacbench compare base.json base.json --format json >many.json
    holds many.json ".cases[0].high > $(jq '.cases[0].high' few.json)"
}

test_a_machine_that_drifted_raises_no_alarm() {
    make_base
    timed 1.3 <measured.json | jq '.cases[].samples[].reference_ns *= 1.4' >busy.json
    expect 0 evacbench compare base.json busy.json
    contains out "the machine drifted by +40%"
    timed 2 <measured.json | jq '.cases[].samples[].reference_ns *= 1.4' >worse.json
    expect 1 evacbench compare base.json worse.json
}

test_a_machine_that_got_faster_hides_no_regression() {
    evacbench run "${CASE[@]}" --forks 12 -o measured.json >/dev/null 2>&1
    # The machine is busy in the first $busy forks: its loop takes 1.69 times as long, and a pause 1.3.
    local moods='.cases[].samples[] |= if .fork < $busy then .reference_ns *= 1.69 | .pause_ns *= 1.3 else . end'
    timed 1 <measured.json | jq --argjson busy 10 "$moods" >base.json
    timed 1.25 <measured.json | jq --argjson busy 2 "$moods" >slower.json
    expect 1 evacbench compare base.json slower.json --format json
    holds out '.cases[0] | .new < .base and (.ratio - 1.25 | fabs) < 0.02'
    timed 1 <measured.json | jq --argjson busy 2 "$moods" >same.json
    expect 0 evacbench compare same.json base.json
}

test_exact_counts_can_be_gated() {
    make_base
    expect 0 evacbench compare base.json base.json --metric used_bytes --threshold 0 --strict
    jq '.cases[].samples[].used_bytes += 8' base.json >more.json
    expect 1 evacbench compare base.json more.json --metric used_bytes --threshold 0
    jq '.cases[].samples[].failed_objects = 1' base.json >failing.json
    expect 1 evacbench compare base.json failing.json --metric failed_objects
    jq '.cases[].samples[].termination_ns = 0' base.json >instant.json
    expect 0 evacbench compare instant.json base.json --metric termination_ns --strict
    expect 1 evacbench compare instant.json base.json --metric termination_ns --min-time 500ns
    expect 2 evacbench compare base.json base.json --metric no_such_key
    refused "write 5%" compare base.json base.json --threshold 5
}

test_unequal_cases_are_never_compared() {
    make_base --seed 1,2
    jq '.cases[0].params.live *= 2' base.json >one-differs.json
    expect 0 evacbench compare base.json one-differs.json
    contains out "1 same, 0 inconclusive, 2 missing"
    expect 1 evacbench compare base.json one-differs.json --strict
    jq '.cases[].params.live *= 2' base.json >all-differ.json
    expect 2 evacbench compare base.json all-differ.json
    contains err "nothing was compared"
    jq '.cases[].heap_checksum = "0"' base.json >other-heap.json
    expect 2 evacbench compare base.json other-heap.json
    contains out "different heaps"
    jq '.cases[].samples |= .[:1]' base.json >one-fork.json
    expect 2 evacbench compare base.json one-fork.json
    contains out "one fork proves nothing"
}

test_a_change_of_host_is_called_out() {
    make_base
    jq '.host.cpu_model = "Other CPU"' base.json >moved.json
    expect 0 evacbench compare base.json moved.json
    contains out "THE HOST CHANGED"
    contains out "against Other CPU"
}

# build NAME FACTOR: an evacbench that notes its turn, and whose pauses take FACTOR x 10 ms.
build() {
    cat >"$1" <<END
#!/usr/bin/env bash
set -o pipefail
$(declare -f timed)
[ "\$1" = run ] || exec evacbench "\$@"
echo "$1 \$*" >>turns
evacbench "\$@" | timed $2
END
    chmod +x "$1"
}

test_ab_runs_pairs_until_it_can_decide() {
    build old 1
    build new 1.1
    expect 1 evacbench ab old new "${CASE[@]}" --budget 5min -o ab.json
    contains out "object_copy_ns +1.00 ms"
    [ "$(cut -d' ' -f1 turns | paste - - | grep -cE '^(old.new|new.old)$')" = 5 ] || fail "not 5 pairs: $(cat turns)"
    [ "$(cut -d' ' -f2- turns | sort -u | wc -l)" = 1 ] || fail "the builds were told different things"
    contains turns "--tenuring=15"
    lacks turns "--memory"
    holds ab.json '.comparison.cases[0].verdict == "slower" and [.cases[].side] == ["base", "new"]
        and all(.cases[]; [.samples[].fork] == [0, 1, 2, 3, 4])'
    expect 0 evacbench report ab.json -o report
    contains report/index.html "copy is slower: pause_ns is 1.10 times"
    lacks report/index.html "new: ratio"
    refused "the result of an A/B run" run "${CASE[@]}" --resume -o ab.json
    expect 0 evacbench ab new old "${CASE[@]}" --strict --budget 5min
    contains out "1 faster"
}

test_ab_never_passes_on_nothing() {
    build old 1
    expect 2 evacbench ab old old "${CASE[@]}" --budget 0s
    contains out "the time ran out"
    printf '#!/bin/sh\n[ "$1" = run ] || exec evacbench "$@"\necho "evacbench: unknown option" >&2\nexit 2\n' >ancient
    chmod +x ancient
    expect 2 evacbench ab ancient old "${CASE[@]}"
    contains err "unknown option"
    expect 3 evacbench ab old ancient "${CASE[@]}"
    refused "cannot start" ab old ./absent "${CASE[@]}"
    refused "is not a build of evacbench" ab old cat "${CASE[@]}"
    refused "--budget limits that" ab old old "${CASE[@]}" --forks 3
}

test_ab_refuses_a_fork_that_was_not_verified() {
    build old 1
    sed "s/| timed 1/& | jq '.cases[].verified = false'/" old >unverified
    chmod +x unverified
    expect 3 evacbench ab old unverified "${CASE[@]}"
    contains err "unverified did not verify the case"
    expect 3 evacbench ab unverified old "${CASE[@]}"
    lacks out "No regression"
}
