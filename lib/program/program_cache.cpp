#include "program/program_cache.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/trace.hpp"
#include "opencl/identity.hpp"

namespace gpucompute::detail {
namespace {

/// Part of every key. Raise it when the same source, flags and driver should give another entry
/// than before: after a fix to Driver::better_binaries, to the reading of signatures, or to a check
/// that has no version. Everything then compiles once more; tuning results stay.
constexpr int epoch = 1;

/// Only a compile would tell whether the preprocessor reaches these.
std::string describe_obstacles(std::span<const std::string> obstacles) {
  if (obstacles.empty()) return "";
  return fmt::format(
      "; it is never cached unless the preprocessor skips where {}",
      fmt::join(obstacles.first(std::min<std::size_t>(obstacles.size(), 5)), ", and where "));
}

}  // namespace

/// Lets one thread at a time work on a key, also where there is no folder to hold a lock in.
class ProgramCache::KeyLock {
 public:
  KeyLock(ProgramCache& cache, Key key) : cache_(cache), key_(std::move(key)) {
    std::unique_lock lock(cache_.mutex_);
    cache_.key_released_.wait(lock, [&] { return cache_.in_progress_.insert(key_).second; });
  }
  KeyLock(const KeyLock&) = delete;
  KeyLock& operator=(const KeyLock&) = delete;
  ~KeyLock() {
    const std::scoped_lock lock(cache_.mutex_);
    cache_.in_progress_.erase(key_);
    cache_.key_released_.notify_all();
  }

 private:
  ProgramCache& cache_;
  Key key_;
};

ProgramCache::ProgramCache(const Compiler& compiler, Driver& driver, const CacheOptions& options)
    : compiler_(compiler),
      driver_(driver),
      store_(options),
      exchange_(options.exchange),
      identity_(device_identity(compiler.device())),
      logs_(contains(environment("GPUCOMPUTE_LOG"), "cache")) {}

std::shared_ptr<CompiledProgram> ProgramCache::get(const ProgramSource& source) {
  Entry entry{.name = source.name, .manifest = complete(source.manifest)};
  if (source.origin == Origin::user_opaque) {
    report_miss(source, [&] { return "it bypasses the cache, because " + source.obstacles.at(0); });
    driver_.check_workspace();
    return build(source, entry);
  }
  const auto key = key_of(entry.manifest);
  const KeyLock lock(*this, key);
  if (auto found = programs_.find(key.hex)) {
    ++memory_hits_;
    return found;
  }
  driver_.check_workspace();
  auto program = find(source, entry, key).program;
  if (!program) {
    const bool shares = exchange_ && store_.settings().mode != CacheMode::require;
    program = shares ? receive_or_build(source, entry, key) : build_once(source, entry, key);
  }
  programs_.insert(key.hex, program);
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::get_user_program(const SourceFile& file,
                                                                const BuildOptions& options) {
  const auto source = user_source(file, options);
  try {
    return get(source);
  } catch (const BuildError& error) {
    const auto reached = obstacle_reached(error.what(), source.obstacles);
    if (!reached) throw;
    return get(opaque_user_source(file, options, *reached));
  }
}

ProgramCache::Found ProgramCache::find(const ProgramSource& source, Entry& entry, const Key& key) {
  TraceSpan span("cache hit", source.name);
  std::shared_ptr<CompiledProgram> program;
  auto lookup = store_.find(Shelf::kernels, key, [&](const Entry& found) {
    program = load(found, source);
    return program != nullptr;
  });
  if (lookup.entry) {
    entry = std::move(*lookup.entry);
    ++disk_hits_;
  } else {
    span.discard();
  }
  return {std::move(program), std::move(lookup.rejection)};
}

// No file lock is held across a call to the exchange: the peer that would answer it may be waiting
// for that very lock.
std::shared_ptr<CompiledProgram> ProgramCache::receive_or_build(const ProgramSource& source,
                                                                Entry& entry, const Key& key) {
  if (const auto bytes = exchange_->fetch_or_claim(key.hex)) {
    // The peer may share our folder, where its copy is at least as good.
    if (auto program = find(source, entry, key).program) return program;
    try {
      const auto received = parse_entry(*bytes, key);
      if (auto program = load(received, source)) {
        ++disk_hits_;
        store_.put(received);
        return program;
      }
    } catch (const DamagedEntry&) {
      ++rejected_entries_;
    }
    return build_once(source, entry, key);
  }
  std::shared_ptr<CompiledProgram> program;
  try {
    program = build_once(source, entry, key);
  } catch (...) {
    exchange_->publish(key.hex, "");
    throw;
  }
  exchange_->publish(key.hex, entry.payload.empty() ? "" : serialize(entry));
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::build_once(const ProgramSource& source, Entry& entry,
                                                          const Key& key) {
  const auto lock = store_.lock(key, source.name);
  const auto found = find(source, entry, key);
  if (found.program) return found.program;
  rejected_entries_ += found.rejection.empty() ? 0 : 1;
  report_miss(source, [&] {
    if (!found.rejection.empty()) return "its entry was rejected: " + found.rejection;
    return store_.explain_miss(entry.manifest) + describe_obstacles(source.obstacles);
  });
  auto program = build(source, entry);
  if (!entry.payload.empty() || !store_.is_writable()) store_.put(entry);
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::build(const ProgramSource& source, Entry& entry) {
  const TraceSpan span("compile", source.name);
  if (are_compilers_statics_gone()) {
    fail<Unsupported>(
        "build: {} is needed while the process exits, when the driver's compiler is gone; do this "
        "work before main returns",
        source.name);
  }
  auto handle = compiler_.compile(source);
  note_compilers_statics();
  ++source_builds_;
  auto metadata = compiler_.read_metadata(handle, source);

  const bool is_kept = source.origin != Origin::user_opaque && (store_.is_writable() || exchange_);
  bool lacks_rewrite = source.origin == Origin::library_rewritten;
  if (is_kept || lacks_rewrite || driver_.rewrites(source.text, source.flags)) {
    entry.metadata = serialize(metadata);
    entry.payload = binary_of(handle);
    for (auto& binary : driver_.better_binaries(entry.payload, source.flags)) {
      // Running what is stored makes a miss behave exactly as the hits after it.
      if (auto loaded = compiler_.load(binary, source.flags)) {
        handle = std::move(*loaded);
        entry.payload = std::move(binary);
        lacks_rewrite = false;
        break;
      }
    }
  }
  if (lacks_rewrite)
    fail<BuildError>("build: the driver refused the rewritten code of {}", source.name);
  auto program = wrap(source, std::move(handle), std::move(metadata));
  program->improves_with_launches =
      is_kept && store_.is_writable() && driver_.keeps_launched_code();
  if (program->improves_with_launches) program->source = source;
  return program;
}

std::string ProgramCache::binary_of(const cl::Program& program) const {
  return driver_.fetch_binary([&] { return compiler_.binary_of(program); });
}

void ProgramCache::store_specialised(const CompiledProgram& program) {
  if (is_in_phase(Phase::exiting)) return;  // The compiler's statics may be gone.
  const TraceSpan span("store specialised", program.name);
  Entry entry{.name = program.name,
              .manifest = complete(program.source->manifest),
              .metadata = serialize(program.metadata)};
  if (!programs_.find(key_of(entry.manifest).hex)) return;  // The environment has changed since.
  try {
    driver_.check_workspace();
    // PoCL freezes a binary at the first query, so ask a new program. Its own cache makes one
    // quickly.
    entry.payload = binary_of(compiler_.compile(*program.source));
  } catch (const Error&) {
    return;  // The binary that is already stored works.
  }
  if (!entry.payload.empty()) store_.put(entry);
}

std::string ProgramCache::verdict(const std::string& name, Manifest subject,
                                  const std::function<std::string()>& check) {
  subject["check"] = name;
  Entry entry{.kind = EntryKind::verdict, .name = name, .manifest = complete(std::move(subject))};
  const auto key = key_of(entry.manifest);
  if (auto remembered = verdicts_.find(key.hex)) return *remembered;
  if (auto stored = store_.find(Shelf::kernels, key).entry) {
    entry = std::move(*stored);
  } else {
    entry.payload = check();
    store_.put(entry);
  }
  verdicts_.insert(key.hex, entry.payload);
  return entry.payload;
}

CacheStats ProgramCache::stats() const {
  return {memory_hits_, disk_hits_, source_builds_, rejected_entries_, store_.failed_writes()};
}

Manifest ProgramCache::complete(Manifest manifest) const {
  if (epoch > 1) manifest["epoch"] = std::to_string(epoch);  // The first one goes without saying.
  manifest.insert(identity_.begin(), identity_.end());
  manifest.merge(build_environment());
  return manifest;
}

std::shared_ptr<CompiledProgram> ProgramCache::wrap(const ProgramSource& source, cl::Program handle,
                                                    ProgramMetadata metadata) const {
  watch_for_exit();
  auto program = std::make_shared<CompiledProgram>();
  program->name = source.name;
  program->context = compiler_.context();
  program->device = compiler_.device();
  program->handle = std::move(handle);
  program->metadata = std::move(metadata);
  if (source.origin == Origin::user) program->source = source;
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::load(const Entry& entry,
                                                    const ProgramSource& source) const {
  auto metadata = parse_metadata(entry.metadata);
  auto handle = metadata ? compiler_.load(entry.payload, source.flags) : std::nullopt;
  return handle ? wrap(source, std::move(*handle), std::move(*metadata)) : nullptr;
}

void ProgramCache::report_miss(const ProgramSource& source,
                               const std::function<std::string()>& reason) const {
  if (store_.settings().mode == CacheMode::require) {
    fail<CacheMiss>("build: {} is not in the cache, whose mode is `require`: {}", source.name,
                    reason());
  }
  if (logs_)
    std::fputs(fmt::format("gpucompute: cache miss for {}: {}\n", source.name, reason()).c_str(),
               stderr);
}

}  // namespace gpucompute::detail
