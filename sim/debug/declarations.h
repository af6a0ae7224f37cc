// What a kernel's source says of its names. The code that warpsim runs carries line numbers and no other debugging
// information, so names and types are read from the text of the file in which the kernel starts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"
#include "sim/debug/macros.h"
#include "sim/debug/source_tokens.h"
#include "sim/session/element.h"

namespace warpsim::debug {

// Such as "unsigned char", "uint32_t" or "f32". Null for anything else.
const session::Element* type_named(const std::string& name);

// Of a variable in shared, global or constant memory.
struct Declaration {
  std::string name;
  const session::Element* element = nullptr;  // Null for a struct.
  std::vector<std::string> extents;           // An expression for each dimension.
  bool external = false;
};

class Declarations {
 public:
  explicit Declarations(const isa::Kernel& kernel);

  // One for each parameter; empty where it is not known.
  [[nodiscard]] std::vector<std::string> parameters() const;
  // Of several, the first within or after the kernel, or else the last before it.
  [[nodiscard]] std::optional<Declaration> variable(std::string_view name) const;
  // The first in a shader's buffer block.
  [[nodiscard]] std::optional<Declaration> member_of(std::string_view block) const;

  // Those that the kernel itself declares, in order.
  [[nodiscard]] std::vector<std::string> locals() const;
  // An expression that a name is equal to throughout the kernel: that of a macro, a constant, a template's parameter,
  // or an integer or pointer that is set once from such things. Throws std::invalid_argument for any other local.
  [[nodiscard]] std::optional<std::string> formula(const std::string& name, const Macros& macros) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  // The first and last lines of a function's definition.
  [[nodiscard]] std::optional<std::pair<uint32_t, uint32_t>> lines_of_function(std::string_view name) const;

 private:
  using Declarator = SourceTokens::Declarator;

  [[nodiscard]] std::string type_of(const Declarator& declarator) const;
  [[nodiscard]] Declaration declaration_of(const Declarator& declarator) const;
  [[nodiscard]] bool is_local(const Declarator& declarator) const;
  [[nodiscard]] bool takes_values(std::string_view callee) const;
  [[nodiscard]] bool may_change_at(size_t at) const;
  [[nodiscard]] bool changes(std::string_view name) const;
  [[nodiscard]] bool used_by_a_callee(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> formula_of(const Declarator& declarator) const;

  const isa::Kernel& kernel_;
  std::string path_;
  const SourceTokens& file_;
  SourceTokens::Function own_;  // Empty if its definition is not found.
  std::map<std::string, std::string, std::less<>> template_arguments_;
};

}  // namespace warpsim::debug
