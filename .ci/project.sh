# Shared by the checks. Each of these is about the checkout in the current folder.

dependency_plugin=org.apache.maven.plugins:maven-dependency-plugin:3.11.0

maven() { MAVEN_OPTS="${MAVEN_OPTS:-} -Djansi.noreset=true" mvn --batch-mode --quiet "$@"; }

fail() { echo "$1" >&2; exit 1; }

version() { sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml; }

# The artifacts that the BOM lists.
libraries() { sed -n '/<dependencies>/,/<\/dependencies>/s|.*<artifactId>\(.*\)</artifactId>|\1|p' bom/pom.xml; }

# The pom of each module.
poms() { sed -n 's|.*<module>\(.*\)</module>|\1/pom.xml|p' pom.xml; }
