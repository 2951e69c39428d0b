#!/usr/bin/env bash
# Counts what `dzx check` finds in games that are known to work, as a Markdown table.
#
#     tests/retail-table.sh FOLDER
#
# FOLDER holds one folder or disc image for each game. DZX names the program, if it is not on the
# PATH. The exit code is 1 if a game has an error, or more than one warning in ten layouts.
set -euo pipefail

if [[ $# -ne 1 || ! -d $1 ]]; then
    echo "usage: $0 FOLDER, which holds one folder or disc image for each game" >&2
    exit 2
fi

summary='([0-9]+) errors? and ([0-9]+) warnings? in ([0-9]+) layouts?'
leftovers='left out ([0-9]+) finding'
status=0
echo '| Game | Layouts | Errors | Warnings | Leftovers | Mostly |'
echo '|---|---|---|---|---|---|'
for game in "$1"/*; do
    output=$("${DZX:-dzx}" check "$game" --color never 2>&1 | tr -d ,) || true
    if [[ ! $output =~ $summary || $output == *'not everything could be read'* ]]; then
        echo "$game: not everything could be read" >&2
        grep -v '^\(warning\|error\)\[\|^note\|^ ' <<<"$output" >&2 || true
        status=2
        [[ $output =~ $summary ]] || continue
    fi
    errors=${BASH_REMATCH[1]} warnings=${BASH_REMATCH[2]} layouts=${BASH_REMATCH[3]}
    left=0
    [[ $output =~ $leftovers ]] && left=${BASH_REMATCH[1]}
    mostly=$(sed -nE 's/^(error|warning)\[([a-z0-9-]+)\].*/\2/p' <<<"$output" | sort | uniq -c |
        sort -rn | awk 'NR <= 3 { printf "%s%s %s", (NR > 1 ? ", " : ""), $1, $2 }')
    echo "| ${game##*/} | $layouts | $errors | $warnings | $left | $mostly |"
    if ((status == 0 && (errors > 0 || warnings * 10 > layouts))); then
        status=1
    fi
done
exit $status
