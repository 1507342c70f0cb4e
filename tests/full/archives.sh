# shellcheck shell=bash
# Compressed files and archives. bsdtar makes those for which no usual tool is installed.

LOG=$FIXTURES/g1.log

# compress FILTER: from standard input to standard output.
compress() {
    cat >content
    bsdtar -cf packed --format raw "--$1" content
    cat packed
    rm content packed
}

# gives_the_log FILE: as a file and from a pipe, it has the one case of the plain log.
gives_the_log() {
    [ -e plain.json ] || evacbench replay "$LOG" -o plain.json >/dev/null
    expect 0 evacbench replay "$1" -o file.json
    expect 0 evacbench replay - -o pipe.json < <(cat "$1")
    jq -se 'map([.cases[].samples]) | unique | length == 1' plain.json file.json pipe.json >/dev/null ||
        fail "$1 reads differently"
}

# Its cuts are within pauses, and neither names nor numbers give the order.
rotate_the_log() {
    split -n l/3 "$LOG"
    mv xaa gc.log.1
    mv xab gc.log.0
    gzip gc.log.0
    mv xac gc.log
}

test_every_compression_gives_the_plain_log() {
    for filter in gzip bzip2 xz zstd lz4; do
        { head -n 30 "$LOG" | compress $filter && tail -n +31 "$LOG" | compress $filter; } >"in-two-$filter"
        PATH=$BUILD evacbench replay "in-two-$filter" >/dev/null || fail "$filter needs a program"
        gives_the_log "in-two-$filter"
    done
}

test_an_archive_of_a_rotated_set_is_one_case() {
    rotate_the_log
    for archive in set.{zip,7z,tar,tar.gz,tar.xz,tar.zst}; do
        bsdtar -acf "$archive" gc.log gc.log.0.gz gc.log.1
        gives_the_log "$archive"
    done
    bsdtar -acf ticket.zip set.7z
    gives_the_log ticket.zip

    bsdtar -acf gc.log.1.zip gc.log.1
    expect 0 evacbench replay gc.log gc.log.0.gz gc.log.1.zip -o r.json
    holds r.json '[.cases[].samples | length] == [8]'
}

test_names_beyond_ascii_keep_a_set_together() {
    mkdir größe
    (cd größe && rotate_the_log)
    for archive in set.{zip,7z,tar}; do
        LC_ALL=C.UTF-8 bsdtar -acf "$archive" größe
        LC_ALL=C gives_the_log "$archive"
        holds file.json ".cases[0].params.log == \"$archive:größe/gc.log\""
    done
}

test_a_large_log_passes_in_little_memory() {
    { seq -f 'the application has served request %.0f of this day, and all is well' 4500000 &&
        cat "$LOG"; } >gc.log
    bsdtar -acf large.tar.zst gc.log
    rm gc.log
    (ulimit -v $((200 << 10)) -f 1024 && gives_the_log large.tar.zst)
}

test_the_public_archive_gives_its_values() {
    [ -d "$SHARED" ] || skip "no real logs at $SHARED"
    expect 0 evacbench replay "$SHARED/awkward/archive.zip" -o r.json
    holds r.json '[.cases[].samples | length, (map(.pause_ns), map(.copied_bytes) | add)] == [4, 70572000, 49601600]'
}

test_each_log_in_an_archive_is_a_case_and_the_rest_is_named() {
    mkdir a b __MACOSX
    cp "$LOG" a/gc.log
    head -n 40 "$LOG" >b/gc.log
    cp "$LOG" __MACOSX/._gc.log
    ln -s a/gc.log latest
    echo "Our logs" >README
    sed 's/Using G1/Using Parallel/' "$LOG" >parallel.log
    for archive in logs.zip logs.tgz; do
        bsdtar -acf $archive README a b __MACOSX latest parallel.log
        expect 0 evacbench replay $archive -o r.json
        holds r.json "[.cases[] | .params.log, (.samples | length)] == [\"$archive:a/gc.log\", 8, \"$archive:b/gc.log\", 3]"
        contains err "passed over in $archive: a/, b/, __MACOSX/, __MACOSX/._gc.log, latest, README"
        contains err "$archive:parallel.log is a log of the Parallel collector"
    done
    bsdtar -cf twice.tar a/gc.log a/gc.log
    expect 0 evacbench replay twice.tar -o r.json
    holds r.json '[.cases[].samples | length] == [8, 8]'
    bsdtar -acf none.zip README latest __MACOSX
    refused "none.zip:README has no G1 evacuation pause" replay none.zip
}

test_dumps_and_results_are_found_in_an_archive() {
    "$ROOT/tests/tools/small-dump" >app.hprof
    echo "Our files" >README
    cp "$FIXTURES/format-1/copy.json.gz" .
    bsdtar -acf all.tar.xz README copy.json.gz app.hprof
    expect 0 evacbench run copy --heap-dump - --dry-run < <(cat all.tar.xz)
    contains err "passed over in -: README, copy.json.gz"
    expect 0 evacbench export all.tar.xz --format csv
    [ "$(wc -l <out)" = "$(evacbench export copy.json.gz --format csv | wc -l)" ] || fail "rows differ"
    cp app.hprof later.hprof
    bsdtar -acf two.zip app.hprof later.hprof
    refused "more than one heap dump: app.hprof and later.hprof" run copy --heap-dump two.zip
    refused "holds no result file" export two.zip --format csv
}

test_a_cut_damaged_or_encrypted_archive_is_refused() {
    cp "$LOG" gc.log
    for archive in log.{zip,7z,tar,tar.gz,tar.bz2,tar.xz,tar.zst,tar.lz4}; do
        bsdtar -acf "$archive" gc.log
        head -c $(($(wc -c <"$archive") / 2)) "$archive" >"cut-$archive"
        refused "cut short" replay "cut-$archive"
    done
    bsdtar -cf two.tar gc.log log.zip
    head -c $((512 + ($(wc -c <gc.log) + 511) / 512 * 512)) two.tar >first-of-two.tar
    refused "cut short" replay first-of-two.tar
    # These still unpack, but not to what their checksums were taken of.
    bsdtar -cf stored.zip --format zip --options compression=store gc.log
    bsdtar -cf stored.gz --format raw --gzip --options compression-level=0 gc.log
    for file in stored.zip stored.gz; do
        LC_ALL=C sed -i 's/9\.250ms/1.250ms/' $file
        refused "damaged" replay $file
    done
    bsdtar -cf secret.zip --format zip --options encryption=zipcrypt --passphrase word gc.log
    refused "gc.log is encrypted" replay secret.zip
}

test_an_archive_past_a_limit_is_refused_with_the_number() {
    head -c 16M <(yes '') | compress zstd >16M.zst
    for _ in {1..20}; do cat 16M.zst; done >lines.zst
    refused "limit of 256 MiB and 200 times its size" replay lines.zst

    head -c 16M /dev/zero | tr '\0' x | compress zstd >16M.zst
    refused "line past the limit of 64 MiB" replay <(cat 16M.zst{,,,,})

    cp "$LOG" 0.tar
    for depth in {1..7}; do bsdtar -cf "$depth.tar" $((depth - 1)).tar; done
    expect 0 evacbench replay 6.tar
    refused "limit of 6 levels" replay 7.tar

    : >empty
    head -n 10001 <(yes empty) | bsdtar -czf many.tgz -T -
    refused "limit of 10000 members" replay many.tgz
}
