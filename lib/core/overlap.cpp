#include "core/overlap.hpp"

#include <numeric>
#include <span>
#include <vector>

#include "core/dtypes.hpp"

namespace gpucompute::detail {
namespace {

struct Extent {
  std::int64_t first_byte, end_byte;
};

/// Of a view that is not empty.
Extent extent_of(const Layout& layout) {
  std::int64_t lowest = layout.offset;
  std::int64_t highest = layout.offset;
  for (int axis = 0; axis < rank_of(layout.shape); ++axis) {
    const auto reach = (layout.shape[axis] - 1) * layout.strides[axis];
    (reach < 0 ? lowest : highest) += reach;
  }
  return {lowest * item_bytes(layout.dtype), (highest + 1) * item_bytes(layout.dtype)};
}

/// Finds out whether a distance can be covered by steps, with a limit on the steps of each size.
class StepSearch {
 public:
  void allow(std::int64_t size, std::int64_t count) {
    if (size == 0 || count == 0) return;
    const auto place = std::ranges::lower_bound(steps_, size, std::greater(), &Steps::size);
    if (place != steps_.end() && place->size == size) {
      place->count += count;
    } else {
      steps_.insert(place, {size, count});
    }
  }
  void allow_axes_of(const Layout& layout) {
    for (int axis = 0; axis < rank_of(layout.shape); ++axis)
      allow(std::abs(layout.strides[axis]) * item_bytes(layout.dtype), layout.shape[axis] - 1);
  }

  /// With the steps from `first` on. The problem is NP-hard, so a long search ends in a yes.
  bool may_cover(std::int64_t distance, std::size_t first = 0) {
    if (first == steps_.size()) return distance == 0;
    const auto [size, count] = steps_[first];
    std::int64_t reach_of_the_rest = 0;
    std::int64_t divisor = size;
    for (const auto& smaller : std::span(steps_).subspan(first + 1)) {
      reach_of_the_rest += smaller.size * smaller.count;
      divisor = std::gcd(divisor, smaller.size);
    }
    if (distance % divisor != 0) return false;
    for (auto taken = std::min(count, distance / size);
         taken >= 0 && distance - taken * size <= reach_of_the_rest; --taken) {
      if (--tries_left_ < 0 || may_cover(distance - taken * size, first + 1)) return true;
    }
    return false;
  }

 private:
  struct Steps {
    std::int64_t size, count;
  };
  std::vector<Steps> steps_;  // Largest first.
  int tries_left_ = 200;
};

}  // namespace

std::int64_t end_byte(const Layout& layout) {
  return product(layout.shape) == 0 ? 0 : extent_of(layout).end_byte;
}

bool may_overlap(const Layout& a, const Layout& b) {
  if (product(a.shape) == 0 || product(b.shape) == 0) return false;
  if (a.offset * item_bytes(a.dtype) == b.offset * item_bytes(b.dtype)) return true;
  const Extent of_a = extent_of(a);
  const Extent of_b = extent_of(b);
  if (of_a.first_byte >= of_b.end_byte || of_b.first_byte >= of_a.end_byte) return false;

  // A shared piece lies some of a's steps above a's first, and some of b's steps below b's last.
  const auto piece = std::min(item_bytes(a.dtype), item_bytes(b.dtype));
  StepSearch search;
  search.allow_axes_of(a);
  search.allow_axes_of(b);
  search.allow(piece, (item_bytes(a.dtype) + item_bytes(b.dtype)) / piece - 2);
  return search.may_cover(of_b.end_byte - piece - of_a.first_byte);
}

bool overlaps_itself(const Layout& layout) {
  if (is_contiguous(layout)) return false;
  // Each axis must step over all that the faster ones reach. Only broadcasts and windows do not.
  const Dims order = memory_order(layout);
  std::int64_t reach = 0;
  for (int at = rank_of(order) - 1; at >= 0; --at) {
    const auto axis = static_cast<int>(order[at]);
    const auto step = std::abs(layout.strides[axis]);
    if (layout.shape[axis] > 1 && step <= reach) return true;
    reach += step * (layout.shape[axis] - 1);
  }
  return false;
}

}  // namespace gpucompute::detail
