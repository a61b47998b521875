# Run with -DOUTPUT=... -DKERNELS=...: writes the kernels into a C++ file.
set(entries "")
foreach(path IN LISTS KERNELS)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_LIST_DIR}/../kernels ${path})
  file(READ ${path} text)
  string(APPEND entries "  if (file == \"${name}\") return R\"kernel_text(${text})kernel_text\";\n")
endforeach()
file(WRITE ${OUTPUT} "#include <stdexcept>
#include <string>
namespace gpucompute::detail {
std::string_view embedded_kernel(std::string_view file) {
${entries}  throw std::logic_error(\"no kernel file is named \" + std::string(file));
}
}
")
