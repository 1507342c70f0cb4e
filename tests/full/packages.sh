# shellcheck shell=bash
# Unpacks Debian packages of any architecture into a folder. apt takes its configured sources but
# keeps its state in that folder, so this needs no root and installs nothing.

# private_apt FOLDER ARCHITECTURE: sets the array `apt` to the options for it, and fetches the lists.
private_apt() {
    local state=$1/apt
    rm -rf "$1"
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    cat >"$state/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "$2";
APT::Architectures { "$2"; };
APT::Sandbox::User "$(id -un)";
Dir::State "$state";
Dir::State::status "$state/status";
Dir::Cache "$state";
END
    apt=(-qq -c "$state/apt.conf")
    # One source that is down need not matter: a package that is missing fails the download.
    apt-get "${apt[@]}" update || true
}

# The marker goes last, so that an interrupted download is not taken for a whole one.
unpack_downloads() {
    local archive
    for archive in "$1"/apt/archives/*.deb; do
        dpkg-deb -x "$archive" "$1"
    done
    rm -rf "$1/apt"
    echo "$2" >"$1/unpacked"
}

is_unpacked() {
    [ -e "$1/unpacked" ] && [ "$(cat "$1/unpacked")" = "$2" ]
}

# unpack_kernel FOLDER ARCHITECTURE METAPACKAGE: the image that it stands for, and nothing else.
unpack_kernel() {
    local apt image
    ! is_unpacked "$1" "$3" || return 0
    private_apt "$1" "$2"
    image=$(apt-cache -c "${apt[-1]}" depends "$3" | awk '/Depends: linux-image-/ { print $2 }')
    (cd "$1/apt/archives" && apt-get "${apt[@]}" download "${image:-$3}")
    unpack_downloads "$1" "$3"
}

# unpack_sysroot FOLDER ARCHITECTURE PACKAGE...: those, and all that they depend on.
unpack_sysroot() {
    local apt link
    ! is_unpacked "$1" "${*:3}" || return 0
    private_apt "$1" "$2"
    apt-get "${apt[@]}" install --download-only --no-install-recommends "${@:3}"
    unpack_downloads "$1" "${*:3}"
    # An absolute link would lead out of the folder.
    find "$1" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done
    # Releases with a merged /usr leave this link to the installer.
    [ -e "$1/lib" ] || ln -s usr/lib "$1/lib"
}

# unpack_programs FOLDER PACKAGE...: those, for this machine, and what they need that it lacks.
unpack_programs() {
    local apt
    ! is_unpacked "$1" "${*:2}" || return 0
    private_apt "$1" "$(dpkg --print-architecture)"
    cp /var/lib/dpkg/status "$1/apt/status"
    apt-get "${apt[@]}" install --download-only --reinstall --no-install-recommends "${@:2}"
    unpack_downloads "$1" "${*:2}"
}
