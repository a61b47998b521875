// Tensors, and the functions that build an Expr. None of them waits or compiles.
#include "adapters.hpp"

namespace gpucompute::python {
namespace {

template <class Array>
nb::class_<Array> bind_views(nb::module_& module, const char* name) {
  return nb::class_<Array>(module, name)
      .def_prop_ro("dtype", &Array::dtype)
      .def_prop_ro("shape", &Array::shape)
      .def("reshape", adapted(&Array::reshape))
      .def("transpose", adapted(&Array::transpose))
      .def("slice", &Array::slice)
      .def("at", &Array::at)
      .def("broadcast_to", adapted(&Array::broadcast_to))
      .def("expand_dims", &Array::expand_dims)
      .def("squeeze", &Array::squeeze)
      .def("sliding_window", &Array::sliding_window);
}

template <class Enum>
void bind_enum(nb::module_& module, const char* name, std::initializer_list<const char*> in_order) {
  nb::enum_<Enum> choices(module, name);
  for (int number = 0; const char* choice : in_order)
    choices.value(choice, static_cast<Enum>(number++));
}

template <class Function>
using Named = std::initializer_list<std::pair<const char*, Function*>>;
#define F(name) \
  { #name, name }

void bind_elementwise(nb::module_& module) {
  // clang-format off
  for (const auto& [name, function] : Named<Expr(const Expr&)>{
           F(abs), F(acos), F(acosh), F(angle), F(asin), F(asinh), F(atan), F(atanh),
           F(bitwise_invert), F(ceil), F(conj), F(cos), F(cosh), F(exp), F(expm1), F(floor),
           F(imag), F(isfinite), F(isinf), F(isnan), F(log), F(log10), F(log1p), F(log2),
           F(logical_not), F(negative), F(positive), F(real), F(reciprocal), F(round), F(sign),
           F(signbit), F(sin), F(sinh), F(sqrt), F(square), F(tan), F(tanh), F(trunc)})
    module.def(name, adapted(function));
  for (const auto& [name, function] : Named<Expr(const Expr&, const Expr&)>{
           F(add), F(atan2), F(bitwise_and), F(bitwise_left_shift), F(bitwise_or),
           F(bitwise_right_shift), F(bitwise_xor), F(copysign), F(divide), F(equal),
           F(floor_divide), F(greater), F(greater_equal), F(hypot), F(less), F(less_equal),
           F(logaddexp), F(logical_and), F(logical_or), F(logical_xor), F(maximum), F(minimum),
           F(multiply), F(nextafter), F(not_equal), F(pow), F(remainder), F(subtract)})
    module.def(name, adapted(function));
  // clang-format on
  module.def("where", adapted(where))
      .def("clip", adapted(clip))
      .def("make_complex", adapted(make_complex))
      .def("cast", adapted(cast))
      .def("apply", adapted(apply));
}

void bind_generators(nb::module_& module) {
  bind_enum<Window>(module, "Window",
                    {"hann", "hamming", "blackman", "blackman_harris", "flat_top"});
  using Number = std::variant<std::int64_t, std::uint64_t, double>;
  const auto stepped = [](Number start, Number stop, Number step, DType dtype) {
    return std::visit([&](auto... numbers) { return arange(numbers..., dtype); }, start, stop,
                      step);
  };
  module.def("arange", stepped)
      .def("linspace", linspace)
      .def("full", adapted(full))
      .def("eye", eye)
      .def("window", window)
      .def("fftfreq", fftfreq)
      .def("rfftfreq", rfftfreq)
      .def("random_uniform", adapted(random_uniform))
      .def("random_normal", adapted(random_normal));
}

Expr padded(const Expr& x, const Dims& before, const Dims& after, PadMode mode,
            std::complex<double> value) {
  return pad(x, {.before = before, .after = after, .mode = mode, .value = value});
}

void bind_indexing(nb::module_& module) {
  bind_enum<IndexMode>(module, "IndexMode", {"check", "wrap", "clip"});
  bind_enum<PadMode>(module, "PadMode", {"constant", "edge", "reflect", "symmetric", "wrap"});
  bind_enum<Combine>(module, "Combine", {"assign", "add", "min", "max"});
  for (const auto& [name, function] :
       Named<Expr(const Expr&, const Dims&)>{F(tile), F(fftshift), F(ifftshift)})
    module.def(name, adapted(function));
  module.def("take", adapted(take))
      .def("take_along_axis", adapted(take_along_axis))
      .def("pad", adapted(padded))
      .def("concatenate", adapted(concatenate))
      .def("stack", adapted(stack))
      .def("roll", adapted(nb::overload_cast<const Expr&, const Dims&, const Dims&>(roll)))
      .def("repeat", adapted(repeat))
      .def("diff", adapted(diff))
      .def("tril", adapted(tril))
      .def("triu", adapted(triu));
}

void bind_statistics(nb::module_& module) {
  nb::class_<ReduceOptions>(module, "ReduceOptions")
      .def_static("of", adapted(+[](const Dims& axes, bool keepdims) {
                    return ReduceOptions{.axes = axes, .keepdims = keepdims};
                  }));
  for (const auto& [name, function] :
       Named<Expr(const Expr&, const ReduceOptions&)>{F(sum), F(prod), F(mean), F(median), F(min),
                                                      F(max), F(argmin), F(argmax), F(any), F(all)})
    module.def(name, adapted(function));
  for (const auto& [name, function] :
       Named<Expr(const Expr&, int)>{F(cumsum), F(cumprod), F(sort), F(argsort)})
    module.def(name, adapted(function));
  module.def("var", adapted(var))
      .def("stddev", adapted(stddev))
      .def("quantile", adapted(quantile))
      .def("searchsorted", adapted(searchsorted));
}

void bind_transforms(nb::module_& module) {
  bind_enum<Norm>(module, "Norm", {"backward", "ortho", "forward"});
  bind_enum<ConvolveMode>(module, "ConvolveMode", {"full", "same", "valid"});
  nb::class_<FftOptions>(module, "FftOptions")
      .def_static("of", adapted(+[](const Dims& axes, const Dims& sizes, Norm norm) {
                    return FftOptions{.axes = axes, .sizes = sizes, .norm = norm};
                  }));
  nb::class_<DctOptions>(module, "DctOptions")
      .def_static("of", adapted(+[](int type, const Dims& axes, const Dims& sizes, Norm norm) {
                    return DctOptions{.type = type, .axes = axes, .sizes = sizes, .norm = norm};
                  }));
  nb::class_<ConvolveOptions>(module, "ConvolveOptions")
      .def_static("of", adapted(+[](const Dims& axes, ConvolveMode mode) {
                    return ConvolveOptions{.axes = axes, .mode = mode};
                  }));
  for (const auto& [name, function] :
       Named<Expr(const Expr&, const FftOptions&)>{F(fft), F(ifft), F(rfft), F(irfft)})
    module.def(name, adapted(function));
  for (const auto& [name, function] :
       Named<Expr(const Expr&, const DctOptions&)>{F(dct), F(idct), F(dst), F(idst)})
    module.def(name, adapted(function));
  module.def("convolve", adapted(convolve))
      .def("correlate", adapted(correlate))
      .def("next_fast_len", next_fast_len);
}

}  // namespace

void bind_formulas(nb::module_& module) {
  bind_views<Tensor>(module, "Tensor")
      .def_prop_ro("strides", &Tensor::strides)
      .def_prop_ro("offset", &Tensor::offset);
  bind_views<Expr>(module, "Expr").def(nb::init<const Tensor&>());
  bind_elementwise(module);
  bind_generators(module);
  bind_indexing(module);
  bind_statistics(module);
  bind_transforms(module);
}

}  // namespace gpucompute::python
