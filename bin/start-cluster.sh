#!/usr/bin/env bash
# Usage: start-cluster.sh [--dir FOLDER] [--port PORT] [--stop] [KEY=VALUE ...]
#
# Starts a replica set of three nodes on loopback, for trying it out. Run it again to start any node that is down.
#
#   --dir FOLDER   the folder for their settings and stores (default: cluster in the installation)
#   --port PORT    n1 has its name service on PORT, its broker on PORT+4, Raft on PORT+5 and HTTP on PORT+6;
#                  the ports of n2 and n3 are 10 and 20 higher (default: 9876)
#   --stop         stop all three
#   KEY=VALUE      further settings for all three
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

dir=$KEELMQ_HOME/cluster port=9876 stop=false settings=()
while (($#)); do
  case $1 in
    --dir)
      [[ -n ${2:-} ]] || bad_usage "--dir needs a folder."
      dir=$(absolute "$2")
      shift
      ;;
    --port)
      if [[ ! ${2:-} =~ ^[1-9][0-9]{0,4}$ ]] || (($2 > 65500)); then bad_usage "--port needs a number up to 65500."; fi
      port=$2
      shift
      ;;
    --stop) stop=true ;;
    -h | --help) usage && exit ;;
    [A-Za-z]*=*) settings+=("$1") ;;
    *) bad_usage "Unknown option: $1" ;;
  esac
  shift
done

if $stop; then
  for node in n3 n2 n1; do
    if [[ -n $(broker_with "$dir/$node.conf") ]]; then "$KEELMQ_HOME/bin/stop-broker.sh" -c "$dir/$node.conf"; fi
  done
  exit
fi

mkdir -p -- "$dir" || die "$dir could not be created. Name another with --dir."
name_services="127.0.0.1:$port;127.0.0.1:$((port + 10));127.0.0.1:$((port + 20))"
for number in 1 2 3; do
  node=n$number first=$((port + 10 * (number - 1)))
  [[ -z $(broker_with "$dir/$node.conf") ]] || continue
  printf '%s\n' "# Written by start-cluster.sh at each start." "raftNodeId=$node" \
    "raftPeers=n1@127.0.0.1:$((port + 5)),n2@127.0.0.1:$((port + 15)),n3@127.0.0.1:$((port + 25))" \
    "namesrvListenPort=$first" "listenPort=$((first + 4))" "httpListenPort=$((first + 6))" "storePathRootDir=$dir/$node" \
    ${settings[@]+"${settings[@]}"} >"$dir/$node.conf"
  if ! output=$(KEELMQ_LOG_DIR=${KEELMQ_LOG_DIR:-$dir/logs} "$KEELMQ_HOME/bin/start-broker.sh" -d -c "$dir/$node.conf"); then
    die "$output"$'\n'"$node has not started. Stop the others with --stop."
  fi
  echo "$node: console http://127.0.0.1:$((first + 6))/, ${output##*$'\n'}"
done

SECONDS=0
until output=$("$KEELMQ_HOME/bin/admin.sh" -n "$name_services" cluster 2>&1) &&
  ! grep -qE ' (unreachable|joining) ' <<<"$output"; do
  ((SECONDS < 60)) || die "$output"$'\n'"The nodes run, but do not all follow a leader. Their logs are in ${KEELMQ_LOG_DIR:-$dir/logs}."
  sleep 0.5
done
printf '%s\n\n' "$output"
echo "The replica set is ready. For the tools: export NAMESRV_ADDR='$name_services'"
