# shellcheck shell=bash
# Machines with several kinds of core, and topology files that cannot be read.

TINY=(copy --shape list --engine tuned --live 256K --samples 1 --forks 1)

# One performance core, CPU 2, and two efficiency cores.
HYBRID=$ROOT/tests/fixtures/hybrid.xml

test_topo_shows_the_kinds_of_core() {
    export HWLOC_XMLFILE=$HYBRID
    expect 0 evacbench topo
    contains out "performance cores: 1, with CPUs 2"
    contains out "efficiency cores: 2, with CPUs 0-1"
    contains out "workers=1 "
    expect 0 evacbench topo --cores efficiency
    contains out "workers=2 "
    grep -qE '^ +0 +0 ' out || fail "worker 0 is not on CPU 0: $(cat out)"
    expect 0 evacbench topo --cores all
    contains out "workers=3 "
    expect 0 evacbench topo --workers 2
    contains out "Workers mix kinds"
    refused "there is performance, efficiency" topo --cores efficiency:2
    refused "did you mean 'efficiency'" topo --cores eficiency
}

test_a_sweep_mixes_kinds_only_when_asked() {
    export HWLOC_XMLFILE=$HYBRID
    expect 0 evacbench run "${TINY[@]}" -o r.json
    holds r.json '[.cases[].params | .workers, has("cores")] == [1, false] and .warnings["mixed-cores"] == null'
    holds r.json '.host | .core_kinds == ["0-1", "2"] and .performance_cores == 1 and .performance_cpus == 1'

    expect 0 evacbench run "${TINY[@]}" --workers 1,2,3 --oversubscribe -o r.json
    holds r.json '[.cases[].warnings | any(. == "mixed-cores")] == [false, true, true]'
    [ "$(grep -c "also use efficiency cores" err)" = 1 ] || fail "not said once: $(cat err)"

    expect 0 evacbench run "${TINY[@]}" --workers 2 --cores efficiency,all --oversubscribe -o r.json
    holds r.json '[.cases[].params.cores] == ["efficiency", "all"] and .warnings["mixed-cores"] == null'
    refused "the 1 CPUs allowed with --cores performance" run "${TINY[@]}" --workers 2 --cores performance
}

test_a_machine_of_one_kind_has_no_efficiency_cores() {
    export HWLOC_SYNTHETIC="core:2 pu:1"
    refused "there is performance" run "${TINY[@]}" --cores efficiency
    expect 0 evacbench topo --cores performance
    contains out "workers=2 "
}

test_an_unreadable_topology_is_refused_with_its_cause() {
    sed 's/topology version="2.0"/topology version="9.1"/' "$HYBRID" >new.xml
    head -n 5 "$HYBRID" >cut.xml
    : >empty.xml
    HWLOC_XMLFILE=new.xml refused "too new: its format is version 9.1, and this build has hwloc $(pkg-config --modversion hwloc)" topo
    HWLOC_XMLFILE=cut.xml refused "is not XML as lstopo writes it" topo
    HWLOC_XMLFILE=empty.xml refused "is not XML as lstopo writes it" topo
    HWLOC_XMLFILE=absent.xml refused "No such file" topo
    HWLOC_XMLFILE=. refused "Is a directory" topo
}
