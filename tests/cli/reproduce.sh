# shellcheck shell=bash
# Published claims. Only counts are judged here, never times.

SMALL=(jdk-8288966 --live 2M --workers 1)

test_a_claim_gets_a_verdict_a_figure_and_its_commands() {
    expect 0 evacbench reproduce "${SMALL[@]}" -o claims
    contains out "jdk-8288966: reproduced"
    # shellcheck disable=SC2016
    holds claims/results.json '[.cases[] | [.samples[] | select(.fork == 0).lab_refills] | max] as [$fixed, $boosted]
        | .experiments[0] | .name == "jdk-8288966" and .claim != "" and .source != "" and .verdict == "reproduced"
        and (.measured[0].ratio.median - $fixed / $boosted | fabs) < 1e-9'
    [ "$(ls claims/figures/*.svg)" = claims/figures/jdk-8288966.svg ] || fail "not one figure"

    eval "$(jq -r '.experiments[0].commands[0]' claims/results.json) -o again.json" >/dev/null 2>&1
    [ "$(jq '[.cases[] | .params, .effort]' again.json)" = "$(jq '[.cases[] | .params, .effort]' claims/results.json)" ] ||
        fail "the command runs other cases"
    expect 0 evacbench export claims/results.json --format markdown
    contains out "jdk-8288966: reproduced"

    jq '.experiments[0] |= (.name = "../x" | .claim = "<script>`touch hacked`" | .measured += [3, {}])' claims/results.json >odd.json
    expect 0 evacbench report odd.json claims/results.json -o report
    lacks report/index.html "<script>"
    [ "$(cd report/figures && echo exp*.svg jdk*.svg ha*)" = "experiment-1.svg jdk-8288966-of-2.svg ha*" ] || fail "$(ls report/figures)"
}

test_an_option_that_departs_from_the_recipe_is_named() {
    expect 0 evacbench reproduce "${SMALL[@]}" --forks 1 --pauses 18 -o claims
    contains out "(recipe changed)"
    contains claims/index.html "--forks 1 instead of 5"
    holds claims/results.json '.experiments[0] | .verdict == "inconclusive"
        and ([.recipe_changes[] | split(" ")[0]] | sort) == ["--forks", "--live", "--workers"]
        and .citations[0].link == "https://bugs.openjdk.org/browse/JDK-8288966"'
    expect 0 evacbench reproduce jdk-8288966 --forks 5 --dry-run
    lacks out "recipe"
}

test_every_experiment_cites_its_source() {
    expect 0 evacbench reproduce --dry-run
    awk '/^  Source: / { sources++; linked = 0 } /https:\/\// { linked = 1 }
        /^  Published: / { cited += linked } END { exit !(sources > 0 && cited == sources) }' out ||
        fail "an experiment has no link"
}

test_too_few_forks_are_inconclusive() {
    expect 0 evacbench reproduce "${SMALL[@]}" --forks 2
    contains out "jdk-8288966: inconclusive"
}

test_a_small_machine_names_what_a_claim_needs() {
    HWLOC_SYNTHETIC="core:4 pu:4" expect 0 evacbench reproduce jdk-8205921 numa-placement -o claims
    holds claims/results.json '.cases == [] and [.experiments[].verdict] == ["needs-other-hardware", "needs-other-hardware"]'
    contains out "Needs: 16 cores on 2 NUMA nodes; this process has"
    HWLOC_SYNTHETIC="core:4 pu:4" expect 0 evacbench reproduce jdk-8205921 --workers 8 --oversubscribe --forks 1 --samples 1 -o claims
    holds claims/results.json '.experiments[0] | .verdict == "needs-other-hardware" and .measured[0].forks <= 1'
    holds claims/results.json '[.cases[].params.victim] == ["last", "random"]'
}

# The commands that `out` shows, each on one line.
commands() {
    sed -e :more -e '/\\$/ { N; s/\\\n *//; b more' -e '}' out | sed -n 's/^  \$ //p'
}

test_every_experiment_plans_the_cases_of_its_commands() {
    expect 0 evacbench reproduce --dry-run --java java --oversubscribe
    [ "$(grep -c '^  Source: ' out)" = 15 ] || fail "not 15 experiments"
    [ "$(head -n 1 out)" = Verdicts ] || fail "it opens with: $(head -n 1 out)"
    grep -E '^ +[0-9.]+ [KMG]iB  ' out >planned
    [ -z "$(sed 's/ \(samples\|forks\)=[0-9]*//g' planned | sort | uniq -d)" ] || fail "two experiments share a case"
    commands | sed 's/$/ --dry-run/' | bash -e | grep -v 'cases, one at a time' | diff - planned
}

test_options_that_leave_nothing_to_compare_are_refused() {
    refused "did you mean 'heap-shape'" reproduce heap-shap
    refused "it takes --plab-growth at none and at boost" reproduce jdk-8288966 --plab-growth boost
    refused "with --live at most" reproduce prefetch-fifo --live 1M
    refused "--cards applies to none of these experiments" reproduce prefetch-fifo --cards 5
    refused "no program './missing'" reproduce jdk-8228609 --java ./missing
}

test_a_parameter_goes_only_to_the_commands_that_take_it() {
    expect 0 evacbench reproduce prefetch-fifo heap-shape --chains 8 --oversubscribe --dry-run
    [ "$(commands | grep -c 'evacbench run .*--chains 8')" = 1 ] || fail "$(cat out)"
    refused "--chains applies to none of these experiments" reproduce prefetch-fifo --chains 8
}

test_chains_that_keep_every_worker_busy_do_not_test_heap_shape() {
    expect 0 evacbench reproduce heap-shape --chains 4 --workers 1,2 --oversubscribe --live 64K --samples 1 --forks 1 -o claims
    holds claims/results.json '.experiments[0] | .verdict != "reproduced" and [.measured[].what] == ["a tree speeds up"]'
}

test_both_ways_to_set_the_states_up_are_measured() {
    expect 0 evacbench reproduce jdk-8150629 --states 1,5 --regions 9 --workers 2 --oversubscribe --forks 1 -o claims
    holds claims/results.json '[.cases[] | select(.verified and all(.samples[]; .set_up_ns > 0)).params.set_up]
        == ["serial", "parallel", "serial", "parallel"] and [.experiments[0].measured[].forks] == [1, 1]'
}

test_the_jeps_contrast_one_change_each() {
    expect 0 evacbench reproduce jep-519 --shape tree --live 64K --samples 1 --forks 5 -o claims
    # A node shrinks from 24 bytes to 16.
    holds claims/results.json '.experiments[0].measured[0] | .outcome == "holds" and (.ratio.median * 3 - 2 | fabs) < 1e-6'
    expect 0 evacbench reproduce jep-522 --old-size 2M --samples 1 --forks 1 -o claims
    holds claims/results.json '[.cases[].params.card_tables] == ["one", "two", "one", "two"]
        and [.experiments[0].measured[].forks] == [1, 1]'
}

test_a_real_jvm_runs_the_workload() {
    ln -s "$(command -v java)" "it's java"
    expect 0 evacbench reproduce jdk-8228609 --java "./it's java" --live 4M --heap 256M --pauses 8 --forks 1 -o claims
    contains out "--java './it'\\''s java'"
    # The ring is 4 MiB, and only one case has humongous arrays.
    holds claims/results.json '[.cases[] | select(.benchmark == "jvm-policy")
        | (.samples | (map(.copied_bytes) | max / 4194304 | round), any(.eager_reclaimed_bytes > 0))] == [1, false, 1, true]'
    holds claims/results.json '[.experiments[0].measured[].what | select(startswith("a JVM"))] | length == 1'
}

test_shapes_and_workloads_take_their_options() {
    local once=(--engine g1 --workers 1 --placement compact --forks 1)
    expect 0 evacbench run copy --shape list,ref-array --chains 7 --array-length 25000 --live 1000040 "${once[@]}" -o r.json
    # Seven heads and 31249 nodes; one array of 25000 nodes, in 499 chunks, under another.
    holds r.json '[.cases[].samples[0] | .copied_objects, .g1.array_chunks] == [31250, 0, 25002, 499]'
    expect 0 evacbench run cost-model --workload cache --buffered auto,1M --heap 64M --young-size 4M --pauses 6 "${once[@]}" -o r.json
    holds r.json '[.cases[].samples[0].copied_bytes] | .[1] - .[0] == 1048576'
}
