#pragma once

#define SWATH 12  // Rows of tiles that run together, so that they share operands in the cache.

// The row and the column of the nth of `down` x `across` tiles.
static inline uint2 tile_in_swaths(uint nth, uint down, uint across) {
  if (down == 1 || across == 1) return down == 1 ? (uint2)(0, nth) : (uint2)(nth, 0);
  const uint top = nth / (SWATH * across) * SWATH, height = min((uint)SWATH, down - top);
  const uint in_swath = nth % (SWATH * across);
  return (uint2)(top + in_swath % height, in_swath / height);
}
