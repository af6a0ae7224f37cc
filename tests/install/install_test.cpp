// An installation works after it has been moved, away from the checkout, and a project can be built on it.
#include <gmock/gmock.h>

#include "tests/run_program.h"

namespace warpsim {
namespace {

using testing::HasSubstr;

// The script's $1 is the build folder, and $2 a scratch folder.
std::string output_of(const std::string& script) {
  const ScratchFolder folder;
  const Outcome outcome = run_program({"bash", "-euc", "cd \"$2\"\n" + script, "test", WARPSIM_BUILD, folder.path("")});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return outcome.out;
}

TEST(Installation, WorksWhenMoved) {
  const std::string out = output_of(R"(
    cmake --install "$1" --prefix first >/dev/null
    mv first 'moved é'
    PATH=$PWD/'moved é'/bin:$PATH
    warpsim examples work
    cd work
    warpsim run examples/reduction.toml --gpu tiny --functional
    warpsim exec -- echo a program ran
    source '../moved é/share/bash-completion/completions/warpsim'
    COMP_WORDS=(warpsim run --gpu ti) COMP_CWORD=3
    _warpsim warpsim
    echo "completed to ${COMPREPLY[*]}"
    cat '../moved é/share/man/man1/warpsim.1'
    cmake -S examples/library -B ../project -G Ninja -DCMAKE_PREFIX_PATH="$2/moved é" >/dev/null
    cmake --build ../project >/dev/null
    ../project/compare_schedulers examples/vec_add.ptx)");
  EXPECT_THAT(out, HasSubstr("total is as expected"));
  EXPECT_THAT(out, HasSubstr("a program ran"));
  EXPECT_THAT(out, HasSubstr("completed to tiny\n"));
  EXPECT_THAT(out, HasSubstr(".SH warpsim sweep"));
  EXPECT_THAT(out, testing::ContainsRegex("furthest_behind: [0-9]+ cycles; the last sum is 131070"));  // 2 * 65535
}

TEST(Installation, ComesAsADebianPackage) {
  const std::string out = output_of(R"(
    cpack --config "$1/CPackConfig.cmake" -B . >/dev/null
    dpkg-deb --field warpsim_*.deb Depends
    dpkg-deb --extract warpsim_*.deb root
    root/usr/bin/warpsim run "$(root/usr/bin/warpsim examples)/reduction.toml" --functional)");
  EXPECT_THAT(out, HasSubstr("libhwy"));
  EXPECT_THAT(out, HasSubstr("total is as expected"));
}

}  // namespace
}  // namespace warpsim
