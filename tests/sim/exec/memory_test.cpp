// Allocation.
#include "sim/exec/memory.h"

#include <gtest/gtest.h>

#include <array>
#include <sstream>

#include "sim/exec/host_memory.h"
#include "tests/scratch_folder.h"

namespace warpsim::exec {
namespace {

using enum Allocation::Kind;

TEST(Memory, AddressesRepeatFromDeviceToDevice) {
  Memory first(1 << 20);
  Memory second(1 << 20);
  for (const uint64_t size : {1, 1000, 100'000}) {
    const Address address = first.allocate(size, device).value();
    EXPECT_EQ(second.allocate(size, device), address);
    EXPECT_EQ(address % 256, 0U);
    EXPECT_NE(first.bytes(address, size).data(), second.bytes(address, size).data());
    EXPECT_TRUE(first.bytes(address, size + 1).empty());
    EXPECT_EQ(first.find(address + size), nullptr);
  }
}

TEST(HostMemory, TheLowestCapAboveAGroupHolds) {
  const ScratchFolder mount;
  for (const char* group : {"job/step", "memory/job"}) std::filesystem::create_directories(mount.path(group));
  mount.write("job/memory.max", "5000\n");
  mount.write("job/step/memory.max", "max\n");
  mount.write("memory/memory.limit_in_bytes", "7000\n");
  mount.write("memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  const auto cap_of = [&](const char* groups) {
    std::istringstream lines(groups);
    return control_group_cap(lines, mount.path(""));
  };
  EXPECT_EQ(cap_of("0::/job/step\n"), 5000);
  EXPECT_EQ(cap_of("5:cpu:/job\n4:memory:/job\n0::/\n"), 7000);
  EXPECT_EQ(cap_of("0::/other\n"), UINT64_MAX);
}

TEST(Memory, CapacityCountsWhatIsOnTheDevice) {
  Memory memory(1000);
  const Address taken = memory.allocate(600, managed).value();
  EXPECT_FALSE(memory.allocate(401, device));
  EXPECT_FALSE(memory.allocate(UINT64_MAX, pinned));
  EXPECT_TRUE(memory.allocate(5000, pinned));
  EXPECT_EQ(memory.allocated(), 600U);
  EXPECT_FALSE(memory.free(taken + 1));
  EXPECT_TRUE(memory.free(taken));
  EXPECT_FALSE(memory.free(taken));
  EXPECT_TRUE(memory.allocate(1000, device));
}

TEST(Memory, FreedAddressesRestAndComeBackAsZeros) {
  Memory memory(1000);
  const Address first = memory.allocate(8, device).value();
  memory.bytes(first, 8)[0] = std::byte{1};
  int rested = 0;
  for (memory.free(first); memory.find(first) == nullptr; ++rested) {
    const Address address = memory.allocate(8, device).value();
    if (address != first) memory.free(address);
  }
  EXPECT_GT(rested, 1000);
  EXPECT_EQ(memory.bytes(first, 8)[0], std::byte{0});
}

TEST(Memory, TheHostReachesAllButDeviceMemory) {
  Memory memory(1000);
  std::array<std::byte, 64> lent{};
  ASSERT_TRUE(memory.register_host(&lent[16], 32));
  EXPECT_FALSE(memory.register_host(lent.data(), 17));
  EXPECT_FALSE(memory.register_host(&lent[47], 4));
  for (const Address address :
       {*memory.allocate(8, pinned), *memory.allocate(8, managed), reinterpret_cast<Address>(&lent[20])}) {
    EXPECT_EQ(reinterpret_cast<Address>(memory.bytes(address, 8).data()), address);
    EXPECT_FALSE(memory.in_device_range(address));
  }
  EXPECT_TRUE(memory.in_device_range(*memory.allocate(8, device)));
}

TEST(Arena, JoinsWhatIsGivenBack) {
  Arena arena(300, Arena::Pages::small);
  const std::array pieces{*arena.take(100, 4), *arena.take(90, 8), *arena.take(100, 4)};
  EXPECT_EQ(pieces, (std::array<uint64_t, 3>{0, 104, 196}));
  EXPECT_FALSE(arena.take(5, 1));
  for (const size_t piece : {0, 2, 1}) arena.give(pieces[piece]);
  EXPECT_EQ(arena.take(300, 1), 0U);
}

}  // namespace
}  // namespace warpsim::exec
