// Hopper's copy engine. It finds a box of an array through a tensor map, fills what lies outside
// with zeros, swizzles it as wgmma wants it, and reports its bytes to a barrier in local memory.
#pragma once
#include "gemm/phases.cl"
#include "gemm/wide/wide_operand.cl"

typedef struct __attribute__((aligned(TENSOR_MAP_BYTES))) {
  uint words[WARP];
} TensorMap;

#define SET_IN(map, field, value)                                             \
  asm volatile(HOPPER "tensormap.replace.tile." #field                        \
                      ".shared::cta.b1024.b32 [%0], %1;" ::"r"(ADDRESS(map)), \
               "n"(value)                                                     \
               : "memory")
#define SET_ON_AXIS(map, field, axis, value)                                                 \
  asm volatile(HOPPER "tensormap.replace.tile." #field ".shared::cta.b1024.b32 [%0], " #axis \
                      ", %1;" ::"r"(ADDRESS(map)),                                           \
               "r"((int)(value))                                                             \
               : "memory")
#define SET_AXIS(map, axis, length, box)      \
  SET_ON_AXIS(map, global_dim, axis, length); \
  SET_ON_AXIS(map, box_dim, axis, box);       \
  SET_ON_AXIS(map, element_stride, axis, 1)
#define SET_WIDE(map, field, operands, value)                                             \
  asm volatile(HOPPER "tensormap.replace.tile." #field ".shared::cta.b1024.b64 " operands \
                      ";" ::"r"(ADDRESS(map)),                                            \
               "l"(value)                                                                 \
               : "memory")
#define JOIN_WARP() asm volatile("bar.warp.sync -1;" ::: "memory")

// OpenCL has no call that makes one, so a whole warp drafts it in local memory.
INLINE void write_map(global TensorMap* map, local TensorMap* draft, const WideOperand operand,
                      bool runs_in_depth, int box_lines) {
  const uint lane = get_local_id(0) % WARP;
  draft->words[lane] = 0;
  JOIN_WARP();
  if (lane == 0) {
    SET_WIDE(draft, global_address, "[%0], %1", operand.start);
    SET_IN(draft, rank, 2);  // Less one.
    SET_AXIS(draft, 0, runs_in_depth ? operand.depth : operand.lines, BLOCK_DEPTH);
    SET_AXIS(draft, 1, runs_in_depth ? operand.lines : operand.depth,
             runs_in_depth ? box_lines : BLOCK_DEPTH);
    SET_AXIS(draft, 2, operand.layers, 1);
    SET_WIDE(draft, global_stride, "[%0], 0, %1", operand.row_bytes);
    SET_WIDE(draft, global_stride, "[%0], 1, %1", operand.layer_bytes);
    SET_IN(draft, elemtype, ELEMENT_BYTES / 2);  // 0 is u8, 1 is u16 and 4 is u64.
    SET_IN(draft, interleave_layout, 0);
    SET_IN(draft, swizzle_mode, 3);  // Of 128 bytes.
    SET_IN(draft, fill_mode, 0);
  }
  JOIN_WARP();
  asm volatile(HOPPER
               "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu"
               ".sync.aligned [%0], [%1], 128;" ::"l"(map),
               "r"(ADDRESS(draft))
               : "memory");
}

// Some assemblers leave out the wait that the fence needs.
INLINE void acquire_map(global const TensorMap* map) {
  asm volatile(HOPPER
               "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(map)
               : "memory");
}

INLINE void fetch_box(local uint4* to, global const TensorMap* map, int x, int y, int layer,
                      local ulong* barrier) {
  asm volatile(HOPPER
               "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
               "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(ADDRESS(to)),
               "l"(map), "r"(x), "r"(y), "r"(layer), "r"(ADDRESS(barrier))
               : "memory");
}
