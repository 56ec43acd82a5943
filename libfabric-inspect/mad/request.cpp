#include "mad/request.hpp"

#include <algorithm>

#include "mad/smp.hpp"

namespace fabric_inspect::mad {
namespace {

constexpr Field kAdminKey = bytes_at(36, 8);
constexpr Field kGroupQueueKey = bytes_at(32, 4);
/// In ClassPortInfo, which is also the data of a redirection.
constexpr Field kRedirectQueueKey = bytes_at(36, 4), kTrapQueueKey = bytes_at(68, 4);

Attribute attribute_of(const Mad& mad) {
  return {get<Class>(mad, header::kClass), get<std::uint16_t>(mad, header::kAttribute)};
}

}  // namespace

Request register_request(RegisterQuery query, Lid lid, std::optional<Guid> addressee) {
  return {.attribute = kRegisterGet,
          .modifier = register_id(query.which),
          .destination = {lid},
          .addressee = addressee,
          .query = query};
}

Request cable_info_request(MemoryRange range, const DirectedRoute& route, PortNumber port) {
  return {.attribute = kCableInfo, .modifier = port, .route = route, .query = range};
}

Request level_request(LevelQuery query, Lid manager) {
  return {.attribute = query.is_of_group() ? kMemberRecord : kPathRecord, .destination = {manager}, .query = query};
}

std::size_t shortest_answer(const Request& request, const Mad& answer) {
  if (request.attribute.mgmt_class != Class::subnet_admin) return sizeof(Mad);
  return attribute_offset(Class::subnet_admin) + (status_of(answer) == 0 ? subnet_admin::kShortestRecord : 0);
}

Mad encode(const Request& request, std::uint32_t transaction) {
  Mad mad{};
  put(mad, header::kBaseVersion, 1);
  put(mad, header::kClass, request.attribute.mgmt_class);
  put(mad, header::kClassVersion, version_of(request.attribute.mgmt_class));
  put(mad, header::kMethod, kGet);
  put(mad, header::kTransaction, transaction);
  put(mad, header::kAttribute, request.attribute.id);
  put(mad, header::kModifier, request.modifier);
  put(mad, header::kKey, request.key);
  if (request.is_smp()) {
    put(mad, header::kHopCount, request.route.exits().size());
    put(mad, header::kDirectedSourceLid, kPermissiveLid);
    put(mad, header::kDirectedDestinationLid, kPermissiveLid);
    std::ranges::copy(request.route.exits(), mad.begin() + header::kInitialPath + 1);
  } else {
    put(mad, header::kPortSelect, request.port_select);
  }
  const MutableBytes data = MutableBytes(mad).subspan(attribute_offset(request.attribute.mgmt_class));
  if (const auto* query = std::get_if<LevelQuery>(&request.query)) encode_query(*query, mad);
  if (request.attribute == kCableInfo) encode_query(std::get<MemoryRange>(request.query), data);
  if (request.attribute == kRegisterGet) {
    const auto& query = std::get<RegisterQuery>(request.query);
    put(mad, header::kModifier, register_id(query.which));
    encode_query(query, data);
  }
  return mad;
}

bool is_answer_to(const Request& request, const Mad& mad) {
  if (get(mad, header::kMethod) != kGetResponse || attribute_of(mad) != request.attribute) return false;
  if (status_of(mad) != 0) return true;
  // Drivers that answer for their own adapter leave PortSelect 0.
  const auto port = get(mad, header::kPortSelect);
  const bool is_same_port = request.port_select == 0 || port == 0 || port == request.port_select;
  return is_same_port && ((get(mad, header::kModifier) ^ request.modifier) & ~kKnowsExtendedSpeeds) == 0;
}

std::uint16_t status_of(const Mad& answer) {
  const auto bits = get<std::uint16_t>(answer, header::kStatus);
  const bool is_directed = get<Class>(answer, header::kClass) == Class::directed_smp;
  return is_directed ? static_cast<std::uint16_t>(bits & ~status::kDirection) : bits;
}

void clear_keys(Mad& answer) {
  const Attribute attribute = attribute_of(answer);
  const MutableBytes data = MutableBytes(answer).subspan(attribute_offset(attribute.mgmt_class));
  put(answer, header::kKey, 0);
  if (attribute.mgmt_class == Class::subnet_admin) put(answer, kAdminKey, 0);
  if (attribute == kPortInfo) put(data, port_info::kMKey, 0);
  if (attribute == kSmInfo) put(data, sm_info::kSmKey, 0);
  if (attribute == kMemberRecord) put(data, kGroupQueueKey, 0);
  const bool is_redirection =
      attribute.mgmt_class != Class::directed_smp && (status_of(answer) & status::kRedirect) != 0;
  if (attribute != kClassPortInfo && !is_redirection) return;
  put(data, kRedirectQueueKey, 0);
  put(data, kTrapQueueKey, 0);
}

}  // namespace fabric_inspect::mad
