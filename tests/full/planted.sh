# shellcheck shell=bash
# Real JVMs with a planted cause of long pauses. Only the diagnoses are asserted, as times vary.

ROOMY=(-Xms512m -Xmx512m)

# diagnosed OPENING MODE ROUNDS [FLAG...]
diagnosed() {
    local java
    (($(nproc) > 1)) || skip "needs two CPUs"
    javac -Xlint:all -Werror --release 17 -d . "$FIXTURES/planted/Planted.java"
    for java in java ${JAVA_COMPACT:+"$JAVA_COMPACT"}; do
        timeout 120 "$java" -XX:+UseG1GC -XX:ActiveProcessorCount=2 -XX:+AlwaysPreTouch "${@:4}" \
            '-Xlog:gc*,gc+phases=debug,gc+plab=debug:file=gc.log::filecount=0' -cp . Planted "$2" "$3"
        expect 0 evacbench replay gc.log -o r.json
        jq -r '.findings[].text' r.json >said
        if grep -q "^$1" said; then
            continue
        elif grep -q "cause: CPU starvation" said; then
            # A busy machine adds a true cause of its own, which may come first.
            [[ $1 = Likely* ]] || skip "the machine is too busy for a healthy JVM"
            contains said "Second${1#Likely}"
        else
            fail "$java: not '$1': $(cat said)"
        fi
    done
}

test_a_light_load_is_healthy() {
    diagnosed "This log looks healthy" light 40000 "${ROOMY[@]}"
}

test_a_heap_too_small() {
    diagnosed "Likely cause: the heap is too small" cache 15000 -Xmx112m
}

test_one_gc_thread() {
    diagnosed "Likely cause: one GC thread" survivors 30000 "${ROOMY[@]}" -XX:ParallelGCThreads=1
}

test_humongous_churn() {
    diagnosed "Likely cause: humongous churn" buffers 25000 -Xms256m -Xmx256m
}

test_heavy_old_to_young_writes() {
    diagnosed "Likely cause: heavy old-to-young writes" writes 15000 "${ROOMY[@]}"
    diagnosed "Likely cause: heavy old-to-young writes" fresh-writes 25000 "${ROOMY[@]}"
}

test_explicit_collections() {
    diagnosed "Likely cause: calls of System.gc()" explicit 30000 "${ROOMY[@]}"
}
