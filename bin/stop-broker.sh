#!/usr/bin/env bash
# Usage: stop-broker.sh [-c FILE]
#
# Stops the broker that was started from this installation, and waits until it has ended.
#
#   -c FILE   the one that was started with these settings; needed if there are several
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

# Brokers are known by their command lines. There is no pid file, so none can be stale.
candidates() {
  if [[ -d /proc/self/task ]]; then
    printf '%s\0' /proc/[0-9]*/cmdline | xargs -0 grep -lsF -e "$broker_main" | cut -d/ -f3
  else
    pgrep -f "$broker_main"
  fi
}

command_line() { # PID
  if [[ -d /proc/self/task ]]; then tr '\0' ' ' <"/proc/$1/cmdline"; else ps -ww -o args= -p "$1"; fi 2>/dev/null
}

settings_of() { # PID: prints its settings file; fails unless it is a broker of this installation
  local line
  line=$(command_line "$1") || return
  [[ $line == *"java -XX:"*" -Dkeelmq.home=$KEELMQ_HOME -"*" $broker_main -c "* ]] || return
  # A container may have another installation at the same path.
  [[ ! -e /proc/$1/root/. || /proc/$1/root$KEELMQ_HOME -ef $KEELMQ_HOME ]] || return
  line=${line##*" $broker_main -c "}
  printf '%s\n' "${line% }"
}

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
