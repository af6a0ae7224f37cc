#include "sim/debug/console/run.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "sim/debug/console/signals.h"

namespace warpsim::debug {
namespace {

int checked(int result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

}  // namespace

Run::Run(const Target& target) : socket_(folder_.path() + "/socket") {
  listener_.emplace(checked(Channel::listen_at(socket_), socket_));
  std::array<int, pipe_count> child_ends{};
  for (size_t i = 0; i < pipe_count; ++i) {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    pipes_[i] = ends[0];
    child_ends[i] = ends[1];
  }
  std::fflush(nullptr);
  child_ = checked(fork(), "fork");
  if (child_ == 0) be_child(target, child_ends);
  setpgid(child_, child_);  // As the child does, since either may get there first.
  for (const int descriptor : child_ends) close(descriptor);
}

Run::~Run() {
  end();
  for (const int descriptor : pipes_) close(descriptor);
}

// It never returns, so that it destroys nothing of the console's.
void Run::be_child(const Target& target, const std::array<int, pipe_count>& ends) const {
  int status = 1;
  try {
    setpgid(0, 0);
    release_signals();
    close(listener_->descriptor());
    for (const int descriptor : pipes_) close(descriptor);
    dup2(ends[out], STDOUT_FILENO);
    dup2(ends[err], STDERR_FILENO);
    dup2(checked(open(target.input.c_str(), O_RDONLY | O_CLOEXEC), target.input), STDIN_FILENO);
    setenv("TMPDIR", folder_.path().c_str(), 1);  // A run that is abandoned gets no chance to tidy up.
    personality(ADDR_NO_RANDOMIZE);               // So that the host's addresses repeat too, where this is allowed.
    status = target.simulate(socket_);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim: %s\n", error.what());
  }
  std::fflush(stdout);
  _exit(status);
}

void Run::end() {
  if (child_ == 0) return;
  kill(-child_, SIGKILL);
  int status = 0;
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) {
  }
  status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  child_ = 0;
}

void Run::pass_on_output(bool shown) {
  std::array<char, 1U << 16U> buffer{};  // All that a pipe holds.
  for (const auto& [pipe, stream] : {std::pair(out, stdout), std::pair(err, stderr)}) {
    const ssize_t size = read(pipes_[pipe], buffer.data(), buffer.size());
    if (shown && size > 0) std::fwrite(buffer.data(), 1, static_cast<size_t>(size), stream);
    std::fflush(stream);
  }
}

void Run::interrupt(bool again) {
  if (again) kill(-child_, SIGKILL);
  if (engine_) engine_->send(Order{.kind = Order::Kind::interrupt});
}

std::optional<Reply> Run::receive() {
  std::optional<Reply> reply = engine_ ? engine_->receive<Reply>() : std::nullopt;
  if (!reply) {
    engine_.reset();
    return std::nullopt;
  }
  reached_ = reply->position;
  return reply->kind == Reply::Kind::progress ? std::nullopt : reply;
}

std::optional<Reply> Run::ask(const Order& order) {
  constexpr int patience_ms = 200;  // In case a signal comes just before the wait begins.
  const bool shown = order.goal.mode == Goal::Mode::forward || order.goal.position.digest == 0;
  bool interrupted = false;
  if (engine_) engine_->send(order);
  while (child_ != 0) {
    if (take_interrupt()) interrupt(std::exchange(interrupted, true));
    const int socket = engine_ ? engine_->descriptor() : listener_ ? listener_->descriptor() : -1;
    std::array<pollfd, 4> waits{
        {{pipes_[out], POLLIN, 0}, {pipes_[err], POLLIN, 0}, {pipes_[alive], POLLIN, 0}, {socket, POLLIN, 0}}};
    if (poll(waits.data(), waits.size(), patience_ms) <= 0) continue;
    std::optional<Reply> reply;
    if (waits.back().revents != 0 && listener_) {
      engine_.emplace(checked(accept4(socket, nullptr, nullptr, SOCK_CLOEXEC), socket_));
      listener_.reset();
      engine_->send(order);
      if (interrupted) interrupt(false);
    } else if (waits.back().revents != 0) {
      reply = receive();
    } else if (waits[alive].revents != 0) {
      end();
    }
    pass_on_output(shown);
    if (reply) return reply;
  }
  return std::nullopt;
}

}  // namespace warpsim::debug
