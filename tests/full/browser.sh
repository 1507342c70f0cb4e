# shellcheck shell=bash
# Every figure that a benchmark declares, in both styles, drawn by librsvg and by Chromium.
# shellcheck source=tests/support/figures.sh
source "$ROOT/tests/support/figures.sh"

STORED=$FIXTURES/format-1

# chromium_draws REPORT: leaves what tests/support/check_page.html found in the file `seen`.
chromium_draws() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update "--window-size=500,900")
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox) # or it will not start
    cat "$1/index.html" "$ROOT/tests/support/check_page.html" >checked.html
    timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" --user-data-dir="$PWD/profile" \
        --dump-dom "file://$PWD/checked.html" >seen 2>chromium.log || fail "$(cat chromium.log)"
    ! grep '^FAULT' seen || fail "in $1"
    [ "$(grep -c '^drawn ' seen)" = "$(find "$1/figures" -name '*.svg' | wc -l)" ] ||
        fail "Chromium did not draw each figure of $1"
}

# Small runs, for the figures that the stored results lack.
measure_the_rest() {
    local once=(--forks 2 --samples 1 --oversubscribe) two_nodes="package:2 numa:1 pu:1"
    make-up-snapshot one.snapshot compressed 30000 1
    make-up-snapshot series.snapshot compressed 1000 8
    "$ROOT/tests/tools/small-dump" >app.hprof
    expect 0 evacbench run copy --live 1M --shape tree,list --engine tuned --workers 1,2 \
        --layout wide,compact --without auto,fifo "${once[@]}" -o copy.json
    expect 0 evacbench run programs --snapshot one.snapshot,series.snapshot --engine g1,tuned \
        --workers 1,2 "${once[@]}" -o programs.json
    expect 0 evacbench run pause --live 1M --old-size 16M --engine g1 --jdk 17,25 --workers 1 \
        --card-density 0.01 "${once[@]}" -o releases.json
    expect 0 evacbench run pause --heap-dump app.hprof --live 1M --old-size 4M --region-size 1M \
        --engine g1 --workers 1 --card-density 0.01 "${once[@]}" -o dump.json
    expect 0 evacbench run termination merge-pss redirty --workers 1,2 --pattern chain --states 1,4 \
        --regions 64 --cards 100,1000 "${once[@]}" -o phases.json
    expect 0 evacbench run cost-model --workload humongous --reclaim-ratio 0,2 --plab-size 4K,64K \
        --live 1M --pauses 8 --forks 1 -o models.json
    expect 0 evacbench run policy --workload steady --model copied --confidence 0,50 --live 1M \
        --pauses 8 --workers 1 --forks 1 -o policy.json
    HWLOC_SYNTHETIC=$two_nodes expect 0 evacbench run copy pause programs --live 4M --shape tree \
        --old-size 16M --card-density 0.01 --snapshot one.snapshot --engine g1 --workers 2 \
        "${once[@]}" -o nodes.json
    expect 0 evacbench replay "$FIXTURES/g1.log" -o log.json
    # Only real nodes give a matrix, so the stored one of a single node is doubled.
    gzip -dc "$STORED/roofline.json.gz" |
        jq '(.cases[].samples[].node_matrix | objects | .[]) |= (.["1"] = .["0"])' >matrix.json
}

test_every_declared_figure_is_drawn() {
    measure_the_rest
    expect 0 evacbench report ./*.json "$STORED"/{ab,copy-forward,heap-dump,jvm,jvm-policy,replay,reproduce}.json.gz \
        -o screen
    expect 0 evacbench report ./*.json "$STORED"/{ab,copy-forward,heap-dump,jvm,jvm-policy,replay,reproduce}.json.gz \
        -o paper --style paper
    list-figures >declared
    [ -s declared ] || fail "no figure is declared"
    for report in screen paper; do
        librsvg_draws "$report"
        chromium_draws "$report"
        sed -n 's/^drawn figure-//p' seen >drawn
        ! grep -vxFf drawn declared || fail "no result here has these figures"
    done
}

test_the_figures_of_comparisons_are_drawn() {
    expect 0 evacbench report "$STORED"/copy.json.gz{,} -o report --contrast engine --metric steals
    librsvg_draws report
    chromium_draws report
    for figure in contrast-copy side-by-side trend-copy; do
        contains seen "drawn figure-$figure"
    done
}

# refuses CHECK REPORT MESSAGE
refuses() {
    ! ("$1" "$2") >verdict || fail "$1 passes $2"
    contains verdict "$3"
}

test_the_checks_refuse_a_broken_figure_and_a_broken_page() {
    expect 0 evacbench report "$STORED/copy.json.gz" -o good
    cp -r good flat
    sed -i 's|</svg>|<use xlink:href="#gpPt6" transform="scale(0.00)"/>&|' flat/figures/copy-cost.svg
    refuses librsvg_draws flat "cannot draw flat/figures/copy-cost.svg"

    local edit message
    mkdir bad
    cp -r good/figures bad
    while IFS='|' read -r edit message; do
        sed "$edit" good/index.html >bad/index.html
        refuses chromium_draws bad "$message"
    done <<'END'
s,%3C/svg%3E,,|is not drawn
s,%3Csvg ,&opacity='0' ,|is not drawn
s,<p class=shows>,&nan ,|says
s,<h2 id=hosts,<h2,|#hosts does not lead
s,overflow-x: auto,,|wider than a phone
END
}
