#pragma once

#include <cudnn.h>

#include <optional>

#include "tests/doubles/array.hpp"

namespace ridgebench::doubles {

/// A network by the equations of cuDNN's manual, with two biases and sequences of one length.
struct Rnn {
  /// Where a matrix or a bias lies in the weight space, in elements.
  struct Place {
    int64_t offset, columns;
  };
  /// Going forward, the sequence and the states; going backward, their gradients.
  struct Signals {
    Values sequence, h, c;
  };

  cudnnRNNMode_t cell;
  Type type;
  Type operand;  ///< What a product keeps of its factors.
  bool skips_input;
  int64_t input, hidden, layers, directions;
  int64_t steps = 0, batch = 0;
  cudnnRNNAlgo_t algorithm = CUDNN_RNN_ALGO_STANDARD;

  [[nodiscard]] int64_t gates() const;
  [[nodiscard]] int64_t width(int64_t layer) const {
    return layer == 0 ? input : directions * hidden;
  }

  /// `id` is the manual's linLayerID. Pieces lie apart and out of order, so none can be guessed.
  [[nodiscard]] std::optional<Place> matrix(int64_t pseudo_layer, int64_t id) const;
  [[nodiscard]] Place bias(int64_t pseudo_layer, int64_t id) const;
  [[nodiscard]] int64_t weight_elements() const;
  [[nodiscard]] int64_t reserve_elements() const;

  Signals forward(const Values& weights, const Signals& in, Values& reserve) const;
  /// Replaces the gates in `reserve` with their gradients. `in` needs only its states.
  Signals backward_data(const Values& weights, const Signals& in, const Signals& gradients,
                        Values& reserve) const;
  /// Adds to `dweights`.
  void backward_weights(const Signals& in, const Values& reserve, Values& dweights) const;
  /// The y of the forward pass that filled `reserve`.
  [[nodiscard]] Values output_in(const Values& reserve) const;
};

}  // namespace ridgebench::doubles
