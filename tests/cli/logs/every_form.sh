# shellcheck shell=bash
# Each log among the fixtures, in each form and each pair of kinds, gives the pauses of the clean log
# or a warning that the clean log lacks. SEED=n picks other cuts and pairs; PAIRS=all tries every pair.

# shellcheck source=tests/support/log_forms.sh
source "$ROOT/tests/support/log_forms.sh"

list_forms() {
    local i j first second firsts seconds
    for i in "${!FORM_KINDS[@]}"; do
        read -ra firsts <<<"${FORM_KINDS[i]}"
        printf '%s\n' "${firsts[@]}"
        for ((j = i + 1; j < ${#FORM_KINDS[@]}; j++)); do
            read -ra seconds <<<"${FORM_KINDS[j]}"
            if [ "${PAIRS:-}" = all ]; then
                for first in "${firsts[@]}"; do
                    for second in "${seconds[@]}"; do echo "$first $second"; done
                done
            else
                echo "${firsts[(SEED + j) % ${#firsts[@]}]} ${seconds[(SEED + i) % ${#seconds[@]}]}"
            fi
        done
    done
}

form_none() { cat; }

# Writes NAME.json, with what was said on standard error in NAME.err.
replay_as() {
    evacbench replay gc.log -o "$1.json" >/dev/null 2>"$1.err" || fail "$1, seed $SEED: $(cat "$1.err")"
}

# The start of each warning, up to what it quotes from the log.
warnings_of() {
    sed -E 's/(first|line [0-9]).*//' "$1.err" | sort -u
}

test_every_form_gives_the_clean_result_or_a_warning() {
    local log name first second tried=0 warned=() misread=()
    SEED=${SEED:-1}
    for log in "$FIXTURES"/*.log "$FIXTURES"/balanced.xml; do
        mkdir "${log##*/}" && cd "${log##*/}" || return
        cp "$log" gc.log
        replay_as clean
        while read -r first second; do
            "form_$first" <"$log" | "form_${second:-none}" >gc.log
            replay_as "$first+${second:-none}"
            tried=$((tried + 1))
        done < <(list_forms)
        jq -r --slurpfile clean clean.json '
            def runs: [.cases[] | [.params.region_size, .samples]];
            (input_filename | ltrimstr("./") | rtrimstr(".json")) as $name
            | ($clean[0] | runs | if $name | contains("two_jvms") then . + . else . end) as $right
            | select((runs | sort) != ($right | sort)) | $name' ./*+*.json >different
        while read -r name; do
            if [ -n "$(comm -13 <(warnings_of clean) <(warnings_of "$name"))" ]; then
                warned+=("${log##*/}:$SEED:$name")
            else
                misread+=("${log##*/}:$SEED:$name")
            fi
        done <different
        cd .. || return
        SEED=$((SEED + 1))
    done
    echo "$tried tried; only a warning for: ${warned[*]}"
    ((${#misread[@]} == 0)) || fail "misread in silence (log:seed:forms): ${misread[*]}"
    ((${#warned[@]} * 10 <= tried)) || fail "over a tenth gave only a warning"
}
