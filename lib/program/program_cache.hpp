#pragma once

#include <atomic>
#include <condition_variable>
#include <set>

#include "cache/store.hpp"
#include "core/lru.hpp"
#include "opencl/driver.hpp"
#include "program/compiler.hpp"
#include "program/program.hpp"

namespace gpucompute::detail {

/// The one way to a program: memory, then disk, then the compiler.
class ProgramCache {
 public:
  ProgramCache(const Compiler& compiler, Driver& driver, const CacheOptions& options);

  std::shared_ptr<CompiledProgram> get(const ProgramSource& source);
  std::shared_ptr<CompiledProgram> get_user_program(const SourceFile& file,
                                                    const BuildOptions& options);

  /// For launches that cannot afford to make their source each time. `shortcut` must decide what
  /// `make` gives.
  template <class MakeKernel>
  std::shared_ptr<CompiledKernel> kernel(std::string_view shortcut, const MakeKernel& make) {
    if (auto found = kernels_.find(shortcut)) {
      memory_hits_.fetch_add(1, std::memory_order_relaxed);
      return found;
    }
    auto made = make();
    kernels_.insert(shortcut, made);
    return made;
  }

  /// Runs `check` on the device, unless the cache remembers what it said for this `subject`. A
  /// check that cannot tell must throw, and is then run again next time.
  std::string verdict(const std::string& name, Manifest subject,
                      const std::function<std::string()>& check);

  /// Stores the binary again, now with the code that finished launches have added.
  void store_specialised(const CompiledProgram& program);

  Store& store() { return store_; }
  const Manifest& identity() const { return identity_; }
  CacheStats stats() const;

 private:
  class KeyLock;

  Manifest complete(Manifest manifest) const;
  std::shared_ptr<CompiledProgram> wrap(const ProgramSource& source, cl::Program handle,
                                        ProgramMetadata metadata) const;
  std::shared_ptr<CompiledProgram> load(const Entry& entry, const ProgramSource& source) const;

  // Each of these fills in the entry's binary and metadata.
  struct Found {
    std::shared_ptr<CompiledProgram> program;
    std::string rejection;  // Why a copy was passed over, if one was.
  };
  Found find(const ProgramSource& source, Entry& entry, const Key& key);
  std::shared_ptr<CompiledProgram> receive_or_build(const ProgramSource& source, Entry& entry,
                                                    const Key& key);
  /// Of all the processes that share the folder, one builds and the others wait for it.
  std::shared_ptr<CompiledProgram> build_once(const ProgramSource& source, Entry& entry,
                                              const Key& key);
  std::shared_ptr<CompiledProgram> build(const ProgramSource& source, Entry& entry);
  std::string binary_of(const cl::Program& program) const;

  void report_miss(const ProgramSource& source, const std::function<std::string()>& reason) const;

  Compiler compiler_;
  Driver& driver_;
  Store store_;
  std::shared_ptr<CacheExchange> exchange_;
  Manifest identity_;
  bool logs_;

  LruCache<std::shared_ptr<CompiledProgram>> programs_{512};
  LruCache<std::shared_ptr<CompiledKernel>> kernels_{512};
  LruCache<std::optional<std::string>> verdicts_{4096};

  std::mutex mutex_;
  std::condition_variable key_released_;
  std::set<Key> in_progress_;
  std::atomic<std::uint64_t> memory_hits_ = 0, disk_hits_ = 0, source_builds_ = 0,
                             rejected_entries_ = 0;
};

}  // namespace gpucompute::detail
