#include "bench/plot.hpp"

#include "bench/database.hpp"
#include "core/output_file.hpp"
#include "support/process.hpp"

namespace cltool {
namespace {

/// gnuplot substitutes nothing inside single quotes.
std::string quote(std::string_view text) {
  return "'" + detail::replace_all(one_line(text), "'", "''") + "'";
}

/// gnuplot's point types: filled for the back ends that were timed, and open for their peers.
enum class Marker { open_square = 4, circle = 7, triangle = 9, diamond = 13 };

struct Algorithm {
  std::string name;
  Marker marker;
};

Algorithm algorithm_of(const Row& row) {
  if (row.benchmark == "gemm") {
    if (row.algorithm.ends_with("tensor_cores")) return {"tensor cores", Marker::diamond};
    if (row.algorithm == "native") return {"native", Marker::triangle};
    return {row.algorithm == "automatic" ? "sums" : "CLBlast", Marker::circle};
  }
  if (row.benchmark != "fft" || row.algorithm.empty()) return {"", Marker::circle};
  if (contains(row.algorithm, "B")) return {"Bluestein", Marker::triangle};
  return contains(row.algorithm, "R") ? Algorithm{"Rader", Marker::diamond}
                                      : Algorithm{"radix", Marker::circle};
}

/// The kind and the precision: a name without its shape, which is the second word.
std::string kind_of_case(const Row& row) {
  auto words = split(row.name, ' ');
  if (row.length == 0 || words.size() < 2) return row.group;
  words.erase(words.begin() + 1);
  return fmt::format("{}", fmt::join(words, " "));
}

class Plot {
 public:
  void add(const std::string& file, const Row& row) {
    benchmark_ = row.benchmark;
    unit_ = row.unit;
    auto x = row.length;
    if (x == 0) x = categories_.try_emplace(row.name, std::ssize(categories_) + 1).first->second;
    places_.insert(x);
    const auto add_point = [&](const std::string& library, const Algorithm& algorithm,
                               double rate) {
      const Source source{library, kind_of_case(row), row.device, file};
      auto series = std::ranges::find(series_, source, &Series::source);
      if (series == series_.end()) series = series_.insert(series, {source, {}});
      series->points[{algorithm.marker, algorithm.name}] += fmt::format("{} {}\n", x, rate);
    };
    add_point(row.backend == "opencl" ? "gpucompute" : row.backend, algorithm_of(row), row.rate);
    if (row.peer_rate > 0)
      add_point(row.length == 0 ? "yardstick" : row.peer, {"", Marker::open_square}, row.peer_rate);
  }

  std::string script(const std::string& terminal) const {
    auto text = fmt::format(
        "set terminal {} size 1100,660 font 'sans,14' noenhanced background 'white'\n"
        "set title {} font 'sans,16'\nset ylabel {}\nset border 3\nset tics out nomirror\n"
        "set grid lt 1 lc rgb '#E4E4E4'\nset key below Left reverse height 1 width 1 samplen 1\n{}",
        terminal, quote(title()), quote(unit_), axes());
    // Okabe and Ito's colours, which stay apart for colour-blind readers.
    constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                 "#E69F00", "#56B4E9", "#000000", "#999999"};
    std::vector<std::string> plots;
    for (std::size_t at = 0; at < series_.size(); ++at) {
      for (const auto& [algorithm, points] : series_[at].points) {
        text += fmt::format("$data{} << END\n{}END\n", plots.size(), points);
        plots.push_back(fmt::format(
            "$data{} with points pt {} ps {} lw 2 lc rgb '{}' title {}", plots.size(),
            static_cast<int>(algorithm.first), places_.size() > 100 ? 0.7 : 1.3,
            colours.at(at % colours.size()), quote(label(series_[at].source, algorithm.second))));
      }
    }
    return fmt::format("{}plot {}\n", text, fmt::join(plots, ", "));
  }

 private:
  /// What all series share goes into the title, and the rest into the legend.
  struct Source {
    std::string library, kind, device, file;
    bool operator==(const Source&) const = default;
  };
  bool is_shared(std::string Source::*part) const {
    return std::ranges::all_of(series_, [&](const Series& series) {
      return series.source.*part == series_[0].source.*part;
    });
  }

  std::string title() const {
    auto text = benchmark_ == "fft" ? "FFT" : (benchmark_ == "gemm" ? "GEMM" : benchmark_);
    if (is_shared(&Source::kind)) text += ", " + series_[0].source.kind + ",";
    return is_shared(&Source::device) ? text + " on " + series_[0].source.device : text;
  }

  std::string label(const Source& source, const std::string& algorithm) const {
    auto text = source.library + (algorithm.empty() ? "" : " (" + algorithm + ")");
    for (const auto part : {&Source::kind, &Source::device, &Source::file}) {
      if (!is_shared(part)) text += ", " + source.*part;
    }
    return text;
  }

  std::string axes() const {
    const auto least = static_cast<double>(*places_.begin());
    const auto most = static_cast<double>(*places_.rbegin());
    if (!categories_.empty()) {
      std::vector<std::string> tics;
      for (const auto& [name, x] : categories_)
        tics.push_back(fmt::format("{} {}", quote(name), x));
      return fmt::format("set logscale y\nset xrange [0:{}]\nset xtics rotate by 30 right ({})\n",
                         most + 1, fmt::join(tics, ", "));
    }
    const bool are_powers_of_two =
        std::ranges::all_of(places_, [](std::int64_t x) { return (x & (x - 1)) == 0; });
    const bool is_logarithmic = are_powers_of_two || most > 200 * least;
    const double margin = std::max((most - least) / 30, 0.5);
    return fmt::format(
        "set xlabel '{}'\nset yrange [0:*]\nset offsets 0, 0, graph 0.03, 0\nset format x "
        "'%.0f'\nset xrange [{}:{}]\n{}",
        benchmark_ == "gemm" ? "n" : "length", is_logarithmic ? least / 1.3 : least - margin,
        is_logarithmic ? most * 1.3 : most + margin, is_logarithmic ? "set logscale x 2\n" : "");
  }

  struct Series {
    Source source;
    std::map<std::pair<Marker, std::string>, std::string> points;  // By algorithm.
  };
  std::vector<Series> series_;
  std::map<std::string, std::int64_t> categories_;
  std::set<std::int64_t> places_;
  std::string benchmark_, unit_;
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
      std::ranges::replace_if(row.group, std::not_fn(detail::is_identifier_character), '_');
      plots[row.group].add(std::filesystem::path(file).filename().string(), row);
    }
  }
  std::vector<std::string> written;
  const detail::TemporaryFolder folder;
  const auto script_path = folder.path() / "plot.gp";
  for (const auto& [group, plot] : plots) {
    for (const auto& [ending, terminal] : {std::pair{"svg", "svg"}, {"png", "pngcairo"}}) {
      const auto drawn = folder.path() / "drawn";
      detail::AtomicFile script(script_path);
      script.append(fmt::format("set output {}\n{}", quote(drawn.string()), plot.script(terminal)));
      script.commit();
      run_program({"gnuplot", "--default-settings", script_path.string()});
      const auto name = fmt::format("{}-{}.{}", prefix, group, ending);
      detail::OutputFile picture(name);
      picture.append(detail::read_file(drawn));
      picture.commit();
      written.push_back(name);
    }
  }
  return written;
}

}  // namespace cltool
