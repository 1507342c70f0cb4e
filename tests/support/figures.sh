# shellcheck shell=bash

# librsvg_draws REPORT: each of its figures converts, without a complaint.
librsvg_draws() {
    local figure
    for figure in "$1"/figures/*.svg; do
        if ! rsvg-convert --zoom 0.25 "$figure" >drawn.png 2>complaints || [ -s complaints ]; then
            fail "librsvg cannot draw $figure: $(cat complaints)"
        fi
    done
}
