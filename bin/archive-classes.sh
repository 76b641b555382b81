#!/usr/bin/env bash
# Usage: archive-classes.sh [LIB]
#
# Makes the broker start faster and use less memory, by writing a class data sharing (CDS) archive beside the jars
# (in LIB, if given). Run it after unpacking a release and after a change of Java. In a checkout the build runs it.
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

case ${1:-} in
  -h | --help) usage && exit ;;
  '') ;;
  *) [[ -d $1 ]] || bad_usage "Not a folder: $1" ;;
esac
prepare_java
if [[ -n ${1:-} ]]; then lib=$(cd -P -- "$1" && pwd); else find_jars; fi
find_broker_classes

# Write a temporary file and rename it, because the JVM does not detect a truncated archive.
work=$(mktemp -d "$lib/archive.XXXXXX") || die "$lib is not writable."
trap 'rm -rf "$work"' EXIT
if ! "$java" "${jvm_flags[@]}" -Xmx256m "-XX:ArchiveClassesAtExit=$work/classes.jsa" -cp "$class_path" \
  io.keelmq.broker.internal.launch.ClassArchiveTrainer "$work" >"$work/out" 2>&1 || [[ ! -s $work/classes.jsa ]]; then
  tail -n 5 "$work/out" >&2
  die "The classes could not be archived. The broker also runs without the archive."
fi
sync "$work/classes.jsa"
mv -f "$work/classes.jsa" "$class_archive"
echo "Saved $class_archive"
