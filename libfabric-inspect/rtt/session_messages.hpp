// A session between an origin, which measures, and an echo, which answers.
//
//   echo    offer      its ports
//   origin  connect    the route that it chose, and its queue pair
//   echo    connected  its queue pair
//   then for each test: start, started, the verbs traffic, stop, stopped
//   origin  goodbye
#pragma once

#include "rtt/channel.hpp"
#include "verbs/attributes.hpp"
#include "verbs/operation.hpp"

namespace fabric_inspect::rtt {

template <>
struct Fields<verbs::Gid> {
  static void describe(auto& self, auto field) {
    field("index", self.index);
    field("type", self.type);
    field("prefix", self.bits.prefix);
    field("interface_id", self.bits.interface_id);
  }
};

template <>
struct Fields<verbs::PortName> {
  static void describe(auto& self, auto field) {
    field("device", self.device);
    field("number", self.number);
  }
};

template <>
struct Fields<verbs::DevicePort> {
  static void describe(auto& self, auto field) {
    field("name", self.name);
    field("link_layer", self.link_layer);
    field("state", self.state);
    field("lid", self.lid);
    field("mtu", self.mtu);
    field("bytes_per_second", self.bytes_per_second);
    field("needs_global_route", self.needs_global_route);
    field("largest_message", self.largest_message);
    field("reads_issued", self.reads_issued);
    field("reads_served", self.reads_served);
    field("gids", self.gids);
    field("pkeys", self.pkeys);
  }
};

template <>
struct Fields<verbs::RouteEnd> {
  static void describe(auto& self, auto field) {
    field("port", self.port);
    field("lid", self.lid);
    field("gid", self.gid);
    field("pkey_index", self.pkey_index);
  }
};

template <>
struct Fields<verbs::AddressVector> {
  static void describe(auto& self, auto field) {
    field("near", self.near);
    field("far", self.far);
    field("link_layer", self.link_layer);
    field("is_global", self.is_global);
    field("mtu", self.mtu);
    field("service_level", self.service_level);
    field("traffic_class", self.traffic_class);
    field("reads_in_flight", self.reads_in_flight);
    field("ack_timeout", self.ack_timeout);
  }
};

template <>
struct Fields<verbs::Contact> {
  static void describe(auto& self, auto field) {
    field("queue_pair", self.queue_pair);
    field("first_sequence_number", self.first_sequence_number);
    field("address", self.address);
    field("key", self.key);
    field("inline_bytes", self.inline_bytes);
  }
};

struct Offer {
  static constexpr const char* kType = "offer";
  std::string host;
  std::vector<verbs::DevicePort> ports;
  static void describe(auto& self, auto field) {
    field("host", self.host);
    field("ports", self.ports);
  }
};

struct Connect {
  static constexpr const char* kType = "connect";
  verbs::AddressVector route;  // as the echo sees it
  verbs::Contact contact;
  std::uint32_t capacity = 0;
  std::optional<std::uint32_t> inline_bytes;
  std::optional<unsigned> cpu;              // the origin's, where both ends are on one host
  std::optional<std::uint32_t> timeout_ms;  // the origin's --timeout
  static void describe(auto& self, auto field) {
    field("route", self.route);
    field("contact", self.contact);
    field("capacity", self.capacity);
    field("inline_bytes", self.inline_bytes);
    field("cpu", self.cpu);
    field("patience_ms", self.timeout_ms);
  }
};

struct Connected {
  static constexpr const char* kType = "connected";
  verbs::Contact contact;
  std::optional<unsigned> cpu;
  static void describe(auto& self, auto field) {
    field("contact", self.contact);
    field("cpu", self.cpu);
  }
};

struct Start {
  static constexpr const char* kType = "start";
  std::optional<verbs::Operation> echo;  // none where the echo's adapter does all the work
  std::uint32_t bytes = 0;
  static void describe(auto& self, auto field) {
    field("echo", self.echo);
    field("bytes", self.bytes);
  }
};

/// A message whose type says it all.
struct Bare {
  static void describe(auto& /*self*/, auto /*field*/) {}
};
struct Started : Bare {
  static constexpr const char* kType = "started";
};
struct Stop : Bare {
  static constexpr const char* kType = "stop";
};
struct Stopped : Bare {
  static constexpr const char* kType = "stopped";
};
struct Goodbye : Bare {
  static constexpr const char* kType = "goodbye";
};

}  // namespace fabric_inspect::rtt
