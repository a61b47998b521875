#include "cases/fft_case.hpp"

#include "cases/fft_reference.hpp"

namespace cltool {

std::string FftCase::name() const {
  return fmt::format("{} {} {}D {} {}", to_string(kind), format_shape(shape), ndim,
                     is_double ? "double" : "single", is_in_place ? "in-place" : "out-of-place");
}

FftCase FftCase::named(const std::string& name) {
  const auto words = split(name, ' ');
  for (auto kind = StepKind::c2c; words.size() == 5 && kind <= StepKind::dst4;
       kind = static_cast<StepKind>(static_cast<int>(kind) + 1)) {
    if (kind == StepKind::c2r || to_string(kind) != lowercase(words[0])) continue;
    FftCase found{kind, parse_shape(words[1]), words[2][0] - '0', words[3] == "double",
                  words[4] == "in-place"};
    if (found.ndim >= 1 && found.ndim <= rank_of(found.shape) &&
        lowercase(found.name()) == lowercase(name))
      return found;
  }
  fail("'{}' is not a transform that cltool can run", one_line(name));
}

double FftCase::round_trip_gain() const {
  double gain = 1;
  Step step = last_axis();
  for (const auto length : lengths()) {
    step.length = length;
    gain *= static_cast<double>(step.round_trip_gain());
  }
  return gain;
}

FftCalls::FftCalls(const FftCase& of_case, const Tensor& stored_input,
                   const std::function<Tensor(const detail::Layout&)>& new_output,
                   const FftTuning& tuning)
    : last_axis_(of_case.last_axis()),
      input_(stored_input.slice(-1, 0, of_case.shape[-1])),
      output_(of_case.is_in_place ? stored_input.view(of_case.output_dtype())
                                  : new_output(detail::contiguous_layout(of_case.output_shape(),
                                                                         of_case.output_dtype()))),
      on_wrong_(tuning.empty() ? detail::OnWrongAnswer::fall_back : detail::OnWrongAnswer::fail) {
  if (tuning.contains("disableReorderFourStep")) on_wrong_ = detail::OnWrongAnswer::ignore;
  for (const std::size_t direction : {0U, 1U}) {
    const Tensor& out = direction == 0 ? output_ : input_;
    fft_options_.at(direction) = {
        .sizes = of_case.lengths(), .out = out, .tuning = tuning, .backend = of_case.backend};
    dct_options_.at(direction) = {.type = last_axis_.type(),
                                  .sizes = of_case.lengths(),
                                  .out = out,
                                  .tuning = tuning,
                                  .backend = of_case.backend};
  }
}

FftCalls FftCalls::on_placeholders(const FftCase& of_case) {
  detail::check_shape(of_case.stored_input_shape(), detail::complex_of(of_case.input_dtype()),
                      "fft");
  return {of_case,
          detail::placeholder(
              detail::contiguous_layout(of_case.stored_input_shape(), of_case.input_dtype())),
          detail::placeholder};
}

detail::FftCall FftCalls::call(Direction direction, const Expr& x) const {
  auto family = last_axis_.kind == StepKind::c2c ? Transform::fft : Transform::rfft;
  if (last_axis_.is_trigonometric())
    family = last_axis_.is_sine() ? Transform::dst : Transform::dct;
  const auto at = static_cast<std::size_t>(direction);
  const auto transform = static_cast<Transform>(static_cast<std::size_t>(family) + at);
  auto call = last_axis_.is_trigonometric() ? detail::FftCall(transform, x, dct_options_.at(at))
                                            : detail::FftCall(transform, x, fft_options_.at(at));
  call.on_wrong = on_wrong_;
  return call;
}

std::vector<detail::PlannedStep> FftCalls::steps(Queue& queue) const {
  return detail::fft_planner_of(queue)
      .plan(detail::Internals::stream(queue), call(Direction::forward, input_))
      ->steps;
}

OurFft::OurFft(Rig& rig, const FftCase& of_case, const HostArray& input, const FftTuning& tuning)
    : queue_(rig.queue()),
      stored_(input.upload(queue_, of_case.stored_input_shape())),
      calls_(
          of_case, stored_,
          [&](const detail::Layout& layout) { return queue_.empty(layout.shape, layout.dtype); },
          tuning) {}

// What the Queue's methods do, but for the choice of what to do about a wrong answer.
void OurFft::run(Direction direction) {
  detail::fft_planner_of(queue_).run(detail::Internals::stream(queue_),
                                     calls_.call(direction, calls_.source(direction)));
}

FftErrors measure_errors(FftLibrary& engine, const FftCase& of_case, const HostArray& input) {
  engine.forward();
  const double forward = error_against_reference(of_case, input, engine.output());
  engine.inverse();
  const auto returned = engine.input();
  const double gain = engine.normalizes() ? 1 : of_case.round_trip_gain();
  const auto length = of_case.shape[-1];
  const auto pitch = of_case.stored_input_shape()[-1];
  double error = 0;
  double size = 0;
#pragma omp parallel for reduction(+ : error, size) if (input.size() > 1 << 20)
  for (std::int64_t row = 0; row < input.size(); row += pitch) {
    for (auto at = row; at < row + length; ++at) {
      error += std::norm(returned[at] / gain - input[at]);
      size += std::norm(input[at]);
    }
  }
  return {forward, std::sqrt(error / size)};
}

}  // namespace cltool
