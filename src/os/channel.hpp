#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "os/files.hpp"

namespace ulpscope {

/// Whole messages over one end of a local socket. Sending to an end that has gone is no error.
class Channel {
 public:
  Channel() = default;
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// Throws std::system_error.
  static std::pair<Channel, Channel> make_pair();

  [[nodiscard]] int descriptor() const { return socket_.number(); }
  /// False once all that the other end sent has been read.
  [[nodiscard]] bool is_open() const { return socket_.is_open(); }

  void send(std::string_view message);
  /// Waits for a message. Empty once the other end has closed.
  std::optional<std::string> receive();

  // These never wait.
  std::optional<std::string> try_receive();
  void queue(std::string_view message);
  /// Sends what it can of the queued messages, and says whether all have gone.
  bool try_flush();

 private:
  Descriptor socket_;
  std::string inbox_;
  std::string outbox_;
};

}  // namespace ulpscope
