#include "os/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include "core/packing.hpp"

namespace ulpscope {
namespace {

void wait_until(int descriptor, short event) {
  pollfd watched{descriptor, event, 0};
  poll(&watched, 1, -1);
}

bool may_try_again() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
}

void Channel::queue(std::string_view message) {
  outbox_ += pack(std::uint64_t{message.size()});
  outbox_ += message;
}

bool Channel::try_flush() {
  while (!outbox_.empty()) {
    const ssize_t size = ::send(descriptor(), outbox_.data(), outbox_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0 && may_try_again()) return false;
    outbox_.erase(0, size < 0 ? outbox_.size() : static_cast<std::size_t>(size));
  }
  return true;
}

void Channel::send(std::string_view message) {
  queue(message);
  while (!try_flush()) wait_until(descriptor(), POLLOUT);
}

std::optional<std::string> Channel::try_receive() {
  while (true) {
    std::uint64_t length = 0;
    if (inbox_.size() >= sizeof length && unpack(inbox_, length).size() >= length) {
      std::string message = inbox_.substr(sizeof length, length);
      inbox_.erase(0, sizeof length + length);
      return message;
    }
    if (!is_open()) return std::nullopt;
    std::array<char, 1U << 14U> chunk{};
    const ssize_t size = recv(descriptor(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (size < 0 && may_try_again()) return std::nullopt;
    if (size > 0) {
      inbox_.append(chunk.data(), static_cast<std::size_t>(size));
    } else {
      socket_ = {};
    }
  }
}

std::optional<std::string> Channel::receive() {
  while (true) {
    std::optional message = try_receive();
    if (message || !is_open()) return message;
    wait_until(descriptor(), POLLIN);
  }
}

}  // namespace ulpscope
