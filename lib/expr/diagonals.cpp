// Matrices whose elements depend on their side of a diagonal.
#include "expr/node.hpp"

namespace gpucompute {
using namespace detail;
namespace {

/// How far each element lies above the main diagonal.
Expr height(const Dims& shape, std::string_view operation) {
  if (shape.size() < 2) fail("{}: the shape {} needs at least two axes", operation, shape);
  return position({shape[-2], shape[-1]}, {-1, 1});
}

}  // namespace

Expr eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal, DType dtype) {
  check_shape({rows, columns}, dtype, "eye");
  return cast(height({rows, columns}, "eye") == diagonal, dtype);
}

Expr tril(const Expr& x, std::int64_t diagonal) {
  return where(height(x.shape(), "tril") <= diagonal, x, false);
}

Expr triu(const Expr& x, std::int64_t diagonal) {
  return where(height(x.shape(), "triu") >= diagonal, x, false);
}

}  // namespace gpucompute
