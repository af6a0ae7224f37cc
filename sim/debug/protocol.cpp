// A message is its length, and then its fields as CBOR, which takes text in any encoding.
#include "sim/debug/protocol.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

namespace warpsim::debug {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WarpId, launch, block, warp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, moment, digest, warp, lane, timed, sm, cycle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Breakpoint, number, kind, enabled, temporary, description, condition, name, place,
                                   bytes, owner, lane)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Goal, mode, unit, count, position, from_here)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, kind, goal, breakpoints, view, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, kind, text, position, breakpoints, marks)

namespace {

// Calls `move` until all the bytes have gone through it.
template <class Byte, class Move>
bool move_all(Byte* bytes, size_t size, Move move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(bytes + done, size - done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    done += static_cast<size_t>(std::max<ssize_t>(moved, 0));
  }
  return true;
}

int socket_at(const std::string& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  if (path.copy(address.sun_path, sizeof address.sun_path - 1) != path.size()) {
    errno = ENAMETOOLONG;
    return -1;
  }
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0 || attach(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0)
    return descriptor;
  close(descriptor);
  return -1;
}

}  // namespace

Channel::~Channel() { close(descriptor_); }

int Channel::listen_at(const std::string& path) {
  return socket_at(path, [](int descriptor, const sockaddr* address, socklen_t size) {
    return bind(descriptor, address, size) == 0 ? listen(descriptor, 1) : -1;
  });
}

int Channel::connect_to(const std::string& path) { return socket_at(path, connect); }

template <class Message>
void Channel::send(const Message& message) const {
  const std::vector<uint8_t> body = nlohmann::json::to_cbor(message);
  const size_t size = body.size();
  const auto write = [&](const uint8_t* bytes, size_t count) {
    return ::send(descriptor_, bytes, count, MSG_NOSIGNAL);
  };
  if (move_all(reinterpret_cast<const uint8_t*>(&size), sizeof size, write)) move_all(body.data(), size, write);
}

template <class Message>
std::optional<Message> Channel::receive() const {
  const auto read = [&](uint8_t* bytes, size_t count) { return recv(descriptor_, bytes, count, 0); };
  size_t size = 0;
  if (!move_all(reinterpret_cast<uint8_t*>(&size), sizeof size, read)) return std::nullopt;
  std::vector<uint8_t> body(size);
  if (!move_all(body.data(), size, read)) return std::nullopt;
  return nlohmann::json::from_cbor(body).get<Message>();
}

bool Channel::ready() const {
  pollfd wanted{.fd = descriptor_, .events = POLLIN, .revents = 0};
  return poll(&wanted, 1, 0) > 0;
}

template void Channel::send(const Order&) const;
template void Channel::send(const Reply&) const;
template std::optional<Order> Channel::receive() const;
template std::optional<Reply> Channel::receive() const;

}  // namespace warpsim::debug
