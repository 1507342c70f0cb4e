# shellcheck shell=bash
# Contrasts, and the findings of compare. The tests set the times, so none depends on the machine.

CASE=(copy --shape list --workers 1 --placement compact --live 256K --region-size 1M --samples 1)

# measure FILE FACTOR OPTION...: three forks of each case, whose pauses take FACTOR x 10 ms.
# FACTOR is a jq expression of the case's parameters, $p, and of $fork.
measure() {
    local file=$1 factor=$2
    shift 2
    evacbench run "${CASE[@]}" --forks 1 "$@" -o measured.json >/dev/null 2>&1
    jq '.cases[] |= (.params as $p | .samples = [range(3) as $fork | .samples[0]
        | with_entries(if (.key | endswith("_ns")) and .value then .value = 1000 else . end)
        | .fork = $fork | .pause_ns = (1e7 * ('"$factor"') * (1 + 0.001 * $fork) | round)
        | .object_copy_ns = .pause_ns - 5000])' measured.json >"$file"
}

test_a_contrast_gives_each_ratio_and_their_geometric_mean() {
    measure run.json 'if $p.engine == "g1" then 1 elif $p.seed == 1 then 2 else 8 end' --engine g1,tuned --seed 1,2
    expect 0 evacbench compare run.json --contrast engine --format json
    holds out '.baseline == "g1" and [.cases[] | [.params.seed, (.ratio * 1000 | round), .verdict]]
        == [[1, 2000, "slower"], [2, 8000, "slower"]]'
    holds out '.geometric_means | length == 1 and (.[0].ratio - 4 | fabs) < 1e-4'
    expect 1 evacbench compare run.json --contrast engine --strict
    head -1 out >first
    contains first "tuned is slower than g1"
    contains out "object copy"
    expect 0 evacbench compare run.json --contrast engine --baseline tuned --strict --format markdown
    contains out "| geometric mean | - | - | 0.250 |"
    expect 0 evacbench compare run.json --contrast engine --threshold 900%
    contains out "0 slower, 0 faster, 2 same"
    expect 0 evacbench compare run.json --contrast engine --metric copied_objects --strict
    contains out "2 same"

    refused "there are g1, tuned" compare run.json --contrast engine --baseline copy-forward
    refused "these vary: engine, seed" compare run.json --contrast pages
    refused "engine" compare run.json --contrast engin
    refused "needs --contrast" compare run.json run.json --baseline g1
    refused "no case has the metric" compare run.json --contrast engine --metric no_such_key
    refused "or one file and --contrast" compare run.json

    expect 0 evacbench report run.json --contrast engine -o report
    contains report/index.html "tuned is slower than g1"
    contains report/index.html "geometric mean"
    [ -s report/figures/contrast-copy.svg ] || fail "no figure"
}

# Every pair has the log ratios -0.1, 0 and 0.1, so the margin is t(2) = 4.3027 times 0.1 / sqrt(3).
test_pairs_that_share_a_rounds_noise_do_not_narrow_the_mean() {
    measure run.json 'if $p.pages == "small" then 0.1 * ($fork - 1) | exp else 1 end' \
        --engine g1 --pages huge,small --seed 1,2,3,4
    expect 0 evacbench compare run.json --contrast pages --format json
    holds out '.geometric_means[0] | .pairs == 4 and .verdict == "inconclusive"
        and ((.high | log) - 0.24841 | fabs) < 1e-4'
    holds out '.findings[0].text | contains("cannot tell")'
}

test_partners_may_differ_in_what_follows_the_parameter() {
    measure run.json 1 --engine g1,tuned --without auto,fifo --jdk 17,27
    expect 0 evacbench compare run.json --contrast jdk --format json
    holds out '(.cases | length) == 3 and all(.cases[]; .params.layout == "compact"
        and .base_params.layout == "compressed" and .params.engine == .base_params.engine
        and .params.without == .base_params.without)'
    expect 0 evacbench compare run.json --contrast without --format json
    holds out '.baseline == "auto" and [.cases[].base_params | [.engine, .jdk]] == [["tuned", 17], ["tuned", 27]]'
    expect 0 evacbench compare run.json --contrast engine --format json
    holds out '([.geometric_means[] | [.new_label, .pairs]] | sort) == [["tuned", 2], ["tuned, without=fifo", 2]]'

    measure run.json 1 --engine g1 --layout compact,compressed,wide --jdk auto,17
    expect 0 evacbench compare run.json --contrast layout --baseline wide --format json
    holds out '[.geometric_means[].pairs] == [2, 2] and all(.cases[]; .params.jdk == .base_params.jdk)'
    expect 0 evacbench compare run.json --contrast jdk --format json
    holds out '(.cases | length) == 3 and all(.cases[]; .params.layout == (.base_params.layout // "wide"))'
}

test_two_files_are_paired_across_their_one_difference_but_pass_no_gate() {
    measure huge.json 1 --engine g1 --pages huge
    measure small.json 1.5 --engine g1 --pages small
    expect 2 evacbench compare huge.json small.json
    contains out "differ in one parameter, pages"
    contains out "pages=small is slower than pages=huge: the ratio of pause_ns is 1.50"
    contains err "add --contrast pages"
    expect 2 evacbench compare small.json huge.json --format json
    holds out '[.cases[].verdict] == ["missing", "missing"] and .contrast.cases[0].verdict == "faster"'
    expect 0 evacbench compare huge.json small.json --contrast pages
    expect 0 evacbench report huge.json small.json -o report
    contains report/index.html "differ in one parameter, pages"

    jq '.cases[].params.seed = 2' small.json >two.json
    expect 2 evacbench compare huge.json two.json
    lacks out "paired"
    measure tuned.json 1 --engine tuned --jdk 17
    measure g1.json 1 --engine g1 --jdk 17
    measure later.json 1 --engine g1 --jdk 27
    expect 2 evacbench compare g1.json tuned.json
    contains out "differ in one parameter, engine"
    expect 2 evacbench compare g1.json later.json
    contains out "differ in one parameter, jdk"
    expect 2 evacbench compare tuned.json later.json
    lacks out "paired"

    jq '.cases[].samples[].reference_ns *= 1.6' small.json >busy.json
    expect 0 evacbench compare huge.json busy.json --contrast pages
    contains out "cannot tell pages=small from pages=huge"
}

test_compare_opens_with_what_changed() {
    measure base.json 1 --engine g1 --seed 1,2,3
    jq '.cases[1].samples[] |= (.pause_ns += 3e6 | .object_copy_ns += 3e6)
        | .cases[2].samples[0].pause_ns *= 2' base.json >new.json
    expect 1 evacbench compare base.json new.json
    head -1 out >first
    contains first "copy (seed=2) is slower: pause_ns is 1.30 times the base's"
    contains out "object copy"
    contains out "No change that counts in 1 case"
    contains out "Cannot tell whether 1 case changed"
    expect 0 evacbench compare base.json base.json --format markdown
    contains out "No change that counts in 3 cases"
    lacks out "is slower"
}
