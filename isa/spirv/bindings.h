// A module's resources, put in order and given places among the kernel's arguments.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/spirv/module.h"

namespace warpsim::isa::spirv {

class Bindings {
 public:
  Bindings(const Module& module, const Options& options);

  [[nodiscard]] const std::vector<Resource>& resources() const { return resources_; }
  // Of a variable, or of its first element if it is an array. Null for one that needs nothing, as a sampler does not.
  [[nodiscard]] const Resource* find(Id variable) const;
  [[nodiscard]] std::vector<Parameter> parameters() const;

 private:
  std::vector<Resource> resources_;
  std::map<Id, size_t> by_variable_;
};

}  // namespace warpsim::isa::spirv
