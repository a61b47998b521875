#include <unistd.h>

#include <fstream>

#include "interpose.hpp"

std::string spy::disturbed(std::string source) {
  const auto has = [&](const std::string& part) { return source.find(part) != std::string::npos; };
  if (is_set("SPY_LOG"))
    std::ofstream(std::getenv("SPY_LOG"), std::ios::app)
        << (has("double") ? "double\n" : "source\n");
  if (is_set("SPY_HANG")) ::pause();
  if (is_set("SPY_CORRUPT") && has("VkFFT_main") && !has("twiddleLUT"))
    source[source.find(".x - ") + 3] = '+';
  const auto replace = [&](const std::string& from, const std::string& to) {
    for (auto at = source.find(from); at != std::string::npos;
         at = source.find(from, at + to.size()))
      source.replace(at, from.size(), to);
  };
  if (is_set("SPY_GLOBAL_FENCES") && has("VkFFT_main"))
    replace("CLK_LOCAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE");
  if (is_set("SPY_REPLACE")) replace(std::getenv("SPY_REPLACE"), std::getenv("SPY_WITH"));
  return source;
}
