# shellcheck shell=bash
# Two card tables, the shared young card set, and the phase log of each release.

CARD_PAUSE=(pause --live 2M --old-size 8M --weak-refs 64 --engine g1 --workers 2 --oversubscribe
    --samples 1 --forks 1)

test_every_card_scheme_scans_the_same_cards() {
    expect 0 evacbench run "${CARD_PAUSE[@]}" --card-density 0.125 --card-tables one,two \
        --young-card-set per-region,shared --refined 0,0.5,1 -o r.json
    holds r.json '(.cases | length) == 9 and all(.cases[]; .verified and .samples[0].scanned_cards == 2048)'
    holds r.json '[.cases[] | select(.params.card_tables == "two") | .samples[0] |
        [.pending_cards, .refinement_sweep_ns != null, .redirty_cards_ns]] ==
        [[2048, false, null], [1024, true, null], [0, false, null]]'
    expect 2 evacbench run "${CARD_PAUSE[@]}" --card-tables two --redirty serial
    expect 2 evacbench run "${CARD_PAUSE[@]}" --card-tables two --young-card-set shared
}

test_each_release_logs_its_own_rows_and_replay_reads_them_back() {
    local counts='[.cases[].samples[] | [.kind, .evacuation_failed, .copied_bytes, .used_bytes,
        .lab_waste_bytes, .scanned_cards, .optional_scanned_cards, .logged_cards, .redirtied_cards,
        .pending_cards, .marked_pending_cards, .marked_to_young_cards, .termination_attempts,
        .optional_termination_attempts, .clear_card_table_ns != null, .refinement_sweep_ns != null,
        .remove_self_forwards_ns != null]]'
    for jdk in 14 17 21 25 26 27; do
        evacbench run "${CARD_PAUSE[@]}" --jdk $jdk --old-regions 1 --optional-regions 2 \
            --fail-rate auto,0.01 --log phases -o run.json >$jdk.log 2>err
        expect 0 evacbench replay $jdk.log -o replayed.json
        [ "$(jq -c "$counts" run.json)" = "$(jq -c "$counts" replayed.json)" ] || fail "$jdk.log differs"
    done
    rows_are_in() { [ "$(grep -lF -- "$1" ./??.log | tr -dc '0-9')" = "$2" ] || fail "'$1' is misplaced"; }
    rows_are_in ")     Redirty Cards: " 14
    rows_are_in ")       Redirty Logged Cards (ms):" 172125
    rows_are_in ")     NMethod List Cleanup: " 21252627
    rows_are_in ")         Remove Self Forwards (ms):" 21252627
    rows_are_in "(Evacuation Failure: Allocation)" 252627
    rows_are_in ")     Merge Refinement Table: " 2627
    rows_are_in ")       Clear Pending Cards (ms):" 2627
    rows_are_in " skipped" ""
}
