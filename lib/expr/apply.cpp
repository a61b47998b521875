#include "core/text.hpp"
#include "expr/typing.hpp"

namespace gpucompute {
using namespace detail;

Expr apply(std::string_view formula, DType result, const std::vector<Expr>& arguments) {
  if (trim(formula).empty()) fail("apply: the formula is empty");
  for (auto at = formula.find('$'); at != std::string_view::npos; at = formula.find('$', at + 1)) {
    const auto digits =
        formula.substr(at + 1, formula.find_first_not_of("0123456789", at + 1) - at - 1);
    if (parse_integer(digits).value_or(std::ssize(arguments)) >= std::ssize(arguments)) {
      fail("apply: '{}' names ${}, but there are {} arguments, counted from $0", formula, digits,
           arguments.size());
    }
  }
  // A double literal stays one only next to a tensor or a result of that precision.
  const bool needs_double =
      is_double(result) || std::ranges::any_of(arguments, [](const Expr& argument) {
        return !node_of(argument).is_weak && is_double(argument.dtype());
      });
  Dims shape;
  std::vector<NodePtr> nodes;
  for (const auto& argument : arguments) {
    const DType single = is_complex(argument.dtype()) ? DType::c64 : DType::f32;
    const bool narrows = node_of(argument).is_weak && is_double(argument.dtype()) && !needs_double;
    nodes.push_back(Internals::node(narrows ? cast(argument, single) : argument));
    shape = broadcast_shapes(shape, argument.shape(), "apply");
  }
  return make_node(Operation::apply, result, shape, std::move(nodes), std::string(formula));
}

}  // namespace gpucompute
