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

test_real_logs_get_the_diagnosis_that_their_stops_support() {
    [ -d "$SHARED" ] || skip "no real logs at $SHARED"
    while read -r log diagnosis; do
        evacbench replay "$SHARED/$log" -o - 2>/dev/null | jq -r '.findings[].text' >said
        contains said "$diagnosis"
        lacks said "cause: CPU starvation"
    done <<END
public-logs/jdk8-references-tospace.log Likely cause: the heap is too small. It ran out of space, with 24 full collections and 53 evacuation failures.
public-logs/jdk7-ergonomics-18workers.log Likely cause: the heap is too small for its peaks.
public-logs/jdk8-neo4j-mixed.log Likely cause: class metadata outgrows its threshold. That made 3 full collections
public-logs/jdk11-info-crlf.log no clear cause, but the longest stop is over the default goal
public-logs/jdk14-debug-rotated.log This log looks healthy
jvm-logs/jdk11-humongous.log Likely cause: the bug of JDK-8228609. It keeps eden at a median of 34.0 MiB
jvm-logs/jdk25-humongous.log Humongous objects are
awkward/openj9-hybrid.xml This log looks healthy
END
}
