// A row times a matrix, on a GPU. Memory is the bound, so the matrix goes straight to registers,
// with many loads in flight. A team of work-items shares the depth of some columns.
//   TEAM                    work-items in a team, a power of two
//   TEAMS                   in a work-group
//   TEAM_COLUMNS            which share one load of the row
//   AT_ONCE                 depths that a work-item loads before it adds any
//   B_RUNS_IN_DEPTH         whether a column's elements are the nearest
//   A_IS_DENSE, B_IS_DENSE  whether the nearest elements are contiguous
#include "gemm/native/loads.cl"
#ifndef TEAM
#define TEAM 32
#define TEAMS 8
#define TEAM_COLUMNS 4
#define AT_ONCE 4
#define B_RUNS_IN_DEPTH 1
#define A_IS_DENSE 0
#define B_IS_DENSE 1
#endif

#define GROUP (TEAM * TEAMS)
#define COLUMNS (TEAMS * TEAM_COLUMNS)
#define EACH_COLUMN UNROLLED(int own = 0; own < TEAM_COLUMNS; ++own)
#define EACH_DEPTH UNROLLED(int at = 0; at < AT_ONCE; ++at)

#define ADDERS (TEAM < 8 ? TEAM : 8)  // Work-items that share the sum of a team's members.
// It is made odd where neighbours are members of one team, so that they write to different banks.
#define SHARES_PITCH (COLUMNS | B_RUNS_IN_DEPTH)

// A work-item's way through an operand. A stride that is known to be 1 costs no instruction.
typedef struct {
  Operand place;
  long line_stride, depth_stride;
} Walk;

INLINE Walk walk_from(Operand start, const NativeFactor factor, bool is_dense, bool runs_in_depth,
                      int line, int depth) {
  Walk walk = {start, is_dense && !runs_in_depth ? 1 : factor.line_stride,
               is_dense && runs_in_depth ? 1 : factor.depth_stride};
  walk.place = moved_by(start, line * walk.line_stride + depth * walk.depth_stride);
  return walk;
}

INLINE void to_next_depth(Walk* walk, bool is_contiguous) {
  const long distance = TEAM * walk->depth_stride;
  walk->place = is_contiguous ? moved_by(walk->place, distance) : stepped(walk->place, distance);
}

// Those of the next AT_ONCE depths that lie within the depths and the columns that are left.
INLINE void add_terms(Value sums[TEAM_COLUMNS], Walk* row, Walk* matrix, bool conjugates_row,
                      int depths, int columns) {
  Value x[AT_ONCE], y[TEAM_COLUMNS][AT_ONCE];
  EACH_DEPTH {
    EACH_COLUMN {
      const Operand from = moved_by(matrix->place, own * TEAMS * matrix->line_stride);
      y[own][at] = load_or_zero(from, at * TEAM, own * TEAMS < columns ? depths : 0, true);
    }
    to_next_depth(matrix, B_IS_DENSE && B_RUNS_IN_DEPTH);
  }
  EACH_DEPTH {
    x[at] = conjugate_if(conjugates_row, load_or_zero(row->place, at * TEAM, depths, false));
    to_next_depth(row, A_IS_DENSE);
  }
  EACH_COLUMN {
    Value some = 0;
    EACH_DEPTH {
      some += PART(x[at], 0) * y[own][at];
      if (PARTS == 2) some += PART(x[at], 1) * VALUE_OF(-PART(y[own][at], 1), PART(y[own][at], 0));
    }
    sums[own] += some;
  }
}

// Of `count` members' shares in one column, `step` members apart.
INLINE Value sum_of_shares(local const Value* first, int count, int step) {
  Value total = 0;
#pragma unroll 8
  for (int nth = 0; nth < count; ++nth) total += first[nth * step * SHARES_PITCH];
  return total;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void product(global const uchar* a_buffer,
                                                                       global const uchar* b_buffer,
                                                                       RESULT_PARAMETERS) {
  const Tile tile = tile_of_group(job, unless);
  const int columns = tile.is_needed ? min(job.b.lines - tile.column, (long)COLUMNS) : 0;
  // Neighbouring work-items take neighbours in the matrix.
  const uint item = get_local_id(0);
  const int member = B_RUNS_IN_DEPTH ? item % TEAM : item / TEAMS;
  const int team = B_RUNS_IN_DEPTH ? item / TEAM : item % TEAMS;

  Walk row = walk_from(rows_of(a_buffer, job, tile), job.a, A_IS_DENSE, true, 0, member);
  Walk matrix =
      walk_from(columns_of(b_buffer, job, tile), job.b, B_IS_DENSE, B_RUNS_IN_DEPTH, team, member);
  // B is conjugated only with the results, as A conj(B) is conj(conj(A) B).
  const bool conjugates_row = job.a.is_conjugated != job.b.is_conjugated;
  Value sums[TEAM_COLUMNS];
  EACH_COLUMN sums[own] = 0;
  KEEP_LOOP for (int depths = tile.steps - member; depths > 0; depths -= AT_ONCE * TEAM)
      add_terms(sums, &row, &matrix, conjugates_row, depths, columns - team);

  local Value shares[TEAM * SHARES_PITCH];
  EACH_COLUMN shares[member * SHARES_PITCH + team + own * TEAMS] = sums[own];
  barrier(CLK_LOCAL_MEM_FENCE);
#if TEAM > ADDERS
  for (uint at = item; at < ADDERS * COLUMNS; at += GROUP) {
    local Value* first = shares + at / COLUMNS * SHARES_PITCH + at % COLUMNS;
    *first = sum_of_shares(first, TEAM / ADDERS, ADDERS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  for (int column = item; column < columns; column += GROUP) {
    store_sum(c, partial, job, alpha, beta, tile, 0, tile.column + column,
              conjugate_if(job.b.is_conjugated, sum_of_shares(shares + column, ADDERS, 1)));
  }
}
