#!/bin/sh
# isolate.sh [--bind FILE PLACE | --hide FOLDER]... COMMAND...: for `unshare --mount`, runs the
# command with files shown in other places and folders shown empty.
set -eu

while true; do
  case $1 in
    --bind)
      mkdir -p "${3%/*}"
      touch "$3"
      mount --bind "$2" "$3"
      shift 3
      ;;
    --hide)
      if [ -d "$2" ]; then mount -t tmpfs empty "$2"; fi
      shift 2
      ;;
    *)
      exec "$@"
      ;;
  esac
done
