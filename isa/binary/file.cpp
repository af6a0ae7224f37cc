#include "isa/binary/file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace warpsim::isa::binary {

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::in_memory() { return File(memfd_create("warpsim", MFD_CLOEXEC)); }

std::string File::contents() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) return {};
  std::string data(status.st_size, '\0');
  data.resize(std::max<ssize_t>(pread(descriptor_, data.data(), data.size(), 0), 0));
  return data;
}

bool File::write(std::string_view data) const {
  return ::write(descriptor_, data.data(), data.size()) == static_cast<ssize_t>(data.size());
}

}  // namespace warpsim::isa::binary
