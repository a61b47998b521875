// A transform along one axis with its formulas, as one fused step.
#pragma once

#include "fft/step_cache.hpp"
#include "fusion/sink.hpp"

namespace gpucompute::detail {

struct AxisJob {
  TransformSpec spec;
  Expr input;  // No longer than the transform takes. On the other axes it has the sink's lengths.
  Sink sink;
  struct WayBack {
    Sequel turn;
    TransformSpec spec;
  };
  std::optional<WayBack> back = {};
  /// A transform along other axes, which gives the input or takes what the sink stores.
  struct Neighbour {
    TransformSpec spec;
    Expr input;
    Sink sink;
    bool goes_first;
  };
  std::optional<Neighbour> neighbour = {};

  /// Whether a work-group might overwrite what another has yet to read.
  bool has_hazard() const;
};

/// What it did along each axis. Nothing, and no command, if no fused step does all of it.
std::vector<FftAxisInfo> try_fused(Stream& stream, StepCache& steps, Encoder& encoder,
                                   const AxisJob& job);

}  // namespace gpucompute::detail
