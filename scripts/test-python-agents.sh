#!/usr/bin/env bash
# Installs the Python frameworks, checks the built-in strategies against them, and replays their example suite.
# It needs `npm run build` first. With --install it only installs.
set -euo pipefail
cd "$(dirname "$0")/.."

example=examples/frameworks
venv=$example/.venv

# Prints the first Python that 10xGraph can run on and that can make a virtual environment.
find_python() {
  local candidate
  for candidate in "${PYTHON:-}" python3.12 python3.13 python3.14 python3 \
    "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[2-9]*/bin/python; do
    if "$candidate" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

make_venv() {
  local python
  if python=$(find_python); then
    "$python" -m venv "$venv"
  elif command -v uv >/dev/null; then
    uv venv --quiet --seed --python 3.12 "$venv"
  elif command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$PWD/$venv" --channel conda-forge python=3.12 pip
  else
    echo 'No Python 3.12 or newer was found. Install one, or uv, or set PYTHON to its path.' >&2
    exit 2
  fi
}

if ! cmp -s "$example/requirements.txt" "$venv/requirements.txt"; then
  rm -rf "$venv"
  make_venv
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$example/requirements.txt"
  cp "$example/requirements.txt" "$venv/"
fi
if [ "${1:-}" = --install ]; then exit; fi

npx vitest run --config test/agent/parity/vitest.config.ts
node dist/cli.js run "$example/ctxbench.yaml" --out "$example/results"
