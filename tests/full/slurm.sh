# shellcheck shell=bash
# Run by tests/full/slurm, whose nodes are `first`, `second` and, with another kernel, `unlike`.

# Six cases: a shard of three has one shape under both engines.
STUDY=(copy --shape "list,tree,graph" --engine "g1,tuned" --workers 1 --live 256K --region-size 1M
    --samples 1)
FORKS=50

# await COMMAND...: until it succeeds.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never true: $*"$'\n'"$(squeue; sinfo; tail ./*.out)"
        sleep 0.05
    done
}

nodes_are_idle() {
    [ "$(sinfo -h -p mixed -o %t 2>&1)" = idle ]
}

# queue_is STATES: those of the jobs that have not ended.
queue_is() {
    [ "$(squeue -h -o %t)" = "$1" ]
}

# submit SBATCH_OPTION...: sets `job`.
submit() {
    scancel --user "$(id -un)"
    await nodes_are_idle
    job=$(sbatch --parsable "$@" "$ROOT/scripts/slurm-study" "the study" "${STUDY[@]}" --forks $FORKS)
}

await_success() {
    await queue_is ""
    [ "$(squeue -h -t all -j "$job" -o %T | sort -u)" = COMPLETED ] || fail "a job failed: $(tail ./*.out)"
}

# Stops the second task in the middle of its shard, so that it cannot finish before it is killed,
# and lets the others finish. Sets `task`, `log` and `pid`.
catch_second_task() {
    task=${job}_2 log=slurm-${job}_2.out
    await grep -qsF "[11/$((2 * FORKS))]" "$log"
    pid=$(pgrep -f '^[^ ]*evacbench run .* --shard 2/3') || fail "the task ended too soon: $(cat "$log")"
    kill -STOP "$pid"
    await queue_is R
}

# run_again_on NODE: releases the held task there, and waits for it.
run_again_on() {
    scontrol update JobId="$task" ReqNodeList="$1"
    scontrol release "$task"
    await_success
    scontrol show job "$task" >record
    contains record "Restarts=1"
    contains record "BatchHost=$1"
}

# Whether the folder reads as one result that has each fork of each case once.
is_whole() {
    local shape engine fork
    for shape in graph list tree; do
        for engine in g1 tuned; do
            for ((fork = 0; fork < FORKS; fork++)); do
                echo "$shape $engine $fork"
            done
        done
    done | sort >wanted
    evacbench export "$1" --format csv >samples.csv 2>err || fail "cannot read $1: $(cat err)"
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        { print $column["shape"], $column["engine"], $column["fork"] }' samples.csv | sort >found
    cmp -s wanted found && evacbench export "$1" --format gbench >/dev/null
}

study_is_whole() {
    is_whole "the study" || fail "the study is not whole: $(diff wanted found)"
    jq -s . "the study"/*.json >shards.json
    holds shards.json 'length == 3 and all(.[]; .complete and all(.cases[]; .verified))'
}

test_a_requeued_task_resumes_on_another_node() {
    local job task log pid node
    submit --array=1-3
    catch_second_task
    node=$(squeue -h -j "$task" -o %N)
    scontrol requeuehold "$task"
    await queue_is PD
    cp "the study/shard-2.json" before.json || fail "the task saved nothing: $(cat "$log")"
    holds before.json '(.complete | not) and ([.cases[].samples[]] | length >= 10)'
    ! is_whole "the study" || fail "the study is whole without its second task"

    run_again_on "$([ "$node" = first ] && echo second || echo first)"
    study_is_whole
    jq -s 'map([.cases[].samples[]]) | .[0] - .[1]' before.json "the study/shard-2.json" >lost.json
    holds lost.json '. == []'
    contains "$log" "interrupted"
    contains "$log" "Resuming from"
    expect 0 evacbench report "the study" -o report
    lacks report/index.html "Side by side"
}

test_a_task_that_is_killed_outright_runs_again() {
    local job task log pid
    submit --array=1-3
    catch_second_task
    kill -KILL "$pid"
    await queue_is ""
    ! is_whole "the study" || fail "the study is whole without its second task"
    scontrol requeuehold "$task"
    run_again_on first
    study_is_whole
}

test_a_task_starts_afresh_on_an_unlike_node() {
    local job task log pid
    submit --array=1-3 --partition mixed --exclude unlike
    catch_second_task
    scontrol requeuehold "$task"
    await queue_is PD
    cp "the study/shard-2.json" before.json
    scontrol update JobId="$task" ExcNodeList=
    run_again_on unlike
    study_is_whole
    contains "$log" "is from another host: kernel"
    jq -s 'map([.cases[].samples[]]) | .[0] - .[1] == .[0]' before.json "the study/shard-2.json" >apart.json
    holds apart.json .
    cmp before.json "the study/shard-2.json.before-restart-1"
}

test_each_node_runs_the_whole_study_under_its_name() {
    local job node FORKS=2
    submit --nodes=2
    await_success
    for node in first second; do
        is_whole "the study/$node.json" || fail "$node's result is not whole: $(diff wanted found)"
        holds "the study/$node.json" ".complete and .label == \"$node\""
    done
}

# A large result takes seconds to save. This stand-in for evacbench takes two.
test_a_requeued_job_has_time_to_save() {
    local job option
    cat >slow-to-save <<'END'
#!/bin/sh
trap 'sleep 2; touch saved; exit 130' TERM
touch started
while :; do sleep 0.1; done
END
    chmod +x slow-to-save
    for option in --array=1 --nodes=1; do
        rm -f started saved
        EVACBENCH=$PWD/slow-to-save submit "$option"
        await test -e started
        scontrol requeuehold "$job"
        await queue_is PD
        [ -e saved ] || fail "with $option, it was killed while it saved: $(tail ./*.out)"
    done
}
