#include "program/source.hpp"

#include <random>

#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "program/source_lines.hpp"

namespace gpucompute {

Constant::Constant(DType dtype) : text_(detail::opencl_name(dtype)) {}
Constant::Constant(const detail::Scalar& scalar) : text_(detail::opencl_literal(scalar)) {}

namespace detail {
namespace fs = std::filesystem;
namespace {

/// Splits at blanks outside double quotes, and keeps the quotes.
std::vector<std::string> words_of(std::string_view flags) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char letter : flags) {
    quoted ^= letter == '"';
    if (quoted || !trim({&letter, 1}).empty()) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

struct SplitFlags {
  std::vector<fs::path> include_dirs;
  std::string others;
  std::string file_reading_flag = {};
};

SplitFlags split_flags(const BuildOptions& options) {
  SplitFlags split{options.include_dirs, ""};
  const auto words = words_of(options.flags);
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with("-I")) {
      if (*word == "-I" && word + 1 == words.end()) fail("build: -I in the flags needs a folder");
      split.include_dirs.emplace_back(
          replace_all(*word == "-I" ? *++word : word->substr(2), "\"", ""));
    } else {
      if (word->starts_with("-i")) split.file_reading_flag = *word;  // -include, -isystem, ...
      split.others += (split.others.empty() ? "" : " ") + *word;
    }
  }
  return split;
}

std::string definitions(const BuildOptions& options) {
  std::string text;
  for (const auto& [name, constant] : options.constants) {
    if (!is_identifier(name)) fail("build: the constant name '{}' is not a C identifier", name);
    const auto value = replace_all(replace_all(constant.text(), "\r", ""), "\n", " \\\n");
    text += fmt::format("#define {} {}\n", name, value);
  }
  return text;
}

ProgramSource assemble(std::string name, Expansion expansion, const BuildOptions& options,
                       const std::string& flags, Origin origin) {
  for (const auto& [macro, constant] : options.constants)
    expansion.manifest["constant " + macro] = constant.text();
  expansion.manifest["flags"] = flags;
  return {std::move(name), definitions(options) + expansion.text,
          flags,           std::move(expansion.manifest),
          origin,          std::move(expansion.obstacles)};
}

void check_encoding(const SourceFile& file) {
  if (file.text.find('\0') != std::string::npos) {
    fail<BuildError>("build: {} holds zero bytes; if it is UTF-16 text, save it as UTF-8",
                     file.path);
  }
}

fs::path folder_of(const SourceFile& file) {
  const auto folder = fs::path(file.path).parent_path();
  return folder.empty() ? "." : folder;
}

constexpr std::string_view complex_header = "gpucompute/complex.cl";

/// As one file, so that it can stand in a user's source, and out of reach of the user's constants.
std::string complex_header_text(const BuildOptions& options) {
  std::vector<std::string> macros;
  for (const auto& [name, constant] : options.constants) macros.push_back(name);
  bool follows_bare_flag = false;
  for (const auto& word : words_of(options.flags)) {
    const auto definition = replace_all(word, "\"", "");
    const auto name =
        first_word(std::string_view(definition).substr(definition.starts_with("-D") ? 2 : 0));
    if ((follows_bare_flag || definition.starts_with("-D")) && is_identifier(name))
      macros.emplace_back(name);
    follows_bare_flag = word == "-D";
  }
  auto text = library_source("complex.cl").text;
  for (const auto& macro : macros)
    text = fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}#pragma pop_macro(\"{0}\")\n",
                       macro, text);
  return text;
}

}  // namespace

ProgramSource plain_source(std::string name, std::string text, std::string flags, Origin origin) {
  Manifest manifest{{"source", digest(text)}, {"flags", flags}};
  return {std::move(name), std::move(text), std::move(flags), std::move(manifest), origin};
}

ProgramSource library_source(const std::string& file, const BuildOptions& options,
                             const std::vector<SourceFile>& generated) {
  const IncludeFinder find = [&](const std::string& name, IncludeStyle, const SourceFile&) {
    const auto replacement = std::ranges::find(generated, name, &SourceFile::path);
    return replacement != generated.end() ? *replacement
                                          : SourceFile{name, std::string(embedded_kernel(name))};
  };
  auto expansion = expand_includes({file, std::string(embedded_kernel(file))}, find);
  if (!expansion.obstacles.empty())
    fail("apply: a formula may depend on nothing but its arguments");
  return assemble(file, std::move(expansion), options, options.flags + " -w", Origin::library);
}

ProgramSource user_source(const SourceFile& file, const BuildOptions& options) {
  check_encoding(file);
  const auto flags = split_flags(options);
  if (!flags.file_reading_flag.empty())
    return opaque_user_source(file, options, "its flags hold " + flags.file_reading_flag);
  const IncludeFinder find = [&](const std::string& name, IncludeStyle style,
                                 const SourceFile& from) -> std::optional<SourceFile> {
    if (name == complex_header) return SourceFile{name, complex_header_text(options)};
    auto folders = flags.include_dirs;
    // A string has no folder, so the working directory comes last for it.
    if (style == IncludeStyle::quoted) {
      folders.insert(from.path == unnamed_source ? folders.end() : folders.begin(),
                     folder_of(from));
    }
    for (const auto& folder : folders) {
      std::error_code error;
      if (!fs::is_regular_file(folder / name, error)) continue;
      const auto path =
          fs::canonical((folder / name).parent_path(), error) / fs::path(name).filename();
      SourceFile header{path.string(), read_file(path)};
      check_encoding(header);
      return header;
    }
    return std::nullopt;
  };
  auto expansion = expand_includes(file, find);
  if (expansion.is_blocked) return opaque_user_source(file, options, expansion.obstacles.back());
  return assemble(fs::path(file.path).filename().string(), std::move(expansion), options,
                  flags.others, Origin::user);
}

ProgramSource opaque_user_source(const SourceFile& file, const BuildOptions& options,
                                 std::string obstacle) {
  auto flags = split_flags(options);
  auto& folders = flags.include_dirs;
  folders.insert(file.path == unnamed_source ? folders.end() : folders.begin(), folder_of(file));
  for (const auto& folder : folders) {
    const auto path = fs::absolute(folder.empty() ? "." : folder).string();
    flags.others += contains(path, " ") ? fmt::format(" -I \"{}\"", path) : " -I " + path;
  }
  // The driver cannot find the library's header.
  std::string body;
  for (const auto& line : split_lines(with_plain_line_ends(file.text))) {
    const bool is_ours = line.directive == "include" && contains(line.argument, complex_header);
    body += is_ours ? complex_header_text(options) + line_directive(line.next_number(), file.path)
                    : line.text + '\n';
  }
  // The random comment keeps the driver's own cache from answering with an old header.
  std::random_device random;
  auto text = fmt::format("// {} {}\n{}{}{}", random(), random(), definitions(options),
                          line_directive(1, file.path), body);
  return {fs::path(file.path).filename().string(),
          std::move(text),
          flags.others,
          {},
          Origin::user_opaque,
          {std::move(obstacle)}};
}

}  // namespace detail
}  // namespace gpucompute
