# shellcheck shell=bash
# Trends by commit, on made-up histories whose steps are known.
# shellcheck disable=SC2016

# A run of commit $n, on which each shape takes `level` times a millisecond, give or take 1%.
MADE_UP='
    def noise($salt): 1 + 0.01 * (($n * 131 + $salt | sin) * 1e5 | sin);
    def shapes: "tree", "list", "graph";
    def timed(level; $salt): shapes as $shape | {benchmark: "copy", params: {shape: $shape},
        samples: [range(6) as $fork | {fork: $fork, reference_ns: 6e4, pause_ns:
            (1e6 * ($shape | level) * noise($salt + ($shape | explode[0]))
                 * (1 + 0.003 * ($fork * 7 + $n + $salt | sin)))}]};
    def counted($extra): {benchmark: "copy", params: {shape: "tree", instrument: "callgrind"},
        functions: [{name: "drain", instructions: 9e5}, {name: "refill", instructions: (1e5 + $extra)}],
        samples: [{fork: 0, pause_ns: null, instructions: (1e6 + $extra)}]};
    def build($n): {commit: "c\($n)", compiler: "cc"};
    def run(cases): {format: 1, complete: true, date: (1e9 + 3600 * $n | todate), build: build($n),
        host: {cpu_model: "one"}, cases: [cases]};
    def plain(level): run(timed(level; 0));
    def ab($base; ratio): run((timed(1; 0) | .side = "base"), (timed(ratio; 0) | .side = "new"
            | .samples[] |= (.pause_ns *= 1 + 0.01 * (.fork * 2 + $n | sin))))
        | .sides = {base: {build: build($base)}, new: {build: build($n)}} | .comparison = {threshold: 0.05};'

# history COMMITS FILTER: neither the files' names nor their times are in the order of the commits.
history() {
    rm -rf runs && mkdir runs
    jq -nc "[range($1) as \$n | $MADE_UP $2] | sort_by(.date | fromdate | sin)[]" |
        split -l 1 --additional-suffix .json - runs/
}

# steps EXPECTED [OPTION...]: each step as "LAST_BEFORE..FIRST_AFTER:CASES".
steps() {
    local found
    expect 0 evacbench report runs -o report "${@:2}"
    found=$(jq -r '[.steps[] | "\(.last_before)..\(.first_after):\(.cases | length)"] | join(" ")' report/trend.json)
    [ "$found" = "$1" ] || fail "the steps are '$found', not '$1': $(cat out)"
}

test_steps_are_sized_and_put_at_their_commits() {
    history 40 'plain((if $n >= 12 then 1.08 else 1 end) * (if $n >= 30 and . == "list" then 0.8 else 1 end))'
    steps "c11..c12:3 c29..c30:1"
    holds report/trend.json '.method == "PELT" and [.steps[].commit] == ["c12", "c30"]'
    holds report/trend.json '.steps[1].cases[0] | .params.shape == "list" and .verdict == "faster"
        and .low < 0.8 and 0.8 < .high and .high - .low < 0.03'
    head -1 out | grep -q '^- At c12 .* 3 cases got slower' || fail "the step is not first: $(cat out)"
    grep -m1 '<li>' report/index.html | grep -q 'At c12' || fail "the page does not open with the step"
    contains report/figures/trend-copy.gp "set label 'c30' at 31"
    steps "c29..c30:1" --threshold 15%
}

test_few_commits_show_only_a_gross_step() {
    history 4 'plain(if $n < 2 then 1 elif . == "tree" then 1.4 else 1.04 end)'
    steps "c1..c2:1"
}

test_outliers_are_no_steps_but_a_revert_is_two() {
    history 40 'plain(if $n == 0 or $n == 9 or $n == 39 then 1.3 elif $n >= 20 and $n < 24 then 1.1 else 1 end)'
    steps "c19..c20:3 c23..c24:3"
    holds report/trend.json '[.steps[].reverted_by] == ["c24", null]'
    contains out "outlier, at c0 and c9"
    contains out "The last commit, c39, stands out"
}

test_a_second_run_confirms_the_last_commit_and_a_copy_does_not() {
    history 20 'plain(if $n == 19 then 1.2 else 1 end)'
    cp "$(grep -l '"c19"' runs/*)" runs/latest.json
    steps ""
    jq '.date = "2030-01-01T00:00:00Z"' runs/latest.json >runs/again.json
    steps "c18..c19:3"
}

test_another_host_or_a_slower_machine_is_no_step() {
    history 30 'if $n >= 20 then plain(1.5) | .host.cpu_model = "other" else plain(1) end
        | if $n >= 5 and $n < 13 then .cases[].samples[] |= (.pause_ns *= 1.3 | .reference_ns *= 1.3) else . end'
    steps ""
    contains out "A step at c20 cannot be seen"
    # Each of two hosts that take turns brackets the step, and together they place it.
    history 30 'plain((1 + $n % 2) * (if $n >= 14 then 1.1 else 1 end)) | .host.cpu_model = "cpu \($n % 2)"'
    steps "c13..c14:6"
}

test_a_folder_that_has_grown_over_time() {
    history 30 'plain(if $n >= 15 and . == "tree" then 1.2 else 1 end)
        | if $n < 8 or $n > 25 then del(.cases[2]) elif $n == 15 then del(.cases[0]) else . end
        | ., (select($n == 4 or $n == 5) | plain(2) | .build.commit += "-dirty")'
    echo '{"format": 1, "cases": [' >runs/cut.json
    echo '{"name": "package"}' >runs/stray.json
    gzip runs/aa.json
    steps "c14..c16:1"
    holds report/trend.json '.commits | length == 30'
    contains out "dirty tree"
    contains err "cut.json is cut short"
    contains report/index.html "stray.json is JSON, but no evacbench result"
    refused "cut.json is cut short" report runs/cut.json runs/ab.json -o report
    mv runs job && mkdir runs && mv job runs
    steps "c14..c16:1"
}

test_a_broken_file_fails_a_folder_that_is_no_history() {
    history 2 'plain(1)'
    echo '{"format": 1, "cases": [' >runs/cut.json
    refused "cut.json is cut short" report runs -o report
}

test_ab_files_against_the_parent_or_one_base() {
    # The dates run backwards, so only the files' bases give the order.
    history 20 'select($n > 0) | ab($n - 1; if $n == 7 then 1.05 elif $n == 19 and . == "list" then 1.1 else 1 end)
        | .date = (1e9 - $n | todate)'
    steps "c6..c7:3 c18..c19:1"
    holds report/trend.json '.order == "ab"'
    history 20 'select($n > 0) | ab(0; if $n >= 7 then 1.05 else 1 end)'
    steps "c6..c7:3"
    holds report/trend.json '[.steps[0].cases[].ratio - 1.05 | fabs < 0.005] | all'
}

test_counts_name_the_function_and_need_few_commits() {
    history 4 'run(counted(if $n == 2 then 1e4 else $n end))'
    steps "c1..c2:1 c2..c3:1"
    contains out "instructions +1.00%"
    contains out "refill +9999"
    history 12 'run(counted(3e3 * $n))'
    steps ""
    contains out "add up in copy (+3.3%)"
}

test_git_orders_the_commits_and_counts_those_not_measured() {
    git init -q .
    for number in {0..7}; do
        git -c user.name=a -c user.email=a@example.com -c commit.gpgsign=false \
            commit -q --allow-empty -m "Change <$number>"
    done
    local hashes
    hashes=$(git rev-list --reverse HEAD | cut -c1-12 | jq -Rnc '[inputs]')
    history 8 'select($n != 4 and $n != 5) | run(counted(if $n >= 5 then 3e4 elif $n >= 2 then 1e4 else 0 end))
        | .date = (1e9 - $n | todate) | .build.commit = '"$hashes"'[$n]'
    expect 0 evacbench report runs -o report
    holds report/trend.json "$hashes"' as $all | .order == "git" and
        [.steps[] | .commit, .commits_in_range] == [$all[2], 1, $all[6], 3]'
    contains out "In the 3 commits"
    contains report/index.html "Change &#60;2&#62;"
}
