# shellcheck shell=bash
# report --style paper, and the axes that panels share in every style.

STORED=$FIXTURES/format-1

test_a_paper_s_figure_is_one_column_wide_and_its_caption_is_outside() {
    expect 0 evacbench report "$STORED/copy.json.gz" -o report --style paper
    contains report/figures/copy-cost.svg 'width="320"' # 3.33 inches
    local title
    title=$(sed -n 's/^\\caption{\([^.]*\)\..*/\1/p' report/figures/copy-cost.tex)
    [ -n "$title" ] || fail "no caption"
    lacks report/figures/copy-cost.svg "$title"
    # Two forks: the median lies between them half of the time.
    contains report/figures/copy-cost.tex "true median with at least 50\\% confidence"
    contains report/figures/copy-waste.tex "No error bars"
    contains report/index.tex '\input{tables/host-and-build}'
    pdfinfo report/figures/copy-cost.pdf >info
    grep -qE 'Page size: +(239|240)[ .]' info || fail "$(cat info)"
    pdffonts report/figures/copy-cost.pdf | awk 'NR > 2 { fonts++; embedded += $(NF - 4) == "yes" }
        END { exit !(fonts > 0 && embedded == fonts) }' || fail "a font is not embedded"
    refused "paper" report "$STORED/copy.json.gz" -o report --style papre
}

test_a_label_stays_text_in_latex() {
    # shellcheck disable=SC2016
    gzip -dc "$STORED/redirty.json.gz" | jq '.label = "\\input{x} 5% $a_b^^41 & #1 漢"' >odd.json
    expect 0 evacbench report odd.json -o report --style paper
    # shellcheck disable=SC2016
    contains report/tables/host-and-build.tex \
        '\textbackslash{}input\{x\} 5\% \$a\_b\textasciicircum{}\textasciicircum{}41 \& \#1 '
    contains report/tables/host-and-build.tex '[U+6F22]'
}

test_a_wild_interval_does_not_flatten_the_figure() {
    # shellcheck disable=SC2016
    gzip -dc "$STORED/copy.json.gz" | jq '.label = "漢" | .cases |= [.[0] | .samples[0] as $sample
        | .samples = [range(3) | $sample + {fork: ., copied_objects: 1000, pause_ns: [1e4, 1e4, 1e9][.]}]]' >wild.json
    expect 0 evacbench report wild.json wild.json -o report --style paper
    contains report/figures/copy-cost.gp "set yrange [0:32.4]" # 3 times 10 ns, and 8% to spare
    contains report/figures/copy-cost.tex "is cut off"
    contains report/figures/copy-cost.gp "[U+6F22]"
}

test_a_table_that_cannot_be_written_fails_the_report() {
    mkdir report
    touch report/tables
    expect 3 evacbench report "$STORED/redirty.json.gz" -o report --style paper
    contains err "report/tables"
}

test_panels_of_one_quantity_share_their_axes() {
    expect 0 evacbench run pause --engine g1 --live 256K,2M --workers 1 --old-size 16M --card-density 0.01 \
        --forks 1 --samples 1 -o r.json
    for style in screen paper; do
        expect 0 evacbench report r.json -o "$style" --style "$style"
        grep '^set xrange' "$style/figures/pause-timeline.gp" >ranges
        [ "$(wc -l <ranges) $(sort -u ranges | wc -l)" = "2 1" ] || fail "$(cat ranges)"
    done
}
