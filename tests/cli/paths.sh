# shellcheck shell=bash
# Any path that Linux accepts works as an input and as an output.

ONCE=(--engine g1 --workers 1 --samples 1 --forks 1 --region-size 1M --pages small)
TINY=(copy --shape tree --live 64K "${ONCE[@]}")
NAMES=('a,b' ' a b ' $'a\nb' '-a' $'caf\xe9' 'a\x41')

test_odd_names_work_as_dumps_results_logs_and_exports() {
    local name lists=()
    for name in "${NAMES[@]}"; do
        "$ROOT/tests/tools/small-dump" >"$name"
        lists+=("--heap-dump=$name")
        cp -- "$FIXTURES/g1.log" "$name.log"
        expect 0 evacbench replay -o "$name.json" -- "$name.log"
        expect 0 evacbench export --format csv -o "$name.csv" -- "$name.json"
        contains "./$name.csv" pause_ns
    done
    expect 0 evacbench run copy "${lists[@]}" "${ONCE[@]}" -o r.json
    holds r.json '[.cases[].params.heap_dump] == ["a,b", " a b ", "a\nb", "-a", "caf\\xe9", "a\\x5cx41"]'
    expect 0 evacbench run copy "${lists[@]}" "${ONCE[@]}" -o r.json --resume
    lacks err "[1/"
}

test_a_comma_list_may_hold_paths_with_commas() {
    mkdir x=1,y=2
    "$ROOT/tests/tools/small-dump" | tee a b x=1,y=2/c >d,e
    expect 0 evacbench run copy --heap-dump 'a,x=1,y=2/c, b,d,e' "${ONCE[@]}" -o r.json
    holds r.json '[.cases[].params.heap_dump] == ["a", "x=1,y=2/c", "b", "d,e"]'
    refused "cannot read x=1,y=2/typo:" run copy --heap-dump x=1,y=2/typo
    touch a,b # a repeated option still names two files
    expect 0 evacbench run copy --heap-dump a --heap-dump b --dry-run
    cp "$FIXTURES/format-1/small.snapshot" $'s,\xff'
    expect 0 evacbench run programs --snapshot $'s,\xff' --dry-run
}

test_an_open_descriptor_is_written_in_place() {
    local path
    for path in /dev/stdout /dev/fd/1 /proc/self/fd/1 /dev/fd/7 job.log; do
        # shellcheck disable=SC2094
        {
            echo before
            evacbench run "${TINY[@]}" -o "$path" 7>&1 2>err
            echo after
        } >job.log
        [ "$(sed -n '1p;$p' job.log | xargs)" = "before after" ] || fail "$path lost a line"
        sed '1d;$d' job.log >r.json
        holds r.json .complete
    done
    echo before >other.log
    expect 0 evacbench export r.json --format csv -o /dev/fd/7 7>>other.log
    contains other.log before
    contains other.log pause_ns
    refused "open only for reading" run "${TINY[@]}" -o /dev/fd/7 7<r.json
    "$ROOT/tests/tools/small-dump" >dump
    refused "would overwrite an input" run copy --heap-dump dump -o ./dump
    expect 2 bash -c 'exec 3>&- evacbench "$@"' - run copy --heap-dump dump "${ONCE[@]}" -o /dev/fd/3
}

test_outputs_go_through_links_and_take_the_longest_name() {
    local log=$FIXTURES/g1.log long
    mkdir folder
    ln -s made.json folder/link
    expect 0 evacbench replay "$log" -o folder/link
    [ -L folder/link ] || fail "the link was replaced"
    holds folder/made.json .complete
    ln -s loop loop
    refused "symbolic links" replay "$log" -o loop
    long=$(printf '%0255d' 0)
    expect 0 evacbench replay "$log" -o "$long"
    holds "$long" .complete
}

test_a_rotated_log_may_come_through_pipes() {
    mkfifo gc.log.0 gc.log.1
    timeout 20 cp "$FIXTURES/g1.log" gc.log.0 &
    timeout 20 cp /dev/null gc.log.1 &
    expect 0 timeout 20 evacbench replay gc.log.0 gc.log.1 -o piped.json
    expect 0 evacbench replay "$FIXTURES/g1.log" -o plain.json
    holds piped.json "[.cases[].samples | length] == $(jq -c '[.cases[].samples | length]' plain.json)"
}
