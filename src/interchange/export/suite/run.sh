#!/bin/sh
# Runs this suite's tests on a build of the target. README.txt says more.
set -eu

usage() {
  cat <<'END'
Usage: run.sh [--show-output] [--sandbox KIND] BINARY [TEST...]

Runs every test, or the named ones from tests/, on BINARY. If that was built with --coverage,
the tests' counters then replace those in the build, or under GCOV_PREFIX if you set it.

  --show-output   Print what the target prints.
  --sandbox KIND  auto, bubblewrap, landlock or none. The default, auto, takes the first of the two
                  that works. With none, generated inputs can delete your files.
END
}

fail() {
  printf 'run.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

sandbox=auto output=hide
while [ $# -gt 0 ]; do
  case $1 in
    --show-output) output=show ;;
    --sandbox) [ $# -gt 1 ] && shift; sandbox=$1 ;;
    --sandbox=*) sandbox=${1#*=} ;;
    -h | --help) usage; exit ;;
    -*) fail "there is no option $1; see --help" 2 ;;
    *) break ;;
  esac
  shift
done
case $sandbox in
  auto | bubblewrap | landlock | none) ;;
  *) fail "--sandbox takes auto, bubblewrap, landlock or none" 2 ;;
esac
[ $# -gt 0 ] || { usage >&2; exit 2; }
[ -f "$1" ] && [ -x "$1" ] || fail "$1 is not an executable file" 2
binary=$(realpath -- "$1")
suite=$(dirname -- "$(realpath -- "$0")")
shift
if [ $# -eq 0 ]; then
  set -- "$suite"/tests/*/
fi
for test do
  test=${test%/}
  [ -f "$suite/tests/${test##*/}/test.txt" ] || fail "$suite/tests has no test ${test##*/}" 2
done

remove() {
  [ ! -e "$1" ] || { chmod -R u+rwX "$1" && rm -rf "$1"; }
}

# A space or a colon in the path would split LD_PRELOAD.
case ${TMPDIR:-} in
  *[\ :]*) scratch=$(mktemp -d -p /tmp) ;;
  *) scratch=$(mktemp -d) ;;
esac
trap 'remove "$scratch"' EXIT
trap 'exit 130' HUP INT PIPE TERM
scratch=$(realpath -- "$scratch")
# The counters of all tests add up here. A test that walks the file system cannot list the way.
mkdir -m 300 "$scratch/private"
counters=$(mktemp -d "$scratch/private/XXXXXXXXXX")

build() {
  ${CC:-cc} -std=gnu11 -O1 "$@" || fail "cannot compile $suite/runner; set CC to a C compiler"
}
build -o "$scratch/runner" "$suite/runner/runner.c"
build -shared -fPIC -nostdlib -fno-stack-protector -o "$scratch/fixtures.so" "$suite"/runner/fixtures/*.c

# The sandbox has empty folders of its own for /tmp and /dev/shm, and must get these back.
needed=$({
  printf '%s\n' "$binary" "$suite" "$scratch"
  printf '%s\n' "${LD_LIBRARY_PATH:-}" | tr : '\n'
  sed -n -E 's/^(libraries "|variable "LD_[A-Z_]*=)(.*)"$/\2/p' "$suite/target.txt" | tr : '\n'
  ldd "$binary" 2>/dev/null | LC_ALL=C sed -n 's|.* => \(/.*\) (0x.*|\1|p'
} | LC_ALL=C sed -n -E 's,^((/tmp|/dev/shm)/[^/]+).*,\1,p' | sort -u)

# Runs a command with a read-only view of the machine, without its network and its processes.
confined() {
  set -- --bind "$counters" "$counters" --remount-ro /dev --chdir / -- "$@"
  while IFS= read -r folder; do
    [ ! -e "$folder" ] || set -- --ro-bind "$folder" "$folder" "$@"
  done <<END
$needed
END
  bwrap --unshare-all --as-pid-1 --new-session --die-with-parent --cap-drop ALL \
    --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /dev/shm "$@"
}

if [ $sandbox = auto ]; then
  if confined true 2>/dev/null; then sandbox=bubblewrap; else sandbox=landlock; fi
fi
case $sandbox in
  bubblewrap) confined true ;;
  landlock) "$scratch/runner" --try-landlock ;;
esac || fail "no test was run, because no sandbox starts. One needs bubblewrap (bwrap) and user
namespaces, or Landlock. In a container or a machine that you can throw away, pass --sandbox none."
if [ $sandbox = landlock ]; then
  echo "run.sh: under Landlock, a target that sends signals, or sets a file's mode, owner or times,
may cover other branches than in the campaign. With bubblewrap (bwrap) it does not." >&2
fi

run_test() {
  set -- "$scratch/runner" "$suite" "$1" "$binary" "$scratch/fixtures.so" "$counters" $output
  if [ $sandbox = bubblewrap ]; then
    confined "$@" /dev/shm/work $sandbox
  else
    remove "$scratch/work" && "$@" "$scratch/work" $sandbox
  fi
}

signalled=0 stopped=0
for test do
  test=${test%/}
  status=0
  run_test "${test##*/}" </dev/null || status=$?
  case $status in
    0) ;;
    10) signalled=$((signalled + 1)) ;;
    11) stopped=$((stopped + 1)) ;;
    *) fail "test ${test##*/} could not be run, so no counters were written" ;;
  esac
done
echo "Ran $# tests: $signalled ended by a signal, and $stopped were stopped at a limit."

# Each file goes where the target would have put it by itself.
(cd "$counters" && find . -type f -name '*.gcda') >"$scratch/written"
written=0
while IFS= read -r file; do
  path=${file#.} strip=${GCOV_PREFIX_STRIP:-0}
  while [ "$strip" -gt 0 ] && [ -n "${path%/*}" ]; do
    path=/${path#/*/} strip=$((strip - 1))
  done
  if [ -n "${GCOV_PREFIX:-}" ]; then
    path=$GCOV_PREFIX$path
  elif [ "${GCOV_PREFIX_STRIP:-0}" -gt 0 ]; then
    path=.$path
  fi
  mkdir -p -- "${path%/*}/" && cat "$counters/$file" >"$path" ||
    fail "cannot write the counters; set GCOV_PREFIX to a folder for them"
  written=$((written + 1))
done <"$scratch/written"
if [ $written -gt 0 ]; then
  printf 'Wrote the counters (%s in all), such as %s\n' $written "$path"
else
  echo "No test wrote coverage counters. For those, build the target with --coverage."
fi
