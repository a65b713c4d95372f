# Reads the names that the manual shows, then japicmp's report, and prints the breaks of those names.
# japicmp marks a binary break with "!" and a source break with "*", after its first three signs.

NR == FNR { shown[$0]; next }

{ broken = $1 ~ /^...[!*]$/ }

/^[^\t].* (CLASS|INTERFACE|ENUM|ANNOTATION)(:| \(<- )/ {
  match($0, /io\.cdcsink[^ ]*/)
  type = substr($0, RSTART, RLENGTH)
  outer = type
  sub(/\$.*/, "", outer)
  sub(/.*\./, "", outer)
  inner = type
  sub(/.*[.$]/, "", inner)
  # A break of a member marks its type too, and is judged on the member's own line.
  if ($2 == "MODIFIED" && $0 !~ /\(<- /) next
  # The results that were interfaces are records now, as CHANGELOG.md says.
  if (type ~ /^io\.cdcsink\.(status|operations)\./ && /CLASS \(<- INTERFACE\)/) next
}

# A new method breaks implementers, whatever its name, unless it has a body.
/ NEW METHOD: / && !/ABSTRACT/ { next }

/ (REMOVED|MODIFIED) (METHOD|FIELD): / {
  member = $0
  gsub(/\((<- [^)]*|[-+])\)/, "", member)
  sub(/\(.*/, "", member)
  sub(/.* /, "", member)
  if (!(member in shown)) next
}

broken && outer in shown && inner in shown && !/^\t\t/ { print type ": " $0; failed = 1 }

END { exit failed }
