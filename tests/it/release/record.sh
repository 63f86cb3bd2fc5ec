#!/usr/bin/env bash
# Has a released kleetune write a data directory and answer questions about it.
#
#   record.sh KLEETUNE FOLDER
#
# FOLDER has sample.c and questions.txt, and gets the rest. It needs cc, sqlite3 and jq.
set -euo pipefail

kleetune=$(realpath "$1")
out=$(realpath "$2")
stand_in=$(dirname "$(realpath "$0")")/../support/stand_in.c
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"

cp "$out/sample.c" .
cc "$stand_in" -o klee
cc -g -O0 --coverage -c sample.c
cc --coverage sample.o -o sample
./klee --stand-in-bitcode=11.0.0 > sample.bc

k() { "$kleetune" --data-dir data "$@"; }
run() { k run "$1.toml" --listen 127.0.0.1:0 --workers 2; }
campaign() {
    cat > "$1.toml" << EOF
name = "$1"
target = { bitcode = "sample.bc", binary = "sample" }
engine = { klee = ["$project/klee", "--stand-in-wait=$project/gate", "--stand-in=${3:-bug}"], sandbox = "none" }
$2
EOF
}
until_status() { until k --json status "$1" | jq -e "$2" > /dev/null; do sleep 0.1; done; }

touch gate
campaign done 'budget = { trials_per_iteration = 2, iterations = 1 }'
campaign total-time 'budget.total_time = "1ms"'
campaign cpu-time 'budget.cpu_time = "1ms"'
campaign plateau 'budget.plateau = "1ms"'
campaign schedule 'schedule.stop = 2020-01-01T00:00:00Z'
for name in done total-time cpu-time plateau schedule; do run $name; done

k export done --format symetra --out symetra
for name in imported continued; do
    k import $name --trials symetra/*.csv --parameters symetra/parameters.json \
        --coverage symetra/*.txt --branches symetra/branch*.json
done
campaign continued 'budget = { trials_per_iteration = 2, iterations = 2 }'
run continued

"$kleetune" --data-dir data serve --listen 127.0.0.1:0 --workers 2 &
daemon=$!
until [ -e data/daemon.json ]; do sleep 0.1; done
campaign failing 'budget.workers = 1' no-tests
k submit failing.toml
until_status failing '.state == "paused"'
for name in paused stopped review; do
    campaign $name 'budget = { trials_per_iteration = 1, iterations = 2 }'
    k submit $name.toml
    until_status $name '.state == "review"'
done
k pause paused
k stop stopped

# The campaign c dies in its second iteration, with one trial under way and one finished in its folder.
campaign c 'budget = { trials_per_iteration = 22, iterations = 2 }'
k submit c.toml
until_status c '.state == "review"'
k refine c remove search dfs --reason 'it adds nothing'
k refine c exclude optimize
k refine c undo
k groups c add chosen --trials 2,3,5
k groups c map > /dev/null
k budget c --trials-per-iteration 3
k next c
until_status c '.state == "finished"'
rm gate
k budget c --trials-per-iteration 8
until_status c '.running | length == 2'
k refine c remove search bfs
sleep 2
kill -STOP $daemon
pkill -KILL -f "$project/data/campaigns/c/trials/26-"
touch gate
until [ -e data/campaigns/c/trials/27-2-1/result.json ]; do sleep 0.1; done
kill -KILL $daemon
wait $daemon || true

# The tests put their own folder and build in place of these.
hash=$(sha256sum sample | cut -d ' ' -f 1)
neutral() { sed "s#$project#/PROJECT#g; s/$hash/BINARY_HASH/g"; }
sqlite3 data/kleetune.db .dump | neutral > "$out/kleetune.sql"
rm -rf "$out/campaigns"
for file in data/campaigns/c/trials/*/*.json; do
    mkdir -p "$out/$(dirname "${file#data/}")"
    neutral < "$file" > "$out/${file#data/}"
done
neutral < c.toml > "$out/c.toml"
while read -r question; do
    # shellcheck disable=SC2086 # A question is several words.
    k --json $question | jq -c .
done < "$out/questions.txt" | neutral > "$out/answers.jsonl"
