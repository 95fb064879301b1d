#!/usr/bin/env bash
# Makes the fixtures again with the masbench of the released commit. It needs that commit in the checkout's history.
set -euo pipefail
cd "$(dirname "$0")/../../../.."

old=$(mktemp -d)
trap 'rm -rf "$old"' EXIT
git archive 8bf46b6 | tar -x -C "$old"
go build -C "$old" -o masbench ./services/masbench
go test ./deploy/e2e/upgrade -count=1 -record "$old/masbench"
