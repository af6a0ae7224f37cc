// warpsim as a library: load a kernel, allocate memory, launch, and read the report. See docs/library.md.
// Bad input is a std::invalid_argument. A kernel's fault is a std::runtime_error. Nothing here is thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace warpsim {

struct Shape {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

struct LaunchShape {
  Shape grid;
  Shape block;
  uint32_t shared_bytes = 0;  // Dynamic shared memory for each block.
};

// Both belong to the Gpu that made them, and last as long as it does.
struct Kernel {
  size_t number = 0;
};
template <class T>
struct Buffer {
  uint64_t address = 0;
  size_t size = 0;  // In elements.
};

// The report of one launch.
class Report {
 public:
  // A number, by its name in the JSON, as in "cycles", "stalls.barrier" or "l1_hit_pct".
  [[nodiscard]] double operator[](const std::string& field) const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

 private:
  friend class Gpu;
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

class Gpu {
 public:
  // Takes the options of `warpsim exec`, as in {"--gpu", "a100", "--set", "sm.count=4", "--check"}.
  explicit Gpu(const std::vector<std::string>& options = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // From a .ptx, .isa or .cu file. The name may be left out if it has one kernel.
  Kernel load(const std::string& path, const std::string& name = "");

  template <class T>
  Buffer<T> allocate(size_t size) {
    return {allocate_bytes(size, sizeof(T)), size};
  }
  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    const Buffer<T> buffer = allocate<T>(values.size());
    write(buffer.address, std::as_bytes(std::span(values)));
    return buffer;
  }
  template <class T>
  std::vector<T> download(Buffer<T> buffer) {
    std::vector<T> values(buffer.size);
    read(buffer.address, std::as_writable_bytes(std::span(values)));
    return values;
  }

  // Runs it to its end. An argument is a Buffer, or a value of the same size as its parameter.
  template <class... Arguments>
  Report launch(Kernel kernel, LaunchShape shape, const Arguments&... arguments) {
    return run(kernel, shape, {bytes_of(arguments)...});
  }

  // Once, after the last launch: prints the whole run's report and findings as `warpsim` does, and writes the files
  // that the options name. Returns the exit status that `warpsim` would have.
  int finish();

 private:
  using Bytes = std::span<const std::byte>;

  template <class T>
  static Bytes bytes_of(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>, "pass a Buffer or a plain value");
    return std::as_bytes(std::span(&value, 1));
  }
  template <class T>
  static Bytes bytes_of(const Buffer<T>& buffer) {
    return bytes_of(buffer.address);
  }

  uint64_t allocate_bytes(size_t count, size_t size);
  void write(uint64_t address, Bytes bytes);
  void read(uint64_t address, std::span<std::byte> bytes);
  Report run(Kernel kernel, LaunchShape shape, const std::vector<Bytes>& arguments);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpsim
