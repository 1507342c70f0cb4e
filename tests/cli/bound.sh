# shellcheck shell=bash
# The bound on speed-up, from a run to its figure.

BRIEFLY=(--forks 1 --samples 1 --oversubscribe --engine g1)

test_shapes_have_their_bounds_stored_shown_and_drawn() {
    expect 0 evacbench run copy --shape list,tree --live 1M --workers 1,2 "${BRIEFLY[@]}" -o r.json
    contains out "The bound is not measured"
    holds r.json '[.cases[].young_work | values | [.objects, .bytes, .chain_objects, .chain_bytes]]
        == [[32768, 1048576, 32768, 1048576], [32768, 1048576, 16, 512]]'
    holds r.json '.cases[0:2] as [$one, $two] | $one.samples[0] as $sample
        | ([$one, $two | .samples[0].serial_ns] | min) as $serial
        | $one.speed_up_bound.by_workers["256"] as $bound
        | ($bound - $sample.pause_ns / ($serial + ([$sample.object_copy_ns, ($sample.pause_ns - $serial) / 256] | max)) | fabs) < 1e-4
        and $one.summary.speed_up_bound_at_256.median == $bound
        and $two.summary.speed_up_bound.median == $one.speed_up_bound.by_workers["2"]'
    expect 0 evacbench report r.json -o report
    contains report/figures/copy-bound.svg "g1, bound"
    contains report/figures/copy-bound.gp "'256' 256"

    jq 'del(.cases[] | .young_work, .speed_up_bound, .summary.speed_up_bound, .summary.speed_up_bound_at_256)' r.json >old.json
    expect 0 evacbench report old.json -o old
    contains old/index.html copy-scaling
    lacks old/index.html copy-bound
}

test_a_snapshots_work_is_what_its_pause_copies() {
    make-up-snapshot one.snapshot compressed 3000 1
    make-up-snapshot series.snapshot compact 2000 4
    expect 0 evacbench run programs --snapshot one.snapshot,series.snapshot --workers 1 "${BRIEFLY[@]}" -o r.json
    holds r.json 'all(.cases[]; .young_work as $work | .speed_up_bound.by_workers["256"] > 1
        and any(.samples[]; .copied_objects == $work.objects and .copied_bytes == $work.bytes))'
    expect 0 evacbench report r.json -o report
    contains report/figures/programs-bound.svg series.snapshot
    lacks report/figures/programs-bound.svg layout=
}
