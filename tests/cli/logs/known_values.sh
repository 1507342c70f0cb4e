# shellcheck shell=bash
# Logs whose right values were counted without this program, and made-up ones in each awkward form.

SUMS='def sum(f): [.cases[].samples[] | f // 0] | add;
    def count(f): [.cases[].samples[] | select(f)] | length;
    def ms(f): sum(f) / 1000 | round / 1000;'

# gives FILTER: true of the result file r.json, with the functions above.
gives() {
    holds r.json "$SUMS $1"
}

replay_shared() {
    [ -d "$SHARED" ] || skip "no real logs at $SHARED"
    expect 0 evacbench replay "$SHARED/$1" -o r.json
    [ "$(jq "$SUMS $2" r.json)" = true ] || fail "not true of $1: $2"
}

test_awkward_logs_give_their_known_values() {
    while read -r log pauses pause_ms copy_ms bytes also; do
        replay_shared "awkward/$log" "count(true) == $pauses and ms(.pause_ns) == $pause_ms
            and ms(.object_copy_ns) == $copy_ms and sum(.copied_bytes) == $bytes and (${also:-true})"
    done <<'END'
prefix-jdk8.log 3 54.409 47.1 0
prefix-balanced.log 3 38.747 34.247 11913120
prefix-unified-header.log 12 171.178 143.1 164223040 .cases[0].params.region_size == 4194304 and count(.eager_reclaimed_bytes == 8388608) == 12
docker-json.log 3 63.19 55.6 45355840
unindented.log 3 54.409 47.1 0
two-jvms.log 8 101.889 86.1 168462720 [.cases[].samples | length] == [4, 4]
archive.zip 4 70.572 61.7 49601600 .cases | length == 1
split-after-sizes.log 3 23.75 0 0
stamp-before-eden.log 3 53.811 46.3 0
app-says-using.log 3 44.195 37.7 45708160
dashes-failure.log 3 336.75 0 0 count(.evacuation_failed) == 1
jdk25-pinned.log 12 240 120 100663296 count(.evacuation_failed) == 0 and .cases[0].scores.copied.scored_pauses > 0
jdk26-phases.log 12 240 120 100663296 count(.merge_refinement_table_ns and .refinement_sweep_ns and .clear_card_table_ns) == 12
jdk11-reclaims-more-than-it-copies.log 30 600 300 251658240 .cases[0].scores["used-guarded"].median_error | . != null and . < 0.005
jdk8-deduplication.log 3 30 24 0 count(.marking) == 0
END
    replay_shared awkward/openj9-global-in-same-stop.xml 'ms(.pause_ns) == 10.5'
    replay_shared awkward/openj9-hybrid.xml 'count(true) == 12 and count(.evacuation_failed) == 0
        and .cases[0].scores.copied.scored_pauses > 0'
    refused "log of the Serial, Parallel or CMS collector" replay "$SHARED/awkward/not-g1.log"
    HWLOC_XMLFILE=$SHARED/awkward/expansion-memory.xml expect 0 evacbench topo --workers 2 --memory interleave
    grep -qE '^ +2 +256 GiB +0 +0%$' out || fail "the node without a CPU holds heap: $(cat out)"
}

# replay.sh has the values of jvm-logs/.
test_real_logs_give_their_known_values() {
    while read -r log pauses copies bytes mixed failed; do
        replay_shared "$log" "count(true) == $pauses and count(.object_copy_ns) == $copies
            and ($bytes == null or sum(.copied_bytes) == $bytes)
            and ($mixed == null or count(.kind == \"mixed\") == $mixed)
            and ($failed == null or count(.evacuation_failed) == $failed)"
    done <<'END'
public-logs/jdk7-decimal-comma.log 1 1 0 0 0
public-logs/jdk7-ergonomics-18workers.log 404 404 0 14 22
public-logs/jdk8-finest.log 138 138 0 2 0
public-logs/jdk8-neo4j-mixed.log 586 586 0 9 0
public-logs/jdk8-references-tospace.log 265 265 0 null 53
public-logs/jdk11-debug-mixed-tospace.log 326 326 null 6 4
public-logs/jdk11-info-crlf.log 6 0 0 0 0
public-logs/jdk11-trace-one-pause.log 1 1 null 0 0
public-logs/jdk14-debug.log 64 64 86055816 0 0
public-logs/jdk14-debug-rotated.log 82 81 273009648 0 0
public-logs/jdk17-debug-13workers.log 1 1 9067728 0 0
public-logs/jdk25-info-mixed.log 18 0 0 5 0
public-logs/unified-debug-53workers.log 1 1 1676732688 0 0
public-logs/unified-info-decimal-comma.log 1 0 0 0 0
public-logs/unified-info-optional-evacuation.log 1 0 0 1 0
public-logs/openj9-balanced-cycle.xml 1 1 363696192 0 0
public-logs/openj9-balanced-aborted-op.xml 1 1 94736768 0 1
END
    refused "log of the Parallel collector" replay "$SHARED/public-logs/jdk16-parallel-not-g1.log"
}

test_real_logs_need_no_indentation() {
    [ -d "$SHARED" ] || skip "no real logs at $SHARED"
    for log in jdk8-finest jdk17-debug-13workers jdk11-trace-one-pause unified-debug-53workers; do
        sed -E 's/^ +//; s/ +/ /g' "$SHARED/public-logs/$log.log" >flat.log
        expect 0 evacbench replay "$SHARED/public-logs/$log.log" -o clean.json
        expect 0 evacbench replay flat.log -o flat.json
        [ "$(jq -s 'map([.cases[].samples]) | .[0] == .[1]' clean.json flat.json)" = true ] ||
            fail "$log reads differently"
    done
}

test_interrupted_announcements_keep_their_time_kind_and_failure() {
    cat >gc.log <<'END'
1.000: [GC pause (young)1.001: [GC concurrent-root-region-scan-end, 0.9000000 secs]
 (initial-mark) 14M->11M(25M)1.006: [GC concurrent-mark-start]
the application moved (mixed) 5M->6M
, 0.0060000 secs]
2.000: [GC pause (young)-- 24M->25M(25M), 0.3000000 secs]2.301: [GC concurrent-mark-end, 0.7 secs]
3.000: [GC pause (mixed)3.001: [GC concurrent-cleanup-end, 0.0000100 secs]
-- 24M->25M(25M), 0.2000000 secs]
working...4.000: [GC pause (young) 14M->11M(25M), 0.00
40000 secs]
END
    expect 0 evacbench replay gc.log -o r.json
    gives '[.cases[].samples[] | [.pause_ns / 1e6, .kind == "mixed", .evacuation_failed == true]]
        == [[6, false, false], [300, false, true], [200, true, true], [4, false, false]]'
}

test_another_collector_is_refused_without_its_header() {
    while IFS='|' read -r collector line; do
        echo "$line" >gc.log
        refused "log of the $collector collector" replay gc.log
    done <<'END'
Serial, Parallel or CMS|[5.1s][info][gc] GC(31) Pause Young (Allocation Failure) 14M->2M(48M) 6.500ms
Serial, Parallel or CMS|5.100: [GC (Allocation Failure)  14000K->2000K(48000K), 0.0065000 secs]
Serial, Parallel or CMS|5.100: [GC 14000K->2000K(48000K), 0.0065000 secs]
Serial|5.100: [GC (Allocation Failure) 5.100: [DefNew: 900K->90K(990K), 0.001 secs] 900K->200K(4000K), 0.002 secs]
Parallel|5.100: [GC (Allocation Failure) [PSYoungGen: 900K->90K(990K)] 900K->200K(4000K), 0.002 secs]
CMS|5.100: [GC (Allocation Failure) 5.100: [ParNew
CMS|[5.1s][info][gc] GC(31) Pause Initial Mark 14M->14M(48M) 0.500ms
Z|[5.1s][info][gc] GC(31) Garbage Collection (Warmup) 14M(3%)->2M(1%)
Z|[5.1s][info][gc] GC(31) Minor Collection (Allocation Rate) 14M(3%)->2M(1%) 0.010s
Shenandoah|[5.1s][info][gc] GC(31) Pause Init Mark (unload classes) 0.100ms
Shenandoah|5.100: [Pause Init Mark, 0.100 ms]
OpenJ9 gencon|<gc-op id="5" type="scavenge" timems="1.000" contextid="3">
OpenJ9 gencon, optthruput or optavgpause|<gc-start id="5" type="global" contextid="3">
OpenJ9 metronome|<gc-op id="5" type="heartbeat" contextid="3">
END
}

test_a_wrapped_log_is_joined_and_a_row_without_its_rest_gets_a_warning() {
    fold -w 60 "$FIXTURES/g1.log" >wrapped.log
    expect 0 evacbench replay wrapped.log -o r.json
    gives 'count(.pause_ns == 9250000 and .object_copy_ns == 8500000 and .copied_bytes == 4000000) == 8'
    lacks err "off, so"

    sed '9s/\.5, Max.*/\nthe rest is lost/' "$FIXTURES/g1.log" >cut.log
    expect 0 evacbench replay cut.log
    contains err "1 row of a pause breaks off"
    contains err "line 10: the rest is lost"
}
