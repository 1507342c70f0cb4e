# shellcheck shell=bash
# Capturing a real JVM. tests/full/capture.sh has the slower cases.
# shellcheck source=/dev/null
source "$ROOT/tests/support/capture.sh"

test_a_snapshot_has_the_pause_but_no_names() {
    [ -z "${EMULATED:-}" ] || skip "the host's JVM cannot load a foreign agent"
    prepare_ledger
    expect 0 evacbench capture -o "it's.snapshot" --after 2 -- java "${LEDGER[@]}" plain 2 stop
    contains err "will stand still for about"
    contains out "Captured 1 pause of JDK"
    contains out "--snapshot 'it'\\''s.snapshot'"
    no_scratch_is_left
    zstd -dc "it's.snapshot" >unpacked
    contains unpacked "evacbench snapshot"
    for word in planted-secret PlantedClassName Ledger java/lang java.lang; do
        lacks unpacked "$word"
        lacks "it's.snapshot" "$word"
    done
    copies_what_the_jvm_did "it's.snapshot"
}

test_capture_refuses_what_cannot_work() {
    use_own_scratch
    refused "needs -o FILE" capture -- java Main
    refused "either --pid PID or -- java" capture -o s
    refused "either --pid PID or -- java" capture -o s --pid $$ -- java Main
    refused "--pauses takes a whole number from 1" capture -o s --pauses 0 -- java Main
    refused "--after takes a whole number" capture -o s --after -1 -- java Main
    refused "cannot write missing/s" capture -o missing/s -- java Main
    refused "there is no program './java': capture needs a JDK" capture -o s -- ./java Main
    refused "started no JVM" capture -o s -- false
    refused "is not a JVM" capture -o s --pid $$
    refused "there is no process" capture -o s --pid 2147483647
    [ -z "${EMULATED:-}" ] || return 0 # the host's JVM cannot load a foreign agent
    refused "runs with UseSerialGC, and capture needs G1" capture -o s -- java -XX:+UseSerialGC Main
    expect 3 evacbench capture -o s -- java -XX:+UseG1GC -version
    contains err "the program ended (exit status 0) before a pause was captured"
    [ ! -e s ] || fail "a snapshot was written"
    no_scratch_is_left
}
