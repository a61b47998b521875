// A product in double precision on i8 tensor cores, by the second scheme of Ozaki, Uchino and
// Imamura (2025). `pack` scales each line, rounds it to integers and stores their residues, a plane
// for each modulus. `product` multiplies each plane, and `combine` rebuilds the integer results.
//   PARTS           reals in an element: 1 or 2
//   LARGEST_ENERGY  of a scaled line: 0.499 M. A line's energy is the square of its norm.
//
// No result exceeds the product of two norms, so all are exact, and the only loss is in rounding
// the operands. That errs by up to c / 2 in each of k elements, where c is sqrt(PARTS). A power of
// two leaves each norm above N = sqrt(LARGEST_ENERGY) / 2, so a result errs by at most
// c sqrt(k) / N of the product of its lines' norms. The moduli are enough for c / N < 0.7 * 2^-53.
//
// If |a| |b| is at least 0.35 of that product, the error is thus under 2 sqrt(k) 2^-53 |a| |b|.
// `check` makes sure of it for every result, from one more plane, of magnitudes that are rounded
// down. If a single one fails, the other kernels leave the product alone.
#define REAL double
#define IS_HALF 0
#ifndef PARTS
#define PARTS 2
#define LARGEST_ENERGY 0x1p110
#endif
#include "gemm/wide/residues.cl"
#include "gemm/wide/wide_tile.cl"

#define RMS_MAGNITUDE 40  // What the root mean square of a line becomes in the last plane.
#define LEAST_MAGNITUDES (RMS_MAGNITUDE * RMS_MAGNITUDE * 35 / 100)  // For each step of depth.

// The parts of a line share its scale, so one with less of its energy would lose digits.
#define LEAST_SHARE 0x1p-10

// A line has an energy for each part.
INLINE double energy_of(Value energies) {
  return PART(energies, 0) + (PARTS == 2 ? PART(energies, 1) : 0);
}

// Outside this range some squares were lost.
INLINE bool is_in_range(double energy) { return energy >= 0x1p-900 && energy <= 0x1p900; }

// For a normal result. It takes none of the branches of `ldexp`.
INLINE double two_to_the(int exponent) { return as_double((long)(exponent + 1023) << 52); }

// Of the largest power of two that the line may be scaled by. It lies within 512 of 0.
INLINE int exponent_for(Value energies) {
  const double energy = energy_of(energies);
  const int of_share = (int)(as_long(energy * (1 / LARGEST_ENERGY)) >> 52) - 1023;
  return is_in_range(energy) ? -((of_share + 2) >> 1) : 0;
}

// A plane has the shape (matrices, lines, whole blocks), and so `words` char4. Work-items go
// through it block by block, which keeps them near each other in an operand of either order.
kernel void pack(global const Value* from, global const Value* line_energies, global char4* packed,
                 global int* verdict, const NativeFactor factor, long depth, long words) {
  bool is_refused = false;
  const uint blocks = blocks_in(depth), in_block = BLOCK_DEPTH / 4;
  for (ulong item = get_global_id(0); item < words; item += get_global_size(0)) {
    const uint row = item / in_block, line = row % (uint)factor.lines,
               block = row / (uint)factor.lines;
    const long matrix = block / blocks;
    const long first = block % blocks * BLOCK_DEPTH + item % in_block * 4;
    const long word = (matrix * factor.lines + line) * blocks * in_block + first / 4;
    global const Value* start =
        from + factor.offset + matrix * factor.batch_stride + line * factor.line_stride;
    const Value energies = line_energies[matrix * factor.lines + line];
    const double energy = energy_of(energies), scale = two_to_the(exponent_for(energies));

    double reals[PARTS][4];
    UNROLLED(int i = 0; i < 4; ++i) {
      // What lies past the depth is packed, but never multiplied.
      const Value value = conjugate_if(factor.is_conjugated,
                                       start[min(first + i, depth - 1) * factor.depth_stride]);
      UNROLLED(int part = 0; part < PARTS; ++part) {
        const bool fits = is_in_range(energy) && PART(energies, part) >= LEAST_SHARE * energy;
        is_refused |= !fits && PART(value, part) != 0;
        reals[part][i] = fits ? PART(value, part) * scale : 0;
      }
    }
    FourIntegers integers;
    float4 squares = 0;
    UNROLLED(int part = 0; part < PARTS; ++part) {
      set_part(&integers, part, convert_long4_rte(vload4(0, reals[part])));
      const float4 rough = convert_float4(vload4(0, reals[part]));
      squares += rough * rough;
    }
    UNROLLED(int plane = 0; plane < PLANE_COUNT; ++plane)
    packed[plane * words + word] = residues_of(&integers, plane);
    // The results of a line of zeros are exact, so it should pass the check.
    const float4 magnitudes =
        RMS_MAGNITUDE * sqrt(squares / (float)(energy * scale * scale) * (float)depth);
    packed[PLANE_COUNT * words + word] =
        is_in_range(energy) ? convert_char4_sat(magnitudes) : (char4)CHAR_MAX;
  }
  if (is_refused) atomic_or(verdict + OZAKI_IS_REFUSED, 1);
}

INLINE WideOperand planes_of(global const uchar* packed, const NativeJob job,
                             const NativeFactor factor) {
  const long row_bytes = blocks_in(job.depth) * BLOCK_BYTES;
  return (WideOperand){packed,       row_bytes, factor.lines * row_bytes,
                       factor.lines, job.depth, (PLANE_COUNT + 1) * matrices_in(job, factor)};
}

INLINE int2 layers_in(const NativeJob job, const Tile tile, int plane) {
  return plane * (int2)(matrices_in(job, job.a), matrices_in(job, job.b)) + layers_of(job, tile);
}

INLINE bool multiply_plane(Sum sums[SUMS], Pipeline* pipeline, const NativeJob job, const Tile tile,
                           int plane) {
  return multiply_tile(sums, pipeline, tile, layers_in(job, tile, plane));
}

INLINE void feed_planes(Pipeline* pipeline, const NativeJob job, int first, int count) {
  EACH_TILE(number, job, count) {
    const int plane = number / tiles_in_slice(job);
    const Tile tile = nth_tile(job, number - plane * tiles_in_slice(job), 0);
    feed_tile(pipeline, tile, layers_in(job, tile, first + plane));
  }
}

WIDE_KERNEL check(global const uchar* a, global const uchar* b, global int* verdict,
                  const NativeJob job, global uchar* maps) {
  DECLARE_STAGES;
  Pipeline pipeline =
      open_pipeline(&stages, maps, planes_of(a, job, job.a), planes_of(b, job, job.b));
  PART_FROM_FEEDERS(feed_planes(&pipeline, job, PLANE_COUNT, 1));
  EACH_TILE(number, job, 1) {
    const Tile tile = nth_tile(job, number, 0);
    Sum sums[SUMS];
    if (!multiply_plane(sums, &pipeline, job, tile, PLANE_COUNT)) continue;
    const int rows = lines_from(job.a, tile.row), columns = lines_from(job.b, tile.column);
    int least = INT_MAX;
    EACH_SUM(i, 1) least = ROW_OF(i) < rows && COLUMN_OF(i) < columns ? min(least, sums[i]) : least;
    if (least < LEAST_MAGNITUDES * job.depth) atomic_or(verdict + OZAKI_IS_REFUSED, 1);
  }
}

// The residues of a tile keep the order of its sums, so that neither kernel has to sort them.
INLINE long first_residues(const NativeJob job, int plane, long tile) {
  return (plane * tiles_in_slice(job) + tile) * (SUMS / 4) * WIDE_GROUP + get_local_id(0);
}

WIDE_KERNEL product(global const uchar* a, global const uchar* b, global const int* verdict,
                    global uchar4* residues, const NativeJob job, global uchar* maps) {
  DECLARE_STAGES;
  Pipeline pipeline =
      open_pipeline(&stages, maps, planes_of(a, job, job.a), planes_of(b, job, job.b));
  const int plane_count = verdict[OZAKI_IS_REFUSED] ? 0 : PLANE_COUNT;
  PART_FROM_FEEDERS(feed_planes(&pipeline, job, 0, plane_count));
  EACH_TILE(number, job, plane_count) {
    const int plane = number / tiles_in_slice(job);
    const long in_plane = number - plane * tiles_in_slice(job);
    Sum sums[SUMS];
    if (!multiply_plane(sums, &pipeline, job, nth_tile(job, in_plane, 0), plane)) continue;
    global uchar4* to = residues + first_residues(job, plane, in_plane);
    EACH_SUM(i, 4) {
      to[i / 4 * WIDE_GROUP] =
          (uchar4)(residue_of_sum(sums[i], plane), residue_of_sum(sums[i + 1], plane),
                   residue_of_sum(sums[i + 2], plane), residue_of_sum(sums[i + 3], plane));
    }
  }
}

// What undoes the scaling of a line.
INLINE double unit_of(global const Value* energies, const NativeFactor factor, long line) {
  return two_to_the(-exponent_for(energies[min(line, factor.lines - 1)]));
}

kernel __attribute__((reqd_work_group_size(WIDE_GROUP, 1, 1))) void combine(
    global const uchar4* residues, global const Value* a_energies, global const Value* b_energies,
    global int* verdict, global Value* c, const NativeJob job, const Factor alpha,
    const Factor beta) {
  const long number = get_group_id(0) / COMBINERS;
  const Tile tile = nth_tile(job, number, verdict + OZAKI_IS_REFUSED);
  if (!tile.is_needed) return;
  if (get_global_id(0) == 0) verdict[OZAKI_IS_DONE] = 1;
  a_energies += matrix_of(job.a, tile.batch) * job.a.lines;
  b_energies += matrix_of(job.b, tile.batch) * job.b.lines;
  double row_units[2];
  UNROLLED(int i = 0; i < 2; ++i)
  row_units[i] = unit_of(a_energies, job.a, tile.row + ROW_OF(2 * i));
  const uint start = get_group_id(0) % COMBINERS * (SUMS / COMBINERS);
  KEEP_LOOP for (uint first = start; first < start + SUMS / COMBINERS; first += 4) {
    if (tile.row + ROW_OF(first) >= job.a.lines || tile.column + COLUMN_OF(first) >= job.b.lines)
      break;
    double column_units[2];
    UNROLLED(int i = 0; i < 2; ++i)
    column_units[i] = unit_of(b_energies, job.b, tile.column + COLUMN_OF(first + i));
    FourRemainders totals[PARTS] = {0};
    UNROLLED(int plane = 0; plane < PLANE_COUNT; ++plane) {
      const uchar4 four = residues[first_residues(job, plane, number) + first / 4 * WIDE_GROUP];
      UNROLLED(int part = 0; part < PARTS; ++part) add_residues(&totals[part], four, plane, part);
    }
    double integers[PARTS][4];
    UNROLLED(int part = 0; part < PARTS; ++part)
    vstore4(nearest_to_zero(&totals[part]), 0, integers[part]);
    UNROLLED(int i = 0; i < 4; ++i) {
      const long row = tile.row + ROW_OF(first + i), column = tile.column + COLUMN_OF(first + i);
      if (!is_computed(job, row, column)) continue;
      const Value sum = VALUE_OF(integers[0][i], integers[PARTS - 1][i]);
      store_result(c, job, alpha, beta, tile.batch, row, column,
                   sum * row_units[i / 2] * column_units[i % 2]);
    }
  }
}
