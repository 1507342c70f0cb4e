# shellcheck shell=bash
# Completion for evacbench. It asks the program, so it never falls behind it.

_evacbench() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices='' listed=''
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | awk '/^  [a-z]+  / { print $1 }')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | grep -oE '^  (-., )?--[a-z-]+' | grep -oE -- '--.*')
    else
        # After a flag that takes no value comes an operand.
        [[ $("$program" "$command" --help 2>/dev/null | sed '/^Parameters/,$d') != *"  $previous  "* ]] || previous=''
        case $command/$previous in
        export/--format) choices="csv markdown gbench gbench-median" ;;
        report/--format | reproduce/--format) choices="svg png pdf" ;;
        */--format) choices="text markdown json" ;;
        */--jdk) choices=$("$program" list | grep -e '^  --jdk ' | grep -oE '[0-9]+' | sort -u) ;;
        */--preset) choices="quick full" ;;
        */--log) choices='phases decisions' ;;
        */-o | */--output) ;;
        */--*) choices=$("$program" list | awk -v option="$previous" '
            /^ ? ?[^ ]/ { inside = $1 == option; next } inside && /^      [^ ]/ { print $1 }') ;;
        reproduce/*) choices=$("$program" list | awk '/^[A-Z]/ { inside = /^Experiments/; next } inside && /^  [^ ]/ { print $1 }') ;;
        run/* | ab/*)
            if [[ $command == run ]] || ((COMP_CWORD > 3)); then
                choices=$("$program" list | awk -F '[ :]+' '/^  [a-z-]+: / && $2 != "replay" { print $2 }')
            fi
            ;;
        esac
    fi
    [[ $word != *,* ]] || listed=${word%,*}, # only the last item of a list
    mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word##*,}")
}

complete -o default -F _evacbench evacbench
