#!/bin/sh
# A tuner that always proposes search=dfs, and misbehaves as its first argument says. It logs
# what it hears to heard.jsonl.
while read -r message; do
    printf '%s\n' "$message" >> heard.jsonl
    case $1$message in
    no-failures*'"coverage":0'*) exit 1 ;;
    no-resume*'"type":"space"'*) mkdir started 2> /dev/null || exit 1 ;;
    esac
    case $message in *'"type":"ask"'*) ;; *) continue ;; esac
    id=${message#*'"id":'}
    id=${id%%,*}
    case $1 in
    crash) echo "Traceback: out of ideas" >&2; exit 1 ;;
    crash-once) [ "$id" = 3 ] && mkdir crashed 2> /dev/null && exit 1 ;;
    hang) tail -f "$PWD/heard.jsonl" > /dev/null ;;
    noise) echo "thinking..." ;;
    twice) printf '{"id": %s, "configuration": {}}\n' "$id" ;;
    esac
    printf '{"id": %s, "configuration": {"search": "dfs"}, "trial_time": 7}\n' "$id"
done
