// Views as pure arithmetic on shapes and strides.
#pragma once

#include <gpucompute/tensor.hpp>
#include <optional>
#include <string_view>

#include "core/shape.hpp"

namespace gpucompute::detail {

Layout contiguous_layout(const Dims& shape, DType dtype);
bool is_contiguous(const Layout& layout);
/// Whether both put each index at the same bytes. Strides of length-1 axes do not matter.
bool same_elements(const Layout& a, const Layout& b);
/// The axes from the largest stride to the smallest, with axes of length 1 left in place.
Dims memory_order(const Layout& layout);

/// Nothing if the new shape would need a copy.
std::optional<Layout> try_reshape(const Layout& layout, const Dims& shape);
Layout reshape(const Layout& layout, Dims shape);
Layout transpose(const Layout& layout, const Dims& axes);
Layout slice(Layout layout, int axis, std::optional<std::int64_t> start,
             std::optional<std::int64_t> stop, std::int64_t step);
Layout at(const Layout& layout, int axis, std::int64_t index);
Layout expand_dims(const Layout& layout, int axis);
Layout squeeze(const Layout& layout, int axis);
Layout sliding_window(Layout layout, int axis, std::int64_t length, std::int64_t step);
Layout broadcast_to(const Layout& layout, const Dims& shape, std::string_view operation);
Layout reinterpret(Layout layout, DType dtype);

}  // namespace gpucompute::detail
