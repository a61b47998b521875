#pragma once

#include "bench/harness.hpp"

namespace cltool {

/// A formula around transforms.
struct FusionCase {
  std::string job;
  Dims shape;

  static FusionCase named(const std::string& name);
  std::string name() const { return job + " " + format_shape(shape); }
};

std::vector<std::string> fusion_jobs();
/// `count` cases that `seed` decides, or the one shape of a job that draws none.
std::vector<FusionCase> sampled_fusion_cases(const std::string& job, bool is_cpu, int count,
                                             std::uint64_t seed);

/// Throws for an unknown job, or a shape that does not suit it.
Sweep fusion_sweep(Rig& rig, const std::vector<FusionCase>& cases);

}  // namespace cltool
