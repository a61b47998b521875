#include "ops/stencil.hpp"

#include "codegen/codegen.hpp"
#include "codegen/describe.hpp"
#include "core/occupancy.hpp"
#include "expr/reindex.hpp"
#include "ops/jobs.h"

namespace gpucompute::detail {
namespace {

struct Extent {
  std::int64_t rows, columns;
};

struct Tiling {
  Extent taps, tile;
  std::int64_t run;    // Sums down a column that a work-item keeps in registers...
  std::int64_t width;  // ...in vectors of this many columns.

  std::int64_t runs() const { return tile.rows / run * (tile.columns / width); }
  std::int64_t local_values() const {
    return (tile.rows + taps.rows - 1) * (tile.columns + taps.columns - 1) +
           round_up(taps.rows, 4) * taps.columns;
  }
};

Tiling choose_tiling(const Device& device, DType dtype, Extent taps, Extent image) {
  constexpr std::int64_t tile_sums = 4096, widest_tile = 64;
  constexpr std::int64_t local_bytes = 32 << 10;  // Any device has it, and a GPU's for several.
  Tiling tiling{.taps = taps, .tile = {}, .run = item_bytes(dtype) > 8 ? 8 : 16, .width = 1};
  if (device.is_cpu()) {
    tiling.run = is_complex(dtype) ? 4 : 8;
    tiling.width =
        std::clamp<std::int64_t>(device.limits().vector_bytes, 16, 64) / item_bytes(real_of(dtype));
  }
  auto& [rows, columns] = tiling.tile;
  columns = std::clamp(power_of_two_above(image.columns), widest_tile / 4, widest_tile);
  rows = std::clamp(power_of_two_above(image.rows), 2 * tiling.run, tile_sums / columns);
  while (tiling.local_values() * item_bytes(dtype) >= local_bytes)
    (rows > tiling.run ? rows : columns) /= 2;
  return tiling;
}

/// Some groups should add while others load, and the compiler would spend their registers on loads.
std::int64_t resident_tiles(const Tiling& tiling, DType dtype, std::int64_t group) {
  constexpr std::int64_t other_registers = 32, shared_bytes = 192 << 10;
  const auto registers = (tiling.run + tiling.taps.rows) * item_bytes(dtype) / 4 + other_registers;
  return resident_groups(
      {group, std::max<std::int64_t>(registers, 64), tiling.local_values() * item_bytes(dtype)},
      shared_bytes);
}

/// Tiles span the last two of the stencil's axes. Each other gains an axis at the end, for the
/// planes that its taps meet.
Expr in_planes(Expr operand, const Stencil& stencil, Dims shape) {
  for (const auto number : stencil.axes) {
    const auto axis = static_cast<int>(number);
    if (axis >= stencil.axes[-2]) {
      shape[axis] = operand.shape()[axis];
    } else {
      operand = operand.sliding_window(axis, stencil.taps.shape()[axis]);
      shape.push_back(operand.shape()[-1]);
    }
  }
  return operand.broadcast_to(shape);
}

/// All with the axes of the planes.
struct StencilFormulas {
  StencilFormulas(const Stencil& stencil, const Expr& formula, const Tensor& sums)
      : values(in_planes(stencil.values, stencil, formula.shape())),
        taps(in_planes(stencil.taps, stencil, formula.shape())),
        after(
            reshaped(formula, concatenate(formula.shape(), filled(rank_of(stencil.axes) - 2, 1)))),
        all(std::array{FormulaPart{"taps", node_of(taps), taps.shape()},
                       FormulaPart{"before", node_of(values), values.shape()},
                       FormulaPart{"after", node_of(after), after.shape(), &sums}}) {}

  Expr values, taps, after;
  Formula all;
};

std::uint32_t operands_with_row_steps(const Formula& formula, const Loops& loops) {
  std::uint32_t bits = 0;
  for (std::size_t at = 0; at < formula.operands.size(); ++at)
    bits |= std::uint32_t{loops.stride(at, loops.rank() - 2) != 0} << at;
  return bits;
}

BuildOptions constants_of(const Tiling& tiling, DType dtype, std::size_t batch_loops,
                          std::uint32_t row_steps) {
  BuildOptions options{.constants = {{"REAL", real_of(dtype)}}};
  const auto define = [&](const char* name, auto number) {
    options.constants.emplace(name, Token{std::to_string(number)});
  };
  define("PARTS", is_complex(dtype) ? 2 : 1);
  define("WIDTH", tiling.width);
  define("TAP_ROWS", tiling.taps.rows);
  define("TAP_COLUMNS", tiling.taps.columns);
  define("TILE_ROWS", tiling.tile.rows);
  define("TILE_COLUMNS", tiling.tile.columns);
  define("RUN", tiling.run);
  define("BATCH_LOOPS", batch_loops);
  define("ROW_STEPS", row_steps);
  return options;
}

}  // namespace

bool fits_a_kernel(const Stencil& stencil, const Dims& shape) {
  const Tensor sums = placeholder(contiguous_layout(shape, stencil.values.dtype()));
  return StencilFormulas(stencil, sums, sums).all.fits();
}

bool try_stencil(Encoder& encoder, const Stencil& stencil, const Expr& formula, const Tensor& sums,
                 const Tensor& out) {
  auto& device = encoder.device();
  const auto row_axis = static_cast<int>(stencil.axes[-2]),
             column_axis = static_cast<int>(stencil.axes[-1]);
  StencilFormulas formulas(stencil, formula, sums);
  const Expr &values = formulas.values, &taps = formulas.taps;
  Formula& all = formulas.all;
  if (!all.fits()) return false;
  const Tensor target = out.reshape(formulas.after.shape());
  all.operands[0] = operand_of(target, target.shape());
  const Dims plane_axes = axis_range(rank_of(out.shape()), rank_of(values.shape()));
  const Dims planes = pick(taps.shape(), plane_axes);

  const Extent image{out.shape()[row_axis], out.shape()[column_axis]};
  const Tiling tiling = choose_tiling(device, values.dtype(),
                                      {taps.shape()[row_axis], taps.shape()[column_axis]}, image);
  Loops loops(all, device);
  loops.add(out.shape(),
            without(without(axis_range(0, rank_of(out.shape())), column_axis), row_axis));
  const auto batch_loops = loops.rank();
  if (!planes.empty()) loops.add(taps.shape(), plane_axes);
  for (const int axis : {row_axis, column_axis}) loops.add(values.shape(), {axis});
  loops.set_lanes(loops.rank() - 1, device.is_cpu() ? 1 : static_cast<int>(tiling.runs()),
                  Lanes::one);

  const auto row_steps = operands_with_row_steps(all, loops);
  loops.append_key(all.key);
  all.key += fmt::format("stencil {} {} {} {} {} {}", tiling.taps.rows, tiling.taps.columns,
                         tiling.tile.rows, tiling.tile.columns, batch_loops, row_steps);
  const auto kernel = device.programs().kernel(all.key, [&] {
    const auto window = fmt::format("sums_of_{}x{}", tiling.taps.rows, tiling.taps.columns);
    const std::array<std::string_view, 4> steps{"taps", "before", window, "after"};
    auto options = constants_of(tiling, values.dtype(), batch_loops, row_steps);
    options.flags = flag_for_resident_groups(device.capabilities(),
                                             resident_tiles(tiling, values.dtype(), loops.group()));
    return build_elementwise({"stencil", {}, options, describe(all, steps, {}, formula.dtype())},
                             all, loops, device);
  });
  const auto tiles =
      divide_up(image.rows, tiling.tile.rows) * divide_up(image.columns, tiling.tile.columns);
  const auto interleaved =
      product(pick(out.shape(), axis_range(column_axis + 1, rank_of(out.shape()))));
  loops.launch(encoder, kernel, loops.count(0, batch_loops) * tiles, {&target},
               raw(StencilJob{image.rows, image.columns, product(planes), interleaved}));
  return true;
}

}  // namespace gpucompute::detail
