#include "bench/plot.hpp"

#include "bench/database.hpp"
#include "core/output_file.hpp"
#include "support/process.hpp"

namespace cltool {
namespace {

/// gnuplot substitutes nothing inside single quotes.
std::string quote(std::string_view text) {
  return "'" + replace_all(one_line(text), "'", "''") + "'";
}

struct Marker {
  int point_type;
  std::string_view meaning;
  auto operator<=>(const Marker&) const = default;
};
constexpr Marker plain_marker{7, ""};

Marker marker_of(const Row& row) {
  if (row.benchmark == "gemm")
    return row.algorithm == "tensor_cores" ? Marker{13, "tensor cores"} : Marker{6, "CLBlast"};
  if (row.benchmark != "fft" || row.algorithm.empty()) return plain_marker;
  if (contains(row.algorithm, "B")) return {2, "Bluestein"};
  return contains(row.algorithm, "R") ? Marker{12, "Rader"} : Marker{7, "radix"};
}

class Plot {
 public:
  void add(const std::string& file, const Row& row) {
    unit_ = row.unit;
    auto x = row.length;
    if (x == 0) x = categories_.try_emplace(row.name, std::ssize(categories_) + 1).first->second;
    least_ = std::min(least_, x);
    most_ = std::max(most_, x);
    const auto add_point = [&](const std::string& library, Marker marker, double rate) {
      const auto title = fmt::format("{} on {} ({})", library, row.device, file);
      auto series = std::ranges::find(series_, title, &Series::title);
      if (series == series_.end()) series = series_.insert(series, {title, {}});
      series->points[marker] += fmt::format("{} {}\n", x, rate);
    };
    add_point(row.backend == "opencl" ? "gpucompute" : row.backend, marker_of(row), row.rate);
    if (row.peer_rate > 0)
      add_point(row.benchmark == "cache" || row.benchmark == "elementwise" ? "yardstick" : row.peer,
                {1, ""}, row.peer_rate);
  }

  std::string script(const std::string& title, const std::string& terminal) const {
    auto text = fmt::format(
        "set terminal {} size 1200,640 noenhanced background 'white'\nset title {}\nset ylabel {}\n"
        "set grid\nset key below Left reverse\n{}",
        terminal, quote(title), quote(unit_), axes());
    constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                 "#E69F00", "#56B4E9", "#000000", "#999999"};
    std::vector<std::string> plots;
    std::set<Marker> markers;
    for (std::size_t at = 0; at < series_.size(); ++at) {
      const auto* colour = colours.at(at % colours.size());
      plots.push_back(fmt::format("keyentry with lines lw 6 lc rgb '{}' title {}", colour,
                                  quote(series_[at].title)));
      for (const auto& [marker, points] : series_[at].points) {
        text += fmt::format("$data{} << END\n{}END\n", plots.size(), points);
        plots.push_back(fmt::format("$data{} with points pt {} lc rgb '{}' notitle", plots.size(),
                                    marker.point_type, colour));
        if (!marker.meaning.empty()) markers.insert(marker);
      }
    }
    for (const auto& marker : markers)
      plots.push_back(fmt::format("keyentry with points pt {} lc rgb 'black' title '{}'",
                                  marker.point_type, marker.meaning));
    return fmt::format("{}plot {}\n", text, fmt::join(plots, ", "));
  }

 private:
  std::string axes() const {
    if (categories_.empty()) {
      const auto low = static_cast<double>(least_) / 1.1;
      return fmt::format("set xlabel 'length'\nset yrange [0:*]\nset xrange [{}:{}]\n{}", low,
                         static_cast<double>(most_) * 1.05,
                         most_ > 200 * least_ ? "set logscale x 2\n" : "");
    }
    std::vector<std::string> tics;
    for (const auto& [name, x] : categories_) tics.push_back(fmt::format("{} {}", quote(name), x));
    return fmt::format("set logscale y\nset xrange [0:{}]\nset xtics rotate by 30 right ({})\n",
                       most_ + 1, fmt::join(tics, ", "));
  }

  struct Series {
    std::string title;
    std::map<Marker, std::string> points;
  };
  std::vector<Series> series_;
  std::map<std::string, std::int64_t> categories_;
  std::string unit_;
  std::int64_t least_ = INT64_MAX, most_ = 0;
};

}  // namespace

std::vector<std::string> plot_results(const std::string& benchmark,
                                      const std::vector<std::string>& files,
                                      const std::string& prefix) {
  std::map<std::string, Plot> plots;
  for (const auto& file : files) {
    auto rows = load_results(file);
    std::erase_if(rows, [&](const Row& row) { return row.benchmark != benchmark || !row.is_ok(); });
    if (rows.empty()) fail<IoError>("{} holds no results of `bench {}`", file, benchmark);
    for (auto& row : rows) {
      // The group becomes part of a file's name.
      std::ranges::replace_if(row.group, std::not_fn(is_identifier_character), '_');
      plots[row.group].add(std::filesystem::path(file).filename().string(), row);
    }
  }
  std::vector<std::string> written;
  const TemporaryFolder folder;
  const auto script_path = folder.path() / "plot.gp";
  for (const auto& [group, plot] : plots) {
    for (const auto& [ending, terminal] : {std::pair{"svg", "svg"}, {"png", "pngcairo"}}) {
      const auto drawn = folder.path() / "drawn";
      AtomicFile script(script_path);
      script.append(fmt::format("set output {}\n{}", quote(drawn.string()),
                                plot.script(fmt::format("{} {}", benchmark, group), terminal)));
      script.commit();
      run_program({"gnuplot", "--default-settings", script_path.string()});
      const auto name = fmt::format("{}-{}.{}", prefix, group, ending);
      OutputFile picture(name);
      picture.append(read_file(drawn));
      picture.commit();
      written.push_back(name);
    }
  }
  return written;
}

}  // namespace cltool
