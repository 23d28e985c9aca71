#pragma once

#include "kernels/core/backend.hpp"
#include "kernels/core/group.hpp"

namespace ridgebench::cpu {

/// The collectives, over MPI_COMM_WORLD. The group is that communicator's ranks.
std::unique_ptr<Backend> make_mpi_backend(Group& group);

}  // namespace ridgebench::cpu
