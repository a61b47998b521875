#include "bench/database.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "core/file.hpp"
#include "fft/vkfft/engine.hpp"

namespace cltool {
namespace {

constexpr int format_version = 1;
constexpr double gigabytes_per_gibibyte = 1.073741824;

constexpr auto schema = R"(
  CREATE TABLE config (epoch int, hostname text, pyvkfft text, vkfft text, backend text, transform text, radix text,
    precision text, inplace int, gpu text, platform text, disableReorderFourStep int DEFAULT -1,
    coalescedMemory int DEFAULT -1, numSharedBanks int DEFAULT -1, aimThreads int DEFAULT -1,
    performBandwidthBoost int DEFAULT -1, registerBoost int DEFAULT -1, registerBoostNonPow2 int DEFAULT -1,
    registerBoost4Step int DEFAULT -1, warpSize int DEFAULT -1, useLUT int DEFAULT -1,
    batchedGroup text DEFAULT '-1x-1x-1', forceCallbackVersionRealTransforms int DEFAULT -1, driver text);
  CREATE TABLE benchmark (epoch int, ndim int, shape text, gbps float, algo text, nb_upload text);
  CREATE TABLE result (epoch float, benchmark text, name text, backend text, device text, "group" text, length int,
    status text, seconds float, rate float, unit text, error float, algorithm text, passes text, peer text,
    peer_rate float, peer_error float, memory_bytes int, note text))";

double epoch() { return Seconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

std::filesystem::path create_new(const std::filesystem::path& path) {
  if (std::filesystem::exists(path))
    fail<IoError>("{} exists already; choose another name, or delete it", path.string());
  const detail::File created(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
  return path;
}

Json column_value(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER: return static_cast<std::int64_t>(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT: return sqlite3_column_double(statement, column);
    case SQLITE_TEXT: return reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
    default: return nullptr;
  }
}

/// pyvkfft's column types let SQLite turn "1" into a number.
std::string text_of(const Json& record, const char* column) {
  const auto value = record.value(column, Json());
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<Row> load_pyvkfft_rows(const Sqlite& database) {
  const auto config = database.execute("SELECT * FROM config LIMIT 1").at(0);
  const std::map<std::string, std::string> libraries{
      {"cupy", "cufft"}, {"skcuda", "cufft"}, {"gpyfft", "clfft"}, {"pyfftw", "fftw"}};
  const auto backend = text_of(config, "backend");
  std::vector<Row> rows;
  for (const auto& record : database.execute("SELECT * FROM benchmark ORDER BY epoch")) {
    const auto shape = text_of(record, "shape");
    const auto group = text_of(record, "ndim") + "D";
    rows.push_back(
        {.benchmark = "fft",
         .name = fmt::format("{} {} {} {} {}", text_of(config, "transform"), shape, group,
                             text_of(config, "precision"),
                             text_of(config, "inplace") == "0" ? "out-of-place" : "in-place"),
         .backend = libraries.contains(backend) ? libraries.at(backend) : "pyvkfft " + backend,
         .device = text_of(config, "gpu"),
         .group = group,
         .length = parse_shape(shape)[-1],
         .rate = record.at("gbps").get<double>() * gigabytes_per_gibibyte,
         .unit = "GB/s",
         .algorithm = text_of(record, "algo"),
         .passes = text_of(record, "nb_upload")});
  }
  return rows;
}

}  // namespace

// An absolute path is never taken for ":memory:" or a URI.
Sqlite::Sqlite(const std::filesystem::path& path, int flags)
    : path_(path), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK)
    fail<IoError>("cannot open {}: {}", path.string(), sqlite3_errstr(status));
  sqlite3_busy_timeout(opened, 10'000);
}

std::vector<Json> Sqlite::execute(const std::string& statement, const Json& values) const {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  int place = 0;
  for (const auto& value : values) {
    ++place;
    if (value.is_string())
      sqlite3_bind_text(prepared, place, value.get_ref<const std::string&>().c_str(), -1, nullptr);
    if (value.is_number_float()) sqlite3_bind_double(prepared, place, value.get<double>());
    if (value.is_number_integer()) sqlite3_bind_int64(prepared, place, value.get<std::int64_t>());
  }
  std::vector<Json> records;
  while ((status == SQLITE_OK || status == SQLITE_ROW) &&
         (status = sqlite3_step(prepared)) == SQLITE_ROW) {
    auto& record = records.emplace_back();
    for (int column = 0; column < sqlite3_column_count(prepared); ++column)
      record[sqlite3_column_name(prepared, column)] = column_value(prepared, column);
  }
  if (status != SQLITE_DONE)
    fail<IoError>("{}: {}", path_.string(), sqlite3_errmsg(connection_.get()));
  return records;
}

ResultWriter::ResultWriter(const std::filesystem::path& path, const Json& config)
    : database_(create_new(path), SQLITE_OPEN_READWRITE),
      first_backend_(config.value("backend", "opencl")) {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  Json record{{"epoch", epoch()},
              {"hostname", host.data()},
              {"pyvkfft", version()},
              {"vkfft", detail::vkfft_version()},
              {"backend", first_backend_},
              {"transform", ""},
              {"radix", "none"},
              {"precision", ""},
              {"inplace", 0}};
  record.update(config);
  // pyvkfft plots only the back ends that it knows.
  if (first_backend_ == "cufft") record["backend"] = "cupy";
  if (first_backend_ == "clfft") record["backend"] = "gpyfft";
  database_.execute("BEGIN");
  for (const auto& table : split(schema, ';')) database_.execute(table);
  database_.execute(fmt::format("PRAGMA user_version = {}", format_version));
  insert("config", record);
  database_.execute("COMMIT");
}

void ResultWriter::add(const Row& row) const {
  Json record = row;
  record.erase("repetitions");
  record["epoch"] = epoch();
  database_.execute("BEGIN");
  insert("result", record);
  if (row.benchmark == "fft" && row.backend == first_backend_ && row.is_ok()) {
    insert("benchmark", {{"epoch", record["epoch"]},
                         {"ndim", std::stoi(row.group)},
                         {"shape", split(row.name, ' ').at(1)},
                         {"gbps", row.rate / gigabytes_per_gibibyte},
                         {"algo", row.algorithm},
                         {"nb_upload", row.passes}});
  }
  database_.execute("COMMIT");
}

void ResultWriter::insert(const std::string& table, const Json& record) const {
  std::vector<std::string> columns;
  for (const auto& field : record.items()) columns.push_back('"' + field.key() + '"');
  database_.execute(fmt::format("INSERT INTO {} ({}) VALUES ({})", table, fmt::join(columns, ", "),
                                fmt::join(std::vector(columns.size(), '?'), ", ")),
                    record);
}

std::vector<Row> load_results(const std::filesystem::path& path) {
  detail::File::open_to_read(path).size();  // Says plainly if it is missing or a folder.
  // Read-write where allowed, so that SQLite can undo a row that Ctrl-C left half written.
  const Sqlite database(path, SQLITE_OPEN_READWRITE);
  std::int64_t version = 0;
  try {
    version = database.execute("PRAGMA user_version").at(0).at("user_version");
    if (version == 0) return load_pyvkfft_rows(database);
    if (version == format_version)
      return Json(database.execute("SELECT * FROM result ORDER BY rowid"));
  } catch (const std::exception& error) {
    fail<IoError>("{} is not a benchmark saved by cltool or pyvkfft-benchmark ({})", path.string(),
                  error.what());
  }
  fail<IoError>("{} has format version {}, and this cltool reads up to {}", path.string(), version,
                format_version);
}

}  // namespace cltool
