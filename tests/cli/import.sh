# shellcheck shell=bash
# Users' own data: heap dumps, and the logs of other releases and of OpenJ9.

ONCE=(--workers 2 --oversubscribe --samples 1 --forks 1 --region-size 1M)

test_a_dump_is_rebuilt_with_its_sizes_and_weak_references() {
    "$ROOT/tests/tools/small-dump" | gzip >app.hprof.gz
    expect 0 evacbench run copy --heap-dump app.hprof.gz "${ONCE[@]}" -o r.json
    holds r.json '(.cases | length) == 3 and all(.cases[].dump; .objects == 10 and .instances == 4
        and .weak_references == 1 and .dangling_references == 1 and .instances_of_commonest_classes == [3, 1, 0])'
    # Three class objects, the array and two pairs of 40 bytes; 9 bytes and the weak reference in 32.
    holds r.json 'all(.cases[].samples[]; .copied_objects == 8 and .copied_bytes == 6 * 40 + 2 * 32
        and .cleared_references == 1)'
    holds r.json '.cases[0] | .dump.bytes == 7 * 40 + 2 * 32 + 816 and .graph.depth == 3'
    lacks r.json TopSecret
    expect 0 evacbench report r.json -o report
    contains report/index.html "more than with compressed references"
    [ -s report/figures/copy-dump-sizes.svg ] || fail "no figure of the sizes"
    jq 'del(.cases[].graph)' r.json >bare.json
    expect 0 evacbench report bare.json -o bare
    lacks bare/index.html "a depth of"
    expect 0 evacbench run pause --heap-dump app.hprof.gz --live 1M --old-size 4M "${ONCE[@]}" -o r.json
    holds r.json 'all(.cases[]; .verified and .dump.objects == 10)'
}

test_a_broken_dump_is_refused_with_its_offset() {
    "$ROOT/tests/tools/small-dump" >whole.hprof
    local size
    size=$(stat -c %s whole.hprof)
    for length in 20 100 400 $((size - 9)) $((size - 1)); do
        head -c "$length" whole.hprof >cut.hprof
        refused "at offset $length: the dump is truncated" run copy --heap-dump cut.hprof
    done
    # The array of 100 longs says that it has 2^31 more.
    LC_ALL=C sed 's/\x00\x00\x00\x64\x0b/\x80\x00\x00\x64\x0b/' whole.hprof >long.hprof
    refused "an impossible length: 17179869984 bytes" run copy --heap-dump long.hprof
    refused "not an HPROF heap dump" run copy --heap-dump "$FIXTURES/g1.log"
    refused "must be a plain file" ab evacbench evacbench copy --heap-dump - <whole.hprof
    refused "--shape applies to none" run copy --heap-dump whole.hprof --shape tree
}

# A pipe can be read only once, so a fork that read it again would fail.
test_forks_do_not_read_a_dump_again() {
    "$ROOT/tests/tools/small-dump" >app.hprof
    gzip -c app.hprof | expect 0 evacbench run copy --heap-dump -,<(cat app.hprof) --engine g1 \
        --workers 1 --samples 1 --forks 2 -o r.json
    holds r.json '[.cases[] | .dump.objects, .samples[].copied_objects] == [10, 8, 8, 10, 8, 8]'
    # A descriptor that only has the number of the parsed files' is left alone.
    EVACBENCH_PARSED_FILES_FD=7 expect 0 evacbench run copy --heap-dump app.hprof --dry-run 7>other
    [ ! -s other ] || fail "another file was written to"
}

test_each_build_of_ab_reads_a_dump_once_for_itself() {
    [ -z "${EMULATED:-}" ] || skip "a copy of the launcher is not another program"
    "$ROOT/tests/tools/small-dump" >app.hprof
    array_dump 100 >array.hprof
    cp "$BUILD/evacbench" other-build
    # The new side finds another dump under that name, and from its second fork on none.
    cat >new <<'END'
#!/bin/sh
[ "$1" = --version ] || mv array.hprof app.hprof 2>/dev/null || rm -f app.hprof
exec ./other-build "$@"
END
    chmod +x new
    expect 2 evacbench ab "$BUILD/evacbench" new copy --heap-dump app.hprof --engine g1 --workers 1 \
        --samples 1 -o r.json
    contains err "the same heap"
    holds r.json '[.cases[] | [.side, ([.samples[].copied_objects] | unique)]] == [["base", [8]], ["new", [1]]]'
    [ ! -e app.hprof ] || fail "there was no second fork"
}

# array_dump BYTES: a dump of one byte array, which is a root.
array_dump() {
    local head
    head=$(printf '00%08x%016x1c%08x%08xff%08x23%08x%08x%08x08' 4 0 0 $(($1 + 19)) 8 8 0 "$1")
    printf 'JAVA PROFILE 1.0.2'
    # shellcheck disable=SC2001
    printf %b "$(sed 's/../\\x&/g' <<<"$head")"
    head -c "$1" /dev/zero
    printf '\x2c\0\0\0\0\0\0\0\0'
}

test_a_humongous_array_needs_only_its_own_regions() {
    array_dump $((40 << 20)) | gzip -1 >array.hprof.gz
    local case=(--heap-dump array.hprof.gz --engine g1 "${ONCE[@]}")
    expect 0 evacbench run copy "${case[@]}" --heap 42M -o r.json
    holds r.json '.cases[0] | .verified and .samples[0].copied_bytes == 0'
    refused "need 42.0 MiB or more" run copy "${case[@]}" --heap 41M
    # It is larger than either node's part of the heap, and both nodes get old regions.
    HWLOC_SYNTHETIC="package:2 numa:1 pu:1" expect 0 evacbench run pause "${case[@]}" \
        --live 1M --old-size 4M -o r.json
    lacks r.json evacuation-failed
}

test_a_real_dump_has_the_jvms_own_counts() {
    cat >Keep.java <<'JAVA'
public class Keep {
    static Keep chain;
    Keep next;
    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 123456; i++) { Keep link = new Keep(); link.next = chain; chain = link; }
        java.lang.management.ManagementFactory.getPlatformMXBean(
            com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap("app.hprof", false);
    }
}
JAVA
    javac Keep.java
    java Keep
    expect 0 evacbench run copy --heap-dump app.hprof "${ONCE[@]}" -o r.json
    holds r.json '.cases[0] | .dump.instances_of_commonest_classes[0] == 123456 and .graph.depth > 123456
        and .graph.objects < .dump.objects and .dump.weak_references > 0'
    holds r.json '[.cases[].samples[].copied_bytes] | unique | length == 1'
}

test_print_gc_details_gives_each_closed_pause() {
    expect 0 evacbench replay "$FIXTURES/jdk8.log" -o r.json
    contains err "-XX:+PrintGCDetails"
    holds r.json '[.cases[] | [.samples[] | [.kind, .evacuation_failed, .pause_ns, .object_copy_ns, .copied_bytes]]]
        == [[["young", false, null, null, null], ["concurrent-start", true, 12500000, 9500000, null],
             ["mixed", false, 4000000, 3000000, null]], [["young", false, 2000000, null, null]]]'
    holds r.json '.cases[0].samples[1] | .termination_attempts == 3 and .evacuate_ns == 11000000'
    echo '1.0: [GC (Allocation Failure) [PSYoungGen: 8K->1K(9K)] 8K->1K(30K), 0.001 secs]' >other.log
    refused "the Parallel collector" replay other.log
}

test_balanced_xml_gives_each_closed_copy_forward() {
    expect 0 evacbench replay "$FIXTURES/balanced.xml" -o r.json
    holds r.json '[.cases[0].samples[] | [.pause_ns, .object_copy_ns, .termination_ns, .copied_bytes, .used_bytes,
        .eden_regions, .evacuation_failed]] == [[12000000, 10000000, 500000, 5000, 5080, 8, false],
        [20000000, 20000000, null, 400, 400, null, true]]'
    sed 's/gcpolicy:balanced/gcpolicy:gencon/' "$FIXTURES/balanced.xml" >other.xml
    refused "the OpenJ9 gencon collector" replay other.xml
}

test_a_rotated_set_reads_as_the_log_that_it_was() {
    expect 0 evacbench replay "$FIXTURES/g1.log" --region-size 2M -o whole.json
    # Four files, cut in mid-pause. Number 0 has been used again, so the header is gone.
    tail -n +3 "$FIXTURES/g1.log" | split -l 29 -d - part
    local parts=(part0*)
    mv "${parts[0]}" gc.log.1
    gzip <"${parts[1]}" >gc.log.2.gz
    mv "${parts[2]}" gc.log.0
    cat "${parts[@]:3}" >gc.log
    expect 0 evacbench replay gc.log* --region-size 2M -o r.json
    [ "$(jq -c '[.cases[].samples]' r.json)" = "$(jq -c '[.cases[].samples]' whole.json)" ] || fail "the samples differ"
}

# pauses FIRST LAST: the closing lines of those GC ids.
pauses() {
    seq -f '[1.0s][info][gc] GC(%g) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(64M) 1.000ms' "$1" "$2"
}

test_a_ring_of_files_is_cut_at_its_oldest_across_a_restart() {
    pauses 60 69 >gc.log.2
    pauses 70 79 >gc.log.3
    pauses 80 84 >gc.log.0
    { echo '[0.0s][info][gc] Using G1' && pauses 0 9; } >gc.log.1
    pauses 10 12 >gc.log
    expect 0 evacbench replay gc.log* gc.log -o r.json
    holds r.json '[.cases[] | [.samples[].gc_id]] == [[range(60; 85)], [range(13)]]'

    rm gc.log*
    { echo '[0.0s][info][gc] Using G1' && pauses 0 9; } >gc.log.2
    pauses 10 19 >gc.log.0
    pauses 20 29 >gc.log.1
    expect 0 evacbench replay gc.log* -o r.json
    holds r.json '[.cases[] | [.samples[].gc_id]] == [[range(30)]]'
}

test_a_set_may_be_numbered_as_logrotate_does() {
    pauses 0 9 | gzip >gc.log.3.gz
    pauses 10 19 | gzip >gc.log.2.gz
    pauses 20 29 >gc.log.1
    { echo '{"level":"info","message":"serving"}' && pauses 30 39; } >gc.log
    expect 0 evacbench replay gc.log* -o r.json
    holds r.json '[.cases[] | [.samples[].gc_id]] == [[range(40)]]'
}

test_dates_order_a_set_whose_ids_would_join_another_way() {
    pauses 0 9 | sed 's/^/[2024-10-27T02:10:00.000+0100]/' >gc.log.0
    pauses 10 19 | sed 's/^/[2024-10-27T02:50:00.000+0200]/' >gc.log.1
    : >gc.log.2
    expect 0 evacbench replay gc.log* -o r.json
    rm gc.log.2
    holds r.json '[.cases[] | [.samples[].gc_id]] == [[range(10; 20)], [range(10)]]'
    # Uptimes tell the same, where there are no dates.
    pauses 0 9 | sed 's/1.0s/90.0s/' >gc.log.0
    pauses 10 19 >gc.log.1
    pauses 10 12 | sed 's/1.0s/91.0s/' >gc.log
    expect 0 evacbench replay gc.log* -o r.json
    holds r.json '[.cases[] | [.samples[].gc_id]] == [[range(10; 20)], [range(13)]]'
}

test_a_cut_pause_costs_no_other_pause_its_rows_or_score() {
    local copy='    Object Copy (ms):  Min: 1.0, Avg: 2.0, Max: 3.0'
    { echo "GC(9) $copy" && echo "GC(3) $copy" && pauses 3 3; } >restart.log
    expect 0 evacbench replay restart.log -o r.json
    holds r.json '[.cases[].samples[].object_copy_ns] == [2000000]'

    printf '      [Scan RS (ms): Min: 1.0, Avg: 3.6, Max: 4.0]\n   [Eden: 8M(8M)->0B(7M)]\n' >jdk8.log
    expect 0 evacbench replay jdk8.log -o r.json
    holds r.json '[.cases[].samples[].scan_heap_roots_ns] == [3600000]'

    evacbench run cost-model --workload steady --live 1M --pauses 9 --forks 1 --log phases 2>/dev/null |
        grep -v 'GC(0).*allocation' >cut.log
    expect 0 evacbench replay cut.log -o r.json
    holds r.json '.cases[0] | .samples[0].used_bytes == null and .scores.used.scored_pauses == 3'
}

test_no_file_of_a_set_is_lost_or_doubled_in_silence() {
    pauses 0 9 >gc.log.0
    pauses 10 19 | iconv -t UTF-16 >gc.log.1
    : >gc.log
    expect 0 evacbench replay gc.log*
    [ "$(grep -o 'no pause ends in [^,]*' err)" = "no pause ends in gc.log.1" ] || fail "$(cat err)"
    gzip -k gc.log.0
    refused "the same part of one log" replay gc.log*

    expect 0 evacbench replay gc.log.0 -o r.json.1
    expect 0 evacbench replay "$FIXTURES/g1.log" -o r.json.2
    expect 0 evacbench replay r.json.? -o both.json
    holds both.json '[.cases[].samples | length] == [10, 8]'
}

test_a_row_counts_once_whatever_comes_near_it() {
    cat >trace.log <<'LOG'
GC(8)     Object Copy (ms):  Min: 1.0, Avg: 2.0, Max: 3.0, Diff: 2.0, Sum: 4.0, Workers: 2
GC(7) Using 2 workers of 2 for marking
GC(8)     Evacuation Failure: 5.0ms
GC(8)       Remove Self Forwards: 4.0ms
GC(8) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(64M) 9.000ms
LOG
    expect 0 evacbench replay trace.log -o r.json
    holds r.json '.cases[0].samples[0] | .object_copy_ns == 2000000 and .remove_self_forwards_ns == 5000000'
    cat >jdk7.log <<'LOG'
1.000: [GC pause (young), 0.00900000 secs]
   [Parallel Time:   8.0 ms]
      [Object Copy (ms):  1.0  3.0
       Avg:   2.0, Min:   1.0, Max:   3.0, Diff:   2.0]
      [Termination (ms):  2.0  0.0
       Avg:   1.0, Min:   0.0, Max:   2.0, Diff:   2.0]
         [Termination Attempts : 1 4
          Sum: 5, Avg: 2, Min: 1, Max: 4, Diff: 3]
   [Eden: 8M(8M)->0B(7M) Survivors: 0B->1M Heap: 8M(64M)->1M(64M)]
LOG
    expect 0 evacbench replay jdk7.log -o r.json
    holds r.json '.cases[0].samples[0] | [.object_copy_ns, .termination_ns, .termination_attempts] == [2000000, 1000000, 5]'
}

test_every_public_log_gives_its_published_counts() {
    [ -d "$SHARED/public-logs" ] || skip "there is no ../shared/data"
    local checked=0 name pauses bytes
    while read -r -u 4 name pauses bytes; do
        if [ "$pauses" = 0 ]; then
            refused "the Parallel collector" replay "$SHARED/public-logs/$name"
        else
            expect 0 evacbench replay "$SHARED/public-logs/$name" -o "$name.json"
            holds "$name.json" "[.cases[].samples[].copied_bytes] | length == $pauses and add == ${bytes/-/null}"
        fi
        checked=$((checked + 1))
    done 4< <(awk -F '|' 'NF == 11 && $2 ~ /\.(log|xml) $/ { print $2, $8 + 0, $10 }' "$SHARED/SOURCES.md")
    [ $checked = "$(find "$SHARED/public-logs" -type f | wc -l)" ] || fail "only $checked logs were checked"
}
