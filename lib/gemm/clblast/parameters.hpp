// CLBlast's kernel parameters: which sets are safe, and which to use.
#pragma once

#include "gemm/clblast/library.hpp"
#include "tuning/search.hpp"

namespace gpucompute::detail {

/// Whether a set is complete, fits the device, and is not known to give wrong answers.
bool is_sound(const Settings& settings, const Device& device, DType dtype);

/// The first that is sound of: the stored tuning, ours for the card, CLBlast's, and a modest one.
Settings choose_gemm_settings(Device& device, DType dtype);

/// The changes that tuning tries, most promising first.
std::vector<Settings> gemm_moves();

std::string gemm_tuning_case(DType dtype);

}  // namespace gpucompute::detail
