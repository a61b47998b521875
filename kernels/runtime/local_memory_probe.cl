// Shows whether a static local array of WORDS words holds what is written to it: the results
// should add up to 0 + 1 + ... + (WORDS - 1).
#ifndef WORDS
#define WORDS 1024u
#endif

kernel void probe(global uint* sums) {
  local uint words[WORDS];
  const uint first = get_local_id(0);
  for (uint i = first; i < WORDS; i += get_local_size(0)) words[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = 0;
  for (uint i = first; i < WORDS; i += get_local_size(0)) sum += words[WORDS - 1 - i];
  sums[first] = sum;
}
