# shellcheck shell=bash
# Findings come first, and what is printed fits the terminal.

fits() {
    ! LC_ALL=C.UTF-8 grep -E '^.{101}' "$1" || fail "those lines are over 100 columns"
}

test_the_suite_opens_with_its_findings_and_stays_short() {
    make-up-snapshot a.snapshot compressed 30000 1
    local suite=(run --quiet --live 1M --forks 1 --samples 1 --pauses 8 --states 4 --regions 128
        --cards 100 --old-size 4M --card-density 0.01 --snapshot a.snapshot --shape tree --workers 1
        --workload steady --tasks 1000 -o r.json)
    evacbench "${suite[@]}" >all 2>&1
    [ "$(wc -l <all)" -le 40 ] || fail "$(cat all)"
    sed '/^$/,$d; s/^..//' all | paste -sd ' ' >opening
    jq -r '[.findings[].text] | join(" ")' r.json | diff - opening || fail "the file has other findings"
    holds r.json '.findings[0].text | test("^Real pauses.*g1 takes") and test("tuned") and test("copy-forward")'
    holds r.json '[.findings[1, 2].text[:8]] == ["Scaling:", "Cost mod"]'
    contains all "warning: the live set fits"
    lacks all "ns/object"

    expect 0 evacbench "${suite[@]}" --verbose --resume
    contains out "ns/object"
    fits out
}

test_the_tables_of_other_commands_fit() {
    expect 0 evacbench replay "$FIXTURES/g1.log" "$FIXTURES/balanced.xml"
    fits out
    expect 0 evacbench compare "$FIXTURES/format-1/run.json" "$FIXTURES/format-1/run.json"
    fits out
    expect 0 evacbench reproduce --dry-run
    grep -vE '^ *[0-9.]+ [KMG]iB  ' out >tables # a planned case is one line, for scripts
    fits tables
    expect 0 evacbench list
    fits out
    expect 0 evacbench topo
    fits out
}
