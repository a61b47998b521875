#include "ops/transfer.hpp"

#include "ops/map.hpp"
#include "runtime/host_copy.hpp"
#include "runtime/pinned.hpp"

namespace gpucompute::detail {
namespace {

/// False if there is nothing to copy.
template <class Void>
bool check_match(const Stream& stream, const Tensor& tensor, HostSpan<Void> host,
                 std::string_view operation) {
  stream.check_input(tensor, operation);
  if (host.dtype != tensor.dtype()) {
    fail(
        "{}: the tensor holds {} and the host values are {}; cast the tensor, or use the matching "
        "C++ type",
        operation, tensor.dtype(), host.dtype);
  }
  if (host.size != tensor.size()) {
    fail("{}: the tensor of shape {} has {} elements, and the host side has {}", operation,
         tensor.shape(), tensor.size(), host.size);
  }
  return host.size != 0;
}

template <class Copy>
void write_through(Stream& stream, const Tensor& to, HostSource host, const Copy& copy) {
  stream.check_output(to, "write");
  if (!check_match(stream, to, host, "write")) return;
  const auto target = to.is_contiguous() ? to : stream.empty(to.shape(), to.dtype());
  copy(target);
  if (!to.is_contiguous()) assign(stream, to, target);
}

}  // namespace

Tensor upload(Stream& stream, HostSource host, const Dims& shape) {
  if (!has(shape, -1)) check_shape(shape, host.dtype, "upload");
  if (!has(shape, -1) && product(shape) != host.size) {
    fail("upload: the shape {} takes {} elements, and the host range has {}", shape, product(shape),
         host.size);
  }
  auto tensor = stream.empty({host.size}, host.dtype, "upload").reshape(shape);
  write(stream, tensor, host);
  return tensor;
}

void write(Stream& stream, const Tensor& to, HostSource host) {
  write_through(stream, to, host,
                [&](const Tensor& target) { copy_to_device(stream, target, host.data); });
}

cl::Event write_async(Stream& stream, const Tensor& to, HostSource host) {
  cl::Event done;
  try {
    write_through(stream, to, host, [&](const Tensor& target) {
      done = start_copy_to_device(stream, target, host.data);
      stream.keep_until(done, find_pinned(host.data).memory);
    });
    return done() != nullptr && !to.is_contiguous() ? stream.mark() : done;
  } catch (const Error&) {
    wait(done);  // The caller gets no event to tell it when its memory is free again.
    throw;
  }
}

void read(Stream& stream, const Tensor& from, HostTarget host) {
  if (!check_match(stream, from, host, "read")) return;
  copy_to_host(stream, contiguous(stream, from), host.data);
  report_faults(stream.index_logs().take_all());
}

std::int64_t read_number(Stream& stream, const Tensor& from) {
  std::int64_t number = 0;
  read(stream, from, {&number, 1, DType::i64});
  return number;
}

cl::Event read_async(Stream& stream, const Tensor& from, HostTarget host) {
  if (!check_match(stream, from, host, "read")) return {};
  auto done = start_copy_to_host(stream, contiguous(stream, from), host.data);
  stream.keep_until(done, find_pinned(host.data).memory);
  return done;
}

}  // namespace gpucompute::detail
