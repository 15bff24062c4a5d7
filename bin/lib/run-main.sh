# Sourced by bin/demo and bin/benchmark.

# run_main MODULE CLASS [ARGUMENT...] builds the module if it is stale, then becomes its JVM.
run_main() {
  local module=$1 class=$2
  shift 2
  local root classpath_file java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  root=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
  classpath_file=$root/$module/target/classpath.txt

  if ! grep -qsF "$root/test-support/target/" "$classpath_file" ||
    [ -n "$(find "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main -newer "$classpath_file" -print -quit)" ]; then
    if ! command -v mvn >/dev/null; then
      echo "Cannot find mvn, which builds the checkout. Install JDK 17 and Maven." >&2
      exit 1
    fi
    echo "Building; the first time, Maven also downloads the libraries." >&2
    (cd "$root" && mvn -B -q -Dquick -pl "$module" -am compile) </dev/null >&2
  fi

  exec "$java" -XX:+UseSerialGC -Dfile.encoding=UTF-8 -cp "$root/$module/target/classes:$(<"$classpath_file")" \
    "$class" "$root" "$@"
}
