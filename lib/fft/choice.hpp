// Which engine gets a step, and with what settings: as tuned, or else as the engines say.
#pragma once

#include "fft/engine.hpp"

namespace gpucompute::detail {

/// Those that `wanted` allows and that support the step, the fastest first. Throws Unsupported if
/// there is none.
FftEngines choose_fft_engines(Device& device, FftEngines engines, const Step& step,
                              FftBackend wanted);
/// The one to ask for two steps in one, or null. Tuning cannot take a join from an engine: it times
/// steps one by one, and joining gains far more than it finds between engines.
const FftEngine* choose_joining_engine(const Device& device, const FftEngines& engines,
                                       const PlannedStep& first, const PlannedStep& second,
                                       FftBackend wanted);
Settings choose_fft_settings(Stream& stream, const FftEngine& engine, const Step& step);

/// These store what tuning found, and throw IoError.
void keep_fft_engine(Device& device, const Step& step, FftBackend fastest);
void keep_fft_settings(Device& device, const FftEngine& engine, const Step& step,
                       const Settings& fastest);

}  // namespace gpucompute::detail
