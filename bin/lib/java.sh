# Sourced by every script in bin/, once it has set root. Sets java, and a locale for it.

fail() {
  printf 'cdc-stream: %s\n' "$1" >&2
  exit 1
}

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
java=$(command -v "$java") || fail "Cannot find ${JAVA_HOME:+$JAVA_HOME/bin/}java. Install Java 17 or later, or point JAVA_HOME at one."

# An older one would only complain of an option. Its file is read, since asking it would start a JVM.
release=$(dirname "$(readlink -f "$java")")/../release
if [ -r "$release" ] && [[ $(<"$release") =~ JAVA_VERSION=\"(([0-9]+)[^\"]*) ]] && [ "${BASH_REMATCH[2]}" -lt 17 ]; then
  fail "$java is Java ${BASH_REMATCH[1]}. Install Java 17 or later, or point JAVA_HOME at one."
fi

# Java reads arguments and file names in the locale's encoding.
if [ "$(locale charmap 2>/dev/null)" != UTF-8 ]; then
  LC_ALL=$(locale -a 2>/dev/null | grep -iE '^(C|en_US)\.utf-?8$' | head -n 1) || true
  export LC_ALL=${LC_ALL:-C.UTF-8}
fi
