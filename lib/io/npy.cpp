#include <bit>
#include <gpucompute/npy.hpp>

#include "core/output_file.hpp"
#include "core/tensor.hpp"
#include "io/npy_header.hpp"

namespace gpucompute {
using namespace detail;
namespace {

static_assert(std::endian::native == std::endian::little);

/// Files pass through the host in pieces, so that one larger than its memory works too.
constexpr std::size_t piece_bytes = 64 << 20;

template <class Action>
void for_each_piece(const Tensor& contiguous, const Action& action) {
  const auto bytes = contiguous.reshape({contiguous.size()}).view(DType::u8);
  std::vector<unsigned char> buffer;
  for (std::size_t start = 0; start < byte_size(bytes); start += piece_bytes) {
    const auto piece = bytes.slice(0, start, start + piece_bytes);
    buffer.resize(byte_size(piece));
    action(start, piece, buffer);
  }
}

NpyHeader read_header(const File& file) {
  const auto size = file.size();
  const auto start = file.read(0, std::min<std::uint64_t>(size, max_npy_header));
  try {
    return parse_npy_header(start, size);
  } catch (const IoError& cause) {
    fail<IoError>("load_npy: {} {}", file.path().string(), cause.what());
  }
}

}  // namespace

Tensor load_npy(Queue& queue, const std::filesystem::path& file) {
  const auto input = File::open_to_read(file);
  const auto header = read_header(input);
  const auto layout = contiguous_layout(header.shape, header.dtype);
  auto stored = queue.empty(header.is_fortran_order ? transpose(layout, {}).shape : header.shape,
                            header.dtype);
  const auto word = item_bytes(real_of(header.dtype));
  for_each_piece(stored, [&](std::size_t start, const Tensor& piece,
                             std::vector<unsigned char>& buffer) {
    input.read(header.data_offset + start, {reinterpret_cast<char*>(buffer.data()), buffer.size()});
    for (auto at = buffer.begin(); header.is_big_endian && at != buffer.end(); at += word)
      std::reverse(at, at + word);
    if (header.dtype == DType::boolean)
      std::ranges::replace_if(
          buffer, [](unsigned char byte) { return byte > 1; }, 1);
    queue.write(piece, buffer);
  });
  return header.is_fortran_order ? queue.eval(stored.transpose()) : stored;
}

void save_npy(Queue& queue, const std::filesystem::path& file, const Tensor& tensor) {
  const Tensor contiguous = tensor.is_contiguous() ? tensor : queue.eval(tensor);
  OutputFile output(file);
  output.append(format_npy_header(tensor.dtype(), tensor.shape()));
  for_each_piece(contiguous,
                 [&](std::size_t, const Tensor& piece, std::vector<unsigned char>& buffer) {
                   queue.read(piece, buffer);
                   output.append({reinterpret_cast<const char*>(buffer.data()), buffer.size()});
                 });
  output.commit();
}

void save_npy(Queue& queue, const std::filesystem::path& file, const Expr& values) {
  save_npy(queue, file, queue.eval(values));
}

}  // namespace gpucompute
