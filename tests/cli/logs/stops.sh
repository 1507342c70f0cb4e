# shellcheck shell=bash
# Every stop of a log: its sums, --from and --to, and two logs side by side.

# made_up_log PAUSES MS: a young pause of MS to MS + 4 at each second from 23:59:01 +0100 on.
made_up_log() {
    awk -v pauses="$1" -v least="$2" 'function line(text) {
            printf "[2024-03-0%dT%s:%02d.000+0100][%d.000s] %s\n", i < 60 ? 1 : 2,
                i < 60 ? "23:59" : "00:00", i % 60, i, text
        }
        BEGIN {
            line("Using G1")
            for (i = 1; i <= pauses; i++) {
                name = "GC(" i ") Pause Young (Normal) (G1 Evacuation Pause)"
                line(name)
                line("GC(" i ")   Evacuate Collection Set: " least ".0ms")
                line(name " 90M->40M(256M) " least + i % 5 ".000ms")
            }
        }'
}

says() {
    jq -r '.findings[].text' r.json >said
    contains said "$1"
}

test_a_full_collection_leads_the_answer() {
    made_up_log 9 10 >gc.log
    cat >>gc.log <<END
[10.000s] GC(10) Pause Full (System.gc())
[10.000s] GC(10) Using 3 workers of 4 for full compaction
[12.000s] GC(10) Humongous regions: 7->2
[12.000s] GC(10) Pause Full (System.gc()) 200M->50M(256M) 2000.000ms
[12.000s] GC(10) User=5.00s Sys=0.25s Real=2.00s
END
    expect 0 evacbench replay gc.log -o r.json
    holds r.json '.cases[0] | (.samples | length) == 9 and .stops[8].sample == 8 and .stops[9] ==
        {kind: "full", cause: "System.gc()", uptime_ns: 1e10, duration_ns: 2e9, workers: 3,
         heap_before_bytes: 209715200, heap_after_bytes: 52428800, heap_capacity_bytes: 268435456,
         humongous_regions_before: 7, humongous_regions_after: 2, user_ns: 5e9, system_ns: 25e7}'
    says "The longest pause was 2.00 s: a full collection (System.gc()) at uptime 10.000 s."
    says "18% of the time: 2.11 s of 12.0 s, in 10 pauses"
    says "gc+phases=debug"
    expect 0 evacbench replay r.json -o again.json
    [ "$(jq -c '.findings, .cases[].stops' r.json)" = "$(jq -c '.findings, .cases[].stops' again.json)" ] ||
        fail "a stored result reads differently"

    grep -v 'GC([1-9])' gc.log >only-full.log
    expect 0 evacbench replay only-full.log -o r.json
    says "1 full collection (2.00 s)"
    grep 'Pause Full' gc.log >any-collector.log
    refused "no G1 evacuation pause" replay any-collector.log
}

test_jdk8_and_openj9_give_their_other_stops() {
    cat >8.log <<END
1.000: [GC pause (G1 Humongous Allocation) (young) (initial-mark) 90M->40M(256M), 0.0100000 secs]
2.000: [GC remark 2.001: [GC ref-proc, 0.0010000 secs], 0.0200000 secs]
3.000: [GC cleanup 50M->45M(256M), 0.0030000 secs]
4.000: [Full GC (Allocation Failure) 4.100: [GC concurrent-mark-end, 0.9000000 secs]
 250M->100M(256M), 1.0000000 secs]
END
    expect 0 evacbench replay 8.log -o r.json
    holds r.json '[.cases[0].stops[] | [.kind, .cause, .duration_ns / 1e6, .heap_after_bytes]] ==
        [["concurrent-start", "G1 Humongous Allocation", 10, 41943040], ["remark", null, 20, null],
         ["cleanup", null, 3, 47185920], ["full", "Allocation Failure", 1000, 104857600]]'
    { head -n 19 "$FIXTURES/balanced.xml" && cat; } >j9.xml <<END
<exclusive-start id="10" timestamp="2020-01-01T00:00:02.000">
<sys-start reason="explicit" id="11" />
<gc-start id="12" type="global garbage collect">
<exclusive-end id="13" durationms="500.000" />
END
    expect 0 evacbench replay j9.xml -o r.json
    holds r.json '[.cases[0].stops[] | [.kind, .cause, .duration_ns / 1e6, .date_ms]] ==
        [["young", null, 12, 1577836801000], ["full", "System.gc()", 500, 1577836802000]]'
}

test_a_window_is_an_uptime_or_a_date() {
    made_up_log 100 10 >gc.log
    while IFS='|' read -r from to; do
        expect 0 evacbench replay gc.log --from "$from" --to "$to" -o r.json
        holds r.json '.cases[0] | (.samples | length) == 41 and .stops[0].uptime_ns == 5e10
            and .stops[40].sample == 40 and .logged_jvm.begin_ns == 5e10'
    done <<END
50|1m30s
50000ms|1.5min
23:59:50|0:00:30
2024-03-01 23:59:50|2024-03-01T23:00:30Z
END
    expect 0 evacbench replay gc.log --to 2024-03-01 -o r.json
    holds r.json '.cases[0].stops | length == 59'
    refused "--from: '2024-02-30' is no uptime" replay gc.log --from 2024-02-30
    refused "--from 9 is after --to 3" replay gc.log --from 9 --to 3
    refused "gc.log covers uptime 0.000 s to 100.010 s" replay gc.log --from 2h
    refused "has no dates" replay "$FIXTURES/g1.log" --from 14:05
    refused "has no uptimes" replay "$FIXTURES/balanced.xml" --from 5s
}

test_two_logs_go_side_by_side() {
    made_up_log 100 10 >fast.log
    made_up_log 100 22 >slow.log
    expect 0 evacbench compare slow.log fast.log --strict --format json
    holds out '.changes | (.median_ns | .base == 24e6 and .new == 12e6 and .verdict == "faster")
        and (.stopped_fraction | .low < 0.5 and 0.5 < .high and .verdict == "faster")
        and .evacuate_ns.new == 1e7 and .p99_ns.low == null'
    expect 0 evacbench replay slow.log -o slow.json
    expect 0 evacbench compare fast.log slow.json
    expect 1 evacbench compare fast.log slow.json --strict
    expect 0 evacbench compare fast.log slow.json --strict --to 10s
    contains out "too few pauses"
    expect 0 evacbench report slow.json fast.log -o page
    contains page/index.html "The median pause fell from 24.0 ms to 12.0 ms"
}

test_real_logs_sum_as_awk_sums_them() {
    [ -d "$SHARED" ] || skip "no real logs at $SHARED"
    for log in "$SHARED"/public-logs/jdk{7,8,11,14,17,25}-*.log "$SHARED"/jvm-logs/*javac.log; do
        expect 0 evacbench replay "$log" -o r.json
        sums=$(tr -d '\r' <"$log" | awk '
            function add(ms) { count++; total += ms; if (ms > most) most = ms; open = 0 }
            /Pause (Young|Full|Remark|Cleanup).*->.*ms$/ { add($NF + 0) }
            /\[(GC pause|Full GC|GC remark|GC cleanup)/ { open = 1 }
            /Pause Full.*->|\[Full GC/ { full++ }
            open && / secs\]$/ && !/concurrent/ { sub(",", ".", $(NF - 1)); add(1000 * $(NF - 1)) }
            END { printf "[%d, %d, %.4f, %.4f]", count, full, total, most }')
        holds r.json "[.cases[].stops[]] | [length, (map(select(.kind == \"full\")) | length),
            (map(.duration_ns / 1e6) | add, max)] | [., $sums] | transpose
            | all(.[0] - .[1] | fabs < 0.001)"
    done
}

test_a_lost_line_break_loses_no_full_collection() {
    printf '%s%s\n' '[1.000s][info][gc] GC(5) Pause Young (Normal) (G1 Evacuation Pause) 24M->8M(64M) 2.000ms' \
        '[2.000s][info][gc] GC(6) Pause Full (G1 Compaction Pause) 63M->60M(64M) 900.000ms' >gc.log
    expect 0 evacbench replay gc.log -o r.json
    holds r.json '[.cases[].stops[].duration_ns] == [2000000, 900000000]'
}

test_a_heap_that_may_still_grow_is_not_called_too_small() {
    seq 1 9 | sed 's/.*/[&.000s][info][gc] GC(&) Pause Young (Normal) (G1 Evacuation Pause) 240M->210M(256M) 2.000ms/' >gc.log
    expect 0 evacbench replay gc.log
    lacks out "too small"
    sed -i '1i [0.001s][info][gc,init] Heap Max Capacity: 256M' gc.log
    expect 0 evacbench replay gc.log
    contains out "too small"
}

test_missing_files_do_not_make_a_jvm_healthy() {
    awk 'BEGIN { for (i = 0; i < 200; i++) printf "[%.3fs][info][gc] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 24M->8M(64M) 5.000ms\n",
        (i < 100 ? 0 : 1000) + 0.016 * (i + 1), i < 100 ? i : i + 60000 }' >gc.log
    expect 0 evacbench replay gc.log
    lacks out "healthy"
}

test_a_time_of_day_means_the_same_in_every_run_of_a_log() {
    printf '[2024-03-01T%s:00.000+0000][%s.000s][info][gc] GC(%s) Pause Young (Normal) (G1 Evacuation Pause) 24M->8M(64M) 2.000ms\n' \
        00:01 60 0 00:59 3540 1 01:01 60 0 15:00 50400 1 18:00 61200 2 >gc.log
    expect 0 evacbench replay gc.log --from 14:05 -o r.json
    holds r.json '[.cases[] | [.samples[].gc_id]] == [[1, 2]]'
}
