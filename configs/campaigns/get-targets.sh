#!/usr/bin/env bash
# Gets programs from Debian 12's sources, and builds each for its example campaign or the benchmark.
#
#   get-targets.sh FOLDER [PROGRAM...]
#
# Without a PROGRAM it gets gcal, grep and sed. The others are bc, diffutils, jhead, jq and m4.
# It needs no root: only apt, KLEE, its clang, kleetune, ed for bc, and automake and libtool for jq.
# DEBIAN_MIRROR and KLEETUNE overrule the defaults.
set -euo pipefail

examples=$(dirname "$(realpath "$0")")
kleetune=$(realpath "$(command -v "${KLEETUNE:-kleetune}")")
mkdir -p "${1:?name a folder for the builds}"
cd "$1"
shift
[ $# -gt 0 ] || set -- gcal grep sed

# apt keeps its lists here, so the machine's own stay as they are.
downloads=$PWD/downloads
mkdir -p "$downloads/lists/partial"
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb-src [signed-by=$keyring] ${DEBIAN_MIRROR:-http://deb.debian.org/debian} bookworm main" > "$downloads/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$downloads/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$downloads/lists" -o "Dir::Cache=$downloads" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update

for program in "$@"; do
    options=()
    case $program in
        gcal) version=4.1 ;;
        grep) version=3.8 options=(--disable-perl-regexp) ;;
        sed) version=4.9 ;;
        bc) version=1.07.1 ;;
        diffutils) version=3.8 ;;
        jhead) version=3.06.0.1 ;;
        jq) version=1.6 options=(--without-oniguruma --disable-maintainer-mode --disable-docs) ;;
        m4) version=1.4.19 ;;
        *) echo "$program is not one of gcal, grep, sed, bc, diffutils, jhead, jq and m4" >&2 && exit 2 ;;
    esac
    (
        cd "$downloads"
        "${apt[@]}" source --download-only "$program"
        rm -rf "$program-$version"
        mkdir "$program-$version"
        tar -xf "${program}_$version".orig.tar.?z -C "$program-$version" --strip-components 1
        if [ "$program" = gcal ]; then
            # Its copy of gnulib is older than glibc 2.28.
            tar -xOf gcal_*.debian.tar.xz debian/patches/glibc2.28.patch | patch -sp1 -d "gcal-$version"
        fi
    )
    "$kleetune" prepare "$downloads/$program-$version" --out "$program-$version" -- "${options[@]}" > /dev/null
    if [ -e "$examples/$program.toml" ]; then
        cp -rn "$examples/$program"[.-]* . || true
        echo "kleetune run $PWD/$program.toml"
    fi
done
