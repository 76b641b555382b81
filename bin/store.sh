#!/usr/bin/env bash
# Inspects and repairs the store of a stopped broker. See store.sh --help.
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

prepare_java
run_tool io.keelmq.tools.internal.store.StoreMain "$@"
