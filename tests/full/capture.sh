# shellcheck shell=bash
# Capturing running JVMs, on newer JDKs too, and all the ways in which that can be cut short.
# shellcheck disable=SC2034,SC2154 # the variables are those of the file below
# shellcheck source=/dev/null
source "$ROOT/tests/support/capture.sh"

use_newer_jdk() {
    JAVA=${JAVA_COMPACT:-}
    [ -n "$JAVA" ] || skip "set JAVA_COMPACT to the bin/java of JDK 25 or later"
}

own_log_is_longer_than() {
    (($(wc -l <own.log) > $1))
}

# survives_two_captures MODE [FLAG...]
survives_two_captures() {
    prepare_ledger
    start_ledger "$1" 50 -Xlog:gc:file=own.log "${@:2}"
    for file in first second; do
        expect 0 evacbench capture -o $file --after 1 --pid "$ledger"
        no_scratch_is_left
    done
    eventually own_log_is_longer_than "$(wc -l <own.log)"
    ledger_ends_as_usual
    copies_what_the_jvm_did first
    copies_what_the_jvm_did second
    lacks own.log "Object Copy"
}

test_fifty_busy_threads_go_on() {
    survives_two_captures plain
}

# By default the GC locker starves such a program, captured or not.
test_threads_in_critical_regions_go_on() {
    survives_two_captures deflate -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions \
        -XX:GCLockerRetryAllocationCount=1000
}

test_virtual_threads_go_on() {
    use_newer_jdk
    survives_two_captures virtual
}

has_dump() {
    compgen -G "$TMPDIR/*/dump*"
}

has_no_scratch() {
    [ -z "$(ls -A "$TMPDIR")" ]
}

has_no_agent_thread() {
    ! "$(dirname "$(realpath "/proc/$ledger/exe")")/jcmd" "$ledger" Thread.print | grep '"evacbench'
}

# cut_short SIGNAL STATUS ARGUMENT...: signals a capture while there is a dump.
cut_short() {
    local status=0
    evacbench capture -o s --pauses 1000 "${@:3}" >out 2>err &
    eventually has_dump
    [ "$(stat -c %a "$TMPDIR"/*)" = 700 ] || fail "the scratch folder is not private"
    kill "-$1" $!
    wait $! || status=$?
    [ "$status" = "$2" ] || fail "SIG$1 gave status $status: $(cat err)"
    [ "$1" != KILL ] || eventually has_no_scratch
    no_scratch_is_left
    [ ! -e s ] || expect 0 evacbench run programs --snapshot ./s --dry-run # the pauses so far
}

test_the_program_outlives_an_interrupted_capture() {
    prepare_ledger
    start_ledger plain 50
    for ending in INT:130 TERM:130 KILL:137; do
        cut_short "${ending%:*}" "${ending#*:}" --pid "$ledger"
        eventually has_no_agent_thread
    done
    ledger_ends_as_usual
}

is_gone() {
    ! grep -q '^State:.[^Z]' "/proc/$1/status"
}

test_a_started_program_ends_with_capture() {
    prepare_ledger
    # shellcheck disable=SC2016 # they are the wrapper's
    printf '#!/bin/sh\necho $$ >pid\nexec java "$@"\n' >wrapper && chmod +x wrapper
    for ending in INT:130 KILL:137; do
        cut_short "${ending%:*}" "${ending#*:}" -- ./wrapper "${LEDGER[@]}" plain 2 stop
        eventually is_gone "$(cat pid)"
    done
}

test_a_series_is_of_consecutive_pauses() {
    prepare_ledger
    expect 0 evacbench capture -o s --after 3 --pauses 5 -- java -Xlog:gc:file=own.log "${LEDGER[@]}" plain 4 stop
    contains out "Captured 5 pauses"
    [ "$(grep -c 'Pause Young' own.log)" = 8 ] || fail "not 3 and 5 pauses: $(cat own.log)"
}

test_capture_tells_the_layouts_apart() {
    use_newer_jdk
    prepare_ledger
    for choice in compact:+UseCompactObjectHeaders wide:-UseCompressedOops compressed:-UseCompactObjectHeaders; do
        expect 0 evacbench capture -o s --after 2 -- "$JAVA" "-XX:${choice#*:}" "${LEDGER[@]}" plain 2 stop
        copies_what_the_jvm_did s
        holds r.json ".cases[0].captured.layout == \"${choice%:*}\""
    done
}

test_an_idle_program_is_captured_with_a_warning() {
    prepare_ledger
    start_ledger idle 0
    expect 0 evacbench capture -o s --pid "$ledger"
    contains err "hardly allocates"
    ledger_ends_as_usual
}

test_a_series_keeps_its_pauses_if_the_program_ends() {
    prepare_ledger
    evacbench capture -o s --pauses 1000 -- java "${LEDGER[@]}" plain 2 stop >out 2>err &
    eventually grep -q "Pause 2 of" err
    touch stop
    status=0
    wait $! || status=$?
    [ "$status" = 3 ] || fail "status $status: $(cat err)"
    contains err "the program ended (exit status 0) after"
    contains out "Captured "
    [ -s s ] || fail "the pauses were lost"
    no_scratch_is_left
}

test_a_dump_that_cannot_be_written_harms_nothing() {
    prepare_ledger
    start_ledger plain 4
    prlimit --pid "$ledger" --fsize=8000000
    expect 3 evacbench capture -o s --pid "$ledger"
    contains err "cannot write the heap dump: File too large"
    no_scratch_is_left
    ledger_ends_as_usual
}

test_a_full_disk_is_named_before_the_dump() {
    prepare_ledger
    unshare -rm mount -t tmpfs none scratch 2>/dev/null || skip "needs a mount namespace"
    expect 3 unshare -rm sh -c 'mount -t tmpfs -o size=2m none scratch && exec "$@"' - \
        evacbench capture -o s -- java "${LEDGER[@]}" plain 2 stop
    contains err "the disk is too full"
}

test_running_jvms_that_cannot_be_captured_go_on() {
    prepare_ledger
    start_ledger idle 0 -Xrs -XX:+DisableAttachMechanism
    refused "takes no attach requests" capture -o s --pid "$ledger"
    ledger_ends_as_usual
    LEDGER[0]=-XX:+UseParallelGC
    start_ledger idle 0
    refused "runs with UseParallelGC" capture -o s --pid "$ledger"
    ledger_ends_as_usual
    no_scratch_is_left
}

test_another_users_process_and_an_old_jdk_are_refused() {
    mkdir -p jdk/lib/server
    cp "$(type -P sleep)" jdk/lib/server/libjvm.so
    echo 'JAVA_VERSION="11.0.2"' >jdk/release
    (exec -a sleep jdk/lib/server/libjvm.so 60) &
    old=$!
    trap 'kill "$old" ${other:-}' EXIT
    eventually grep -q libjvm "/proc/$old/maps"
    refused "runs on JDK 11.0.2, and capture needs 17" capture -o s --pid "$old"
    ((EUID == 0)) || skip "only root can start another user's process"
    setpriv --reuid 65534 sleep 60 &
    other=$!
    eventually grep -q '^Uid:.65534' "/proc/$other/status"
    refused "belongs to another user: run capture as user 65534" capture -o s --pid "$other"
}
