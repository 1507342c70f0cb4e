# shellcheck shell=bash
# shellcheck source=tests/support/figures.sh
source "$ROOT/tests/support/figures.sh"

test_the_report_draws_every_figure_and_stands_alone() {
    make-up-snapshot a.snapshot compressed 30000 1
    expect 0 evacbench run --live 1M --workers 1,2 --oversubscribe --forks 2 --samples 1 --pauses 8 \
        --shape tree,list --pattern chain --states 1,4 --regions 64 --workload steady \
        --old-size 16M --card-density 0.01 --cards 100,1000 --snapshot a.snapshot -o r.json
    expect 0 evacbench run cost-model --workload humongous --reclaim-ratio 0,2 --plab-size 4K,64K \
        --live 1M --pauses 8 --forks 1 -o maps.json
    expect 0 evacbench replay "$FIXTURES/g1.log" -o log.json
    expect 0 evacbench report r.json maps.json log.json -o deep/report --format png,pdf
    for figure in programs-{pause,speed-up,walk} copy-{cost,scaling,waste} termination-{latency,cpu} merge-cost pause-{phases,timeline} redirty-cost \
        cost-model-{predictions,series,reclaim,waste-bias,waste} replay-{predictions,series,waste}; do
        contains deep/report/index.html "figures/$figure.gp"
        contains "deep/report/figures/$figure.svg" "</svg>"
        contains "deep/report/figures/$figure.png" PNG
        contains "deep/report/figures/$figure.pdf" %PDF
    done
    librsvg_draws deep/report
    contains deep/report/figures/copy-cost.svg "ns per object"
    ! grep -oE "(src|href)=[\"']?[^\"' >]{5}" deep/report/index.html | grep -vE "=[\"']?(data:|#|%23)" ||
        fail "the page links to other files"

    cd deep/report/figures || fail
    rm merge-cost.svg
    gnuplot merge-cost.gp
    contains merge-cost.svg "worker states"
}

test_the_report_says_where_the_models_tie() {
    sed 's/Humongous regions: 3->2/Humongous regions: 3->3/' "$FIXTURES/g1.log" >tie.log
    expect 0 evacbench replay tie.log -o r.json
    expect 0 evacbench report r.json -o report
    contains report/index.html "The models tie in 1 of 1 cases"
    contains report/figures/replay-predictions.svg "a tie"
}

test_without_gnuplot_the_message_says_what_to_install() {
    expect 0 evacbench replay "$FIXTURES/g1.log" -o r.json
    expect 3 env PATH="$BUILD" evacbench report r.json -o report
    contains err "apt install gnuplot-nox"
    contains report/index.html "used error"
    contains report/figures/replay-series.gp "plot"
}

test_a_failing_gnuplot_is_reported() {
    expect 0 evacbench replay "$FIXTURES/g1.log" -o r.json
    printf '#!/bin/sh\necho "no such terminal" >&2\nexit 1\n' >gnuplot
    chmod +x gnuplot
    PATH=$PWD:$PATH expect 3 evacbench report r.json -o report
    contains err "no such terminal"
}

test_unusable_results_are_refused_by_name() {
    expect 0 evacbench replay "$FIXTURES/g1.log" -o r.json
    head -c 3000 r.json >cut.json
    refused "cut.json is cut short" report cut.json -o report
    echo '{"context": {}, "benchmarks": []}' >foreign.json
    refused "foreign.json is JSON, but no evacbench result" report foreign.json -o report
    jq '.format = 2' r.json >newer.json
    refused "newer.json has format 2" report newer.json -o report
    jq 'del(.cases[0].params)' r.json >damaged.json
    refused "damaged.json is damaged" report damaged.json -o report
    echo "plain text" >notes.txt
    refused "notes.txt is no evacbench result" report notes.txt -o report
    refused "cannot make the folder r.json" report r.json -o r.json
    refused "-o DIR" report r.json
}

test_the_report_draws_any_stored_metric() {
    expect 0 evacbench run copy --shape tree --live 1M --engine g1,copy-forward --workers 1 \
        --forks 1 --samples 1 -o r.json
    # Without gnuplot the scripts are still written, and they hold the data.
    expect 3 env PATH="$BUILD" evacbench report r.json -o report \
        --metric copied_bytes,copy-forward.copy_objects_eden
    contains report/figures/metric-copy-copied_bytes.gp "g1"
    contains report/figures/metric-copy-copy_forward-copy_objects_eden.gp "thousands"
    refused "did you mean scanned_cards?" report r.json -o report --metric scaned_cards
    refused "steal_attempts, steals" report r.json -o report --metric steal
    refused "no case in these results measured tuned.shared_tasks" \
        report r.json -o report --metric tuned.shared_tasks
}

STORED=$FIXTURES/format-1

# timed FILE FILTER: the stored copy.json, with the filter giving each sample of a case its pause.
timed() {
    gzip -dc "$STORED/copy.json.gz" | jq ".cases[] |= (.params.engine as \$engine
        | .samples[] |= (.pause_ns = 1e6 * ($2) | .copied_objects = 1e6))" >"$1"
}

test_the_page_opens_with_the_stored_findings_and_then_its_contents() {
    gzip -dc "$STORED/redirty.json.gz" | jq '.findings = [{text: "One <b> finding."}]' >r.json
    expect 0 evacbench report r.json -o report
    grep -oE '<li>One &#60;b&#62; finding|<nav>|<a href=#redirty>|<h2 id=redirty>' report/index.html |
        cut -c2-3 | paste -s >order
    contains order "$(printf 'li\tna\ta \th2')"
}

# shellcheck disable=SC2016
test_a_figure_s_sentence_follows_its_samples() {
    timed clear.json '{"g1": 20, "tuned": 30, "copy-forward": 10}[$engine] + 2 * .fork'
    expect 0 evacbench report clear.json -o report
    contains report/index.html "The lowest is copy-forward, clear of the other intervals. The gap is \
11.0 ns (10.0 to 12.0) for copy-forward against 31.0 ns (30.0 to 32.0) for tuned."
    timed close.json '{"g1": 20, "tuned": 21, "copy-forward": 22}[$engine] + 8 * .fork'
    expect 0 evacbench report close.json -o report
    contains report/index.html "Cannot tell which is lowest"
}

test_the_page_of_an_ab_run_shows_the_comparison_that_it_stored() {
    gzip -dc "$STORED/ab.json.gz" | jq '.comparison.cases[0] += {ratio: 1.08, low: 1.011, high: 1.155,
        verdict: "slower", phase: "merge_pss_ns"}' >ab.json
    expect 0 evacbench report ab.json -o report
    for text in "REGRESSION: 1 slower" "(1.01 to 1.16)" "1.080<td class=n>1.011 to 1.155<td" "mostly merge_pss_ns"; do
        contains report/index.html "$text"
    done
    lacks report/index.html "new: ratio"

    for shard in 1 2; do
        jq ".sweep += {shard: $shard, shards: 2}" ab.json >"shard-$shard.json"
    done
    expect 0 evacbench report shard-{1,2}.json -o report
    contains report/index.html "REGRESSION: 2 slower"
}

# shellcheck disable=SC2016
test_a_ratio_shows_the_times_that_it_comes_from() {
    # The geometric mean of 90/10 and 10/40 is 1.5.
    timed slow.json '{"g1": [90, 10], "tuned": [10, 40], "copy-forward": [90, 10]}[$engine][.fork]'
    jq '.cases[] |= (.summary.speed_over_g1.median = if .params.engine == "tuned" then 1.5 else 1 end)' \
        slow.json >r.json
    expect 0 evacbench report r.json -o report
    contains report/index.html "is the pause under g1, over this row"
    contains report/index.html "is 1.50, though the medians, 50.0 ms / 25.0 ms, give 2.00. The rounds \
differ: 90.0 ms / 10.0 ms, 10.0 ms / 40.0 ms."
}

test_merges_of_different_counters_show_no_ratio() {
    expect 0 evacbench run merge-pss --states 4 --regions 64 --workers 1 --forks 2 --samples 1 -o r.json
    grep -qE '^ *copy-forward .* -$' out || fail "the ratio is shown: $(cat out)"
    expect 0 evacbench report "$STORED/merge-pss.json.gz" -o report
    grep -qE '<td>copy-forward.*60.2<td class=n>-$' report/index.html || fail "the stored ratio is shown"
}
