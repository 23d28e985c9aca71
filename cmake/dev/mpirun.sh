#!/bin/sh
# A package's bin/mpirun. Open MPI has the place of its installation compiled in.

package=$(dirname "$(dirname "$(readlink -f "$0")")")
export OPAL_PREFIX="$package" PMIX_PREFIX="$package" PRTE_PREFIX="$package"
# The ranks must load the library that belongs to this launcher, whatever module is loaded.
export LD_LIBRARY_PATH="$package/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$package/libexec/mpirun" "$@"
