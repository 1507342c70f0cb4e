# shellcheck shell=bash
# Pooled verdicts, strictness and turns. The tests set the times of a saved A/B run, and judge it again.

CASES=(copy --shape list --workers 1 --placement compact --live 256K --region-size 1M --samples 1)

# Six cases of each of two engines. Their samples come from one real fork.
save_ab() {
    evacbench ab evacbench evacbench "${CASES[@]}" --engine g1 --budget 1ms -o first.json >/dev/null 2>&1 || true
    jq '[{engine: ("g1", "tuned"), seed: range(1; 7)}] as $all
        | .cases |= [.[] | .params += $all[]] | .comparison.cases |= [.[] | .params += $all[]]
        | .comparison.pools = [{engine: null, metric: "pause_ns", threshold: 0.02}]' first.json >real.json
}

# timed NEW_OVER_BASE NOISE: ten forks, whose pairs are off by +NOISE and -NOISE in turn. Both are jq
# expressions of the case's parameters.
timed() {
    jq ".cases[] |= (.side as \$side | .params as \$params | .samples[0] as \$sample | .samples = [range(10) as \$fork
        | \$sample | .fork = \$fork | .pause_ns = 1e7 * (\$params
            | if \$side == \"base\" then 1 else ($1) * pow(1 + ($2); 1 - \$fork % 2 * 2) end)])" real.json >ab.json
}

test_small_shifts_in_one_engine_are_one_finding() {
    save_ab
    timed 'if .engine == "tuned" then 1.03 else 1 end' 0.02
    expect 1 evacbench compare ab.json --format json
    holds out 'all(.cases[]; .verdict != "slower") and [.pools[] | [.engine, .verdict, .cases]]
        == [["g1", "same", 6], ["tuned", "slower", 6], [null, "inconclusive", 12]]'
    # Six cases, each with a standard error of ln(1.02) x 10 / 18: 0.449% together. Then Student's t
    # at 30 degrees of freedom and a level of 1% / 3 / 24, which is 4.364.
    holds out '.pools[1] | (.ratio - 1.03 | fabs) < 1e-6 and (.high / .ratio - 1.0198 | fabs) < 1e-4'
    holds out '.findings[0].text | startswith("tuned is slower on average: pause_ns is 1.03")'
    expect 1 evacbench compare ab.json --format markdown
    contains out "### REGRESSION: 1 pool slower"
    expect 0 evacbench compare ab.json --pooled-threshold 4%
    expect 0 evacbench compare ab.json --threshold 5%
    expect 0 evacbench compare ab.json --metric copied_bytes --threshold 0 --strict --format json
    holds out '(.cases | length) == 12 and (.pools // []) == []'
}

test_the_first_finding_fits_the_spread_of_the_change() {
    save_ab
    timed 1.03 0.002
    expect 1 evacbench compare ab.json --format json
    holds out '[.findings[].text | select(contains("on average"))] | length == 1 and (.[0] | startswith("The new build is slower"))'
    timed 'if .engine == "g1" and .seed == 4 then 1.5 else 1 end' 0.002
    expect 1 evacbench compare ab.json --format json
    holds out '.findings[0].text | startswith("copy (") and contains("seed=4")'
}

test_a_strict_gate_excuses_a_noisy_case_only_by_its_pool() {
    save_ab
    local one_is_noisy='if .seed == 1 then 0.05 else 0.002 end'
    timed 1 "$one_is_noisy"
    expect 0 evacbench compare ab.json --strict --format json
    holds out '[.cases[] | select(.verdict == "inconclusive") | .excused] == [true, true]'
    timed 'if .seed == 1 then 1.06 else 1 end' "$one_is_noisy"
    expect 0 evacbench compare ab.json
    expect 1 evacbench compare ab.json --strict
    timed 'if .seed == 1 then 1 else 0.8 end' "$one_is_noisy"
    expect 1 evacbench compare ab.json --strict
    timed 1 'if .seed == 1 then 0.1 else 0.002 end'
    expect 1 evacbench compare ab.json --strict
    timed 0.95 0.05
    expect 0 evacbench compare ab.json --strict
    contains out "12 inconclusive"
    timed 1 0.3
    expect 1 evacbench compare ab.json --strict
    contains out "NOTHING DECIDED"
}

test_a_short_case_does_not_blunt_or_sway_its_pool() {
    save_ab
    timed 'if .seed == 1 then 1.15 elif .engine == "tuned" then 1.03 else 1 end' 0.002
    jq '(.cases[] | select(.params.seed == 1) | .samples[].pause_ns) /= 1000' ab.json >short.json
    expect 1 evacbench compare short.json --format json
    holds out '[.pools[:2][] | [.verdict, .cases]] == [["same", 5], ["slower", 5]]'
}

test_a_saved_run_keeps_its_thresholds_until_others_are_given() {
    save_ab
    timed 1.08 0.002
    jq '.comparison |= (.threshold = 0.1 | .cases[].threshold = 0.1 | del(.pools) | .notes = ["A remark."])' ab.json >lenient.json
    expect 0 evacbench compare lenient.json
    contains out "The threshold is 10%"
    [ "$(grep -oF "A remark." out | wc -l)" = 1 ] || fail "the note is not there once: $(cat out)"
    expect 1 evacbench compare lenient.json --threshold 7%
    jq 'del(.comparison.cases[].threshold)' lenient.json >first-release.json
    expect 0 evacbench compare first-release.json
    contains out "12 same"
    evacbench run "${CASES[@]}" --engine g1 --forks 1 -o plain.json >/dev/null 2>&1
    refused "the file of one 'ab'" compare plain.json
    refused "applies to 'ab'" compare plain.json plain.json --pooled-threshold 1%
}

# The machine's speed swings from pause to pause, and both builds feel it.
test_each_pause_is_set_against_its_partner() {
    save_ab
    jq '.cases[] |= (.side as $side | .samples[0] as $sample | .samples = [range(6) as $fork | range(5) as $i
        | $sample | .fork = $fork | .pause_ns = 1e7 * [1, 3, 2, 5, 4][$i]
            * (if $side == "new" and $i == 1 then 1.2 else 1 end)])' real.json >ab.json
    expect 0 evacbench compare ab.json --format json
    holds out 'all(.cases[]; .new / .base > 1.19 and .ratio == 1)'
}

test_a_build_that_takes_no_turns_runs_alone() {
    printf '#!/bin/sh\nunset EVACBENCH_TURNS\necho start >>order\nevacbench "$@" || exit\necho end >>order\n' >old
    chmod +x old
    expect 0 evacbench ab old old "${CASES[@]}" --engine g1 --metric copied_bytes --budget 1min
    [ "$(paste - - <order | sort -u)" = $'start\tend' ] || fail "they overlapped: $(cat order)"
    expect 0 evacbench ab old evacbench "${CASES[@]}" --engine g1 --metric copied_bytes --budget 1min
    contains out "1 same"
}

# The partner speaks the protocol by itself, as a build of another release would.
test_a_build_yields_as_it_starts_and_after_each_pause() {
    cat >partner <<'END'
#!/usr/bin/env bash
[ "$1" = run ] || exec evacbench "$@"
trap '' PIPE
turns=0
while printf x >&"$EVACBENCH_TURNS" && [ "$(head -c 1 <&"$EVACBENCH_TURNS" | wc -c)" = 1 ]; do
    turns=$((turns + 1))
done
echo "$turns" >>turns
exec evacbench "$@"
END
    chmod +x partner
    expect 0 evacbench ab partner evacbench copy --shape list --workers 1 --placement compact --live 256K \
        --region-size 1M --engine g1 --metric copied_bytes -o ab.json
    holds ab.json '[.cases[].samples | length] == [25, 25]'
    # A warm-up and five samples. If the partner went first, it also sees the build start.
    [ "$(grep -cxE '6|7' turns)" = 5 ] || fail "the turns were $(cat turns)"
}
