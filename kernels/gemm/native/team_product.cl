// A row times a matrix, on a GPU. Memory is the bound, so the matrix goes straight to registers,
// with many loads in flight. A team of work-items shares the depth of some columns.
//   TEAM             work-items in a team, a power of two
//   TEAMS            in a work-group
//   TEAM_COLUMNS     which share one load of the row
//   AT_ONCE          depths that a work-item loads before it adds any
//   B_RUNS_IN_DEPTH  whether a column's elements are the nearest
#include "gemm/native/operand.cl"
#ifndef TEAM
#define TEAM 32
#define TEAMS 8
#define TEAM_COLUMNS 4
#define AT_ONCE 4
#define B_RUNS_IN_DEPTH 1
#endif

#define GROUP (TEAM * TEAMS)
#define EACH_COLUMN UNROLLED(int own = 0; own < TEAM_COLUMNS; ++own)
#define EACH_DEPTH UNROLLED(int at = 0; at < AT_ONCE; ++at)

// Those of the next AT_ONCE depths that lie within `left`. It steps the operands past them.
INLINE void add_terms(Value sums[TEAM_COLUMNS], const NativeJob job, Operand* row,
                      Operand columns[TEAM_COLUMNS], int left) {
  Value x[AT_ONCE], y[TEAM_COLUMNS][AT_ONCE];
  EACH_DEPTH {
    x[at] = at * TEAM < left ? value_at(*row, 0) : 0;
    *row = stepped(*row, TEAM * job.a.depth_stride);
    EACH_COLUMN {
      y[own][at] = at * TEAM < left ? value_at(columns[own], 0) : 0;
      columns[own] = stepped(columns[own], TEAM * job.b.depth_stride);
    }
  }
  // B is never conjugated here, as A conj(B) is conj(conj(A) B).
  EACH_DEPTH x[at] = conjugate_if(job.a.is_conjugated != job.b.is_conjugated, x[at]);
  EACH_COLUMN {
    Value some = 0;
    EACH_DEPTH {
      some += PART(x[at], 0) * y[own][at];
      if (PARTS == 2) some += PART(x[at], 1) * VALUE_OF(-PART(y[own][at], 1), PART(y[own][at], 0));
    }
    sums[own] += some;
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void product(global const uchar* a_buffer,
                                                                       global const uchar* b_buffer,
                                                                       RESULT_PARAMETERS) {
  const Tile tile = tile_of_group(job, unless);
  // Neighbouring work-items take neighbours in the matrix.
  const uint item = get_local_id(0), to_next_member = B_RUNS_IN_DEPTH ? 1 : TEAMS;
  const int member = item / to_next_member % TEAM,
            team = B_RUNS_IN_DEPTH ? item / TEAM : item % TEAMS;

  Operand row = moved_by(rows_of(a_buffer, job, tile), member * job.a.depth_stride);
  Operand columns[TEAM_COLUMNS];
  Value sums[TEAM_COLUMNS];
  EACH_COLUMN {
    const long column = min((long)team + own * TEAMS, job.b.lines - 1 - tile.column);
    columns[own] = moved_by(columns_of(b_buffer, job, tile),
                            column * job.b.line_stride + member * job.b.depth_stride);
    sums[own] = 0;
  }
  KEEP_LOOP for (int left = tile.steps - member; left > 0; left -= AT_ONCE * TEAM)
      add_terms(sums, job, &row, columns, left);

  local Value shares[TEAM_COLUMNS][GROUP];
  for (int gap = TEAM / 2; gap > 0; gap /= 2) {
    EACH_COLUMN if (member >= gap && member < 2 * gap) shares[own][item] = sums[own];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_COLUMN if (member < gap) sums[own] += shares[own][item + gap * to_next_member];
  }
  EACH_COLUMN {
    if (member == 0 && tile.is_needed)
      store_sum(c, partial, job, alpha, beta, tile, 0, tile.column + team + own * TEAMS,
                conjugate_if(job.b.is_conjugated, sums[own]));
  }
}
