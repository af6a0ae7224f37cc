// The format is described in NumPy's reference, under numpy.lib.format.
#include "sim/cli/launch/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "sim/config/input.h"
#include "sim/report/output_file.h"

namespace warpsim::cli {
namespace {

constexpr std::string_view magic = npy_output.start;
constexpr int newest_version = 3;
constexpr size_t header_alignment = 64;
constexpr uint32_t longest_header = 1U << 20U;  // Only a structured type needs more than a line.

struct Header {
  Layout layout;
  bool big_endian = false;
  bool fortran_order = false;
  bool complex = false;
  uint64_t data_offset = 0;
};

// The header is a Python dictionary. This is its text from the value of `key` on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) throw std::invalid_argument(fmt::format("its header has no {}", key));
  return config::trim(dictionary.substr(colon + 1));
}

void parse_type(std::string_view value, Header& header) {
  const bool plain = value.starts_with('\'') || value.starts_with('"');
  std::string name(plain ? value.substr(1, value.find(value[0], 1) - 1) : "a structured type");
  header.big_endian = name.starts_with('>');
  name.erase(0, name.find_first_not_of("<>|="));
  header.complex = name == "c8" || name == "c16";
  if (header.complex) name = name == "c8" ? "f4" : "f8";
  if (name == "b1") name = "u1";
  if (name == "f16") name = "longdouble";  // NumPy counts bytes, so a message must not let it pass for a half.
  const auto found = std::ranges::find(Element::all(), name, &Element::numpy_name);
  if (found == Element::all().end()) {
    throw std::invalid_argument(fmt::format(
        "its dtype ({}) is not a number that a GPU has; convert it with astype, or view it as uint8", name));
  }
  header.layout.element = &*found;
}

std::vector<uint64_t> parse_shape(std::string_view value) {
  if (!value.starts_with('(')) throw std::invalid_argument("its shape is not a tuple");
  std::vector<uint64_t> shape;
  for (std::string& part : config::split(value.substr(1, value.find(')') - 1), ',')) {
    if (part.ends_with('L')) part.pop_back();  // As Python 2 wrote a long integer.
    if (part == "0") throw std::invalid_argument("it is empty, and a buffer cannot be; 0 stands for a null pointer");
    if (!part.empty())
      shape.push_back(config::at_place("its shape", [&] { return config::parse_integer(part, 1, UINT64_MAX); }));
  }
  return shape;
}

// What follows the magic string: a version, the dictionary's length and the dictionary.
std::string read_dictionary(std::istream& file) {
  const int major_version = file.get();
  file.ignore(1);
  if (major_version > newest_version)
    throw std::invalid_argument(
        fmt::format("its format is version {}, which is newer than {}", major_version, newest_version));
  uint32_t length = 0;
  file.read(reinterpret_cast<char*>(&length), major_version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
  if (length > longest_header) throw std::invalid_argument("its header is too long");
  std::string dictionary(length, '\0');
  if (!file.read(dictionary.data(), length)) throw std::invalid_argument("its header is cut short");
  return dictionary;
}

Header read_header(const std::string& path) {
  std::error_code error;
  const uint64_t file_size = std::filesystem::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file)
    throw std::invalid_argument("cannot read: " + (error ? error.message() : std::generic_category().message(errno)));

  std::string start(magic.size(), '\0');
  file.read(start.data(), std::ssize(start));
  if (start != magic) throw std::invalid_argument("not a NumPy array; write it with numpy.save");
  const std::string dictionary = read_dictionary(file);

  Header header{.data_offset = static_cast<uint64_t>(file.tellg())};
  parse_type(value_of(dictionary, "descr"), header);
  header.fortran_order = value_of(dictionary, "fortran_order").starts_with("True");
  header.layout.shape = parse_shape(value_of(dictionary, "shape"));
  if (header.complex) header.layout.shape.push_back(2);
  if (file_size - header.data_offset < header.layout.bytes()) {
    throw std::invalid_argument(fmt::format("it is cut short: {} needs {} bytes, and it has {}", header.layout.text(),
                                            header.layout.bytes(), file_size - header.data_offset));
  }
  return header;
}

void to_c_order(const Header& header, std::span<std::byte> bytes) {
  const std::span axes = std::span(header.layout.shape).first(header.layout.shape.size() - (header.complex ? 1 : 0));
  const size_t item = size_t{header.layout.element->bytes} * (header.complex ? 2 : 1);
  const std::vector<std::byte> fortran(bytes.begin(), bytes.end());
  for (size_t from = 0; from < bytes.size() / item; ++from) {
    size_t to = 0;
    size_t rest = from;
    for (const uint64_t length : axes) {
      to = to * length + rest % length;
      rest /= length;
    }
    std::copy_n(&fortran[from * item], item, &bytes[to * item]);
  }
}

void read_contents(const std::string& path, const Header& header, std::span<std::byte> bytes) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(header.data_offset));
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw std::invalid_argument(path + ": cannot read");
  const size_t size = header.layout.element->bytes;
  for (size_t i = 0; header.big_endian && i < bytes.size(); i += size) std::ranges::reverse(bytes.subspan(i, size));
  if (header.fortran_order) to_c_order(header, bytes);
}

}  // namespace

Data read_npy(const std::string& path) {
  const Header header = config::at_place(path, [&] { return read_header(path); });
  return {header.layout, [path, header](std::span<std::byte> bytes) { read_contents(path, header, bytes); }, path};
}

void write_npy(const std::string& path, const Layout& layout, std::span<const std::byte> bytes) {
  std::string dictionary =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", layout.element->numpy_name,
                  fmt::join(layout.shape, ", "), layout.shape.size() == 1 ? "," : "");
  const size_t unpadded = magic.size() + 4 + dictionary.size() + 1;
  dictionary += std::string((header_alignment - unpadded % header_alignment) % header_alignment, ' ') + '\n';
  report::write_output(path, [&](std::ostream& out) {
    out << magic << '\1' << '\0' << static_cast<char>(dictionary.size()) << static_cast<char>(dictionary.size() >> 8U)
        << dictionary;
    out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  });
}

}  // namespace warpsim::cli
