#include "ops/sort.hpp"

#include "codegen/codegen.hpp"
#include "expr/ordering.hpp"
#include "ops/jobs.h"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"

namespace gpucompute::detail {
namespace {

static_assert(std::tuple_size_v<SelectedPlaces> == selected_places);

/// As GIVES in sort_rows.cl.
enum class Gives { values, order, places };

std::string_view name_of(Gives gives) {
  return gives == Gives::values ? "sort" : gives == Gives::order ? "argsort" : "select";
}

/// With those of order.cl.
Macros with_keys(DType dtype, Macros macros) {
  constexpr std::array encodings{"BOOLEAN", "UNSIGNED", "SIGNED", "FLOATING"};
  macros.emplace_back("BITS", opencl_name(*narrowest(Kind::unsigned_integer, size_of(dtype))));
  macros.emplace_back("ENCODING", encodings.at(static_cast<std::size_t>(kind_of(dtype))));
  return macros;
}

/// On a CPU, one work-item does best with plain loops.
int group_size(const Device& device) {
  return static_cast<int>(device.group_size_up_to(device.is_cpu() ? 1 : 256));
}

RowsJob job_of(const Dims& shape, const Dims& places) {
  RowsJob job{product(shape) / shape[-1], shape[-1], {}};
  std::ranges::copy(places, job.places);
  return job;
}

bool is_short(const Encoder& encoder, const Expr& rows) {
  return rows.shape()[-1] <= longest_short_row(encoder.device(), rows.dtype());
}

void sort_short_rows(Encoder& encoder, const Expr& given, Gives gives, const Tensor& out,
                     const Dims& places = {}) {
  auto& device = encoder.device();
  const Expr rows = for_one_kernel(encoder, given, name_of(gives));
  const Dims shape = rows.shape();
  const Formula formula(node_of(rows), shape);
  const FlatLoops loops(formula, device, shape, group_size(device));
  const auto tile = longest_short_row(device, rows.dtype());
  const auto kernel = find_elementwise(
      "sort_rows", name_of(gives),
      with_keys(rows.dtype(), {{"TILE", std::to_string(tile)},
                               {"GIVES", std::to_string(static_cast<int>(gives))}}),
      formula, loops, device);
  const RowsJob job = job_of(shape, places);
  loops.launch(encoder, kernel, divide_up(job.rows, tile / job.length),
               {gives == Gives::order ? nullptr : &out, gives == Gives::order ? &out : nullptr},
               raw(job));
}

/// Long rows, taken one digit of their keys at a time. A work-group takes a stretch of a row.
class RadixPasses {
 public:
  RadixPasses(Encoder& encoder, const Expr& rows)
      : encoder_(encoder),
        device_(encoder.device()),
        values_(contiguous(encoder, in_tensor(encoder, rows, "sort"))),
        length_(rows.shape()[-1]),
        rows_(values_.size() / length_) {}

  void sort(Gives gives, const Tensor& out) {
    const bool keeps_order = gives == Gives::order;
    const auto per_item = elements_per_item(keeps_order);
    const auto kernel =
        find("distribute", {{"PER_ITEM", std::to_string(per_item)},
                            {"KEEPS_ORDER", keeps_order ? "1" : "0"},
                            {"HAS_PTX", device_.capabilities().has_ptx ? "1" : "0"}});
    Tensor order;
    for (int shift = 0; shift < key_bits(); shift += radix_bits) {
      const RadixJob job = job_for(shift, group_ * per_item);
      const Tensor ends = encoder_.empty({rows_, radix * job.stretches}, DType::i64);
      scan(encoder_, Reduction::sum, cast(count(job, {}).reshape(ends.shape()), DType::i64), 1,
           ends);

      const bool is_last = shift + radix_bits == key_bits();
      const auto target = [&](DType dtype) {
        return is_last ? out : encoder_.empty(out.shape(), dtype);
      };
      Tensor to = keeps_order && is_last ? Tensor() : target(dtype_);
      Tensor to_order = keeps_order ? target(DType::i64) : Tensor();
      encoder_.launch(kernel, range_of(job),
                      std::array{as_output(to), as_output(to_order), as_input(values_),
                                 as_input(order), as_input(ends), by_value(job)},
                      "sort");
      values_ = std::move(to);
      order = std::move(to_order);
    }
  }

  void select(const Dims& places, const Tensor& out) {
    const auto kernel = find_kernel("narrow", with_keys(dtype_, {}), device_);
    const RowsJob searches = job_of(values_.shape(), places);
    const Tensor remaining = encoder_.empty(out.shape(), DType::i64);
    for (int shift = key_bits() - radix_bits; shift >= 0; shift -= radix_bits) {
      const Tensor counts =
          reduce(encoder_, Reduction::sum, count(job_for(shift, group_), out), {.axes = {-1}});
      encoder_.launch(kernel, device_.striding_range(out.size(), 64),
                      std::array{as_output(out), as_output(remaining), as_input(counts),
                                 by_value(searches), by_value(shift)},
                      "select");
    }
  }

 private:
  int key_bits() const { return 8 * static_cast<int>(size_of(dtype_)); }

  /// As many as leave a tile within the 32 KB of local memory that every device has.
  std::int64_t elements_per_item(bool keeps_order) const {
    const auto bytes = item_bytes(dtype_) + (keeps_order ? 2 : 0);
    return std::min<std::int64_t>(80 / bytes, 16);
  }

  std::shared_ptr<CompiledKernel> find(const std::string& kernel, Macros macros) const {
    macros.emplace_back("GROUP", std::to_string(group_));
    // Left alone, a compiler spends on a tile the registers of a whole compute unit.
    return find_kernel(kernel, with_keys(dtype_, std::move(macros)), device_,
                       flag_for_resident_groups(device_.capabilities(), 3));
  }

  RadixJob job_for(int shift, std::int64_t tile) const {
    constexpr std::int64_t shortest = 16 * radix;  // Or the counts would outweigh the values.
    constexpr std::int64_t longest = 1 << 30;      // Counts have 32 bits.
    const auto wanted = divide_up(16 * device_.info().compute_units, rows_);
    const auto stretch = round_up(std::clamp(divide_up(length_, wanted), shortest, longest), tile);
    return {values_.offset(), length_, stretch, divide_up(length_, stretch), shift};
  }

  Range range_of(const RadixJob& job) const { return linear_range(rows_ * job.stretches, group_); }

  /// `found` holds the higher digits of a selection, and is unset for a sort.
  Tensor count(const RadixJob& job, const Tensor& found) const {
    const int searches = found ? selected_places : 1;
    Tensor counts = encoder_.empty({rows_, searches * radix, job.stretches}, DType::u32);
    encoder_.launch(
        find("count_digits", {{"SEARCHES", std::to_string(searches)}}), range_of(job),
        std::array{as_output(counts), as_input(values_), as_input(found), by_value(job)},
        "count digits");
    return counts;
  }

  Encoder& encoder_;
  Device& device_;
  Tensor values_;
  DType dtype_ = values_.dtype();
  std::int64_t length_, rows_;
  int group_ = group_size(device_);
};

void sort(Encoder& encoder, const Expr& rows, Gives gives, const Tensor& out) {
  if (is_short(encoder, rows)) return sort_short_rows(encoder, rows, gives, out);
  RadixPasses(encoder, rows).sort(gives, out);
}

}  // namespace

std::int64_t longest_short_row(const Device& device, DType dtype) {
  if (device.is_cpu()) return 256;
  return size_of(dtype) > 4 ? 1024 : 2048;  // For 32 KB of local memory.
}

void sort_rows(Encoder& encoder, const Expr& rows, const Tensor& out) {
  sort(encoder, rows, Gives::values, out);
}
void argsort_rows(Encoder& encoder, const Expr& rows, const Tensor& out) {
  sort(encoder, rows, Gives::order, out);
}

void select_from_rows(Encoder& encoder, const Expr& rows, const Dims& places, const Tensor& out) {
  if (is_short(encoder, rows)) return sort_short_rows(encoder, rows, Gives::places, out, places);
  RadixPasses(encoder, rows).select(places, out);
}

}  // namespace gpucompute::detail
