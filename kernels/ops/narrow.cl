// One step of a radix selection. Each search finds the digit in whose bin its place lies, and goes
// on with its place among that bin's keys. After the lowest digit, `found` holds the value.
#include "ops/order.cl"

kernel void narrow(global Bits* found, global long* places, global const ulong* counts,
                   const RowsJob job, const uint shift) {
  const bool is_first = shift + radix_bits == 8 * sizeof(Bits);
  for (long search = get_global_id(0); search < job.rows * selected_places;
       search += get_global_size(0)) {
    const long place = is_first ? job.places[search % selected_places] : places[search];
    long total = 0, below = 0;
    uint digit = 0;
    for (int bin = 0; bin < radix; ++bin) {
      total += counts[search * radix + bin];
      if (total <= place) below = total, ++digit;
    }
    const Bits key = (is_first ? 0 : found[search]) | (Bits)digit << shift;
    found[search] = shift == 0 ? value_of(key) : key;
    places[search] = place - below;
  }
}
