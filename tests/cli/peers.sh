# shellcheck shell=bash
# The engines against a real JVM, and against the machine's limits.

test_the_twin_copies_the_same_bytes_for_every_shape() {
    mkdir scratch
    TMPDIR=$PWD/scratch JAVA_TOOL_OPTIONS=-XX:+UseZGC expect 0 evacbench run jvm --live 8M --workers 1 \
        --collector g1 --references wide --samples 1 --forks 1 -o r.json
    [ -z "$(ls scratch)" ] || fail "the compiled twin was left behind"
    holds r.json '(.cases | length) == 28 and .warnings["jvm-bytes-differ"] == null'
    holds r.json '.cases | group_by(.params.shape) | all(map(.samples[0].copied_bytes) | max / min < 1.01)'
    holds r.json 'all(.cases[] | select(.jvm).samples[]; .object_copy_ns > 0 and .object_copy_ns < .pause_ns)'
    contains out "the logarithms of the times correlate"
    expect 0 evacbench report r.json -o report
    for figure in jvm-speed jvm-pauses jvm-fidelity; do
        [ -s report/figures/$figure.svg ] || fail "no $figure"
    done
}

test_each_ratio_is_to_the_best_collector_of_its_layout() {
    expect 0 evacbench run jvm --live 8M --shape tree --workers 2 --oversubscribe --engine tuned \
        --collector parallel,serial --samples 1 --forks 1 -o r.json
    # A node is 32 bytes, or 24 with compressed references.
    holds r.json 'all(.cases[] | select(.jvm);
        .samples[0].copied_bytes / 262144 / {wide: 32, compressed: 24}[.params.references] | . > 0.98 and . < 1.02)'
    holds r.json '[.cases[] | select(.params.collector == "serial").params.workers] == [1, 1]'
    # shellcheck disable=SC2016
    holds r.json 'def best(layout): [.cases[] | select(.params.references == layout).samples[0].pause_ns] | min;
        best("wide") as $wide | best("compressed") as $compressed | .cases[0]
        | (.summary.speed_over_jvm.median * .samples[0].pause_ns / $wide - 1 | fabs) < 1e-4
        and (.summary.fastest_over_compressed_jvm.median * .samples[0].pause_ns / $compressed - 1 | fabs) < 1e-4'
}

test_a_java_that_cannot_serve_is_named() {
    refused "no program './missing'" run jvm --java ./missing
    refused "4M or more" run jvm --live 1M
    PATH=$BUILD evacbench run jvm --dry-run 2>err && fail "ran without a JVM"
    contains err "default-jdk-headless"
    printf '#!/bin/sh\necho "Unrecognized option: -m" >&2; exit 1\n' >"old java"
    printf '#!/bin/sh\n' >silent
    chmod +x "old java" silent
    local one=(run jvm --runtime hotspot --shape tree --workers 1 --live 4M --forks 1)
    expect 3 evacbench "${one[@]}" --java "./old java"
    contains err "Unrecognized option: -m"
    expect 3 evacbench "${one[@]}" --java ./silent
    contains err "no young pause that copied the shape"
}

test_roofline_bounds_each_shape_and_probes_the_machine() {
    expect 0 evacbench run roofline --shape list,tree --engine tuned --live 1M --workers 1,2 \
        --oversubscribe --samples 1 --forks 1 -o r.json
    holds r.json '[.cases[] | select(.params.shape == "list").graph | .depth, .ideal_speed_up["256"]] | unique == [1, 32768]'
    # 32768 nodes. Eight levels are narrower than 256, and the other 32513 nodes fill 128 ticks.
    holds r.json 'all(.cases[] | select(.params.shape == "tree").graph;
        .depth == 16 and (.ideal_speed_up["256"] - 32768 / 136 | fabs) < 0.001)'
    holds r.json 'all(.cases[].samples[]; .bare_copy_ns == ([.libc_copy_ns, .streamed_copy_ns] | min)
        and (.bare_copied_bytes / 1048576 | . >= 1 and . < 1.01))'
    holds r.json '.cases[0].samples[0] | .own_atomic_ns > 0 and (.node_matrix | length) > 0'
    expect 0 evacbench report r.json -o report
    contains report/index.html "a bound, not a measurement"
}
