#!/usr/bin/env bash
# Administers a running broker. See admin.sh --help.
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

prepare_java
jvm_flags+=(-XX:TieredStopAtLevel=1)
run_tool io.keelmq.tools.internal.admin.AdminMain "$@"
