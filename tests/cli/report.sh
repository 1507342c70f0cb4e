# shellcheck shell=bash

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
        lacks "deep/report/figures/$figure.svg" "scale(0.00)" # librsvg refuses such a file
        contains "deep/report/figures/$figure.png" PNG
        contains "deep/report/figures/$figure.pdf" %PDF
    done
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
    refused "g1.log is no evacbench result" report "$FIXTURES/g1.log" -o report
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
