#include "cases/host_array.hpp"

namespace cltool {

std::uint64_t scramble(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t bits = (counter + (seed << 40) + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

std::vector<std::int64_t> sample(std::int64_t count, std::int64_t most) {
  const auto taken = std::clamp<std::int64_t>(most, 1, count);
  std::vector<std::int64_t> chosen;
  for (std::int64_t at = 0; at < taken; ++at) {
    const auto first = at * count / taken;
    const auto room = static_cast<std::uint64_t>((at + 1) * count / taken - first);
    chosen.push_back(first +
                     static_cast<std::int64_t>(scramble(7, static_cast<std::uint64_t>(at)) % room));
  }
  chosen.front() = 0;
  chosen.back() = count - 1;
  return chosen;
}

HostArray HostArray::random(DType dtype, std::int64_t count, std::uint64_t seed) {
  HostArray array(dtype, count);
  const auto uniform = [&](std::int64_t counter) {
    return static_cast<double>(
               static_cast<std::int64_t>(scramble(seed, static_cast<std::uint64_t>(counter)))) *
           0x1p-63;
  };
#pragma omp parallel for if (count > 1 << 20)
  for (std::int64_t at = 0; at < count; ++at) array.set(at, {uniform(2 * at), uniform(2 * at + 1)});
  return array;
}

void HostArray::set(std::int64_t index, std::complex<double> value) {
  const auto store = [&]<class T>(T converted) {
    reinterpret_cast<T*>(bytes_.data())[index] = converted;
  };
  switch (dtype_) {
    case DType::f16: return store(half(static_cast<float>(value.real())));
    case DType::f32: return store(static_cast<float>(value.real()));
    case DType::f64: return store(value.real());
    case DType::c64: return store(std::complex<float>(value));
    default: return store(value);
  }
}

HostArray HostArray::download(Queue& queue, const Tensor& contiguous) {
  HostArray array(contiguous.dtype(), contiguous.size());
  queue.read(contiguous.reshape({-1}).view(DType::u8), array.bytes_);
  return array;
}

}  // namespace cltool
