#!/usr/bin/env bash
# Installs the Python frameworks, checks the built-in strategies against them, and replays their example suite.
# It needs `npm run build` first. With --install it only installs.
set -euo pipefail
cd "$(dirname "$0")/.."

example=examples/frameworks
venv=$example/.venv

python=python$(<.python-version)
installed=$(cat .python-version "$example/requirements.txt")

if [ "$installed" != "$(cat "$venv/installed.txt" 2>/dev/null)" ]; then
  if ! command -v "$python" >/dev/null; then
    echo "$python was not found. Install it, and put it on the PATH." >&2
    exit 2
  fi
  "$python" -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$example/requirements.txt"
  echo "$installed" >"$venv/installed.txt"
fi
if [ "${1:-}" = --install ]; then exit; fi

npx vitest run --config test/agent/parity/vitest.config.ts
node dist/cli.js run "$example/ctxbench.yaml" --out "$example/results"
