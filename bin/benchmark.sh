#!/usr/bin/env bash
# Measures a running broker. See benchmark.sh --help.
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

prepare_java
run_tool io.keelmq.tools.internal.benchmark.BenchmarkMain "$@"
