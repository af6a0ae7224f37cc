// What a warp's instructions wait for. A token stands for a register, or for one of the counters that machine code
// uses instead. It holds when it will be ready and why, and how many results of yet unknown time it still awaits.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/memory/time.h"
#include "sim/stats/stall.h"

namespace warpsim::sm {

using memory::Cycle;
using memory::never;
using stats::Stall;

using Token = uint16_t;
inline constexpr Token always_ready = 0;
inline constexpr Token unwatched = 1;  // Nothing waits for it.

// A few tokens, padded to a fixed number so that the usual case has no branch.
template <size_t Usual, Token Padding>
class Tokens {
 public:
  Tokens() { first_.fill(Padding); }

  // `overflow` keeps what does not fit, for as long as this is in use.
  Tokens(std::span<const Token> tokens, std::vector<std::vector<Token>>& overflow) : Tokens() {
    std::copy_n(tokens.begin(), std::min(tokens.size(), Usual), first_.begin());
    if (tokens.size() <= Usual) return;
    std::vector<Token>& rest = overflow.emplace_back(tokens.begin() + Usual, tokens.end());
    rest.push_back(Padding);
    rest_ = rest.data();
  }

  [[nodiscard]] bool empty() const { return first_[0] == Padding; }

  template <class Visit>
  void for_each(Visit&& visit) const {
#pragma GCC unroll 4
    for (const Token token : first_) visit(token);
    if (rest_ == nullptr) return;
    for (const Token* token = rest_; *token != Padding; ++token) visit(*token);
  }

 private:
  const Token* rest_ = nullptr;
  std::array<Token, Usual> first_{};
};

// The state of a token. From the top of its one word: the results that it awaits, its cycle and its reason. So the
// greatest of several is the one to wait for.
class Readiness {
 public:
  Readiness() = default;

  [[nodiscard]] bool known() const { return bits_ < one_pending; }
  [[nodiscard]] Cycle cycle() const { return bits_ >> reason_bits; }
  [[nodiscard]] Stall reason() const { return static_cast<Stall>(static_cast<uint8_t>(bits_)); }

  void raise(Cycle cycle, Stall reason) {
    bits_ = std::max(bits_, (bits_ & ~(one_pending - 1)) | cycle << reason_bits | static_cast<uint64_t>(reason));
  }
  // For a result whose time is not known until `resolve`.
  void hold() { bits_ += one_pending; }
  void resolve(Cycle cycle, Stall reason) {
    bits_ -= one_pending;
    raise(cycle, reason);
  }
  void include(Readiness other) { bits_ = std::max(bits_, other.bits_); }

 private:
  static constexpr unsigned reason_bits = 8;
  static constexpr uint64_t one_pending = (never + 1) << reason_bits;
  uint64_t bits_ = 0;
};

}  // namespace warpsim::sm
