#include "sim/sweep/inputs.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>

#include "isa/binary/cache.h"
#include "sim/config/input.h"
#include "sim/sweep/child.h"

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t largest_source = 256U << 20U;  // A larger file that a source names is its data.

std::string text_of(XXH128_hash_t hash) { return fmt::format("{:04x}{:016x}", hash.high64 >> 48U, hash.low64); }

std::string digest_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  for (std::string piece(1U << 16U, '\0'); file;) {
    file.read(piece.data(), std::ssize(piece));
    XXH3_128bits_update(state.get(), piece.data(), file.gcount());
  }
  if (!file.eof())
    throw std::invalid_argument(fmt::format("{}: cannot read: {}", path, std::generic_category().message(errno)));
  return text_of(XXH3_128bits_digest(state.get()));
}

// False, and no error, for text that could not be a path.
bool is_file(const std::string& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

bool is_folder(const std::string& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

bool is_program(const std::string& path) { return is_file(path) && access(path.c_str(), X_OK) == 0; }

// Each run of text that follows a quotation mark or <, and ends on its line with another or >.
std::set<std::string> quoted_in(std::string_view text) {
  std::set<std::string> names;
  for (size_t start = text.find_first_of("\"<"); start != std::string_view::npos;
       start = text.find_first_of("\"<", start + 1)) {
    const size_t end = text.find_first_of("\"<>\n", start + 1);
    if (end != std::string_view::npos && text[end] == (text[start] == '<' ? '>' : '"'))
      names.emplace(text.substr(start + 1, end - start - 1));
  }
  return names;
}

// The words that have a dot inside, which are unlikely to be a file's name by chance.
std::set<std::string> file_names_in(std::string_view text) {
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c >= 0x80;
  };
  std::set<std::string> names;
  for (const char* at = text.begin(); at != text.end();) {
    const std::string_view word(at, std::find_if_not(at, text.end(), in_name));
    if (word.find('.', 1) != std::string_view::npos) names.emplace(word);
    at += std::max<size_t>(word.size(), 1);
  }
  return names;
}

// A linker may keep one string as the end of another, so anything may come before the name.
bool has_name(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    if (end == text.size() || (std::isalnum(static_cast<unsigned char>(text[end])) == 0 && text[end] != '_'))
      return true;
  }
  return false;
}

// Each NAME=VALUE of the environment whose name is in the text.
std::set<std::string> variables_in(std::string_view text) {
  static const std::set<std::string_view> shells_own{"_", "OLDPWD", "PATH", "PWD", "SHLVL"};
  std::set<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('='));
    if (!shells_own.contains(name) && has_name(text, name)) variables.emplace(variable);
  }
  return variables;
}

// The pieces of a word that might be paths, as in "--data=in.txt" or "./prepare && ./run".
Words pieces_of(std::string word) {
  std::ranges::replace_if(
      word, [](char letter) { return std::string_view("=,;:&|<>\"'\t\n").find(letter) != std::string_view::npos; },
      ' ');
  Words pieces = config::split(word, ' ');
  std::erase(pieces, "");
  return pieces;
}

void add_included(const std::set<std::string>& names, const std::string& from, const Words& folders, Paths& found) {
  Words places = folders;
  places.push_back(from);
  for (const std::string& name : names) {
    for (const std::string& place : places) {
      if (!is_file(fs::path(place) / name) || is_among(name, {"/proc", "/sys"})) continue;
      const fs::path path = fs::canonical(fs::path(place) / name);
      if (fs::file_size(path) > largest_source || !found.insert(path).second) continue;
      const std::string text = config::read_file(path);
      if (text.find('\0') == std::string::npos) add_included(quoted_in(text), path.parent_path(), folders, found);
    }
  }
}

class DataFinder {
 public:
  DataFinder(const Workload& workload, const Paths& outputs) : folder_(workload.folder), outputs_(outputs) {}

  void add_listed(const std::string& name) {
    const std::string path = path_from(folder_, name);
    if (!is_file(path) && !is_folder(path)) throw std::invalid_argument(fmt::format("there is no file {}", path));
    add(name);
    if (!is_folder(path)) return;
    for (const auto& entry : fs::recursive_directory_iterator(path))
      add_unless_output(name / entry.path().lexically_relative(path));
  }

  void add_argument(const std::string& word) {
    for (const std::string& name : {word, word.substr(word.find('=') + 1)}) {
      const std::string path = path_from(folder_, name);
      add(name);
      if (!is_folder(path) || is_within(folder_, path) || fs::path(name).is_absolute()) continue;
      std::error_code unreadable;
      for (const auto& entry : fs::directory_iterator(path, unreadable))
        add_unless_output(name / entry.path().filename());
    }
    for (const std::string& piece : pieces_of(word)) {
      if (fs::path(piece).is_relative() || is_program(piece)) add(piece);
    }
  }

  // Looks in the folder, and in those directly within it, such as data/.
  void add_mentioned_in(const std::string& code) {
    const std::set<std::string> names = file_names_in(config::read_file(code));
    fs::recursive_directory_iterator entry(folder_, fs::directory_options::skip_permission_denied);
    for (; entry != end(entry); ++entry) {
      if (entry.depth() > 0) entry.disable_recursion_pending();
      if (names.contains(entry->path().filename()) && is_file(entry->path()))
        add_unless_output(entry->path().lexically_relative(folder_));
    }
  }

  DataFiles found;

 private:
  void add_unless_output(const fs::path& name) {
    if (!is_among(path_from(folder_, name), outputs_)) add(name);
  }

  void add(const fs::path& name) {
    const std::string path = path_from(folder_, name);
    if (is_file(path) && !is_among(path, {"/proc", "/sys"})) found.files.insert(path);
    // A file that is not there may be one to write. Each folder on the way to it is wanted, even one that it leaves.
    if (name.is_absolute() || !is_folder(fs::path(path).parent_path())) return;
    std::string reached = folder_;
    for (const fs::path& step : name) found.local.insert(reached = path_from(reached, step));
  }

  const std::string& folder_;
  const Paths& outputs_;
};

}  // namespace

std::string digest(std::string_view bytes) { return text_of(XXH3_128bits(bytes.data(), bytes.size())); }

std::string stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} {}.{:09}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string Fingerprints::digest_of(const Paths& files) {
  std::string all;
  for (const std::string& path : files) {
    if (!known_.contains(path)) known_[path] = {stamp_of(path), digest_of_file(path)};
    all += path + '\0' + known_[path].digest;
  }
  return digest(all);
}

Stamps Fingerprints::stamps_of(const Paths& files) const {
  Stamps stamps;
  for (const std::string& path : files) stamps[path] = known_.at(path).stamp;
  return stamps;
}

std::string path_from(const std::string& folder, const std::string& path) {
  const fs::path joined = (fs::path(folder) / path).lexically_normal();
  return joined.has_filename() ? joined : joined.parent_path();
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

bool is_among(std::string_view path, const Paths& places) {
  return std::ranges::any_of(places, [&](const std::string& place) { return is_within(path, place); });
}

Paths own_build() {
  Paths files{own_program()};
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(path_from(own_program(), "../../lib/warpsim"), absent)) {
    if (is_file(entry.path())) files.insert(entry.path());
  }
  return files;
}

Paths source_files(const std::string& source, Words folders, const Words& flags, const std::string& start,
                   const Paths& outputs) {
  std::set<std::string> names{source};
  for (const std::string& flag : flags) {
    for (const std::string& piece : pieces_of(flag)) {
      names.insert({piece, path_from(start, piece)});
      if (piece.starts_with("-l")) names.insert("lib" + piece.substr(2) + ".a");
      const std::string folder =
          path_from(start, piece.substr(piece.starts_with("-I") || piece.starts_with("-L") ? 2 : 0));
      if (is_folder(folder)) folders.push_back(folder);
    }
  }
  Paths found;
  add_included(names, fs::path(source).parent_path(), folders, found);
  std::erase_if(found, [&](const std::string& path) { return is_among(path, outputs); });
  return found;
}

std::string find_program(const std::string& name, const std::string& folder) {
  const bool has_folder = name.find('/') != std::string::npos;
  for (const std::string& place : has_folder ? Words{"."} : config::split(isa::binary::environment("PATH"), ':')) {
    if (std::string program = path_from(path_from(folder, place), name); is_program(program)) return program;
  }
  const bool is_here = !has_folder && is_program(path_from(folder, name));
  throw std::invalid_argument(fmt::format("{}: there is no such program{}", name,
                                          is_here ? fmt::format(" on PATH; did you mean ./{}?", name) : ""));
}

// ldd's lines are like "libkernels.so => /home/me/libkernels.so (0x00007f0c)".
Paths with_libraries(const std::string& program) {
  Paths files{program};
  for (const std::string& line : config::split(output_of({"ldd", program}).text, '\n')) {
    const size_t arrow = line.find(" => /");
    if (arrow != std::string::npos) files.insert(path_from("/", line.substr(arrow + 4, line.rfind(" (") - arrow - 4)));
  }
  return files;
}

DataFiles data_files(const Workload& workload, const Words& arguments, const Paths& code, const Paths& outputs) {
  DataFinder finder(workload, outputs);
  if (!workload.input.empty()) finder.add_listed(workload.input);
  for (const std::string& name : workload.reads) finder.add_listed(name);
  for (const std::string& word : arguments) finder.add_argument(word);
  for (const std::string& file : code) finder.add_mentioned_in(file);
  return std::move(finder.found);
}

std::set<std::string> variables_named_in(const Words& arguments, const Paths& code) {
  static std::map<std::string, std::set<std::string>> by_file;  // Many points have the same code.
  std::set<std::string> variables;
  for (const std::string& word : arguments) variables.merge(variables_in(word));
  for (const std::string& file : code) {
    const auto [named, is_new] = by_file.try_emplace(file);
    if (is_new && access(file.c_str(), R_OK) == 0) named->second = variables_in(config::read_file(file));
    variables.insert(named->second.begin(), named->second.end());
  }
  return variables;
}

}  // namespace warpsim::sweep
