# Sourced after java.sh in a checkout, whose scripts build what is missing or stale. It is not in the package.

lock=$root/target/build.lock

is_fresh() {
  local classpath_file=$root/$1/target/classpath.txt entries entry
  [ -f "$classpath_file" ] && [ -d "$root/$1/target/classes" ] || return 1
  IFS=: read -ra entries <<<"$(<"$classpath_file")"
  # The first is another module. In a checkout that was copied or moved, it still names the old place.
  [[ ${entries[0]:-} == */target/* && ${entries[0]%/*/target/*} == "$root" ]] || return 1
  for entry in "${entries[@]}"; do
    [ -e "$entry" ] || return 1
  done
  [ -z "$(find "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main -newer "$classpath_file" -print -quit)" ]
}

# The lock is a link to its holder's process id, so that one left by a killed build can be told.
take_lock() {
  mkdir -p "$root/target" && [ -w "$root/target" ] || fail "Cannot build, as $root is not writable."
  local holder
  until ln -s "$$" "$lock" 2>/dev/null; do
    holder=$(readlink "$lock") || continue
    if kill -0 "$holder" 2>/dev/null || [ -d "/proc/$holder" ]; then
      sleep 1
    elif [ "$(readlink "$lock")" = "$holder" ]; then
      rm -f "$lock"
    fi
  done
}

build() {
  command -v mvn >/dev/null || fail "Cannot find mvn, which builds the checkout. Install Maven and JDK 17 or later."
  local classpath_file=$root/$1/target/classpath.txt log=$root/target/build.log began=$root/target/build.began
  [ -t 2 ] && printf 'Building; the first time, Maven also downloads the libraries...' >&2
  rm -f "$classpath_file"
  touch "$began"
  if (cd "$root" && mvn -B -q -Dquick -DskipTests -pl "$1" -am compile) </dev/null >"$log" 2>&1; then
    # A file that was saved during the build must count as newer than it.
    touch -r "$began" "$classpath_file"
    [ -t 2 ] && printf '\r\033[K' >&2
    return 0
  fi
  cat "$log" >&2
  fail "The build failed."
}

# use_module MODULE builds it if need be, and sets classpath, in Maven's order, which Flink CDC depends on.
use_module() {
  if ! is_fresh "$1"; then
    take_lock
    trap 'rm -f "$lock"' EXIT
    is_fresh "$1" || build "$1"
    trap - EXIT
    rm -f "$lock"
  fi
  classpath=$root/$1/target/classes:$(<"$root/$1/target/classpath.txt")
}

# run_tool MODULE CLASS [ARGUMENT...] becomes the JVM of a tool, whose first argument is the checkout.
run_tool() {
  local module=$1 class=$2 argument
  shift 2
  for argument in "$@"; do
    if [ "$argument" = --version ] || [ "$argument" = -V ]; then
      sed -n 's|^  <version>\(.*\)</version>|cdc-stream \1|p' "$root/pom.xml"
      exit
    fi
  done
  use_module "$module"
  exec "$java" -XX:+UseSerialGC -Dfile.encoding=UTF-8 -cp "$classpath" "$class" "$root" "$@"
}
