// libFuzzer's target for the .npy, entry and bundle parsers. The input is laid over a sound file of
// each kind as well as tried alone, so that the fuzzer gets past the checks at the start.
#include <fstream>

#include "cache/bundle.hpp"
#include "cache/entry.hpp"
#include "io/npy_header.hpp"

namespace {

using namespace gpucompute;
using namespace gpucompute::detail;

void parse_or_refuse(const std::string& bytes, const std::string& sound,
                     const std::function<void(const std::string&)>& parse) {
  auto patched = sound;
  if (!bytes.empty())
    patched.replace(static_cast<unsigned char>(bytes[0]) % sound.size(), bytes.size() - 1, bytes,
                    1);
  for (const auto& candidate : {bytes, patched}) {
    try {
      parse(candidate);
    } catch (const IoError&) {
      continue;  // Any other exception is a finding.
    }
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const Entry entry{.name = "a", .manifest = {{"source", "b"}}, .payload = "c"};
  static const Key key = key_of(entry.manifest);
  static const std::string bundle = [] {
    BundleWriter writer("fuzzed.bundle");
    writer.add(key, serialize(entry));
    writer.commit();
    return read_file("fuzzed.bundle");
  }();
  const std::string bytes(data, size);
  parse_or_refuse(bytes, format_npy_header(DType::c64, {2, 3}) + std::string(48, 'x'),
                  [](const std::string& file) { parse_npy_header(file, file.size()); });
  parse_or_refuse(bytes, serialize(entry), [](const std::string& file) { parse_entry(file, key); });
  parse_or_refuse(bytes, bundle, [](const std::string& file) {
    std::ofstream("fuzzed.bundle", std::ios::binary) << file;
    const Bundle opened("fuzzed.bundle");
    for (const auto& found : opened.keys()) parse_entry(opened.find(found).value_or(""), found);
  });
  return 0;
}
