// Policies are chosen by name. Each is one file that declares a `Registered` at namespace scope.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "sim/config/config.h"

namespace warpsim::config {

template <class Interface>
class Policies {
 public:
  using Factory = std::unique_ptr<Interface> (*)(const Config&);

  static void add(const std::string& name, Factory factory) { factories().emplace(name, factory); }

  static std::vector<std::string> names() {
    std::vector<std::string> result;
    for (const auto& [name, factory] : factories()) result.push_back(name);
    return result;
  }

  static std::unique_ptr<Interface> make(const Config& config, const Choice& key) {
    return factories().at(config[key])(config);
  }

 private:
  static std::map<std::string, Factory>& factories() {
    static std::map<std::string, Factory> by_name;
    return by_name;
  }
};

// A policy with keys of its own has a constructor that takes the Config.
template <class Interface, class Policy>
struct Registered {
  explicit Registered(const std::string& name) {
    Policies<Interface>::add(name, []([[maybe_unused]] const Config& config) -> std::unique_ptr<Interface> {
      if constexpr (std::is_constructible_v<Policy, const Config&>) {
        return std::make_unique<Policy>(config);
      } else {
        return std::make_unique<Policy>();
      }
    });
  }
};

}  // namespace warpsim::config
