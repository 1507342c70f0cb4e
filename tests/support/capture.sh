# shellcheck shell=bash
# What the tests of capture share. LEDGER is a program that runs until the file `stop` appears.

JAVA=java
LEDGER=(-XX:+UseG1GC -Xmx128m -Xmn12m -cp . Ledger)

prepare_ledger() {
    javac -J-XX:TieredStopAtLevel=1 -d . "$FIXTURES/capture/Ledger.java"
    use_own_scratch
}

use_own_scratch() {
    mkdir scratch
    export TMPDIR=$PWD/scratch
}

no_scratch_is_left() {
    [ -z "$(ls -A "$TMPDIR")" ] || fail "left behind: $(find "$TMPDIR")"
}

# eventually COMMAND...
eventually() {
    local try
    for ((try = 0; try < 6000; try++)); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.01
    done
    fail "never true: $*"
}

# start_ledger MODE THREADS [FLAG...]: in the background, as process $ledger.
start_ledger() {
    rm -f stop answer
    "$JAVA" "${@:3}" "${LEDGER[@]}" "$1" "$2" stop >answer 2>complaints &
    ledger=$!
    trap 'kill -KILL "$ledger" 2>/dev/null || true' EXIT
    eventually grep -q started answer
}

ledger_ends_as_usual() {
    touch stop
    eventually grep -qE 'balanced|damaged' answer
    wait "$ledger" || fail "the program exited $?: $(cat complaints)"
    trap - EXIT
    [ "$(cat answer)" = $'started\nbalanced' ] || fail "the program said: $(cat answer)"
}

# copies_what_the_jvm_did SNAPSHOT
copies_what_the_jvm_did() {
    expect 0 evacbench run programs --snapshot "$1" --engine g1 --workers 1 --samples 1 --forks 1 -o r.json
    holds r.json '.cases | length > 0
        and all(.verified and (.samples[0].copied_bytes / .captured.copied_bytes - 1 | fabs) < 0.01)'
}
