// What device code asks of the runtime: printf, malloc, free and assert.
#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "isa/abi.h"
#include "isa/float_formats.h"
#include "sim/exec/core.h"

namespace warpsim::exec {
namespace {

// One thread's call.
class Caller {
 public:
  Caller(Warp& warp, unsigned lane) : warp_(warp), lane_(lane) {}

  // The argument in so many registers from the first.
  [[nodiscard]] uint32_t word(unsigned position) const { return registers()[position].lane[lane_]; }
  [[nodiscard]] uint64_t wide(unsigned position) const { return isa::wide_value(registers() + position, lane_); }
  void give(uint64_t result) const { isa::set_wide_value(registers(), lane_, result); }

  template <class T>
  [[nodiscard]] T read(Address address) const {
    std::array<std::byte, sizeof(T)> bytes{};
    for (std::byte& byte : bytes) byte = warp_.peek(address++, lane_);
    return std::bit_cast<T>(bytes);
  }

  [[nodiscard]] std::string string(Address address, size_t limit = SIZE_MAX) const {
    std::string text;
    while (text.size() < limit && read<char>(address) != 0) text += read<char>(address++);
    return text;
  }

  [[noreturn]] void fail(isa::Violation::Kind kind, std::string what) const {
    throw isa::Violation{kind, lane_, std::move(what)};
  }

 private:
  [[nodiscard]] isa::Row* registers() const { return warp_.registers.files[0] + isa::abi::first_argument; }

  Warp& warp_;
  unsigned lane_;
};

// Formats as the driver does: the host's printf gets one conversion at a time.
class Printer {
 public:
  explicit Printer(const Caller& caller) : caller_(caller), next_(caller.wide(2)) {}

  std::string print(std::string_view format) {
    std::string text;
    for (size_t start = format.find('%'); start != std::string_view::npos; start = format.find('%')) {
      const size_t last = format.find_first_not_of("-+ #0123456789.*hljztv", start + 1);
      if (last == std::string_view::npos) break;
      text += format.substr(0, start);
      try {
        text += convert(format.substr(start, last - start), format[last]);
      } catch (isa::Violation& violation) {
        violation.what = fmt::format("printf's `{}`: {}", format.substr(start, last + 1 - start), violation.what);
        throw;
      }
      format.remove_prefix(last + 1);
    }
    return text += format;
  }

  [[nodiscard]] uint32_t arguments_used() const { return used_; }

 private:
  // Each argument is aligned to its size.
  template <class T>
  T argument() {
    next_ = round_up(next_, sizeof(T)) + sizeof(T);
    ++used_;
    return caller_.read<T>(next_ - sizeof(T));
  }

  template <class T>
  static std::string host_printf(const std::string& format, T value) {
    std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
    text.resize(std::max(std::snprintf(text.data(), text.size() + 1, format.c_str(), value), 0));
    return text;
  }

  static bool is_real(char letter) { return std::string_view("aAeEfFgG").find(letter) != std::string_view::npos; }
  static bool is_integer(char letter) { return std::string_view("diouxX").find(letter) != std::string_view::npos; }

  // The flags, width and precision, with an argument in place of each *.
  std::string layout(std::string_view given, char letter) {
    std::string format;
    for (const char each : given) {
      const std::string piece = each == '*' ? std::to_string(argument<int32_t>()) : std::string(1, each);
      if (format.ends_with('.') && piece.starts_with('-')) {
        format.pop_back();  // A negative precision is none.
      } else {
        format += piece;
      }
    }
    // A string's precision only shortens it.
    check_lengths(letter == 's' ? format.substr(0, format.find('.')) : format);
    return format;
  }

  // Such a width is a stray argument, for which the host would pad gigabytes.
  void check_lengths(const std::string& format) const {
    constexpr uint64_t longest = 1'000'000;
    constexpr const char* digits = "0123456789";
    for (size_t at = format.find_first_of(digits); at != std::string::npos;) {
      if (std::strtoull(&format[at], nullptr, 10) > longest) {
        caller_.fail(isa::Violation::Kind::illegal_instruction, fmt::format("a field of over {} characters", longest));
      }
      at = format.find_first_of(digits, format.find_first_not_of(digits, at));
    }
  }

  // `start` is the conversion up to its letter.
  std::string convert(std::string_view start, char letter) {
    if (start.find('v') != std::string_view::npos) return convert_vector(start, letter);
    const size_t size_at = std::min(start.find_first_of("hljzt"), start.size());
    const std::string_view size = start.substr(size_at);
    const std::string format = layout(start.substr(0, size_at), letter);
    if (is_integer(letter)) {
      if (size.empty() || size == "h" || size == "hh")
        return host_printf(format + std::string(size) + letter, argument<int32_t>());
      return host_printf(format + "ll" + letter, argument<long long>());
    }
    if (is_real(letter)) return host_printf(format + letter, argument<double>());
    if (letter == 'c') return host_printf(format + letter, argument<int32_t>());
    if (letter == 'p') return host_printf(format + letter, argument<void*>());
    if (letter == 's') {
      const size_t dot = format.find('.');
      const size_t limit = dot == std::string::npos ? SIZE_MAX : std::strtoull(&format[dot + 1], nullptr, 10);
      const auto address = argument<Address>();
      return host_printf(format + letter, address == 0 ? "(null)" : caller_.string(address, limit).c_str());
    }
    return letter == '%' ? "%" : std::string(start) + letter;
  }

  // OpenCL's, such as %.2v4hlf, which prints four floats with commas between them.
  std::string convert_vector(std::string_view start, char letter) {
    const size_t vector_at = start.find('v');
    unsigned count = 0;
    const std::string_view size(std::from_chars(start.begin() + vector_at + 1, start.end(), count).ptr, start.end());
    const bool real = is_real(letter);
    if (count < 2 || count > 16 || (!real && !is_integer(letter))) return std::string(start) + letter;
    const std::string format = layout(start.substr(0, start.find_first_of("vhljzt")), letter);
    const auto member = [&]() -> std::string {
      if (real && size == "h") return host_printf(format + letter, isa::widen<isa::f16_format>(argument<uint16_t>()));
      if (real) return host_printf(format + letter, size == "l" ? argument<double>() : argument<float>());
      if (size == "hh") return host_printf(format + "hh" + letter, argument<int8_t>());
      if (size == "h") return host_printf(format + "h" + letter, argument<int16_t>());
      if (size == "l") return host_printf(format + "ll" + letter, argument<long long>());
      return host_printf(format + letter, argument<int32_t>());
    };
    const uint64_t bytes = std::bit_ceil(count) * (size == "hh" ? 1 : size == "h" ? 2 : size == "l" ? 8 : 4);
    const Address first = next_ = round_up(next_, bytes);
    std::string text = member();
    while (--count != 0) text.append(",").append(member());
    next_ = first + bytes;
    return text;
  }

  const Caller& caller_;
  Address next_;
  uint32_t used_ = 0;
};

void print(const Caller& caller, const Environment& environment) {
  if (caller.wide(0) == 0) return caller.give(UINT32_MAX);
  Printer printer(caller);
  const std::string text = printer.print(caller.string(caller.wide(0)));
  if (environment.print) environment.print(text);
  caller.give(printer.arguments_used());
}

void free_on_heap(const Caller& caller, Memory& memory) {
  const Address address = caller.wide(0);
  if (address == 0 || (memory.on_heap(address) && memory.free(address))) return;
  const Allocation* const nearest = memory.nearest(address);
  if (nearest != nullptr && nearest->address == address && !nearest->live) {
    caller.fail(isa::Violation::Kind::use_after_free,
                fmt::format("free of {:#x}, which has been freed already", address));
  }
  caller.fail(isa::Violation::Kind::out_of_bounds,
              fmt::format("free of {:#x}, which malloc did not return on the device", address));
}

void serve_lane(const Caller& caller, isa::Service service, Environment& environment) {
  switch (service) {
    case isa::Service::vprintf:
      return print(caller, environment);
    case isa::Service::malloc:
      return caller.give(environment.memory.allocate_on_heap(caller.wide(0), environment.heap_limit).value_or(0));
    case isa::Service::free:
      return free_on_heap(caller, environment.memory);
    case isa::Service::assert_:
      // __assertfail(condition, file, line, function, character size)
      caller.fail(isa::Violation::Kind::assertion,
                  fmt::format("`{}` failed at {}:{}, in {}", caller.string(caller.wide(0)),
                              caller.string(caller.wide(2)), caller.word(4), caller.string(caller.wide(6))));
  }
}

}  // namespace

void Warp::serve(isa::LaneMask lanes, isa::Service service) {
  const auto serve_lanes = [this, lanes, service] {
    try {
      isa::for_each_bit(lanes, [&](unsigned lane) { serve_lane(Caller(*this, lane), service, core_->environment()); });
    } catch (const isa::Violation& violation) {
      throw fault_at(*this, ops[pc - 1], violation);
    }
  };
  if (!core_->timed()) return serve_lanes();
  core_->hold(*this);
  core_->log().add(core_->cycle(), serve_lanes);
}

}  // namespace warpsim::exec
