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

# The gzipped files are from the first release too. Each names the command that wrote it.
test_released_files_export_every_value() {
    local file
    # shellcheck disable=SC2016 # these are jq's variables
    local all_there='($csv / "\n" | map(. / ",")) as $rows | $rows[0] as $columns
        | [.cases[].samples[]] | to_entries | all($rows[.key + 1] as $row | .value
            | [paths(type | IN("number", "string", "boolean")) as $path
                | select($path | length <= 2 and all(type == "string"))
                | ($path | join(".")) as $key | $row[$columns | index("sample." + $key) // index($key)] as $cell
                | getpath($path) | . == $cell or . == ($cell | fromjson)] | length > 1 and all)'
    for file in "$FIXTURES"/format-1/*.gz; do
        expect 0 evacbench export "$file" --format csv
        gzip -dc "$file" | jq -e --rawfile csv out "$all_there" >/dev/null || fail "$file is not all in its CSV"
    done
}

# Exports name a case by its parameters in order, so that order is promised too. Keys that depend
# on the host or on noise are left out.
test_released_commands_give_the_same_cases_and_keys() {
    local name command
    # shellcheck disable=SC2016 # these are jq's variables
    local keys='.cases[] | (.params | tojson) as $case
        | del(.warnings, .counters_unavailable, .memory.pages_by_node, .samples[].copied_bytes_by_node)
        | paths(type | IN("number", "string", "boolean")) | "\($case) \(map(strings) | join("."))"'
    [ "$(nproc)" -ge 2 ] || skip "needs two CPUs"
    for name in copy termination merge-pss cost-model pause redirty copy-forward roofline; do
        gzip -dc "$FIXTURES/format-1/$name.json.gz" >released.json
        mapfile -t command < <(jq -r '.command[]' released.json)
        expect 0 "${command[@]}"
        LC_ALL=C comm -23 <(jq -r "$keys" released.json | LC_ALL=C sort -u) \
            <(jq -r "$keys" "$name.json" | LC_ALL=C sort -u) >gone
        [ ! -s gone ] || fail "gone from $name: $(head gone)"
    done
}

test_a_jvms_cases_keep_their_released_names() {
    command -v java >/dev/null || skip "needs a JVM"
    expect 0 evacbench run jvm --shape tree --live 4M --workers 1 --collector g1 --dry-run
    contains out "runtime=hotspot references=wide collector=g1 pages=huge"
    contains out "runtime=hotspot references=compressed collector=g1 pages=huge"
}

test_released_files_show_what_the_release_showed() {
    local old=$FIXTURES/format-1 name text
    while read -r name text; do
        expect 0 evacbench export "$old/$name.json.gz" --format markdown
        contains out "$text"
    done <<'END'
copy | tuned | 126 us | -4% +4% | 15.4 | 2.08 | 1.62 | 39.4% |
termination | sleeping | 1.45 ms | &#126; -100% +100% | 2.49 ms | 67.8 us | 2 | 0 |
merge-pss | copy-forward | 14.7 us | -2% +2% | 60.2 | 0.06 |
cost-model | 1.43 ms | 1.00 MiB | 1.00 MiB | 16.5% | 443% | 7.99% | 7.99% | 6.51% | 10.4% | a tie |
pause | 3.74 ms | -1% +1% | 614 us | 1.59 ms | 1.11 ms | 177 us | 0.16% |
redirty | parallel | 14.2 us | &#126; -24% +24% | 14.2 | 0.26 |
policy | 2.93 ms | 16.7 ms | 41.7% | 24 | 0 | 67.5% | 4 |
copy-forward | tuned | - | 2.61 ms | &#126; -58% +58% | - | 1.23% | 61.6% | 96.2% | 2.12 ms |
roofline | pause | tree | g1 | 1 | 115 us | 9.10 | - | - | - | - | 803 us | 14.4% |
jvm | hotspot | - | compressed | g1 | 4.86 ms | 3.02 MiB | - | - | - |
jvm-policy | humongous | 1 | 2.80 ms | 1.90 MiB | 9.00 MiB | 4.94% | 36 | 100% | 5.80% | 5.80% | 3.63% | a tie |
heap-dump | 4.83 us | -1% +1% | 604 | 0.06 | 1.00 | 1.00 | 85.3% |
replay | balanced.xml | 1 | - | 16.0 ms | 2.64 KiB | - | 0.79% | 2 | 8 | 93.8% | 4.17% | - | - | - | - | - |
END
    expect 0 evacbench report "$old"/*.gz -o report
    for text in "jdk-8204947: needs-other-hardware" "more than with compressed references" "first release"; do
        contains report/index.html "$text"
    done
    lacks report/index.html "this version lacks"
}

test_released_files_compare_by_their_stored_medians() {
    local name
    for name in copy termination merge-pss pause redirty copy-forward heap-dump; do
        gzip -dc "$FIXTURES/format-1/$name.json.gz" >stored.json
        expect 0 evacbench compare "$FIXTURES/format-1/$name.json.gz" stored.json --format json
        holds out "[.cases[] | [.base, .ratio]] == $(jq -c '[.cases[] | [first(.summary[]).median, 1]]' stored.json)"
    done
}

# The models of real collectors are fixed. `work` is ours and may improve, so only its keys are.
# `used-guarded` is newer than these files.
test_released_series_replay_to_their_stored_scores() {
    local name scores='[.cases[] | (.scores | del(.work, ."used-guarded")), (.scores.work // {} | keys),
        (.best_model | type), [.samples[].predicted_ns | del(.work, ."used-guarded"), (.work | type)]]'
    for name in cost-model policy jvm-policy replay; do
        expect 0 evacbench replay "$FIXTURES/format-1/$name.json.gz" -o again.json
        [ "$(jq -cS "$scores" again.json)" = "$(gzip -dc "$FIXTURES/format-1/$name.json.gz" | jq -cS "$scores")" ] ||
            fail "the scores of $name have changed"
    done
}

test_the_reference_run_opens_whole() {
    expect 0 evacbench export "$ROOT/results/reference/results.json.gz" --format csv
    [ "$(wc -l <out)" = $((7 * 3 * 5 * 2 + 1)) ] || fail "not 7 shapes x 3 engines x 5 forks x 2 samples"
}
