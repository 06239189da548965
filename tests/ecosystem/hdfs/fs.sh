#!/usr/bin/env bash
# fs.sh FOLDER ARGUMENTS: `hadoop fs ARGUMENTS`, run by the ShellServer whose two pipes are in FOLDER.
set -eu
folder=$1
shift
exec 3>"$folder/requests" 4<"$folder/statuses"
flock 3
env printf '%s\0' $$ "$PWD" "${HADOOP_USER_NAME:-}" $# "$@" >&3
read -r -u 4 status
exit "$status"
