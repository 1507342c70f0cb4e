# shellcheck shell=bash
# The engines against a real JVM, and against the machine's limits.
# shellcheck disable=SC2016 # the variables in single quotes are jq's

ONCE=(--workers 1 --samples 1 --forks 1 -o r.json)

needs_compact_headers() {
    [ -n "${JAVA_COMPACT:-}" ] || skip "set JAVA_COMPACT to the bin/java of JDK 25 or later"
}

# wrap_java NAME JAVA FLAG...: a JVM with other defaults.
wrap_java() {
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$2" "${*:3}" >"$1"
    chmod +x "$1"
}

# same_bytes_in LAYOUT ARGUMENT...: on all seven shapes, by the samples and by the summary.
same_bytes_in() {
    expect 0 evacbench run jvm --layout "$@" --live 8M --engine tuned --collector g1 "${ONCE[@]}"
    holds r.json '.warnings["jvm-bytes-differ"] == null and (.cases | group_by(.params.shape) | length == 7
        and all((.[1].samples[0].copied_bytes / .[0].samples[0].copied_bytes) as $ratio
            | ($ratio - 1 | fabs) < 0.02 and (.[1].summary.copied_over_kernel.median - $ratio | fabs) < 1e-4))'
    contains out "over ours in the $1 layout, at worst: tree "
}

test_the_twin_copies_the_same_compressed_bytes() {
    same_bytes_in compressed
}

test_the_twin_copies_the_same_compact_bytes() {
    needs_compact_headers
    same_bytes_in compact --java "$JAVA_COMPACT"
}

test_a_jvm_with_compact_headers_by_default_gets_each_layout() {
    needs_compact_headers
    wrap_java java27 "$JAVA_COMPACT" -XX:+UseCompactObjectHeaders
    expect 0 evacbench run jvm --java ./java27 --live 8M --shape tree --engine g1 --collector g1 "${ONCE[@]}"
    holds r.json '[.cases[].samples[0].copied_bytes / 262144 | round] == [32, 32, 24, 24, 16, 16]'
    holds r.json '[.cases[].best_jvm // empty | keys] == [["compressed", "wide"], ["compressed"], ["compact", "compressed"]]'
    expect 0 evacbench run jvm-policy --java ./java27 --layout wide,compact --workload steady --live 4M --heap 256M \
        --pauses 6 --workers 1 -o r.json
    holds r.json '[.cases[].samples | map(.copied_bytes) | max / 2097152 | floor] == [2, 1]'
}

test_a_jvm_without_compact_headers_is_refused_that_layout() {
    printf '#!/bin/sh\necho "    java.specification.version = 99"\n' >bare
    printf '#!/bin/sh\necho "     bool UseCompactObjectHeaders = false {product}"\n' >backport
    chmod +x bare backport
    refused "'./bare' (JDK 99) has no compact headers" run jvm --java ./bare --layout wide,compact
    refused "has no compact headers" run jvm --java ./bare --jdk 27
    refused "has no compact headers" run jvm-policy --java ./bare --layout compact
    expect 0 evacbench run jvm --java ./bare --dry-run
    contains out layout=compressed
    lacks out layout=compact
    expect 0 evacbench run jvm --java ./backport --dry-run
    contains out layout=compact
}

test_a_release_sets_both_layouts_and_another_jvm_is_named() {
    wrap_java aligned "$(command -v java)" -XX:ObjectAlignmentInBytes=16 -XX:-UseCompressedOops
    expect 0 evacbench run jvm --java ./aligned --jdk 14,17 --live 8M --shape tree --engine g1 --collector g1 "${ONCE[@]}"
    holds r.json 'all(.cases[]; .params.layout == "compressed" and (.samples[0].copied_bytes / 262144 | round) == 24)'
    holds r.json 'all(.cases[] | select(.jvm); .params.jdk as $jdk
        | (.jvm.version | contains(" VM \($jdk)")) != any(.warnings[]?; . == "jvm-other-release"))'
    holds r.json '.cases | group_by(.params.jdk) | length == 2
        and all((.[0].summary.time_over_real_g1.median * .[1].samples[0].pause_ns / .[0].samples[0].pause_ns - 1 | fabs) < 1e-4)'
}

test_of_two_jvms_our_case_meets_that_of_its_release() {
    cat >older <<'END'
#!/bin/bash
[[ $* = *-version ]] && exec echo "    java.specification.version = 14"
exec java "$@"
END
    chmod +x older
    expect 0 evacbench run jvm --java java,./older --jdk 14 --live 8M --shape tree --engine g1 --collector g1 "${ONCE[@]}"
    holds r.json '.cases | .[0].best_jvm.compressed.java == "./older"
        and .[0].summary.real_g1_pause_ns.median == .[2].samples[0].pause_ns'
}

test_a_jvm_that_copies_other_bytes_is_warned_of() {
    cat >padded <<'END'
#!/bin/bash
exec java "${@/ObjectAlignmentInBytes=8/ObjectAlignmentInBytes=16}"
END
    chmod +x padded
    expect 0 evacbench run jvm --java ./padded --layout compressed --live 8M --shape tree --engine g1 --collector g1 "${ONCE[@]}"
    contains err "the JVM copied 133."
}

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
        --collector parallel,serial --references all --samples 1 --forks 1 -o r.json
    # A node is 32 bytes, or 24 with compressed references.
    holds r.json 'all(.cases[] | select(.jvm);
        .samples[0].copied_bytes / 262144 / {wide: 32, compressed: 24}[.params.references] | . > 0.98 and . < 1.02)'
    holds r.json '[.cases[] | select(.params.collector == "serial").params.workers] == [1, 1]'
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
