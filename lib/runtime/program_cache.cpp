#include "runtime/program_cache.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "runtime/identity.hpp"
#include "runtime/trace.hpp"

namespace gpucompute::detail {

/// Lets one thread at a time work on a key, also where there is no folder to hold a lock in.
class ProgramCache::Turn {
 public:
  Turn(ProgramCache& cache, Key key) : cache_(cache), key_(std::move(key)) {
    std::unique_lock lock(cache_.mutex_);
    cache_.turn_ended_.wait(lock, [&] { return cache_.in_progress_.insert(key_).second; });
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(cache_.mutex_);
    cache_.in_progress_.erase(key_);
    cache_.turn_ended_.notify_all();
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
    report_miss(source, [] { return "its includes cannot be followed, so it bypasses the cache"; });
    return build(source, entry);
  }
  const auto key = key_of(entry.manifest);
  const Turn turn(*this, key);
  if (auto found = programs_.find(key.hex)) {
    ++memory_hits_;
    return found;
  }
  auto program = find_or_build(source, entry, key);
  programs_.insert(key.hex, program);
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::get_user_program(const SourceFile& file,
                                                                const BuildOptions& options) {
  try {
    if (const auto source = user_source(file, options)) return get(*source);
  } catch (const BuildError& error) {
    // The driver may know a header that we do not, and otherwise says best which one is missing.
    if (!contains(error.what(), missing_include_marker)) throw;
  }
  return get(opaque_user_source(file, options));
}

std::shared_ptr<CompiledProgram> ProgramCache::find_or_build(const ProgramSource& source,
                                                             Entry& entry, const Key& key) {
  std::shared_ptr<CompiledProgram> program;
  std::string rejection;
  const auto look = [&] {
    TraceSpan span("cache hit", source.name);
    rejection = store_
                    .find(Shelf::kernels, key,
                          [&](const Entry& found) {
                            program = load(found, source.name);
                            return program != nullptr;
                          })
                    .rejection;
    if (!program) span.discard();
    disk_hits_ += program ? 1 : 0;
    return program != nullptr;
  };
  if (look()) return program;
  const auto lock = store_.lock(key);
  if (look()) return program;
  rejected_entries_ += rejection.empty() ? 0 : 1;
  report_miss(source, [&] {
    return rejection.empty() ? store_.explain_miss(entry.manifest)
                             : "its entry was rejected: " + rejection;
  });
  program = build_or_receive(source, entry, key);
  if (store_.settings().mode == CacheMode::read_write &&
      (!entry.payload.empty() || !store_.is_writable())) {
    store_.put(entry);
  }
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::build_or_receive(const ProgramSource& source,
                                                                Entry& entry, const Key& key) {
  if (!exchange_) return build(source, entry);
  if (const auto bytes = exchange_->fetch_or_claim(key.hex)) {
    try {
      auto received = parse_entry(*bytes, key);
      if (auto program = load(received, source.name)) {
        entry = std::move(received);
        ++disk_hits_;
        return program;
      }
    } catch (const DamagedEntry&) {
      ++rejected_entries_;
    }
    return build(source, entry);
  }
  std::shared_ptr<CompiledProgram> program;
  try {
    program = build(source, entry);
  } catch (...) {
    exchange_->publish(key.hex, "");
    throw;
  }
  exchange_->publish(key.hex, entry.payload.empty() ? "" : serialize(entry));
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::build(const ProgramSource& source, Entry& entry) {
  const TraceSpan span("compile", source.name);
  auto handle = compiler_.compile(source);
  watch_for_exit();
  ++source_builds_;
  auto notes = compiler_.take_notes(handle, source);

  bool needs_rewrite = source.origin == Origin::library_sm90a;
  const bool is_kept = source.origin != Origin::user_opaque && (store_.is_writable() || exchange_);
  if (is_kept || needs_rewrite) {
    entry.notes = serialize(notes);
    entry.payload = compiler_.binary_of(handle);
    for (auto& binary : driver_.better_binaries(entry.payload, source.flags)) {
      // Running what is stored makes a miss behave exactly as the hits after it.
      if (auto loaded = compiler_.load(binary)) {
        handle = std::move(loaded);
        entry.payload = std::move(binary);
        needs_rewrite = false;
        break;
      }
    }
  }
  if (needs_rewrite)
    fail<BuildError>("build: the driver refused the sm_90a code of {}", source.name);
  auto program = wrap(source.name, std::move(handle), std::move(notes));
  if (is_kept && store_.is_writable() && driver_.specialises_at_launch()) program->source = source;
  return program;
}

void ProgramCache::store_specialised(const CompiledProgram& program) {
  if (is_in_phase(Phase::exiting)) return;  // The compiler's statics may be gone.
  const TraceSpan span("store specialised", program.name);
  Entry entry{.name = program.name,
              .manifest = complete(program.source->manifest),
              .notes = serialize(program.notes)};
  if (!programs_.find(key_of(entry.manifest).hex)) return;  // The environment has changed since.
  try {
    // PoCL freezes a binary at the first query, so ask a new program. Its own cache makes one
    // quickly.
    entry.payload = compiler_.binary_of(compiler_.compile(*program.source));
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
  manifest.insert(identity_.begin(), identity_.end());
  manifest.merge(build_environment());
  return manifest;
}

std::shared_ptr<CompiledProgram> ProgramCache::wrap(const std::string& name, ProgramHandle handle,
                                                    ProgramNotes notes) const {
  auto program = std::make_shared<CompiledProgram>();
  program->name = name;
  program->context = compiler_.context();
  program->device = compiler_.device();
  program->handle = std::move(handle);
  program->notes = std::move(notes);
  return program;
}

std::shared_ptr<CompiledProgram> ProgramCache::load(const Entry& entry,
                                                    const std::string& name) const {
  auto notes = parse_notes(entry.notes);
  auto handle = notes ? compiler_.load(entry.payload) : ProgramHandle();
  return handle ? wrap(name, std::move(handle), std::move(*notes)) : nullptr;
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
