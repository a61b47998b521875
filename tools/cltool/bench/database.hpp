// Saved results, format version 1 (SQLite's user_version). `config` and `benchmark` are
// pyvkfft-benchmark's tables, and hold the first back end's FFT rows in its units. `result` holds
// every row, with the fields of Row. A file with user_version 0 is pyvkfft-benchmark's own.
#pragma once

#include "bench/row.hpp"

struct sqlite3;

namespace cltool {

class Sqlite {
 public:
  Sqlite(const std::filesystem::path& path, int flags);
  /// Values are bound, never pasted. Returns an object for each row.
  std::vector<Json> execute(const std::string& statement, const Json& values = Json::array()) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

class ResultWriter {
 public:
  /// Throws if the file exists. `config` holds the columns of pyvkfft's table that are not -1 or
  /// "".
  ResultWriter(const std::filesystem::path& path, const Json& config);
  /// Commits the row.
  void add(const Row& row) const;

 private:
  void insert(const std::string& table, const Json& record) const;

  Sqlite database_;
  std::string first_backend_;
};

/// The rows of a file that cltool or pyvkfft-benchmark saved.
std::vector<Row> load_results(const std::filesystem::path& path);

}  // namespace cltool
