// What a node computes, where its two sources are known.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

int64_t sign_extended(uint64_t bits, unsigned width);

// For a plain integer operation. Bits above the result's width are not cleared.
std::optional<uint64_t> evaluate(const Node& node, uint64_t a, uint64_t b);

// For a `setp`, if it is a plain comparison of integers.
std::optional<bool> decide(const Node& node, uint64_t a, uint64_t b);

}  // namespace warpsim::isa::passes
