// A parser that is fed arbitrary bytes. It may succeed or throw std::invalid_argument; anything else is a bug.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "isa/decoded.h"
#include "isa/program.h"

namespace warpsim::fuzz {

struct Target {
  Target(std::string target_name, void (*parser)(std::string_view)) : name(std::move(target_name)), parse(parser) {
    all().push_back(this);
  }

  static std::vector<const Target*>& all() {
    static std::vector<const Target*> targets;
    return targets;
  }

  // False if the input is refused.
  bool accepts(std::string_view input) const try {
    parse(input);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }

  std::string name;  // Its file under targets/, and its folder under inputs/.
  void (*parse)(std::string_view);
};

// Takes a program as far as a launch would, short of running it.
inline void lower_all(const isa::Program& program) {
  for (size_t index = 0; index < program.kernels().size(); ++index) isa::decode(program.lower(index));
}

}  // namespace warpsim::fuzz
