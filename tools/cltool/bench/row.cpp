#include "bench/row.hpp"

namespace cltool {
namespace {

template <class AnyRow, class Visitor>
void for_each_field(AnyRow& row, const Visitor& visit) {
#define FIELD(name) visit(#name, row.name)
  FIELD(benchmark), FIELD(name), FIELD(backend), FIELD(device), FIELD(group), FIELD(length),
      FIELD(status), FIELD(seconds), FIELD(rate);
  FIELD(unit), FIELD(error), FIELD(algorithm), FIELD(passes), FIELD(peer), FIELD(peer_rate),
      FIELD(peer_error), FIELD(memory_bytes);
  FIELD(note), FIELD(repetitions);
#undef FIELD
}

}  // namespace

void to_json(Json& json, const Row& row) {
  for_each_field(row, [&](const char* name, const auto& value) { json[name] = value; });
  if (!row.is_ok()) json["seconds"] = json["rate"] = nullptr;
  if (row.peer_rate == 0) json["peer_rate"] = json["peer_error"] = nullptr;
}

void from_json(const Json& json, Row& row) {
  for_each_field(row, [&](const char* name, auto& value) {
    if (json.contains(name) && !json[name].is_null()) json[name].get_to(value);
  });
}

void Row::mark_wrong(double found, double allowed) {
  status = "wrong";
  error = found;
  note = fmt::format("the error is {:.1e}, and {:.1e} is allowed", found, allowed);
}

void Row::set_times(double work, const std::vector<Seconds>& times) {
  seconds = detail::median(times).count();
  rate = work / seconds;
  repetitions.clear();
  for (const auto time : times) repetitions.push_back(time.count());
}

void time_beside_peer(Row& row, double work, const Workload& ours,
                      const std::optional<Workload>& peer, int repetitions) {
  std::vector<Seconds> our_times;
  std::vector<Seconds> peer_times;
  for (int done = 0; done < repetitions; done += 5) {
    const int count = std::min(5, repetitions - done);
    std::ranges::copy(detail::time_repetitions(ours, count), std::back_inserter(our_times));
    if (peer)
      std::ranges::copy(detail::time_repetitions(*peer, count), std::back_inserter(peer_times));
  }
  row.set_times(work, our_times);
  if (peer) row.peer_rate = work / detail::median(peer_times).count();
}

}  // namespace cltool
