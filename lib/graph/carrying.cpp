#include "graph/carrying.hpp"

#include "expr/rewriter.hpp"
#include "fusion/transformer.hpp"

namespace gpucompute::detail {
namespace {

bool is_in_the_formula(const Node& node) { return node.has_sources && !node.is_source(); }

bool can_carry(const Node& source) {
  return source.operation == Operation::stencil ||
         (source.operation == Operation::transform && spec_of(source).may_fuse());
}

/// How a formula reads a source that could carry it.
struct Reading {
  const Node* source;
  std::optional<Layout> view;  // Nothing unless each element reads just one of its elements.
};

std::vector<Reading> readings_of(const Expr& formula) {
  std::vector<Reading> readings;
  const Rewriter rewriter(formula, is_in_the_formula);
  for (const auto& node : rewriter.order()) {
    const auto source = node->source();
    if (!source || !can_carry(*source)) continue;
    std::optional<Layout> view;
    if (node->operation == Operation::load)
      view = broadcast_to(layout_of(std::get<Tensor>(node->payload)), formula.shape(), "eval");
    const auto earlier = std::ranges::find(readings, source.get(), &Reading::source);
    if (earlier == readings.end()) {
      readings.push_back({source.get(), view});
    } else if (const auto& first = earlier->view;
               !view || !first || !same_elements(*view, *first)) {
      earlier->view.reset();
    }
  }
  return readings;
}

bool makes_a_round_trip(const Node& there, const Box& box, const Node& back) {
  return there.operation == Operation::transform && box.is_whole_and_in_order(there.shape) &&
         is_double(there.dtype) == is_double(back.dtype) &&
         axis_of_round_trip(spec_of(there), spec_of(back));
}

}  // namespace

std::unordered_set<const Node*> choose_carried_sources(const Expr& root) {
  struct Use {
    const Node* user;  // Null for the root.
    std::vector<Reading> readings;
  };
  std::vector<Use> uses;
  const Rewriter rewriter(root, [](const Node& node) { return node.has_sources; });
  for (const auto& node : rewriter.order()) {
    if (!node->is_source()) continue;
    for (const auto& argument : node->arguments)
      uses.push_back({node.get(), readings_of(Internals::expr(argument))});
  }
  uses.push_back({nullptr, readings_of(root)});
  std::unordered_map<const Node*, int> use_counts;
  for (const auto& use : uses) {
    for (const auto& reading : use.readings) ++use_counts[reading.source];
  }

  std::unordered_set<const Node*> carried, ways_back;
  for (const auto& [user, readings] : uses) {
    const bool is_transform = user != nullptr && user->operation == Operation::transform;
    for (const auto& [source, view] : readings) {
      const auto box = view ? Box::find(*view, source->shape) : std::nullopt;
      if (!box || use_counts[source] > 1) continue;
      if (is_transform && (ways_back.contains(source) || !makes_a_round_trip(*source, *box, *user)))
        continue;
      if (is_transform) ways_back.insert(user);
      carried.insert(source);
      break;
    }
  }
  return carried;
}

Carrying::Carrying(const Expr& formula) : sequel{{}, formula} {
  Rewriter rewriter(formula, is_in_the_formula);
  sequel.formula = rewriter.run([&](const NodePtr& node) {
    if (!node->source()) return rewriter.rebuilt(node);
    const auto& view = std::get<Tensor>(node->payload);
    source = node->source();
    sequel.carried = with_layout(view, contiguous_layout(source->shape, source->dtype));
    box = Box::find(broadcast_to(layout_of(view), formula.shape(), "eval"), source->shape)
              .value_or(box);
    return Internals::node(view);
  });
}

}  // namespace gpucompute::detail
