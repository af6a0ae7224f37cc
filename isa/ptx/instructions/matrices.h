// Fragments: a lane's share of a matrix, as a vector of registers.
#pragma once

#include <span>
#include <vector>

#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {

// Narrower elements are packed into words.
inline Type register_type(Type element) { return bits_of(element) < 32 ? Type::b32 : element; }

// Writes the mma `product`, which has no sources yet, as two: one for each half of the factors along k.
void emit_in_halves(Translator& t, Node product, std::span<const Value> a, std::span<const Value> b, const Arg& c);

std::vector<Value> read_fragment(Translator& t, size_t operand, Type element);
void write_fragment(Translator& t, size_t operand, std::span<const Value> words, Type element);

}  // namespace warpsim::isa::ptx
