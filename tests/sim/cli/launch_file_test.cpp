// Launch files, end to end.
#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

class LaunchFile : public CommandLine {
 protected:
  // Writes launch.toml, whose first line names a copy of an example's PTX.
  void write(const std::string& example, const std::string& rest) const {
    folder.write("kernels.ptx", config::read_file("examples/" + example + ".ptx"));
    folder.write("launch.toml", "source = 'kernels.ptx'\n" + rest);
  }
};

TEST_F(LaunchFile, TheExamplesGiveWhatTheyExpect) {
  for (const std::string options : {"", " --functional", " --gpu tiny"}) {
    expect("run examples/constant_filter.toml" + options, 0, {"slope is as expected"});
    expect("run examples/texture_resize.toml" + options, 0, {"resized is as expected", "[3, 0] 8 9 11 12"});
    expect("run examples/reduction.toml" + options, 0,
           {"total is as expected", "2147450880", "The heaviest is launch 0"});
  }
}

TEST_F(LaunchFile, RepeatsLaunchesOnStreamsAndPointsIntoBuffers) {
  write("vec_add", R"(
      buffers = { sum = "f32x4=0", step = { type = "f32", values = [1, 2, 10, 20] } }
      launch = [{ grid = 1, block = 2, stream = 1, repeat = 3, args = ["sum", "step", "sum", 2] },
                { grid = 1, block = 2, stream = 2, args = ["sum[2]", "step[2]", "sum[2]", 2] },
                { grid = 1, block = 4, args = ["sum", "f32x4=0.5", "sum", 4] }]
      expect.sum = { data = "f32x4=3.5,6.5,10.5,20.51", atol = 0.02 })");
  expect("run @launch.toml --require total.launches==5 --print 1", 0, {"sum is as expected", "[0] 0.5 0.5 0.5 0.5"});
  expect("run @launch.toml --require stream==0", 1, {"4 of 5 launches fail"});
}

TEST_F(LaunchFile, SamplesATextureOverABuffer) {
  // The four samples of a row fall on the two texels, twice each.
  write("texture_resize", R"(
      buffers = { texels = "u8x1x2=51,255", out = "f32x4=0" }
      textures.image = { buffer = "texels", normalized_values = true, normalized_coordinates = true, address = "wrap" }
      launch = { grid = 1, block = 4, args = ["image", ["out", "i32=4", "i32=1"]] }
      expect.out = { data = "f32x4=0.2,0.2,1,1", rtol = 1e-6 })");
  expect("run @launch.toml --print image", 0, {"out is as expected", "[0, 0] 51 255"});
}

TEST_F(LaunchFile, ReadsAFileSavedOnWindows) {
  std::string text = "\xEF\xBB\xBF";
  for (const std::string& line : config::split(config::read_file("examples/reduction.toml"), '\n'))
    text += "\t" + line + "\r\n";
  folder.write("reduction.ptx", "\xEF\xBB\xBF" + config::read_file("examples/reduction.ptx"));
  folder.write("launch.toml", text);
  expect("run @launch.toml --functional", 0, {"total is as expected"});
}

TEST_F(LaunchFile, NamesTheLineOfAMistake) {
  const std::string launch = "\n[[launch]]\ngrid = 1\nblock = 1\n";
  const std::string good = launch + "args = ['f32x5=0', 'f32x1=0', 1]\n";
  const std::pair<std::string, std::string> cases[] = {
      {"", ":1: there is no [[launch]]"},
      {"[bufers]", ":2: unknown key 'bufers'; did you mean 'buffers'?"},
      {"buffers.a = f32x4=0", ":2: "},
      {"buffers.a = [1, 2]", ":2: expected a string such as"},
      {"buffers.a = 'f32x0=0'", ":2: '0' is not a length"},
      {"buffers.a = { type = 'f32', values = [[1, 2], [3]] }", ":2: the rows of `values` must be of one length"},
      {"buffers.a = 'absent.npy'", "absent.npy: cannot read"},
      {"symbols.weight = 'f32=1'" + good,
       ":2: no __constant__ or __device__ variable is called 'weight'; the program has weights"},
      {"symbols.weights = 'f32x6=1'" + good, ":2: 'weights' has 20 bytes, and f32x6 needs 24"},
      {"textures.t = { data = 'i32x4=0', filter = 'linear' }" + good, ":2: linear filtering needs floats"},
      {"textures.t = { data = 'f32x4=0', address = 'wrap' }", ":2: address: wrap needs normalized_coordinates"},
      {"textures.t = { data = 'f32x4x3=0', channels = 4 }" + good,
       ":2: the last axis of f32x4x3 is not the 4 channels"},
      {"[[launch]]\ngrid = 1", ":2: `block` is missing"},
      {"[[launch]]\ngrid = [1, 0]\nblock = 1", ":3: grid: expected one to three integers"},
      {launch, ":3: filter(float const*, float*, int) takes 3 arguments, not 0"},
      {"buffers.input = 'f32x5=0'" + launch + "args = ['inptu', 0, 1]", "did you mean 'input'?"},
      {launch + "args = [0, 0, 1.5]", ":6: argument 2 of filter(float const*, float*, int): i32 cannot hold 1.5"},
      {good + "[expect]\nout = 'f32=1'", ":8: no buffer, symbol or texture is called 'out'"},
  };
  for (const auto& [text, message] : cases) {
    write("constant_filter", text);
    expect("run @launch.toml", 2, {"launch.toml:", message});
  }
}

}  // namespace
}  // namespace warpsim::cli
