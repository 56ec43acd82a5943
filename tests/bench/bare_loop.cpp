// The rig's limit: sends a sweep's MADs within the tools' windows, and does nothing else.
//
//   bare-loop SWEEPS ATTRIBUTE... <PORTS
//
// PORTS has a line "LID PORT" for each port, and the attributes are in hexadecimal. It prints each sweep's seconds.
#include <infiniband/umad.h>

#include <chrono>
#include <deque>
#include <iostream>
#include <map>
#include <stdexcept>
#include <thread>
#include <vector>

#include "mad/limits.hpp"

namespace fabric_inspect {
namespace {

struct Device {
  std::vector<mad::Request> requests;
  std::size_t next = 0;
  unsigned in_flight = 0;
  bool is_in_line = false;
};

class BareLoop {
 public:
  explicit BareLoop(std::vector<Device> devices) : devices_(std::move(devices)) {
    if (agent_ < 0) throw std::runtime_error("cannot open the local port");
  }
  BareLoop(const BareLoop&) = delete;
  BareLoop& operator=(const BareLoop&) = delete;
  ~BareLoop() { umad_close_port(port_); }

  void sweep() {
    for (std::uint32_t index = 0; index < devices_.size(); ++index) {
      devices_[index].next = 0;
      line_up(index);
    }
    for (unsigned in_flight = 0; in_flight > 0 || !line_.empty(); --in_flight) {
      for (; in_flight < kLimits.gmp_window && !line_.empty(); ++in_flight) send();
      receive();
    }
  }

 private:
  static constexpr mad::Limits kLimits{};

  void line_up(std::uint32_t index) {
    Device& device = devices_[index];
    if (device.is_in_line || device.next == device.requests.size() || device.in_flight == kLimits.gmps_per_device)
      return;
    device.is_in_line = true;
    line_.push_back(index);
  }

  void send() {
    const std::uint32_t index = line_.front();
    line_.pop_front();
    Device& device = devices_[index];
    const mad::Request& request = device.requests[device.next];
    buffer_ = {};
    mad() = mad::encode(request, static_cast<std::uint32_t>(++device.next) << 16 | index);
    umad_set_addr(&buffer_, raw(request.destination.lid), 1, 0, static_cast<int>(0x80010000));
    if (umad_send(port_, agent_, &buffer_, sizeof(mad::Mad), 500, 2) < 0) throw std::runtime_error("cannot send");
    ++device.in_flight;
    device.is_in_line = false;
    line_up(index);
  }

  void receive() {
    // A call that fails overwrites the size.
    for (int size = sizeof(mad::Mad); umad_recv(port_, &buffer_, &size, 0) < 0; size = sizeof(mad::Mad))
      umad_poll(port_, 1000);
    if (umad_status(&buffer_) != 0 || mad::status_of(mad()) != 0) throw std::runtime_error("a port gave no counters");
    const auto index = mad::get<std::uint16_t>(mad(), mad::header::kTransaction);
    --devices_[index].in_flight;
    line_up(index);
  }

  mad::Mad& mad() { return *static_cast<mad::Mad*>(umad_get_mad(&buffer_)); }

  int port_ = umad_open_port(nullptr, 0);
  int agent_ = umad_register(port_, static_cast<int>(mad::Class::performance), 1, 0, nullptr);
  std::vector<Device> devices_;
  std::deque<std::uint32_t> line_;
  alignas(8) std::array<std::uint8_t, sizeof(ib_user_mad) + sizeof(mad::Mad)> buffer_{};
};

std::vector<Device> read_devices(std::span<char*> attributes) {
  std::vector<Device> devices;
  std::map<unsigned, std::size_t> by_lid;
  for (unsigned lid = 0, port = 0; std::cin >> lid >> port;) {
    if (by_lid.emplace(lid, devices.size()).second) devices.emplace_back();
    for (const char* attribute : attributes) {
      devices[by_lid[lid]].requests.push_back(
          {.attribute = {mad::Class::performance, static_cast<std::uint16_t>(std::stoul(attribute, nullptr, 16))},
           .destination = {static_cast<Lid>(lid)},
           .port_select = static_cast<PortNumber>(port)});
    }
  }
  return devices;
}

}  // namespace
}  // namespace fabric_inspect

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: bare-loop SWEEPS ATTRIBUTE... <PORTS");
  fabric_inspect::BareLoop loop(fabric_inspect::read_devices(std::span(argv, argc).subspan(2)));
  for (int left = std::stoi(argv[1]); left > 0; --left) {
    const auto start = std::chrono::steady_clock::now();
    loop.sweep();
    std::cout << fabric_inspect::to_seconds(std::chrono::steady_clock::now() - start) << '\n';
    std::this_thread::sleep_until(start + std::chrono::seconds(1));
  }
} catch (const std::exception& error) {
  std::cerr << "bare-loop: " << error.what() << '\n';
  return 1;
}
