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

  /// Whether a work-group might overwrite what another has yet to read.
  bool has_hazard() const;
};

/// Nothing, and no command, if no fused step does all of it.
std::optional<FftAxisInfo> try_fused(Stream& stream, StepCache& steps, Encoder& encoder,
                                     const AxisJob& job);

}  // namespace gpucompute::detail
