# shellcheck shell=bash
# What happens to a GC log on its way to us. Each form is a filter, whose choices follow $SEED.

seeded_awk() {
    awk -v seed="$SEED" "BEGIN { srand(seed) } $1"
}

form_application_lines() {
    seeded_awk 'BEGIN {
        n = split("Using Serial|[main] Using SerializerFactory|Using Parallel streams|Using G1|" \
            "[main] Using G1 settings|[pool-1] GC(900) was requested|Object Copy (ms): 77.7|" \
            "   [INFO] Other: 5 ms|request took: 12ms|cache 5M->6M (mixed)|--|<b>1 < 2</b>||" \
            "\tat com.example.Main.run(Main.java:12)|{\"level\":\"info\",\"msg\":\"up\"}|" \
            "2024-05-01 10:00:00,123 WARN [ParNew] is gone|Heap region size: 16M", said, "|")
    }
    { print }
    # Before the first pause, nothing tells a bare header from that of a JVM without decorators.
    NR > 3 && rand() < 0.4 { print said[1 + int(rand() * n)] }'
}

form_unfinished_application_lines() {
    seeded_awk '{ print (NR > 3 && rand() < 0.1 ? "working... " : "") $0 }'
}

# split_lines INTRUDER: cuts lines where a JVM's writes may end, before a comma or a space.
split_lines() {
    INTRUDER=$1 seeded_awk '{
        from = match($0, /GC\([0-9]+\) +[^:]*:|Pause Young|\[GC pause|\[[A-Z][^:]*:|<[a-z-]+/)
        from += RLENGTH
        cut = from + int(rand() * (length($0) - from))
        if (RSTART && rand() < 0.3 && match(substr($0, cut), /, |[^,] /)) {
            cut += RSTART - 1 + (substr($0, cut + RSTART - 1, 1) != ",")
            intruder = ENVIRON["INTRUDER"]
            if (intruder == "thread")
                intruder = /GC\(/ ? "[9.000s][info ][gc,marking] GC(0) Concurrent Scan Root Regions" \
                    : /</ ? "JVMDUMP039I Processing" : "9.000: [GC concurrent-string-deduplication, 9K->1K(8K), avg 88.9%, 0.0020000 secs]"
            print substr($0, 1, cut - 1) intruder
            $0 = substr($0, cut)
        }
        print
    }'
}

form_split() { split_lines ""; }
form_split_by_a_thread() { split_lines thread; }
form_split_by_the_application() { split_lines "Served /index.html"; }

form_unindented() { sed -E 's/^[ \t]+//; s/ +/ /g'; }
form_tabs() { sed -E 's/  +/\t/g'; }
form_indented() { sed 's/^/    /'; }

# Two JVMs that log the same, each at its own pace.
form_two_jvms() {
    seeded_awk '{ lines[NR] = $0 }
    END {
        while (a < NR || b < NR)
            if (b == NR || (a < NR && rand() < 0.5))
                print "web-1  | " lines[++a]
            else
                print "web-2  | " lines[++b]
    }'
}

form_kubectl() { awk '{ printf "2025-03-09T08:00:00.%09dZ %s\n", NR, $0 }'; }
form_kubectl_pod() { sed 's|^|[pod/web-5d9c7b-x2x/app] |'; }
form_cri() { awk '{ printf "2025-03-09T08:00:00.%09dZ stdout F %s\n", NR, $0 }'; }
form_compose() { sed 's/^/shop-1  | /'; }
form_journald() { sed 's/^/Mar 09 08:00:00 node-a java[4107]: /'; }

form_docker() {
    sed -E 's/["\\]/\\&/g; s/\t/\\t/g; s/</\\u003c/g; s/>/\\u003e/g
        s/.*/{"log":"&\\n","stream":"stdout","time":"2025-03-09T08:00:00.000000001Z"}/'
}

form_gzip() { gzip -c; }
form_zstd() { zstd -qc; }
form_tar() { mkdir -p member && cat >member/gc.log && tar -cf - member; }
form_tar_gzip() { form_tar | gzip -c; }

# The kinds in the order in which they befall a log, and the forms of each.
# shellcheck disable=SC2034
FORM_KINDS=(
    "split split_by_a_thread split_by_the_application"
    "application_lines unfinished_application_lines"
    "unindented tabs indented"
    "two_jvms"
    "kubectl kubectl_pod cri compose journald"
    "docker"
    "gzip zstd tar tar_gzip"
)
