#pragma once

#include <mpi.h>

#include "kernels/core/group.hpp"

namespace ridgebench {

/// The ranks of MPI_COMM_WORLD. It initialises and finalises MPI, so a process has only one.
class MpiGroup final : public Group {
 public:
  MpiGroup();
  ~MpiGroup() override;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int rank_on_host() const override { return rank_on_host_; }
  [[nodiscard]] int size_on_host() const override { return size_on_host_; }

  double max(double value) override;
  void broadcast(std::string& bytes, int root) override;
  std::vector<std::string> gather(const std::string& own) override;

 private:
  /// Apart from the one that is timed, where a rank may still be while another reports a failure.
  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int rank_on_host_ = 0;
  int size_on_host_ = 1;
};

}  // namespace ridgebench
