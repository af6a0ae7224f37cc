// Policies are chosen by name. Each is one file that declares a `Registered` at namespace scope.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sim/config/config.h"

namespace warpsim::config {

// Stops a run whose policy has broken its interface's contract, with a std::logic_error that says how.
[[noreturn, gnu::cold]] void broken_policy(std::string_view how);

template <class Interface>
class Policies {
 public:
  using Factory = std::unique_ptr<Interface> (*)(const Config&);

  // It runs before `main`, where nothing can be thrown, so a name that is taken twice is refused only when chosen.
  static void add(const std::string& name, Factory factory) {
    if (!factories().emplace(name, factory).second) factories()[name] = nullptr;
  }

  static std::vector<std::string> names() {
    std::vector<std::string> result;
    for (const auto& [name, factory] : factories()) result.push_back(name);
    return result;
  }

  static std::unique_ptr<Interface> make(const Config& config, const Choice& key) {
    const Factory factory = factories().at(config[key]);
    if (factory == nullptr) broken_policy("two are registered as '" + config[key] + "'");
    return factory(config);
  }

 private:
  // A program and the library must share one. GCC and Clang would give a bare std::map different symbols.
  struct Table : std::map<std::string, Factory> {};

  static Table& factories() {
    static Table by_name;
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
