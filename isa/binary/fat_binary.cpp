#include "isa/binary/fat_binary.h"

#include <fmt/format.h>

#include "isa/binary/container.h"
#include "isa/binary/cubin.h"
#include "isa/ptx/ptx.h"

namespace warpsim::isa {

using binary::Entry;

std::span<const std::byte> fat_binary_at(const void* start) {
  return {static_cast<const std::byte*>(start), binary::container_size(start)};
}

std::unique_ptr<Program> load_fat_binary(const std::vector<std::span<const std::byte>>& images, const std::string& name,
                                         CodeChoice choice) {
  if (choice == CodeChoice::machine)
    throw std::invalid_argument(name + ": machine code is not supported: use --code ptx");
  std::vector<ptx::Source> sources;
  ptx::Options options;
  for (const auto& image : images) {
    const auto entries = read_entries(binary::Bytes({reinterpret_cast<const char*>(image.data()), image.size()}));
    for (const Entry& entry : best_entries(entries, Entry::Kind::ptx)) sources.push_back({entry.contents(), name});
    const auto cubins = best_entries(entries, Entry::Kind::cubin);
    if (&image != &images.front() || cubins.empty()) continue;
    const binary::Cubin cubin(cubins.front().contents());
    for (size_t i = 0; i < cubin.kernels().size(); ++i)
      options.kernel_registers[cubin.kernels()[i].name] = cubin.registers(i);
  }
  return ptx::parse(std::move(sources), std::move(options));
}

}  // namespace warpsim::isa
