# shellcheck shell=bash
# Nothing that evacbench inherits from its parent may turn a failure into a pass.

CONDITIONS=(ignoring_sigchld ignoring_all_signals blocking_all_signals without_stdin without_stdout
    without_stderr without_any_stream with_a_finished_child)

# Each of these runs its arguments as a command, under one condition.
ignoring_sigchld() { env --ignore-signal=CHLD "$@"; }
ignoring_all_signals() { env --ignore-signal "$@"; }
blocking_all_signals() { env --block-signal "$@"; }
without_stdin() { "$@" <&-; }
without_stdout() { "$@" >&-; }
without_stderr() { "$@" 2>&-; }
without_any_stream() { "$@" <&- >&- 2>&-; }
with_a_finished_child() { bash -c 'true & exec "$@"' - "$@"; }

GOOD=(copy --engine g1 --shape tree --live 64K --workers 1 --region-size 1M --pages small)
ON_FAKE_JAVA=(jvm --runtime hotspot --collector g1 --references wide --shape tree --workers 1 --live 4M
    --java ./java)

fake_java() {
    printf '#!/bin/sh\n%s\n' "$1" >java
    chmod +x java
}

# fails_under CONDITION CAUSE ARGUMENT...: run and ab exit 3, name the cause, and record no pass.
fails_under() {
    local condition=$1 cause=$2 command
    shift 2
    for command in "run --forks 1" "ab evacbench evacbench"; do
        # shellcheck disable=SC2086
        expect 3 "$condition" evacbench $command "$@" -o r.json
        [[ $condition = without_stderr || $condition = without_any_stream ]] || contains err "$cause"
        lacks out "No regression"
        [ ! -e r.json ] || holds r.json '.cases == []'
    done
}

test_a_failed_verification_fails_under_every_condition() {
    fake_java true
    for condition in "${CONDITIONS[@]}"; do
        fails_under "$condition" "verification failed" "${ON_FAKE_JAVA[@]}"
    done
}

test_a_trial_that_aborts_fails_under_every_condition() {
    ulimit -c 0
    # shellcheck disable=SC2016
    fake_java 'kill -ABRT $PPID'
    for condition in "${CONDITIONS[@]}"; do
        fails_under "$condition" "ended on a signal: Abort" "${ON_FAKE_JAVA[@]}"
    done
}

test_a_trial_sees_its_own_child_fail_under_every_condition() {
    fake_java 'exit 7'
    for condition in "${CONDITIONS[@]}"; do
        fails_under "$condition" "exited with status 7" "${ON_FAKE_JAVA[@]}"
    done
}

test_a_sound_trial_is_recorded_under_every_condition() {
    local status
    for condition in "${CONDITIONS[@]}"; do
        status=0
        [[ $condition != without_stdout && $condition != without_any_stream ]] || status=3 # the table is lost
        expect $status "$condition" evacbench run "${GOOD[@]}" --samples 1 --forks 2 -o "$condition.json"
        holds "$condition.json" '.complete and (.cases | map(.verified, (.samples | length))) == [true, 2]'
    done
}

with_small_files() (ulimit -f 4 && exec "$@")

test_a_reply_that_a_file_size_limit_cuts_short_is_a_failure() {
    fails_under with_small_files "status 3" "${GOOD[@]}" --samples 20
}
