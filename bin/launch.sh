# Shared by the launchers: launch MODULE_FOLDER MAIN_CLASS [ARGUMENT...]
# Builds the module on first use, and again when a source file has changed.

# A launcher may set this to entries that each follow a colon.
more_class_path=

is_built() {
  [ -f "$built" ] && [ -f "$root/$module/target/class-path" ] && [ "$(cat "$built")" = "$root" ] &&
    [ -z "$(find "$root"/pom.xml "$root"/{*,*/*}/pom.xml "$root"/{*,*/*}/src/main -newer "$built" | head -n 1)" ]
}

build() {
  command -v mvn >/dev/null || { echo "cdcsink: building needs Maven (mvn) and a JDK 17 or newer." >&2; exit 2; }
  echo "Building. The first time, this downloads dependencies and takes a minute or two." >&2
  # The other programs start the test kit's servers.
  tests=-Dmaven.test.skip
  if [ "$module" = cli ]; then tests=-Dno-tests; fi
  (cd "$root" && MAVEN_OPTS="${MAVEN_OPTS:-} -Djansi.noreset=true" \
    mvn --batch-mode --quiet -Dquick $tests -Dassembly.skipAssembly package -pl "$module" -am \
    </dev/null >&2) || exit 1
  echo "$root" >"$built"
}

launch() {
  module=$1 main=$2
  shift 2
  built=$root/$module/target/built
  if ! is_built; then
    (
      # Two launchers started together must not build over each other.
      if command -v flock >/dev/null; then flock 9; fi
      is_built || build
    ) 9<"$root/pom.xml" || exit
  fi
  terminal=false
  if [ -t 2 ]; then terminal=true; fi
  version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' "$root/pom.xml")
  # Java 24 and newer would warn that libraries use native code and Unsafe.
  # Less inlining saves a new process more than half of its optimising compiler's work.
  # JAVA_OPTS is split into words on purpose.
  # shellcheck disable=SC2086
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Dcdcsink.terminal=$terminal \
    -XX:FreqInlineSize=50 -XX:InlineSmallCode=500 \
    --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow ${JAVA_OPTS:-} \
    -cp "$root/$module/target/${module##*/}-$version.jar:$(cat "$root/$module/target/class-path")$more_class_path" \
    "$main" "$@"
}
