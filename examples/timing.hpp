#pragma once

#include <chrono>
#include <gpucompute/gpucompute.hpp>
#include <iostream>

/// Runs `iteration` once, which loads its kernels and plans, and then times `count` more.
template <class Iteration>
void run_timed(gpucompute::Queue& queue, int count, const Iteration& iteration) {
  iteration();
  queue.finish();
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; done < count; ++done) iteration();
  queue.finish();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::cout << time.count() / std::max(count, 1) << " ms per iteration\n";
}

inline int argument(int argc, char** argv, int place, int otherwise) {
  return argc > place ? std::stoi(argv[place]) : otherwise;
}
