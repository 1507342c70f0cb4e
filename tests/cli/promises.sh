# shellcheck shell=bash
# What releases promise. Add to these fixtures; never take from them.

# The commands, flags, names and keys that the program shows, and the library's functions.
interface() {
    local command
    for command in $(evacbench --help | awk '/^  [a-z]+  / { print $1 }'); do
        evacbench "$command" --help | sed -n '1,/^Parameters:/p' | grep -oE '^  (-., )?--[a-z-]+' | sed "s/.*--/$command --/"
    done
    evacbench list | awk '/^  [^ ]/ { print owner = $1 } /^      [a-z]/ { print owner, $1 }'
    nm -D --defined-only "$BUILD/libevac.so" | grep -oE 'evac_[a-z_]+$'
}

test_nothing_that_was_released_has_gone() {
    interface | LC_ALL=C sort -u >now
    LC_ALL=C comm -23 "$FIXTURES/released-names.txt" now >gone
    [ ! -s gone ] || fail "gone: $(cat gone)"
}

test_a_file_of_format_1_opens_whole() {
    local old=$FIXTURES/format-1
    expect 0 evacbench export "$old" --format csv
    [ "$(wc -l <out)" = "$(jq -s '[.[].cases[].samples[]] | length + 1' "$old"/*.json)" ] || fail "samples were lost"
    expect 0 evacbench report "$old" -o report
    contains report/index.html "jdk-8288966: inconclusive"
    lacks report/index.html "this version lacks"
    expect 0 evacbench compare "$old/run.json" "$old/run.json"
    expect 0 evacbench replay "$old/claims.json" -o again.json
    holds again.json '[.cases[].scores.copied.scored_pauses] == [1, 1]'
}

test_the_reference_run_opens_whole() {
    expect 0 evacbench export "$ROOT/results/reference/results.json.gz" --format csv
    [ "$(wc -l <out)" = $((7 * 3 * 5 * 2 + 1)) ] || fail "not 7 shapes x 3 engines x 5 forks x 2 samples"
}
