#!/usr/bin/env bash
# Usage: stop-broker.sh [-c FILE]
#
# Stops the broker that was started from this installation, and waits until it has exited.
#
#   -c FILE   stop the broker that was started with this settings file; needed if several are running
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

conf=
while (($#)); do
  case $1 in
    -c)
      [[ -n ${2:-} ]] || bad_usage "-c needs a file."
      conf=$(absolute "$2")
      shift
      ;;
    -h | --help) usage && exit ;;
    *) bad_usage "Unknown option: $1" ;;
  esac
  shift
done

matches=0 listing=
for candidate in $(candidates || true); do
  file=$(settings_of "$candidate") || continue
  listing+=$'\n'"  pid $candidate: -c $file"
  if [[ -z $conf || $file == "$conf" || $file -ef $conf ]]; then
    pid=$candidate
    matches=$((matches + 1))
  fi
done

if [[ -z $listing ]]; then
  echo "KeelMQ is not running from $KEELMQ_HOME."
  exit
fi
((matches > 0)) || die "No broker is running with $conf. These are:$listing"
((matches == 1)) || die "Several brokers are running, so none was stopped. Choose one with -c, or send it SIGTERM:$listing"

kill -TERM "$pid" || die "The broker (pid $pid) could not be signalled. Does it belong to another user?"
SECONDS=0
while is_running "$pid"; do
  ((SECONDS < 120)) || die "The broker (pid $pid) is still stopping after two minutes; see its log. It is safe to kill -9."
  sleep 0.05
done
echo "KeelMQ has stopped (pid $pid)."
