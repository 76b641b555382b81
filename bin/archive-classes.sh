#!/usr/bin/env bash
# Usage: archive-classes.sh [LIB]
#
# Makes the broker start faster and use less memory, by writing class data sharing (CDS) archives beside the jars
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

work=$(mktemp -d "$lib/archive.XXXXXX") || die "$lib is not writable."
trap 'wait; rm -rf "$work"' EXIT

# Writes a temporary file and renames it, because the JVM does not detect a truncated archive.
archive() { # TRAINER CLASS_PATH ARCHIVE
  local folder=$work/$1
  mkdir "$folder"
  if ! "$java" "${jvm_flags[@]}" -Xmx256m -XX:TieredStopAtLevel=1 "-XX:ArchiveClassesAtExit=$folder/classes.jsa" -cp "$2" \
    "io.keelmq.broker.internal.launch.$1" "$folder" >"$folder/out" 2>&1 || [[ ! -s $folder/classes.jsa ]]; then
    tail -n 5 "$folder/out" >&2
    die "The classes could not be archived. The broker also runs without the archive."
  fi
  sync "$folder/classes.jsa"
  mv -f "$folder/classes.jsa" "$3"
  echo "Saved $3"
}

archive ReplicaArchiveTrainer "$class_path$ratis_class_path" "$replica_archive" &
archive ClassArchiveTrainer "$class_path" "$class_archive"
wait $!
