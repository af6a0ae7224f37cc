// Reads lines such as `define spir_kernel void @add(...) !kernel_arg_name !7 {` and `!7 = !{!"a", !"b"}`.
#include "sim/opencl/compiler/kernel_info.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "sim/config/input.h"

namespace warpsim::opencl {
namespace {

// What follows `start` in the text, up to `end`. Empty if there is no `start`.
std::string_view between(std::string_view text, std::string_view start, std::string_view end) {
  const size_t at = text.find(start);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find(end));
}

uint32_t number(std::string_view text) {
  uint32_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

// A kernel's line, and the lists that it names.
class Definition {
 public:
  Definition(std::string_view line, const std::map<std::string_view, std::string_view>& lists)
      : line_(line), lists_(lists) {}

  // Strings come without their quotes, and numbers without their type.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const {
    const auto found = lists_.find(between(line_, fmt::format(" !{} ", name), " "));
    std::vector<std::string> items;
    for (std::string_view rest = found == lists_.end() ? "" : found->second; !rest.empty();) {
      const bool quoted = rest.starts_with("!\"");
      const size_t end = std::min(rest.find(", ", quoted ? rest.find('"', 2) : 0), rest.size());
      const std::string_view item = rest.substr(0, end);
      const bool integer = item.starts_with("i32 ") && !item.ends_with("undef");
      items.emplace_back(quoted ? between(item, "!\"", "\"") : item.substr(integer ? 4 : 0));
      rest.remove_prefix(std::min(end + 2, rest.size()));
    }
    return items;
  }

  [[nodiscard]] std::string_view name() const { return between(line_, " @", "("); }

 private:
  std::string_view line_;
  const std::map<std::string_view, std::string_view>& lists_;
};

std::vector<ArgumentInfo> arguments_of(const Definition& kernel) {
  std::vector<ArgumentInfo> arguments;
  for (const std::string& space : kernel.list("kernel_arg_addr_space"))
    arguments.push_back({.space = static_cast<ArgumentInfo::Space>(std::min(number(space), 3U))});
  const auto fill = [&](std::string_view list, std::string ArgumentInfo::* field) {
    std::vector<std::string> items = kernel.list(list);
    items.resize(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i) arguments[i].*field = items[i];
  };
  fill("kernel_arg_name", &ArgumentInfo::name);
  fill("kernel_arg_type", &ArgumentInfo::type);
  fill("kernel_arg_base_type", &ArgumentInfo::base_type);
  fill("kernel_arg_type_qual", &ArgumentInfo::qualifiers);
  return arguments;
}

// From a value such as "<4 x i32> undef", and whether it is signed.
std::string hinted_type(std::string_view value, bool is_signed) {
  static const std::map<std::string_view, std::string_view> integers{
      {"i8", "char"}, {"i16", "short"}, {"i32", "int"}, {"i64", "long"}};
  const std::string_view width = between(value, "<", " ");
  const std::string_view member = width.empty() ? between(value, "", " ") : between(value, " x ", ">");
  const auto integer = integers.find(member);
  if (integer == integers.end()) return fmt::format("{}{}", member, width);
  return fmt::format("{}{}{}", is_signed ? "" : "u", integer->second, width);
}

KernelInfo describe(const Definition& kernel) {
  KernelInfo info{std::string(kernel.name()), arguments_of(kernel)};
  std::vector<std::string> attributes;
  for (const std::string_view name : {"reqd_work_group_size", "work_group_size_hint"}) {
    const std::vector<std::string> sides = kernel.list(name);
    if (sides.size() != 3) continue;
    attributes.push_back(fmt::format("{}({})", name, fmt::join(sides, ",")));
    if (name.starts_with("reqd")) info.required_block = {number(sides[0]), number(sides[1]), number(sides[2])};
  }
  if (const std::vector<std::string> hint = kernel.list("vec_type_hint"); hint.size() == 2)
    attributes.push_back(fmt::format("vec_type_hint({})", hinted_type(hint[0], hint[1] == "1")));
  info.attributes = fmt::format("{}", fmt::join(attributes, " "));
  return info;
}

}  // namespace

std::vector<KernelInfo> kernels_in(std::string_view llvm_text) {
  const std::vector<std::string> lines = config::split(llvm_text, '\n');
  std::map<std::string_view, std::string_view> lists;
  for (const std::string_view line : lines) {
    if (line.starts_with('!')) lists[between(line, "", " ")] = between(line, " = !{", "}");
  }
  std::vector<KernelInfo> kernels;
  for (const std::string_view line : lines) {
    if (line.starts_with("define ") && line.find(" spir_kernel ") != std::string_view::npos)
      kernels.push_back(describe({line, lists}));
  }
  return kernels;
}

}  // namespace warpsim::opencl
