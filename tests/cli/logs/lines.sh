# shellcheck shell=bash
# Logs behind prefixes, in records, and shared by several JVMs. The clean fixtures are the answers.

STAMP=2031-07-04T23:59:58.123456789Z

# Writes each dialect's clean log, and its result. Two of the fixtures end in a cut pause.
clean_logs() {
    cp "$FIXTURES/g1.log" g1
    head -n -2 "$FIXTURES/jdk8.log" >jdk8
    head -n 27 "$FIXTURES/balanced.xml" >j9
    for log in g1 jdk8 j9; do
        evacbench replay $log -o $log.json >/dev/null 2>&1
    done
}

# Each FILE gives the cases of the clean log, and no doubt.
read_as() {
    local clean=$1
    shift
    expect 0 evacbench replay "$@" -o r.json
    jq -r --slurpfile clean "$clean.json" 'def read: map([.samples, .params.region_size]);
        (.cases | group_by(.params.log)[] | select(read != ($clean[0].cases | read)) | .[0].params.log),
        (.warnings // {} | keys[] | select(test("^(unread|interleaved)")))' r.json >wrong
    [ ! -s wrong ] || fail "not as $clean: $(cat wrong)"
}

as_docker() {
    jq -Rc --arg time $STAMP '{log: (. + "\n"), stream: "stdout", $time}'
}

# Takes a line from each file in turn.
interleave() {
    paste -d '\n' "$@" | grep .
}

test_a_prefix_of_any_form_is_removed() {
    clean_logs
    for log in g1 jdk8 j9; do
        local n=0
        # N is the line's number, and S a falling count of seconds.
        for prefix in "$STAMP " '[pod/shop-7d9f/app] ' "[pod/shop/app] $STAMP " "$STAMP stdout F " \
            'shop-1    | ' 'Jul  4 23:59:S box java[812]: ' '[  S.250000] java[812]: ' '23:59:S.125: ' \
            'S.125: ' 'INFO   | jvm 1    | 2031/07/04 23:59:S | ' 'gc.log:N:' '   N\t' '> ' \
            '2031-07-04 23:59:S,125 INFO [stdout pump] ' '[2031-07-04T23:59:S.125+0000] ' \
            '[2031-07-04T23:59:S.125+0000][INFO] ' 'shop eNf ' '\033[36mshop_1  |\033[0m '; do
            n=$((n + 1))
            awk -v prefix="$prefix" '{ p = prefix; sub(/S/, 59 - int(NR / 3), p)
                if (p !~ /INFO/) sub(/N/, NR, p); print p $0 }' $log >$log-$n-form
        done
        read_as $log $log-*-form
    done
}

test_lines_come_out_of_records() {
    clean_logs
    for log in g1 jdk8 j9; do
        as_docker <$log >$log-docker
        jq -Rc '. + "\n" | range(0; length; 17) as $at | {log: .[$at:$at + 17], stream: "stdout"},
            {log: "noise\n", stream: "stderr"}' $log >$log-split
        jq -Rc '{log: ., stream: "stdout"}' $log >$log-stripped
        jq -Rc '{"@timestamp": "2031", format: "text", message: ., host: {name: "box"}}' $log >$log-shipped
        jq -Rc '{_PID: "812", MESSAGE: ("\u001b[1m" + . | explode)}' $log >$log-journal
        jq -Rsc '{jsonPayload: {message: (("x" * 20000) + "\n" + .)}}' $log >$log-multiline
        sed "s/^/$STAMP /" $log | as_docker >$log-prefix-inside
        sed 's/^/shop-1 | /' $log-docker >$log-prefix-outside
        sed -E "s/^(.{9})(.+)/P \1\nF \2/; t; s/^/F /" $log | sed "s/^/$STAMP stdout /" >$log-cri
        sed -E 's/^/\x1b[32m/; s/(Pause|Copy|gc-op)/\x1b[1;31m\1\x1b[m/; s/$/\x1b[0m\x1b[K/' $log >$log-colours
        sed 's/$/\n{"level":"info","message":"Using Serial"}/' $log >$log-own-json
        sed 's/$/\n[main][info] served/' $log >$log-own-logger
        read_as $log $log-*
    done
}

test_rotated_records_without_dates_are_put_in_order() {
    clean_logs
    jq -Rc '{message: .}' g1 >records
    sed -n 1,30p records >gc.log.1
    sed -n 31,60p records >gc.log.2
    sed -n '61,$p' records >gc.log.0
    read_as g1 gc.log.*
}

test_more_jvms_than_are_kept_open_each_give_a_case() {
    seq 600 | sed 's/.*/[1.000s][&][9][info][gc] GC(0) Pause Young (Normal) 9M->2M(64M) &.000ms/' >many
    expect 0 evacbench replay many -o r.json
    holds r.json '[.cases[].samples[].pause_ns / 1e6] == [range(1; 601)] and (.cases | length) == 600'
}

test_jvms_are_told_apart_by_their_prefix() {
    clean_logs
    interleave <(sed 's/^/a-1 | /' g1) <(sed 's/^/b-1 | /' jdk8) <(sed 's/^/c-1 | /' j9) \
        <(sed 's/^/a-2 | /' g1) >compose
    jq -Rc '{message: .[6:], kubernetes: {pod_name: .[:3]}}' compose >shipped
    sed -E 's/^(.)-(.) \|/Jul  4 23:59:58 \1 java[\2]:/' compose >journal
    jq -s '{cases: map(.cases[])}' g1.json jdk8.json j9.json g1.json >all.json
    read_as all compose shipped journal
    holds r.json '[.cases[].params | select(.log == "compose") | .writer] | unique == ["a-1", "a-2", "b-1", "c-1"]'
    holds g1.json '.cases[0].params | has("writer") | not'
}

test_jvms_are_told_apart_by_their_decorations_and_threads_are_not() {
    clean_logs
    decorated() { sed "s/s\]/s]$1/" g1; }
    interleave <(decorated '[41]') <(decorated '[42]') >pids
    interleave <(decorated '[a][1]') <(decorated '[b][1]') >hosts
    interleave <(decorated '[41][50]') <(decorated '[42][50]') >both
    jq '.cases += .cases' g1.json >twice.json
    read_as twice pids hosts both
    decorated '[50]' | sed '/GC(/s/\[50\]/[57]/; /Eden regions/a [1.000s][58][debug][gc,refine] Activated' >tids
    sed 's/s\]/s][41]/' tids >pid-and-tids
    read_as g1 tids pid-and-tids
}

test_another_collector_beside_g1_is_left_out_with_a_warning() {
    clean_logs
    interleave <(sed 's/^/a | /' g1) <(sed 's/^/b | /; s/Using G1/Using Serial/' g1) >mixed
    expect 0 evacbench replay mixed -o r.json
    contains err "the lines of 'b' are of the Serial collector"
    holds r.json '[.cases[].samples | length] == [8]'
}

test_jvms_that_nothing_tells_apart_get_a_warning() {
    clean_logs
    interleave g1 g1 >twins
    interleave <(grep 'ms$' g1) <(grep 'ms$' g1 | sed 's/GC(/GC(10/') >apart
    printf '%s.000: [GC pause (young) 9M->2M(64M), 0.0020000 secs]\n' 300 900 305 904 311 >old
    for log in twins apart old; do
        expect 0 evacbench replay $log -o r.json
        contains err "$log seems to mix JVMs"
        holds r.json ".warnings | has(\"interleaved: $log\")"
    done
    printf '%s: [GC pause (young) 9M->2M(64M), 0.0020000 secs]\n' 0.500 9.000 0.520 8.000 0.540 >restarts
    { cat g1 && tail -n +3 g1; } >again
    expect 0 evacbench replay restarts again
    lacks err "seems to mix"
}

test_a_pause_that_is_not_read_is_counted_and_shown() {
    clean_logs
    sed -E 's/GC\(([25])\)/GC<\1>/; s/$/\r/' g1 >odd
    expect 0 evacbench replay odd -o r.json
    contains err "odd: 2 lines look like a pause but gave none"
    contains err "line $(grep -n 'GC<2> Pause.*ms' odd | cut -d: -f1): [3.000s]"
    holds r.json '(.cases[0].samples | length) == 6 and (.warnings["unread-pauses: odd"] | contains("GC<2>"))'
    expect 0 evacbench replay "$FIXTURES/jdk8.log"
    contains err "1 line looks like a pause but gave none"
    tr '<>' '()' <j9 >round
    refused "like a pause but gave none" replay round
    sed -E 's/(GC\([13]\) +)Object/\1* Object/' g1 >rows
    expect 0 evacbench replay rows
    contains err "rows: 2 pauses have phase rows that were not read. The first is line 21"
}

test_real_logs_raise_no_doubt() {
    [ -d "$SHARED" ] || skip "no real logs at $SHARED"
    local logs
    mapfile -t logs < <(find "$SHARED"/{public,jvm}-logs -type f ! -name '*not-g1*')
    expect 0 evacbench replay "${logs[@]}"
    lacks err "gave none"
    lacks err "not read"
    lacks err "seems to mix"
}

test_wrapped_samples_give_their_values() {
    [ -d "$SHARED" ] || skip "no samples at $SHARED"
    while read -r log values; do
        expect 0 evacbench replay "$SHARED/awkward/$log.log" -o r.json
        lacks err "gave none"
        holds r.json "[(.cases | map(.samples | length)), ([.cases[].samples[]]
            | (map(.pause_ns), map(.object_copy_ns) | add / 1000 | round), (map(.copied_bytes) | add))] == $values"
    done <<END
prefix-jdk8 [[3], 54409, 47100, null]
prefix-balanced [[3], 38747, 34247, 11913120]
docker-json [[3], 63190, 55600, 45355840]
two-jvms [[4, 4], 101889, 86100, 168462720]
prefix-unified-header [[12], 171178, 143100, 164223040]
END
    holds r.json 'all(.cases[0].samples[]; .eager_reclaimed_bytes == 8388608)'
}
