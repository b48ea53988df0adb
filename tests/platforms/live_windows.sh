#!/bin/bash
# Runs ps, collect and monitor under Wine, against the stand-in runtime on a named pipe. Only the processes of
# $WINEPREFIX can see its pipes.
#   live_windows.sh PVANALYZE.EXE STAND_IN.EXE NATIVE_PVANALYZE WPR_STAND_IN.EXE
set -euo pipefail
: "${WINEPREFIX:?}"
program=$(realpath "$1") stand_in=$(realpath "$2") native=$(realpath "$3")
folder=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -r "$folder"' EXIT
cp "$4" "$folder/wpr.exe"
cp "$(dirname "$0")/../../testdata/synthetic-machine.etl" "$folder/saved.etl"
cd "$folder"
cp "$stand_in" stand_in.exe

windows() { wine "$program" "$@" </dev/null; }

has_three_gcs() {
  "$native" gcstats "$1" --strict | grep 'Total GCs: *3'
}

wine stand_in.exe good >said &
timeout 60 sh -c 'until grep -q running said; do sleep 0.1; done'
id=$(windows ps --format json | jq -e '.processes[] | select(.name == "Shop") | .processId')

windows collect -p "$id" --profile gc --duration 500ms -o attached.nettrace
has_three_gcs attached.nettrace
windows monitor --all --duration 2s --format jsonl | grep -c '"type":"gc"' | grep -x 3

code=0
windows collect --profile gc --exit-code -o launched.nettrace -- stand_in.exe brief 'a "quoted" word' || code=$?
[[ $code == 7 ]]
has_three_gcs launched.nettrace

code=0
windows collect -o launched.nettrace -- stand_in.exe refusing || code=$?
[[ $code == 2 ]]
has_three_gcs launched.nettrace

# This runtime starts when collect has ended.
printf '%s\r\n' 'stand_in.exe brief' 'start /b cmd /c late.bat' >first.bat
printf '%s\r\n' 'ping -n 3 127.0.0.1' 'stand_in.exe brief >late' >late.bat
windows collect -o launched.nettrace -- cmd /c first.bat
timeout 60 sh -c 'until grep -qs running late; do sleep 0.1; done'

windows collect -p "$id" --trigger gen2 --after 0s -o triggered.nettrace
"$native" info triggered.nettrace --strict | grep 'Trigger: *gen2'

windows collect --etw --wpr wpr.exe -p "$id" --trigger gen2 --after 0s -o machine.etl
cmp machine.etl saved.etl
echo '-start 0xc5583014' >failure
(windows collect --etw --wpr wpr.exe --duration 1s 2>&1 || true) | grep 'logman query'
[[ -z $(find . -name '*.running') ]]
echo 'The live commands work under Wine.'
