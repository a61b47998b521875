// A .npy file is "\x93NUMPY", two version bytes, the length of a Python dict literal (u16 in
// version 1, u32 in 2 and 3), that literal, and the data.
#include "io/npy_header.hpp"

#include <set>

#include "core/bytes.hpp"
#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

std::string type_code(DType dtype) {
  return fmt::format("{}{}", "buifc"[static_cast<int>(kind_of(dtype))], size_of(dtype));
}

class DictParser {
 public:
  explicit DictParser(std::string_view text) : rest_(text) {}

  void parse(NpyHeader& header) {
    std::set<std::string_view> seen;
    expect("{");
    while (!take("}")) {
      const auto key = string();
      expect(":");
      if (key == "descr") {
        descriptor(header);
      } else if (key == "fortran_order") {
        header.is_fortran_order = take("True");
        if (!header.is_fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = shape();
      } else {
        fail<IoError>("has the unknown header key {:?}", key);
      }
      seen.insert(key);
      if (!take(",") && !rest_.starts_with('}')) expect("}");
    }
    if (seen.size() != 3)
      throw IoError("has a header without all of descr, fortran_order and shape");
  }

 private:
  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token))
      fail<IoError>("has a damaged header: expected {} before {:?}", token, rest_.substr(0, 16));
  }

  std::string_view string() {
    const char* quote = take("\"") ? "\"" : "'";
    if (*quote == '\'') expect(quote);
    const auto text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void descriptor(NpyHeader& header) {
    if (take("["))
      throw IoError("holds a structured array; save each field as an array of its own");
    const auto given = string();
    const auto code = given.substr(std::min(given.find_first_not_of("<>|="), given.size()));
    if (code.starts_with('O'))
      throw IoError("holds Python objects; convert the array to a numeric dtype");
    const auto* found = std::ranges::find(all_dtypes, code, type_code);
    if (found == all_dtypes.end()) {
      fail<IoError>(
          "has the dtype {:?}; booleans, integers, float16 to float64, complex64 and complex128 "
          "are read",
          given);
    }
    header.dtype = *found;
    header.is_big_endian = given.starts_with('>');
  }

  Dims shape() {
    Dims lengths;
    expect("(");
    while (!take(")")) {
      const auto digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const auto length = parse_integer(digits);
      if (!length) fail<IoError>("has a damaged header: {:?} is not a length", rest_.substr(0, 24));
      if (lengths.size() == Dims::capacity) fail<IoError>("has more than {} axes", Dims::capacity);
      lengths.push_back(*length);
      rest_.remove_prefix(digits.size());
      take("L");  // From Python 2.
      if (!take(",") && !rest_.starts_with(')')) expect(")");
    }
    return lengths;
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view start, std::uint64_t file_size) {
  if (start.empty()) throw IoError("is empty");
  if (start.starts_with("PK"))
    throw IoError("is an .npz archive; unzip it, and load one of the .npy files in it");
  if (!magic.starts_with(start.substr(0, magic.size()))) throw IoError("is not a .npy file");
  if (start.size() < 12) throw IoError("is cut short inside its header");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3)
    fail<IoError>("has format version {}; versions 1 to 3 are read", version);
  const std::size_t prefix = version == 1 ? 10 : 12;
  NpyHeader header{.data_offset = prefix + (version == 1 ? integer_at<std::uint16_t>(start, 8)
                                                         : integer_at<std::uint32_t>(start, 8))};
  if (header.data_offset > file_size) throw IoError("is cut short inside its header");
  if (header.data_offset > start.size())
    fail<IoError>("has a header of {} bytes, too long for a plain numeric array",
                  header.data_offset);
  DictParser(start.substr(prefix, header.data_offset - prefix)).parse(header);

  try {
    check_shape(header.shape, header.dtype, "claims more than any file holds");
  } catch (const InvalidArgument& error) {
    throw IoError(error.what());
  }
  const auto claimed = static_cast<std::uint64_t>(product(header.shape) * item_bytes(header.dtype));
  if (claimed > file_size - header.data_offset) {
    fail<IoError>("is cut short: its header claims {} {}, which is {} bytes, and it holds {}",
                  header.dtype, header.shape, claimed, file_size - header.data_offset);
  }
  return header;
}

std::string format_npy_header(DType dtype, const Dims& shape) {
  auto dict = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                          size_of(dtype) == 1 ? '|' : '<', type_code(dtype), shape);
  constexpr std::int64_t prefix = 10;
  dict.resize(static_cast<std::size_t>(round_up(prefix + std::ssize(dict) + 1, 64) - prefix - 1),
              ' ');
  std::string bytes = std::string(magic) + '\1' + '\0';
  append_integer(bytes, static_cast<std::uint16_t>(dict.size() + 1));
  return bytes + dict + '\n';
}

}  // namespace gpucompute::detail
