# shellcheck shell=bash disable=SC2154
# Builds with a planted edit, and `ab` between them. The caller sets `copy` (a folder to work in),
# `source_file` (the one to edit), and the arrays `cases` and `options`.

copy_sources() {
    mkdir -p "$copy"
    rm -rf "${copy:?}"/{bench,core,corpus,include,packaging,scripts,runs.json}
    cp -a Makefile bench core corpus include packaging scripts "$copy"
}

# build NAME [SED_SCRIPT]: a build whose source file has had that edit.
build() {
    sed "${2:-}" "$source_file" >"$copy/$source_file"
    make -s -j"$(nproc)" -C "$copy" BUILD=build CFLAGS='-O3 -g' build/evacbench
    install -D "$copy/build/evacbench" "$copy/$1/evacbench"
}

# gate NAME: judges it against `base`, and appends the verdicts, exit status and time to runs.json.
gate() {
    local start=$SECONDS status=0
    EVACBENCH_CORPUS=$copy/corpus "$copy/base/evacbench" ab "$copy"/{base,"$1"}/evacbench \
        "${cases[@]}" "${options[@]}" --format json -o "$copy/$1.json" >"$copy/verdicts.json" 2>"$copy/log" || status=$?
    if ((status > 1)); then
        cat "$copy/log"
        exit 1
    fi
    jq -c --arg build "$1" --argjson status $status --argjson seconds $((SECONDS - start)) \
        '{$build, $status, $seconds, cases, pools}' "$copy/verdicts.json" >>"$copy/runs.json"
}
