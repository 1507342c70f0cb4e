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

# steady_log EARLY LATE: 24 copies of the fixture's first pause, of which the first six reclaim EARLY
# regions of 2 MiB, and the others LATE.
steady_log() {
    head -n 2 "$LOG"
    awk -v early="$1" -v late="$2" '/GC\(0\)/ { pause = pause $0 "\n" }
        END { for (id = 0; id < 24; id++) {
            text = pause
            gsub(/GC\(0\)/, "GC(" id ")", text)
            gsub(/\[1\.000s/, "[" id + 1 ".000s", text)
            sub(/3->2/, (id < 6 ? early : late) "->0", text)
            printf "%s", text } }' "$LOG"
}

# judged LOG TEXT...: replay says each text, wherever its lines were wrapped.
judged() {
    expect 0 evacbench replay "$1" -o r.json
    tr -s ' \n' ' ' <out >unwrapped
    local text
    for text in "${@:2}"; do
        contains unwrapped "$text"
    done
}

test_a_log_is_judged_by_the_model_that_its_jvm_ran() {
    steady_log 0 3 >wraps.log
    judged wraps.log "Cannot tell whether the bug of JDK-8228609" "-showversion"
    holds r.json '.cases[0] | .jvm_version == null and .scores.used.median_error > 0.8
        and (.scores["used-guarded"].median_error - (1 - 4000000 / 4194304) | fabs) < 1e-6'
    local version verdict
    while read -r version verdict; do
        sed "2a openjdk version \"$version\" 2020-01-01" wraps.log >shown.log
        judged shown.log "$verdict"
        holds r.json ".cases[0].jvm_version == \"$version\""
    done <<END
11 JDK-8228609 is hurting this JVM, unless
12.0.2 JDK-8228609 is hurting this JVM, unless
11.0.9 whether 11.0.9 is a late update
13.0.5 whether 13.0.5 is a late update
11.0.30 is not hurting this JVM: G1 mispredicts its copy time by 5%, against 0%
14.0.1 is not in this JVM: JDK 14 has the fix
END
    steady_log 1 1 >near.log
    judged near.log "is hurting this JVM, unless" "by 91%, against 0%"
    steady_log 1 3 >stuck.log
    judged stuck.log "is hurting this JVM, unless" "by 91% on a late update" "or more against 0%"
    steady_log 0 0 >none.log
    judged none.log "is not hurting this JVM"
    grep -v plab near.log >thin.log
    judged thin.log "Cannot tell whether" "gc+plab=debug:file=gc.log would add"
    sed 's/Evacuate Collection Set/Merge Heap Roots/' thin.log >later.log
    judged later.log "is not in this JVM: its phases are those of JDK 14"
    judged "$FIXTURES/balanced.xml" "is not in this JVM"
}

test_each_run_has_its_own_version() {
    {
        sed '2a [0.013s][info][gc,init] Version: 21.0.4+7-LTS (release)' "$LOG"
        sed '2a [main] Version: 2.1 (release)\nShop Version: 30.1 (release)' "$LOG"
    } >upgraded.log
    expect 0 evacbench replay upgraded.log -o r.json
    expect 0 evacbench replay r.json -o again.json
    holds again.json '[.cases[].jvm_version] == ["21.0.4+7-LTS", null]'
    {
        echo 'OpenJDK 64-Bit Server VM (25.302-b08) for linux-amd64 JRE (1.8.0_302-b08), built on'
        cat "$FIXTURES/jdk8.log"
    } >banner.log
    judged banner.log "no flag of theirs logs the copied bytes"
    holds r.json '.cases[0].jvm_version == "1.8.0_302-b08"'
}

test_a_pause_that_was_only_pinned_is_scored() {
    steady_log 0 0 | sed -E 's/ 124M/ (Evacuation Failure: Pinned)&/
        /GC\(9\)/ s/Pinned/Allocation \/ Pinned/; /GC\(10\)/ s/Pinned/Allocation/' >pinned.log
    expect 0 evacbench replay pinned.log -o r.json
    holds r.json '.cases[0] | [.samples[] | select(.evacuation_failed).gc_id] == [9, 10]
        and .scores.copied.scored_pauses == 24 - 2 - 5'
}

test_the_phases_of_jdk_26_are_read() {
    local row='[1.000s][debug][gc,phases] GC(0)' workers='Diff: 0.0, Sum: 9.9, Workers: 2'
    cat >jdk26.log <<END
$row   Merge Heap Roots: 1.5ms
$row     Merge Refinement Table: 1.3ms
$row       Sweep (ms):  Min: 1.2, Avg: 1.2, Max: 1.2, $workers
$row   Post Evacuate Collection Set: 0.9ms
$row     Post Evacuate Cleanup 1: 0.8ms
$row       Clear Pending Cards (ms):  Min: 0.7, Avg: 0.7, Max: 0.7, $workers
$row Pause Young (Normal) (G1 Evacuation Pause) 124M->62M(512M) 9.250ms
END
    expect 0 evacbench replay jdk26.log -o r.json
    holds r.json '.cases[0].samples[0] | [.merge_refinement_table_ns, .refinement_sweep_ns,
        .clear_card_table_ns] == [1300000, 1200000, 700000]'
}

test_string_deduplication_neither_starts_nor_ends_marking() {
    local second=0 event
    for event in string-deduplication mark-start string-deduplication mark-end; do
        second=$((second + 1))
        echo "$second.000: [GC concurrent-$event]"
        echo "$second.500: [GC pause (G1 Evacuation Pause) (young) 9M->2M(64M), 0.0030000 secs]"
    done >deduplicated.log
    expect 0 evacbench replay deduplicated.log -o r.json
    holds r.json '[.cases[0].samples[].marking] == [false, true, true, false]'
}

# partial_gc ID [ELEMENT]: a partial collection of 7 ms, with ELEMENT in its copy-forward.
partial_gc() {
    cat <<END
<gc-start id="$1" type="partial gc">
<gc-op id="$1" type="copy forward" timems="6.000">
  <memory-copied type="eden" objects="100" bytes="4000" bytesdiscarded="0" />
  ${2:-}
</gc-op>
<gc-end id="$1" type="partial gc" durationms="7.000" stalltimems="2.000" activeThreads="4">
END
}

test_a_hybrid_copy_forward_is_scored() {
    local id
    for id in {1..8}; do
        partial_gc "$id" '<memory-traced type="eden" objects="5" bytes="200" />'
    done >hybrid.xml
    expect 0 evacbench replay hybrid.xml -o r.json
    holds r.json '.cases[0] | all(.samples[]; .evacuation_failed == false) and .scores.rate.scored_pauses == 3'
}

test_a_copy_forward_is_not_charged_for_the_rest_of_its_stop() {
    local start='<exclusive-start>' end='<exclusive-end durationms="500.000" />'
    local global=$'<gc-start type="global garbage collect">\n<gc-end type="global garbage collect" durationms="490.000">'
    printf '%s\n' "$start" "$(partial_gc 1)" "$global" "$end" \
        "$start" "$global" "$(partial_gc 2)" "$end" \
        "$start" "$(partial_gc 3)" "$(partial_gc 4)" "$end" \
        "$start" "$(partial_gc 5)" "$end" >shared.xml
    expect 0 evacbench replay shared.xml -o r.json
    holds r.json '[.cases[0].samples[].pause_ns / 1e6] == [7, 7, 7, 7, 500]'
}

test_awkward_logs_mean_what_their_notes_say() {
    [ -d "$SHARED/awkward" ] || skip "no awkward logs at $SHARED"
    local log filter
    while read -r log filter; do
        expect 0 evacbench replay "$SHARED/awkward/$log" -o r.json
        holds r.json ".cases[0] | $filter"
    done <<'END'
jdk11-reclaims-more-than-it-copies.log .scores["used-guarded"].median_error == 0
jdk25-pinned.log .scores.copied.scored_pauses == 7
jdk26-phases.log all(.samples[]; .merge_refinement_table_ns == 5800000 and .clear_card_table_ns == 2800000)
jdk8-deduplication.log [.samples[].marking] == [false, false, false]
openj9-global-in-same-stop.xml [.samples[].pause_ns] == [10500000]
openj9-hybrid.xml .scores.copied.scored_pauses == 7 and all(.samples[]; .evacuation_failed == false)
END
}

# tests/full/archives.sh has the other formats, and the limits.
test_an_archive_gives_its_log_and_names_the_rest() {
    split -n l/2 -d -a 1 "$LOG" gc.log.
    zstd -q --rm gc.log.0
    echo "Our logs" >README
    tar -czf logs.tgz gc.log.1 README gc.log.0.zst
    same_pauses_as_the_clean_log logs.tgz
    contains err "passed over in logs.tgz: README"
    same_pauses_as_the_clean_log - < <(cat logs.tgz)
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
    while read -r log pauses eden used guarded copied; do
        expect 0 evacbench replay "$SHARED/jvm-logs/$log.log" -o r.json
        holds r.json ".cases[0] | [(.samples | length), .summary.eden_regions.median,
            (.scores | .used, .[\"used-guarded\"], .copied | .median_error * 100 | round)]
            == [$pauses, $eden, $used, $guarded, $copied]"
    done <<END
jdk11-steady 88 447 10 10 11
jdk11-humongous 211 34 1049 1752 6
jdk25-humongous 88 447 100 1250 13
jdk25-shifting 103 443 70 70 70
jdk25-javac 45 57 15 15 15
END
}
