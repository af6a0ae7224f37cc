// sm_90's conventions between code and the machine that runs it.
#pragma once

#include <cstdint>

namespace warpsim::isa::abi {

// Constant banks.
inline constexpr uint32_t launch_bank = 0;      // The launch's shape and arguments.
inline constexpr uint32_t kernel_bank = 2;      // The compiler's literals and jump tables.
inline constexpr uint32_t module_bank = 3;      // __constant__ variables.
inline constexpr uint32_t relocation_bank = 4;  // Addresses of variables and functions.
inline constexpr uint32_t bank_bytes = 0x10000;

// Offsets in the launch bank.
inline constexpr uint32_t block_size = 0x0;
inline constexpr uint32_t grid_size = 0xc;
inline constexpr uint32_t shared_window = 0x18;
inline constexpr uint32_t local_window = 0x20;
inline constexpr uint32_t stack_top = 0x28;
inline constexpr uint32_t dynamic_shared_bytes = 0x2c;
inline constexpr uint32_t grid_id = 0x30;
inline constexpr uint32_t environment_registers = 0x40;    // %envreg1 and 2: the grid's workspace, high word first.
inline constexpr uint32_t reserved_shared_offsets = 0x68;  // %reserved_smem_offset_0 and 1, which are both zero.
inline constexpr uint32_t module_bank_pointer = 0xd0;      // Generic.
inline constexpr uint32_t sm_count = 0x10c;
inline constexpr uint32_t reserved_shared_bytes = 0x114;
inline constexpr uint32_t arguments_pointer = 0x198;  // Generic, for __grid_constant__.
inline constexpr uint32_t arguments = 0x210;

inline constexpr uint32_t stack_pointer = 1;   // The register; the stack grows down.
inline constexpr uint32_t first_argument = 4;  // The register of a call's first argument, and of its result.

// Static shared memory starts here, after the part that the system reserves. Dynamic shared memory follows it.
inline constexpr uint32_t shared_start = 0x400;

inline constexpr uint32_t instruction_bytes = 16;

}  // namespace warpsim::isa::abi
