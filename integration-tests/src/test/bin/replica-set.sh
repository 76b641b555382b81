#!/usr/bin/env bash
# Usage: replica-set.sh start DIR PORT [KEY=VALUE ...] | stop DIR | kill DIR
#
# Runs three nodes for a test suite that expects one broker. The leader has its name service on PORT, its broker on
# PORT+4 and HTTP on PORT+6, its data in DIR/store and its pid in DIR/broker.pid. Ports up to PORT+26 must be free.
# KEELMQ_HOME is the installation (default: this checkout).
set -euo pipefail
# shellcheck source=bin/common.sh
. "${KEELMQ_HOME:-$(dirname -- "$0")/../../../..}/bin/common.sh"

(($# >= 2)) || bad_usage "A verb and a folder are needed."
verb=$1 dir=$(absolute "$2")
case $verb in
  start)
    port=${3:?start needs a port}
    shift 3
    "$KEELMQ_HOME/bin/start-cluster.sh" --dir "$dir" --port "$port" diskMaxUsedSpaceRatio=95 "$@"
    "$KEELMQ_HOME/bin/admin.sh" -n "127.0.0.1:$port" cluster handover n1
    ln -sfn n1 "$dir/store"
    broker_with "$dir/n1.conf" >"$dir/broker.pid"
    ;;
  stop) "$KEELMQ_HOME/bin/start-cluster.sh" --dir "$dir" --stop ;;
  kill)
    pids=$(for node in n1 n2 n3; do broker_with "$dir/$node.conf"; done)
    for pid in $pids; do kill -KILL "$pid"; done
    for pid in $pids; do while is_running "$pid"; do sleep 0.05; done; done
    ;;
  *) bad_usage "Unknown verb: $verb" ;;
esac
