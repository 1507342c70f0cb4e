# shellcheck shell=bash
# fixtures/g1.log is made up. Each pause copies 4,000,000 bytes into 4 MiB and reclaims 2 MiB.

LOG=$FIXTURES/g1.log

same_pauses_as_the_clean_log() {
    evacbench replay "$LOG" -o clean.json >/dev/null
    expect 0 evacbench replay "$1" -o r.json
    [ "$(jq -c '[.cases[].samples]' r.json)" = "$(jq -c '[.cases[].samples]' clean.json)" ] ||
        fail "$1 reads differently"
}

test_a_log_becomes_pause_records() {
    expect 0 evacbench replay "$LOG" -o r.json
    holds r.json '(.cases | length) == 1 and (.cases[0].samples | length) == 8'
    holds r.json 'all(.cases[0].samples[]; .copied_bytes == 4000000 and .used_bytes == 4194304
        and .eager_reclaimed_bytes == 2097152 and .lab_undo_waste_bytes == 2000
        and .pause_ns == 9250000 and .object_copy_ns == 8500000 and .termination_attempts == 3
        and .eden_regions == 30 and .copied_objects == null)'
    holds r.json '.cases[0].samples | .[6].kind == "mixed" and .[7].evacuation_failed'
    holds r.json '.cases[0].estimated | sort == ["copied_bytes", "eager_reclaimed_bytes", "used_bytes"]'
    holds r.json '.cases[0].scores | .copied.median_error == 0 and .used.scored_pauses == 2
        and (.used.median_error - (4000000 / 2097152 - 1) | fabs) < 1e-6'
}

test_a_log_reads_the_same_however_it_was_saved() {
    sed 's/$/\r/' "$LOG" >crlf.log
    { printf '\xef\xbb\xbf' && cat "$LOG"; } >bom.log
    sed -E 's/([0-9])\.([0-9])/\1,\2/g' "$LOG" >comma.log
    sed -E 's/^(\[[^]]*\])+ //' "$LOG" >undecorated.log
    sed 's/$/\nthe application says GC( hello/' "$LOG" >chatty.log
    tr '\n' '\r' <"$LOG" >cr.log
    sed 's/ /\xc2\xa0/g' "$LOG" >pasted.log
    { head -c 40000 /dev/zero | tr '\0' x && echo && cat "$LOG"; } >long-line.log
    head -c -1 "$LOG" >unterminated.log
    gzip -c "$LOG" >zipped.log.gz
    for log in *.log*; do
        same_pauses_as_the_clean_log "$log"
    done
    same_pauses_as_the_clean_log - <"$LOG"
}

test_each_jvm_run_is_a_case() {
    { head -n 40 "$LOG" && cat "$LOG" && tail -n +3 "$LOG"; } >restarts.log
    expect 0 evacbench replay restarts.log -o r.json
    holds r.json '[.cases[].samples | length] == [3, 8, 8] and ([.cases[].samples[].copied_bytes] | unique == [4000000])'
}

test_a_thin_log_gives_its_pauses_and_the_flags_to_add() {
    grep -v debug "$LOG" >info.log
    expect 0 evacbench replay info.log -o r.json
    contains err "gc+phases=debug,gc+plab=debug"
    holds r.json '.cases[0] | (.samples | length) == 8 and .scores.used.median_error == null'

    tail -n +3 "$LOG" >headless.log
    expect 0 evacbench replay headless.log -o r.json
    contains err "--region-size"
    holds r.json '.cases[0].scores | .used.median_error == null and .copied.median_error == 0'
    expect 0 evacbench replay headless.log --region-size 2M -o r.json
    holds r.json '.cases[0].scores.used.median_error > 0.9'
    expect 0 evacbench replay headless.log --region-size 512M -o large.json
    holds large.json "([.cases[0].samples[].eager_reclaimed_bytes] | add)
        == 256 * $(jq '[.cases[0].samples[].eager_reclaimed_bytes] | add' r.json)"
}

test_coarse_times_get_a_warning_and_no_ranking() {
    sed 's/Avg:  8.5/Avg:  0.2/' "$LOG" >coarse.log
    cp coarse.log second.log
    expect 0 evacbench replay coarse.log second.log -o r.json
    contains err "coarse.log prints its copy times too coarsely"
    contains err "second.log prints"
    holds r.json '.cases[0].best_model == null'
}

test_other_input_is_refused_by_name() {
    sed 's/Using G1/Using Parallel/' "$LOG" >parallel.log
    refused "parallel.log is a log of the Parallel collector" replay parallel.log
    cp parallel.log parallel.log.0
    refused "log of the Parallel collector" replay parallel.log*
    lacks err "no pause ends"
    : >empty.log
    refused "empty.log has no G1 evacuation pause" replay empty.log
    refused "absent.log: No such file" replay absent.log
    refused "Is a directory" replay .
    gzip -c "$LOG" >whole.gz
    head -c 300 whole.gz >cut.gz
    refused "cut.gz: unexpected end of file" replay cut.gz
    cp "$LOG" mine.log
    refused "would overwrite an input" replay mine.log -o ./mine.log
}

test_a_result_file_is_scored_again() {
    expect 0 evacbench run cost-model --workload steady --live 1M --pauses 9 --forks 1 -o first.json
    expect 0 evacbench replay first.json --confidence 0 -o again.json
    [ "$(jq .cases[0].scores.used.without_margin.median_error first.json)" = \
        "$(jq .cases[0].scores.used.median_error again.json)" ] || fail "the scores differ"

    jq -cS '.complete = false | .warnings.governor = "slow"' first.json >partial.json
    expect 0 evacbench replay partial.json first.json -o again.json
    holds again.json '.complete == false and .warnings.governor == "slow" and .host.architecture != null'
    jq '.host.cpu_model = "another"' first.json >elsewhere.json
    refused "elsewhere.json is from another host" replay first.json elsewhere.json
    jq '.cases[].benchmark = "policy"' first.json >policy.json
    refused "--model cannot change a 'policy' case" replay policy.json --model used
}

test_real_logs_score_as_an_independent_script_scored_them() {
    [ -d "$SHARED" ] || skip "no real logs at $SHARED"
    while read -r log pauses eden used copied; do
        expect 0 evacbench replay "$SHARED/jvm-logs/$log.log" -o r.json
        holds r.json ".cases[0] | [(.samples | length), .summary.eden_regions.median,
            (.scores.used, .scores.copied | .median_error * 100 | round)]
            == [$pauses, $eden, $used, $copied]"
    done <<END
jdk11-steady 88 447 10 11
jdk11-humongous 211 34 1049 6
jdk25-humongous 88 447 100 13
jdk25-shifting 103 443 70 70
jdk25-javac 45 57 15 15
END
}
