#!/usr/bin/env bash
# harm_a_rank.sh SIGNAL rank|command COMMAND...: for two_hosts.sh. Once the command has saved a case,
# signals it or its rank on the second host. Ends as the command does, or with 99 if a process
# outlasts it on either host. The command's last word is its results file.
signal=$1 victim=$2
shift 2

# Those in a host's network namespace, which only this test has.
mpi_processes() {
  local process name
  for process in /proc/[0-9]*; do
    [[ $process/ns/net -ef $1 ]] || continue
    read -r name <"$process/comm" || continue
    if [[ $name == ridgebench-cpu* || $name == prte* || $name == mpirun ]]; then
      echo "${process#/proc/} $name"
    fi
  done 2>/dev/null
}

"$@" &
command=$!
until grep -qs '"status":"ok"' "${!#}"; do
  kill -0 $command || exit 98
  sleep 0.05
done
target=$command
[[ $victim == command ]] || target=$(mpi_processes /run/netns/second | awk '/ridgebench/ {print $1}')
kill "-$signal" "$target"
wait $command
code=$?

for _ in {1..100}; do
  left=$(mpi_processes /proc/$$/ns/net && mpi_processes /run/netns/second)
  [[ -z $left ]] && exit $code
  sleep 0.2
done
echo "left behind: $left" >&2
exit 99
