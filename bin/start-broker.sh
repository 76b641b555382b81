#!/usr/bin/env bash
# Usage: start-broker.sh [-c FILE] [-d] [--check]
#
#   -c FILE   the settings (default: conf/broker.conf in the installation)
#   -d        run in the background; returns once the broker is ready or has failed
#   --check   check the settings, print their effective values, and start nothing
#
# JAVA_HOME chooses the Java, JAVA_OPTS adds JVM options, and KEELMQ_* variables override the file.
set -euo pipefail
script=$(readlink -f -- "$0" 2>/dev/null) || script=$0
# shellcheck source=bin/common.sh
. "$(dirname -- "$script")/common.sh"

memory_budget_mib() { # -> budget: 512, or the container's limit if that is lower
  local file limit
  budget=512
  for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    if [[ -r $file ]] && read -r limit <"$file" && [[ $limit =~ ^[0-9]{8,9}$ ]] && ((limit >> 20 < budget)); then
      budget=$((limit >> 20))
    fi
  done
}

add_broker_flags() {
  # Raft entries stay on the heap for a while. A small young generation would promote them all, and cause full GCs.
  local young=16 first_eighths=1
  if $replicates; then young=64 first_eighths=4; fi
  # One heap flag of the user's replaces all of ours: their -Xms could exceed our -Xmx.
  if ! user_chose '-Xm[sxn]|-XX:(Max|Min|Initial)(HeapSize|RAM)|-XX:(Max)?NewSize'; then
    memory_budget_mib
    jvm_flags+=("-Xms$((budget * first_eighths / 8))m" "-Xmx$((budget / 2))m" "-XX:MaxDirectMemorySize=$((budget * 5 / 16))m")
  fi
  # Little survives a request, so a small young generation means short pauses, a warm cache and little resident memory.
  user_chose_collector || user_chose '-Xmn|-XX:(Max)?New(Size|Ratio)' || jvm_flags+=("-XX:MaxNewSize=${young}m")
  # MetaspaceSize avoids a full GC while classes load. PerfDisableSharedMem avoids GC pauses that wait for a busy disk.
  jvm_flags+=(-XX:MetaspaceSize=64m -XX:+PerfDisableSharedMem)
  # The table of interned strings grows when needed. Its default size is half a megabyte that stays empty.
  jvm_flags+=(-XX:StringTableSize=4096)
  # On one CPU the JIT competes with the broker. Less inlining keeps it from compiling the same code repeatedly.
  jvm_flags+=(-XX:InlineSmallCode=1000)
  # The JVM ignores a class archive that was made for other jars or another build of Java.
  if [[ -r $class_archive ]] && ! user_chose '-Xshare|-XX:(SharedArchiveFile|ArchiveClassesAtExit|AOT)'; then
    jvm_flags+=("-XX:SharedArchiveFile=$class_archive" '-Xlog:cds*=off')
  fi
  export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-2}
}

add_replication_flags() {
  # Ratis has its own copy of Netty, which reads its own properties.
  local netty=org.apache.ratis.thirdparty.io.netty
  jvm_flags+=("-D$netty.leakDetection.level=disabled" "-D$netty.jfr.enabled=false")
}

# An unreplicated broker gets no Ratis jars. A false positive only costs a little memory.
may_replicate() {
  [[ ! -f $conf || ! -r $conf || "$(tr -d '\0' <"$conf") ${!KEELMQ_*} ${JAVA_OPTS:-}" == *[Rr][Aa][Ff][Tt]* ]]
}

choose_log() { # -> log, the path without extension; each settings file has its own log
  local folder=${KEELMQ_LOG_DIR:-$KEELMQ_HOME/logs} name=${conf##*/} sum
  mkdir -p -- "$folder" 2>/dev/null || true
  [[ -d $folder && -w $folder ]] || die "The log folder $folder is not writable. Name another in KEELMQ_LOG_DIR."
  name=${name%.*}
  log=$(absolute "$folder")/${name//[^A-Za-z0-9_-]/_}
  if [[ ! $conf -ef $KEELMQ_HOME/conf/${conf##*/} ]]; then
    sum=$(cksum <<<"$conf")
    log+=-${sum%% *}
  fi
  # Logback would read these characters in a path as pattern syntax, so the broker runs in the folder instead.
  if [[ $log == *[%\\\$]* ]]; then
    cd -- "${log%/*}"
    log=./${log##*/}
  fi
}

start_in_background() { # COMMAND ...: shows the broker's output until it is ready or has exited
  local detach=nohup pid line partial='' alive=true
  if command -v setsid >/dev/null; then detach=setsid; fi
  # Append, because a running broker may be writing to the same file.
  : >>"$log.out"
  exec 3<"$log.out"
  cat <&3 >/dev/null
  "$detach" "$@" >>"$log.out" 2>&1 </dev/null 3<&- &
  pid=$!
  trap 'kill "$pid"; wait "$pid" || true; exit 143' TERM INT
  while $alive; do
    is_running "$pid" || alive=false
    while IFS= read -r line <&3; do
      printf '%s\n' "$partial$line"
      [[ $partial$line != *"KeelMQ is ready (pid $pid,"* ]] || return 0
      partial=
    done
    partial+=$line
    sleep 0.05
  done
  wait "$pid" || exit
  exit 1
}

conf=$KEELMQ_HOME/conf/broker.conf background=false check=false
while (($#)); do
  case $1 in
    -c)
      [[ -n ${2:-} ]] || bad_usage "-c needs a file."
      conf=$(absolute "$2")
      shift
      ;;
    -d) background=true ;;
    --check) check=true ;;
    -h | --help) usage && exit ;;
    *) bad_usage "Unknown option: $1" ;;
  esac
  shift
done

prepare_java
find_jars
find_broker_classes
replicates=false
if may_replicate; then replicates=true class_path+=$ratis_class_path; fi
if $replicates && [[ -r $replica_archive ]]; then class_archive=$replica_archive; fi
add_broker_flags
if $replicates; then add_replication_flags; fi
broker=("$(absolute "$java")" "${jvm_flags[@]}" ${java_opts[@]+"${java_opts[@]}"} -cp "$class_path")
if $check; then
  exec "${broker[@]}" "$broker_main" --check -c "$conf"
elif $background; then
  choose_log
  start_in_background "${broker[@]}" "-Dkeelmq.log.file=$log.log" "$broker_main" -c "$conf"
else
  exec "${broker[@]}" "$broker_main" -c "$conf"
fi
