#include "traces/capture/file.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "isa/binary/bytes.h"
#include "sim/config/input.h"
#include "traces/capture/manifest.h"

namespace warpsim::capture {
namespace {

constexpr uint32_t format = 1;
// A frame that zstd skips (RFC 8878, 3.1.2), of 20 bytes. The last four, which follow these, are the format.
constexpr std::string_view signature{"\x50\x2a\x4d\x18\x14\0\0\0warpsim capture\n", 24};

constexpr uint64_t largest_manifest = 1ULL << 30U;

[[noreturn]] void refuse(std::string_view what) {
  throw std::invalid_argument(fmt::format("the capture is damaged: {}", what));
}

// Appends one frame.
void compress(ZSTD_CCtx* context, std::string_view bytes, std::string& out) {
  const size_t start = out.size();
  out.resize(start + ZSTD_compressBound(bytes.size()));
  const size_t size = ZSTD_compress2(context, &out[start], out.size() - start, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0)
    throw std::runtime_error(fmt::format("cannot compress a capture: {}", ZSTD_getErrorName(size)));
  out.resize(start + size);
}

// Takes one frame off the front of `bytes`. Memory is taken only as the frame proves to fill it.
std::string decompress(std::string_view& bytes, uint64_t most) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string out;
  out.reserve(std::min(most, 2 * bytes.size()));
  std::string piece(ZSTD_DStreamOutSize(), '\0');
  ZSTD_inBuffer from{bytes.data(), bytes.size(), 0};
  for (size_t left = 1; left != 0;) {
    ZSTD_outBuffer to{piece.data(), piece.size(), 0};
    left = ZSTD_decompressStream(context.get(), &to, &from);
    if (ZSTD_isError(left) != 0) refuse(config::lower_case(ZSTD_getErrorName(left)));
    if (left != 0 && from.pos == from.size && to.pos < to.size) refuse("it is cut short");
    if (to.pos > most - out.size()) refuse("it holds more than it should");
    out.append(piece, 0, to.pos);
  }
  bytes.remove_prefix(from.pos);
  return out;
}

}  // namespace

bool is_capture_file(std::string_view path) { return config::lower_case(path).ends_with(file_extension); }

std::string to_bytes(const Capture& capture) {
  std::string out(signature);
  out.append(reinterpret_cast<const char*>(&format), sizeof format);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  compress(context.get(), to_manifest(capture) + '\n', out);
  compress(context.get(), capture.bytes, out);
  return out;
}

Capture from_bytes(std::string_view bytes) {
  constexpr uint64_t largest_memory = 1ULL << 40U;
  if (!bytes.starts_with(signature) || bytes.size() < signature.size() + sizeof format)
    throw std::invalid_argument("this is not a capture; `--capture` makes them");
  if (const auto found = isa::binary::Bytes(bytes).read<uint32_t>(signature.size()); found != format) {
    throw std::invalid_argument(
        fmt::format("the capture is of format {}, and this warpsim reads format {}: use a later one", found, format));
  }
  bytes.remove_prefix(signature.size() + sizeof format);
  Capture capture = from_manifest(decompress(bytes, largest_manifest));
  uint64_t size = 0;
  for (const Extent& extent : capture.extents) {
    if (extent.size > largest_memory - size) refuse("its memory is too large");
    size += extent.size;
  }
  capture.bytes = decompress(bytes, size);
  if (capture.bytes.size() != size || !bytes.empty()) refuse("its memory is not of the size that it says");
  return capture;
}

}  // namespace warpsim::capture
