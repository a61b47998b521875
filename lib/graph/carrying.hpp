// Which transforms and stencils need no result in memory, because the one formula that reads them
// can run in their last pass.
#pragma once

#include <unordered_set>

#include "fusion/sink.hpp"

namespace gpucompute::detail {

/// Each argument of a source is a formula, and so is the root. Each formula gets at most one.
std::unordered_set<const Node*> choose_carried_sources(const Expr& root);

/// A formula whose only source is such a one.
struct Carrying {
  explicit Carrying(const Expr& formula);

  NodePtr source;
  Sequel sequel;  // Its placeholder has the source's shape.
  Box box;
};

inline const TransformSpec& spec_of(const Node& transform) {
  return *std::get<std::shared_ptr<const TransformSpec>>(transform.payload);
}

}  // namespace gpucompute::detail
