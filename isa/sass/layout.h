// Where a kernel and the functions that it may call lie in its code, and the addresses that their instructions name.
#pragma once

#include <deque>
#include <map>
#include <string_view>

#include "isa/sass/listing.h"
#include "isa/sass/sass.h"

namespace warpsim::isa::sass {

struct PlacedFunction {
  std::string_view name;
  const Function* function = nullptr;
  uint32_t address = 0;  // From the kernel's entry.
  Listing listing;
};

// Functions are placed as they are first named, so the list grows while it is being translated.
class Layout {
 public:
  Layout(const Functions& functions, Kernel& kernel);

  [[nodiscard]] const std::deque<PlacedFunction>& placed() const { return placed_; }

  // Of a label in `from`, or of another function.
  uint32_t address_of(std::string_view label, const PlacedFunction& from);
  // Places every function that a pointer could lead to.
  void place_callable_functions();
  // One word of the address that the instruction at `offset` refers to.
  Operand reference(const PlacedFunction& from, uint32_t offset, bool high_word);

 private:
  uint32_t place(std::string_view name);
  uint32_t relocation_slot(const Reference& reference);

  const Functions& functions_;
  Kernel& kernel_;
  std::deque<PlacedFunction> placed_;
  std::map<std::string_view, uint32_t> addresses_;
  uint32_t end_ = 0;
};

}  // namespace warpsim::isa::sass
