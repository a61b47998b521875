#include "cases/fft_case.hpp"

#include "cases/fft_reference.hpp"
#include "fft/transform.hpp"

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

OurFft::OurFft(Rig& rig, const FftCase& of_case, const HostArray& input, const FftTuning& tuning)
    : queue_(rig.queue()),
      case_(of_case),
      stored_(input.upload(queue_, case_.stored_input_shape())),
      input_(stored_.slice(-1, 0, case_.shape[-1])),
      output_(case_.is_in_place ? stored_.view(case_.output_dtype())
                                : queue_.empty(case_.output_shape(), case_.output_dtype())),
      on_wrong_(tuning.empty() ? OnWrongPlan::fall_back : OnWrongPlan::fail) {
  if (tuning.contains("disableReorderFourStep")) on_wrong_ = OnWrongPlan::ignore;
  for (const std::size_t direction : {0U, 1U}) {
    const Tensor& out = direction == 0 ? output_ : input_;
    fft_options_.at(direction) = {.sizes = case_.lengths(), .out = out, .tuning = tuning};
    dct_options_.at(direction) = {
        .type = case_.last_axis().type(), .sizes = case_.lengths(), .out = out, .tuning = tuning};
  }
}

void OurFft::run(bool is_inverse, Rehearsal* rehearsal) {
  // What the Queue's methods do, but for the choice of what to do with a wrong plan.
  auto& stream = Internals::stream(queue_);
  const Step step = case_.last_axis();
  auto family = case_.kind == StepKind::c2c ? Transform::fft : Transform::rfft;
  if (step.is_trigonometric()) family = step.is_sine() ? Transform::dst : Transform::dct;
  const std::size_t direction = is_inverse ? 1 : 0;
  const auto transform = static_cast<Transform>(static_cast<std::size_t>(family) + direction);
  const Expr x = is_inverse ? output_ : input_;
  if (rehearsal == nullptr && on_wrong_ == OnWrongPlan::fall_back && !step.is_trigonometric()) {
    run_transform(stream, plans_of(queue_), transform, x, fft_options_.at(direction));
    return;
  }
  const auto request = step.is_trigonometric()
                           ? FftRequest(stream, transform, x, dct_options_.at(direction), on_wrong_)
                           : FftRequest(stream, transform, x, fft_options_.at(direction),
                                        DefaultAxes::last, on_wrong_);
  if (rehearsal != nullptr) {
    *rehearsal = rehearse_transform(stream, plans_of(queue_), request);
  } else {
    run_transform(stream, plans_of(queue_), request);
  }
}

std::vector<PlannedStep> OurFft::steps() {
  Rehearsal rehearsal;
  run(false, &rehearsal);
  return rehearsal.steps;
}

FftErrors measure_errors(FftEngine& engine, const FftCase& of_case, const HostArray& input) {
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
