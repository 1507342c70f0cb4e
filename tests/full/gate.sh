# shellcheck shell=bash
# scripts/gate: on this repository, and on a stand-in that builds at once.

FIRST_RELEASE=58f61b0

export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.invalid}

# stand_in FOLDER: a repository of two commits. Its build is this one, with the pause that the file
# `pause` gives and the commit that git or packaging/commit does.
stand_in() {
    mkdir -p "$1"/{scripts,packaging}
    cp "$ROOT"/{.gitattributes,.gitignore} "$1"
    cp "$ROOT"/scripts/{gate,install-packages} "$1/scripts"
    # shellcheck disable=SC2016
    echo '$Format:%H$' >"$1/packaging/commit"
    printf '%s\n' "benchmark = copy" "engine = tuned" "shape = list" "workers = 1" "placement = compact" \
        "live = 256K" "region-size = 1M" "samples = 1" "budget = 5min" >"$1/gate.ini"
    cat >"$1/program" <<END
#!/usr/bin/env bash
[ "\$1" = run ] || exec "$BUILD/evacbench" "\$@"
"$BUILD/evacbench" "\$@" | jq '.build.commit = "@COMMIT@" | .cases[].samples[].pause_ns = @PAUSE@'
END
    cat >"$1/Makefile" <<'END'
COMMIT := $(if $(wildcard .git),$(shell git describe --always --dirty --abbrev=12),$(shell cut -c -12 packaging/commit))
$(BUILD)/evacbench: pause
	grep -q '^[0-9]' pause
	$(HOOK)
	mkdir -p $(@D)
	sed 's/@COMMIT@/$(COMMIT)/; s/@PAUSE@/$(shell cat pause)/' program >$@
	chmod +x $@
	echo "compiled $(COMMIT)"
END
    echo 10000000 >"$1/pause"
    git -C "$1" init -q -b main
    git -C "$1" add .
    git -C "$1" commit -qm first
    git -C "$1" commit -qm second --allow-empty
}

# gate STATUS REPOSITORY ARGUMENT...
gate() {
    expect "$1" env -u BUILD "$2/scripts/gate" "${@:3}"
}

test_the_working_tree_is_judged_and_left_as_it_is() {
    stand_in "my tree"
    local base
    base=$(git -C "my tree" rev-parse --short=12 HEAD~1)
    gate 0 "my tree" HEAD~1
    contains err "compiled $base"
    cmp out "my tree/results/gate/gate.txt"

    echo 12000000 >"my tree/pause"
    gate 1 "my tree" HEAD~1
    lacks err "compiled $base"
    contains "my tree/results/gate/gate.md" "The base is commit $base; the new build is commit"
    contains "my tree/results/gate/gate.md" "with uncommitted changes"
    holds "my tree/results/gate/gate.json" '.comparison.cases[0].ratio - 1.2 | fabs < 1e-6'
    [ "$(git -C "my tree" status --porcelain)" = " M pause" ] || fail "the tree changed"

    gate 0 "my tree" HEAD --threshold 30% --markdown "here too.md"
    contains "here too.md" "The base is commit $(git -C "my tree" rev-parse --short=12 HEAD)"
}

test_a_shallow_clone_fetches_its_base() {
    stand_in origin
    git -C origin branch release HEAD~1
    git clone -q --depth 1 "file://$PWD/origin" shallow
    gate 0 shallow release
    contains out "The base is commit $(git -C origin rev-parse --short=12 release)"
    git clone -q --depth 1 "file://$PWD/origin" another
    gate 0 another HEAD~1
}

test_a_mistake_is_no_regression() {
    stand_in tree
    gate 2 tree
    gate 2 tree mian
    contains err "'mian' names no commit"
    gate 2 tree HEAD --treshold 1%
    contains err "did you mean '--threshold'"
    lacks err "building HEAD"
    gate 0 tree HEAD
    gate 0 tree HEAD --dry-run
    contains out "copy "
    contains tree/results/gate/gate.txt "1 same"

    echo broken >tree/pause
    gate 3 tree HEAD
    contains err "the working tree does not build"
    git -C tree commit -qam broken
    echo 10000000 >tree/pause
    gate 3 tree HEAD
    contains err "HEAD ($(git -C tree rev-parse --short=12 HEAD)) does not build"
    [ ! -e tree/results/gate/gate.md ] || fail "an earlier verdict is left"
}

test_an_interrupted_gate_stops_its_build_and_can_be_run_again() {
    stand_in tree
    mkfifo started never
    HOOK="echo >'$PWD/started'; exec cat '$PWD/never'" env -u BUILD tree/scripts/gate HEAD 2>interrupted &
    local script=$! status=0
    read -r <started
    gate 3 tree HEAD
    contains err "another gate is running"
    kill "$script"
    wait "$script" || status=$?
    ((status == 130)) || fail "it exited $status: $(cat interrupted)"
    gate 0 tree HEAD
}

# Chance may make a time look slower, so only the counts are asserted.
test_this_repository_against_its_last_commit_and_its_first_release() {
    git -C "$ROOT" cat-file -e "$FIRST_RELEASE" || skip "needs the history"
    git clone -q "$ROOT" "a clone"
    cd "a clone" || exit
    env -u BUILD scripts/gate HEAD~1 >../out || (($? == 1))
    holds results/gate/gate.json '.comparison.cases | all(.verdict != "missing") and any(.params.instrument)
        and all(select(.params.instrument) | .verdict == "same" or .verdict == "faster")'
    contains results/gate/gate.md "commit $(git rev-parse --short=12 HEAD~1); the new build is commit $(git rev-parse --short=12 HEAD)."

    env -u BUILD scripts/gate "$FIRST_RELEASE" --budget 20s >../out || (($? == 1))
    holds results/gate/gate.json '.comparison.cases | any(.verdict != "missing")
        and all(select(.params.instrument) | .verdict == "missing")'
    contains results/gate/gate.md "the base build refused it"
}
