# shellcheck shell=bash
# Presets, shards, several machines in one report, and exports.

SWEEP=(copy --shape "list,tree" --workers "1,2" --oversubscribe --placement compact --live 256K
    --engine "g1,tuned" --region-size 1M --samples 2 --forks 2)

test_every_sample_has_the_kernels_counts() {
    expect 0 evacbench run "${SWEEP[@]}" -o r.json
    holds r.json 'all(.cases[]; .counters_unavailable as $why | all(.samples[];
        .cpu_ns > 0 and .page_faults >= 0 and .context_switches >= 0 and .reference_ns > 0
        and (.per_worker.cpu_ns | add) <= .cpu_ns and (.cycles > 0 or $why != null)))'
    holds r.json '.host | .cpu_model and .kernel and .allowed_cpus and .page_bytes >= 4096
        and .topology.cores >= 1 and has("governor") and has("turbo") and has("quota_cpus")'
    holds r.json '.build | .compiler and .flags'
}

test_the_full_preset_adds_this_machines_points_to_the_grid() {
    expect 0 evacbench run copy --preset quick --shape list --engine g1 --dry-run
    contains out "live=64M workers=1 "
    HWLOC_SYNTHETIC="package:1 l3:1(size=10485760) core:2 pu:1" \
        expect 0 evacbench run copy --preset full --shape list --engine g1 --dry-run
    contains out "live=128M workers=1 "
    contains out "live=40M workers=1 "
    refused "did you mean 'quick'" run --preset quik
}

test_shards_read_as_one_result() {
    mkdir parts
    for shard in 1 2 3; do
        expect 0 evacbench run "${SWEEP[@]}" --shard $shard/3 -o parts/$shard.json
        holds parts/$shard.json '[.cases[].params.engine] | unique == ["g1", "tuned"]'
    done
    expect 0 evacbench run "${SWEEP[@]}" -o whole.json
    cp parts/1.json parts/1.partial.json
    expect 0 evacbench compare whole.json parts --metric copied_bytes --strict
    contains out "8 same"
    expect 0 evacbench report parts/?.json -o report
    lacks report/index.html "Side by side"
    contains report/index.html "copy-scaling"
    rm parts/2.json
    expect 1 evacbench compare whole.json parts --metric copied_bytes --strict
    contains err "only 2 of a sweep's 3 shards were given; it lacks 2"
    refused "K from 1 to N" run --shard 0/3
}

# 0.7 / 100 is not the double nearest to 0.007, which is what the file holds.
test_a_stored_case_matches_its_plan_to_the_last_digit() {
    local sweep=(pause --shape list --engine g1 --workers 1 --live 256K --region-size 1M --samples 1 --forks 1
        --fail-rate "0.7%,0.007,0.12345678901234567")
    expect 0 evacbench run "${sweep[@]}" -o r.json
    holds r.json '[.cases[].params.fail_rate] == [0.007, 0.123456789012346]'
    jq -c '[.cases[].samples]' r.json >before
    expect 0 evacbench run "${sweep[@]}" --resume -o r.json
    jq -c '[.cases[].samples]' r.json | cmp - before || fail "finished forks were run again"
}

test_resume_runs_only_what_is_missing() {
    expect 0 evacbench run "${SWEEP[@]}" --resume -o whole.json
    jq '.complete = false | .cases |= .[:3] | .cases[2].samples |= .[:2]' whole.json >r.partial.json
    echo earlier >r.json
    touch -d yesterday r.json
    refused "another sweep" run "${SWEEP[@]}" --seed 2 --resume -o r.json
    expect 0 evacbench run "${SWEEP[@]}" --resume -o r.json
    contains err "[1/11]"
    holds r.json '.complete and (.cases | length) == 8 and all(.cases[]; [.samples[].fork] == [0, 0, 1, 1])'
    local kept='.cases[0].samples, .cases[2].samples[:2]'
    [ "$(jq -c "$kept" r.json)" = "$(jq -c "$kept" whole.json)" ] || fail "finished forks were run again"
    [ ! -e r.partial.json ] || fail "the partial file is still there"

    jq '.complete = false | .cases = []' whole.json >r.partial.json
    touch -d yesterday r.partial.json
    expect 0 evacbench run "${SWEEP[@]}" --resume -o r.json
    lacks err "[1/"
}

test_machines_are_set_side_by_side() {
    expect 0 evacbench run "${SWEEP[@]}" --label small -o small.json
    jq '.label = "big" | .host.cpu_model = "Big CPU" | .cases |= .[:7] | .cases[].samples[].pause_ns *= 2
        | .host.topology += {cores_in_first_package: 1, cores: 2, cpus: 4}' small.json >big.json
    expect 0 evacbench report small.json big.json -o report
    for text in "Big CPU" "<td class=n>2.00 (" "same heap" "<td>yes" "whole machine" \
        "<td>small<td>copy<td>shape=tree live=256K workers=2"; do
        contains report/index.html "$text"
    done
    contains report/figures/copy-scaling.svg "big: one socket"
    contains report/figures/copy-scaling.svg "big: SMT beyond"
    lacks report/index.html "id=trend"
}

test_one_hosts_results_make_a_trend_in_order_of_date() {
    expect 0 evacbench run copy --shape list --engine g1 --workers 1 --live 256K --forks 1 -o r.json
    mkdir runs
    for day in 1 2 3 4 5 6; do
        jq ".date = \"2026-01-0${day}T00:00:00Z\" | .cases[].samples[].pause_ns = ${day}e6" r.json >runs/$((9 - day)).json
    done
    expect 0 evacbench report runs -o report
    [ "$(grep -E '^[0-9] [0-9] ' report/figures/trend-copy.gp | cut -d' ' -f1,2 | xargs)" = \
        "1 1 2 2 3 3 4 4 5 5 6 6" ] || fail "the trend is not in order"
}

test_csv_gives_equal_keys_a_column_each() {
    echo '{"format": 1, "cases": [
        {"benchmark": "copy", "params": {}, "samples": [{"optional_regions": 1, "pause_ns": 2}]},
        {"benchmark": "pause", "params": {"optional_regions": 3, "sample": 4},
         "samples": [{"optional_regions": 5, "pause_ns": 6, "result": 7, "sample": 8}]}]}' >r.json
    expect 0 evacbench export r.json --format csv
    diff - out <<'END' || fail "a value is in the wrong column"
result,benchmark,optional_regions,params.sample,sample,fork,sample.optional_regions,pause_ns,sample.result,sample.sample
r.json,copy,,,0,0,1,2,,
r.json,pause,3,4,0,0,5,6,7,8
END
}

test_csv_has_a_row_for_each_sample() {
    expect 0 evacbench run "${SWEEP[@]}" -o r.json
    expect 0 evacbench export r.json --format csv
    [ "$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "pause_ns") at = i; next } { print $at }' out)" = \
        "$(jq '.cases[].samples[].pause_ns' r.json)" ] || fail "the column is not the samples"
    [ "$(awk -F, '{ print NF }' out | sort -u | wc -l)" = 1 ] || fail "rows differ in length"
    contains out "g1.array_chunks"
    refused "would overwrite an input" export r.json --format csv -o r.json
    refused "export needs --format" export r.json
}

test_google_benchmarks_own_tool_reads_the_export() {
    expect 0 evacbench run "${SWEEP[@]}" -o a.json
    jq '.cases[].samples[].pause_ns *= 2' a.json >b.json
    expect 0 evacbench export a.json --format gbench-median
    holds out '(.benchmarks | length) == 8 and (.context.caches | type) == "array"
        and ([.benchmarks[].name] | unique | length) == 8 and all(.benchmarks[]; .time_unit == "ns")'
    holds out ".benchmarks[0].real_time == $(jq .cases[0].summary.pause_ns.median a.json)"

    [ -e /usr/share/benchmark/compare.py ] || skip "libbenchmark-tools is not installed"
    evacbench export a.json --format gbench -o a.gbench.json
    evacbench export b.json --format gbench -o b.gbench.json
    expect 0 /usr/bin/python3 /usr/share/benchmark/compare.py --no-color benchmarks a.gbench.json b.gbench.json
    [ "$(grep -cE '^copy/shape:.* \+1\.0000 +\+0\.0000 ' out)" = 16 ] || fail "it did not see 2x: $(cat out)"
    contains out "U Test"
}

test_a_label_stays_text_everywhere() {
    local label
    read -r label <<'END'
=1+1 "it's" `touch ran` $(touch ran) <script>x</script> \' `touch ran` @format a''b %s_^{a} | Größe 東京
END
    expect 0 evacbench run "${SWEEP[@]}" --label "$label" -o a.json
    [ "$(jq -r .label a.json)" = "$label" ] || fail "the label changed"
    jq '.label += "\n`touch ran`\\"' a.json >b.json
    expect 0 evacbench report a.json b.json -o report --format png
    [ -z "$(find . -name ran)" ] || fail "a label ran a command"
    lacks report/index.html "<script"
    contains report/index.html "&#60;script&#62;x"
    local in_svg=${label//</\&lt;}
    for figure in side-by-side copy-cost copy-scaling copy-waste; do
        contains report/figures/$figure.svg "$in_svg"
    done

    expect 0 evacbench export a.json --format csv
    contains out "\"'${label//\"/\"\"}\",copy,"
    expect 0 evacbench export a.json b.json --format markdown
    lacks out "<script"
    lacks out '`'
    expect 0 evacbench export a.json --format gbench
    [ "$(jq -r .context.host_name out)" = "$label" ] || fail "the label changed in the export"
}
