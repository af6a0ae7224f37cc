// An open file descriptor, closed when it goes.
#pragma once

#include <string>
#include <string_view>

namespace warpsim::isa::binary {

class File {
 public:
  // A negative descriptor, from a call that failed, makes a file that is empty and cannot be written.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // Nameless, so that nothing is left behind if the process dies.
  static File in_memory();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string contents() const;
  // Appends. False if not all of it was written.
  [[nodiscard]] bool write(std::string_view data) const;

 private:
  int descriptor_;
};

}  // namespace warpsim::isa::binary
