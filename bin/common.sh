# shellcheck shell=bash disable=SC2034
# Sourced by the scripts beside it: finds the installation, Java and the jars. Use only bash 3.2 features.

unset CDPATH
KEELMQ_HOME=$(cd -P -- "${BASH_SOURCE[0]%/*}/.." && pwd)
export KEELMQ_HOME
broker_main=io.keelmq.broker.internal.launch.BrokerMain

die() {
  printf '%s\n' "$*" >&2
  exit 1
}

usage() { # prints the comment at the top of the calling script
  sed -n '2,/^set /s/^# \{0,1\}//p' "$0"
}

bad_usage() { # REASON
  usage >&2
  printf '\n%s\n' "$1" >&2
  exit 2
}

absolute() { # PATH
  case $1 in
    /*) printf '%s\n' "$1" ;;
    *) printf '%s\n' "$PWD/${1#./}" ;;
  esac
}

find_java() { # -> java, java_version
  if [[ -n ${JAVA_HOME:-} ]]; then
    java=$JAVA_HOME/bin/java
    [[ -x $java ]] || die "JAVA_HOME is $JAVA_HOME, which has no bin/java. Point it at Java 17 or later, or unset it."
  else
    java=$(command -v java) || die "Java was not found. Install Java 17 or later, or set JAVA_HOME."
  fi
  # Reading the runtime's release file avoids starting a JVM just for its version.
  local real about='' version='(JAVA_VERSION=|version )"(1\.)?([0-9]+)'
  real=$(readlink -f -- "$java" 2>/dev/null) || real=$java
  [[ ! -r ${real%/bin/java}/release ]] || about=$(<"${real%/bin/java}/release")
  [[ $about =~ $version ]] || about=$("$java" -version 2>&1) || true
  [[ $about =~ $version ]] || die "$java does not report its version: $about"
  java_version=${BASH_REMATCH[3]}
  ((java_version >= 17)) || die "$java is Java $java_version. KeelMQ needs 17 or later; set JAVA_HOME."
}

find_jars() { # -> lib; in a checkout, builds the jars if they are outdated
  [[ $KEELMQ_HOME != *:* ]] || die "Java cannot load jars from a path with a colon: $KEELMQ_HOME"
  if [[ -f $KEELMQ_HOME/tools/pom.xml ]]; then
    lib=$KEELMQ_HOME/tools/target/lib
    unfinished_build=$KEELMQ_HOME/tools/target/unfinished-build
    jars_are_current || build_jars
  else
    lib=$KEELMQ_HOME/lib
    [[ -d $lib ]] || die "$lib is missing. Unpack the release archive again."
  fi
}

# Every build recreates lib, so its timestamp is the build's. Comparing folders too detects a deleted source file.
jars_are_current() {
  local jars=("$lib"/keelmq-broker-app-*.jar) sources=() path
  for path in "$KEELMQ_HOME"/{.,*,frontends/*}/{pom.xml,src/main}; do
    [[ ! -e $path ]] || sources+=("$path")
  done
  [[ -f ${jars[0]} && ! -e $unfinished_build ]] &&
    [[ -z $(find "${sources[@]}" -newer "$lib" -print -quit) ]]
}

build_jars() {
  local log=$KEELMQ_HOME/tools/target/build.log maven
  mkdir -p "${log%/*}" || die "The jars must be built, but $KEELMQ_HOME is not writable."
  {
    # The lock lasts as long as anyone holds descriptor 9, Maven included. macOS has no flock, but has perl.
    if command -v flock >/dev/null; then flock 9; else perl -e 'flock(STDIN, 2)' <&9; fi
    if jars_are_current; then return; fi
    command -v mvn >/dev/null || die "The jars must be built, and Maven (mvn) was not found. Install Maven 3.8 or later."
    echo "Building KeelMQ; the first build also downloads its libraries. The log is $log" >&2
    : >"$unfinished_build"
    (cd "$KEELMQ_HOME" && exec mvn -B -Dquick -Dmaven.test.skip -Dbuild.folder=target/quick -pl tools -am package) >"$log" 2>&1 </dev/null &
    maven=$!
    trap 'kill "$maven"; wait "$maven" || true; exit 143' TERM INT HUP
    if ! wait "$maven"; then
      { grep -F '[ERROR]' "$log" || cat "$log"; } | sed -n 1,20p >&2
      die "The build failed; see $log"
    fi
    trap - TERM INT HUP
    # Use the build's start time, so that a source file saved during the build counts as newer.
    touch -r "$unfinished_build" "$lib"
    rm "$unfinished_build"
  } 9>>"${log%/*}/build.lock"
}

# -> class_archive and class_path (without the tools' jars); for replication, replica_archive and ratis_class_path to add
find_broker_classes() {
  local jar
  class_archive=$lib/broker-java$java_version.jsa replica_archive=$lib/replica-java$java_version.jsa
  class_path='' ratis_class_path=''
  for jar in "$lib"/*.jar; do
    case ${jar##*/} in
      keelmq-tools-* | picocli-* | HdrHistogram-* | snakeyaml-*) ;;
      ratis-* | jakarta.annotation-*) ratis_class_path+=:$jar ;;
      *) class_path+=${class_path:+:}$jar ;;
    esac
  done
}

split_java_opts() { # -> java_opts; quotes keep spaces together, and nothing is expanded
  local word words
  java_opts=()
  if [[ ${JAVA_OPTS:-} == *[\"\']* ]]; then
    words=$(xargs printf '%s\n' <<<"$JAVA_OPTS") || die "JAVA_OPTS has a quote that is not closed."
    while IFS= read -r word; do java_opts+=("$word"); done <<<"$words"
  else
    read -r -d '' -a java_opts <<<"${JAVA_OPTS:-}" || true
  fi
}

user_chose() { # REGEX: whether one of the user's JVM options starts with it
  local option="[[:space:]\"']($1)"
  [[ " ${JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-}" =~ $option ]]
}

user_chose_collector() {
  user_chose '-XX:\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC'
}

prepare_java() { # -> java, java_opts, and jvm_flags that every program needs
  find_java
  split_java_opts
  # In the C locale Java cannot name a file, or read an argument, outside ASCII.
  case $OSTYPE:${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
    linux*:C | linux*:POSIX) export LC_ALL=C.UTF-8 ;;
  esac
  jvm_flags=(-XX:+ExitOnOutOfMemoryError "-Dkeelmq.home=$KEELMQ_HOME")
  jvm_flags+=(-Dio.netty.leakDetection.level=disabled -Dio.netty.jfr.enabled=false)
  user_chose_collector || jvm_flags+=(-XX:+UseSerialGC)
  # Netty loads its native transport and reaches its buffers through Unsafe.
  ((java_version < 22)) || jvm_flags+=(--enable-native-access=ALL-UNNAMED)
  ((java_version < 23)) || jvm_flags+=(--sun-misc-unsafe-memory-access=allow)
}

run_tool() { # MAIN_CLASS [ARGUMENT ...], after prepare_java
  find_jars
  exec "$java" "${jvm_flags[@]}" ${java_opts[@]+"${java_opts[@]}"} -cp "$lib/*" "$@"
}

# kill -0 succeeds for a zombie, and an exiting JVM holds its ports until its last thread ends. So check every thread.
is_running() { # PID
  if [[ -d /proc/self/task ]]; then
    grep -qs '^State:.[^Z]' /proc/"$1"/task/*/status
  else
    [[ $(ps -o state= -p "$1") == *[RSDIUT]* ]]
  fi
}

# Brokers are found by their command lines. There is no pid file, so none can be stale.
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

broker_with() { # FILE: prints the pid of the broker that runs with these settings, if there is one
  local candidate
  for candidate in $(candidates || true); do
    if [[ $(settings_of "$candidate" || true) -ef $1 ]]; then echo "$candidate"; fi
  done
}
