# Shared by the archive's command and bin/cdcsink.

# Prints the user's part of the class path, each entry after a colon: the folder given, then what
# CDCSINK_PLUGINS names, then CLASSPATH. Java expands FOLDER/* to the folder's jars.
plugin_class_path() (
  if [ -d "$1" ]; then plugin_folder "$1"; fi
  set -f
  IFS=:
  for entry in ${CDCSINK_PLUGINS:-}; do
    entry=${entry%/\*}
    if [ -d "$entry" ]; then
      plugin_folder "$entry"
    elif [ -f "$entry" ]; then
      printf ':%s' "$entry"
    elif [ -n "$entry" ]; then
      echo "cdcsink: CDCSINK_PLUGINS names $entry, which does not exist. List jars or folders, with a colon between them." >&2
      exit 2
    fi
  done
  printf %s "${CLASSPATH:+:$CLASSPATH}"
)

# A folder's jars, those of each folder in it, and its own classes if it registers any.
plugin_folder() (
  set +f
  # Java refuses to make a class-data archive with a folder on the class path.
  if [ -d "$1/META-INF" ]; then printf ':%s' "$1"; fi
  printf ':%s/*' "$1"
  for folder in "$1"/*/; do
    if [ -d "$folder" ]; then printf ':%s*' "$folder"; fi
  done
)
