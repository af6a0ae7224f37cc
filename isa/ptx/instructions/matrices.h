// Fragments: a lane's share of a matrix, as a vector of registers.
#pragma once

#include <span>
#include <vector>

#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {

// Narrower elements are packed into words.
inline Type register_type(Type element) { return bits_of(element) < 32 ? Type::b32 : element; }

std::vector<Value> read_fragment(Translator& t, size_t operand, Type element);
void write_fragment(Translator& t, size_t operand, std::span<const Value> words, Type element);

}  // namespace warpsim::isa::ptx
