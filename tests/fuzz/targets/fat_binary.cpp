// Fat binaries, and the cubins in them. An ELF file is taken as a cubin by itself.
#include "isa/binary/device_code.h"
#include "tests/fuzz/target.h"

namespace warpsim::fuzz {
namespace {

void read(const isa::binary::Cubin& cubin) {
  static_cast<void>(cubin.variables());
  static_cast<void>(cubin.functions());
  for (size_t index = 0; index < cubin.kernels().size(); ++index) static_cast<void>(cubin.describe(index));
}

void parse(std::string_view input) {
  if (input.starts_with("\177ELF")) return read(isa::binary::Cubin(std::string(input)));
  using isa::binary::Entry;
  const std::vector<Entry> entries = isa::binary::read_entries(isa::binary::Bytes(input));
  for (const Entry& entry : isa::binary::best_entries(entries, Entry::Kind::ptx)) static_cast<void>(entry.contents());
  for (const Entry& entry : isa::binary::best_entries(entries, Entry::Kind::cubin))
    read(isa::binary::Cubin(entry.contents()));
}

const Target target("fat_binary", parse);

}  // namespace
}  // namespace warpsim::fuzz
