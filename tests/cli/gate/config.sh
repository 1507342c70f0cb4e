# shellcheck shell=bash
# ab --config and --markdown. Times are set by the tests, never measured.

SMALL=$'shape = list\nworkers = 1\nplacement = compact\nlive = 256K\nregion-size = 1M\nsamples = 1'

# build NAME COMMIT PAUSE_FACTOR USED_FACTOR: a build whose pauses and used bytes are as given.
build() {
    cat >"$1" <<END
#!/usr/bin/env bash
set -o pipefail
[ "\$1" = run ] || exec evacbench "\$@"
echo "$1" >>turns
evacbench "\$@" | jq '.build.commit = "$2"
    | .cases[].samples[] |= (.pause_ns = (1e7 * $3 | round) | .used_bytes = (1e6 * $4 | round))'
END
    chmod +x "$1"
}

# planned FILE [ARGUMENT...]: what --dry-run prints goes to `out`.
planned() {
    expect 0 evacbench ab evacbench evacbench --dry-run --config "$@"
}

# bad CAUSE LINE...: a file of these lines is refused.
bad() {
    printf '%s\n' "${@:2}" >gate.ini
    refused "$1" ab evacbench evacbench --dry-run --config gate.ini
}

test_each_group_and_metric_has_its_own_threshold() {
    build old 0123456789ab 1 1
    build new ba9876543210-dirty 1.1 1.02
    cat >gate.ini <<END
benchmark = copy
engine = tuned
budget = 5min
$SMALL
[loose]
threshold = 20%
[*tight* <b>]
threshold = 3%
metric = pause_ns, used_bytes 1%, copied_bytes
END
    expect 1 evacbench ab old new --config gate.ini --markdown ab.md -o ab.json
    holds ab.json '[.comparison.cases[] | [.group[:5], .metric, .threshold, .verdict]] == [
        ["loose", "pause_ns", 0.2, "same"], ["*tigh", "pause_ns", 0.03, "slower"],
        ["*tigh", "used_bytes", 0.01, "slower"], ["*tigh", "copied_bytes", 0.03, "same"]]'
    holds ab.json ".cases | length == 2 and (.[0].samples | length) == $(grep -c old turns)"
    contains ab.md "### REGRESSION"
    lacks ab.md "<b>"
    expect 0 evacbench report ab.json -o report
    evacbench ab old new --config gate.ini --threshold 15% >loosened
    evacbench compare ab.json --threshold 15% >again
    for file in loosened again ab.md report/index.html; do
        contains "$file" "The base is commit 0123456789ab; the new build is commit ba9876543210 with uncommitted changes."
    done
}

test_a_metric_that_no_case_has_does_not_pass() {
    build old 0123456789ab 1 1
    printf '%s\n' "benchmark = copy" "engine = tuned" "$SMALL" "[a]" "metric = copied_bytes, g1.array_chunks" >gate.ini
    expect 2 evacbench ab old old --config gate.ini
    contains err "no case of [a] has the metric 'g1.array_chunks'"
}

test_a_group_wins_over_the_top_and_the_command_line_over_both() {
    printf '%s\n' "benchmark = copy" "engine = g1" "seed = 7" "threshold = 4%" "$SMALL" \
        "[first]" "[second]" "engine = tuned" "metric = used_bytes 2%" >gate.ini
    planned gate.ini
    [ "$(grep -oE '^\[.*|engine=\S+|seed=\S+' out | xargs)" = \
        "[first] pause_ns 4% engine=g1 seed=7 [second] used_bytes 2% engine=tuned seed=7" ] || fail "$(cat out)"
    planned gate.ini --engine copy-forward --threshold 9% --metric copied_bytes
    [ "$(grep -oE '^\[.*|engine=\S+' out | xargs)" = \
        "[first] copied_bytes 9% engine=copy-forward [second] copied_bytes 9% engine=copy-forward" ] || fail "$(cat out)"
    planned gate.ini merge-pss
    contains out " merge-pss "
    lacks out " copy "
    refused "--snapshot applies to none" ab evacbench evacbench --config gate.ini --snapshot h2
}

test_shards_divide_the_cases_of_all_groups() {
    printf '%s\n' "benchmark = copy" "engine = g1" "$SMALL" "[a]" "seed = 5,6" "[b]" "seed = 7" >gate.ini
    planned gate.ini --shard 2/2
    [ "$(grep -oE '^\[.\]|seed=\S+' out | xargs)" = "[a] seed=6" ] || fail "$(cat out)"
}

test_a_file_reads_the_same_however_it_was_typed() {
    printf '%s\n' "strict = yes" "[a b]" "benchmark = copy" "engine = g1,tuned" "metric = used_bytes 2%" "$SMALL" >clean.ini
    planned clean.ini
    mv out clean
    {
        printf '\xef\xbb\xbf; caf\xe9\r\n\r\n'
        printf '%s\r\n' "--strict # no value" "  [ a b ]  ; why" "Benchmark: 'copy'" 'engine = ["g1", "tuned"] # both' \
            $'\tmetric\t=\t"used_bytes: 2%"' "--shape list" "--workers=1" "placement=compact " $'live =\xc2\xa0256KiB' "region_size = 1M"
        printf 'samples = 1'
    } >typed.ini
    planned typed.ini
    cmp out clean
}

test_paths_are_relative_to_the_file() {
    mkdir -p "c i,x/heaps"
    cp "$ROOT/corpus/lucene.snapshot" "c i,x/heaps/my app.snapshot"
    printf '%s\n' "benchmark = programs" "engine = g1" "workers = 1" "snapshot = heaps/my app.snapshot, xerces" >"c i,x/gate.ini"
    planned "c i,x/gate.ini"
    contains out "snapshot=c i,x/heaps/my app.snapshot"
    contains out "snapshot=xerces"
    refused "would overwrite an input" ab evacbench evacbench --config "c i,x/gate.ini" --markdown "c i,x/heaps/my app.snapshot"
}

test_an_error_names_the_line_and_the_cause() {
    bad "gate.ini:2: unknown key 'treshold'; did you mean 'threshold'?" "[a]" "treshold = 1%"
    bad "gate.ini:3: unknown key 'colour'" $'# one\r' $'\r' $'colour = red\r'
    bad "gate.ini:2: 'plab-size' is already set at gate.ini:1" "plab-size = 4K" "plab_size = 8K"
    bad "gate.ini:3: [a] is already at gate.ini:1" "[a]" "benchmark = copy" "[a]"
    bad "gate.ini:1: threshold: '5' is ambiguous" "threshold = 5"
    bad "gate.ini:1: threshold: '5' is ambiguous" "metric = pause_ns 5"
    bad "gate.ini:1: unknown metric 'pause_ms'; did you mean 'pause_ns'?" "metric = pause_ms"
    bad "gate.ini:1: the metric 'pause_ns' is listed twice" "metric = pause_ns 1%, pause_ns 2%"
    bad "gate.ini:1: engine: unknown value 'tune'; did you mean 'tuned'?" "engine = tune"
    bad "gate.ini:1: unknown benchmark 'copi'" "benchmark = copi"
    bad "gate.ini:1: 'workers' needs a value" "workers = # later"
    bad "gate.ini:1: 'strict' is yes or no" "strict = maybe"
    bad "gate.ini:1: the closing \" is missing" 'label = "nightly'
    bad "gate.ini:2: 'budget' holds for the whole run" "[a]" "budget = 1min"
    bad "gate.ini:1: --dry-run belongs on the command line" "dry-run"
    bad "gate.ini:2: --forks: ab forks until it can decide" "benchmark = copy" "forks = 3"
    bad "gate.ini:1: [DEFAULT] names no benchmark" "[DEFAULT]" "workers = 1"
    bad "gate.ini:3: 'snapshot' applies to no case of this group" "[a]" "benchmark = merge-pss" "snapshot = h2"
    bad "gate.ini:1: 'snapshot' applies to no case;" "snapshot = h2" "[a]" "benchmark = merge-pss"
    bad "gate.ini:1: in [a]: 'absent' is neither a file" "[a]" "benchmark = programs" "snapshot = absent"
    bad "gate.ini sets nothing" "# only this"
    bad "gate.ini:1: this looks like JSON" '{"threshold": "1%"}'
    bad "gate.ini:2: this looks like YAML" "budget: 1min" "groups:" "  - benchmark: copy"
    bad "gate.ini:1: the file is in UTF-16" $'\xff\xfe['
    refused "absent.ini" ab evacbench evacbench --config absent.ini
}

test_outputs_are_checked_before_any_work() {
    echo "benchmark = merge-pss" >gate.ini
    refused "--markdown ./gate.ini would overwrite an input" ab evacbench evacbench --config gate.ini --markdown ./gate.ini
    refused "-o gate.ini would overwrite an input" ab evacbench evacbench --config gate.ini -o gate.ini
    refused "both name ./ab.out" ab evacbench evacbench --config gate.ini -o ab.out --markdown ./ab.out
    refused "--format markdown" ab evacbench evacbench --config gate.ini --markdown -
    refused "absent/ab.md" ab evacbench evacbench --config gate.ini --markdown absent/ab.md
}

test_without_valgrind_the_timed_groups_still_run() {
    printf '%s\n' "benchmark = copy" "engine = tuned" "$SMALL" \
        "[counts]" "instrument = callgrind" "[bytes]" "metric = copied_bytes" >gate.ini
    local ab=(env "PATH=$BUILD" evacbench ab evacbench evacbench --config gate.ini)
    expect 0 "${ab[@]}" --markdown ab.md -o ab.json
    contains ab.md "WAS LEFT OUT: --instrument callgrind needs valgrind"
    contains out "1 same"
    expect 0 evacbench compare ab.json
    contains out "[counts] WAS LEFT OUT"
    expect 2 "${ab[@]}" --strict
    contains err "needs valgrind"
}
