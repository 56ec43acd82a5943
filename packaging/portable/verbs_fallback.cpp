// What the portable build calls where the host's libibverbs is absent, or too old to have a function.
// Each function is also in verbs_fallback.map.

#include <infiniband/verbs.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

// These macros choose among the functions below.
#undef ibv_query_port
#undef ibv_reg_mr

namespace {

std::nullptr_t no_library() {
  errno = ELIBACC;
  return nullptr;
}

bool is_roce_v2(const ibv_device& device, std::uint32_t port, std::uint32_t index) {
  std::array<char, 2 * IBV_SYSFS_PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%s/ports/%u/gid_attrs/types/%u", device.ibdev_path, port, index);
  std::FILE* file = std::fopen(path.data(), "re");
  if (file == nullptr) return false;
  std::array<char, sizeof "RoCE v2"> type{};
  const bool is_v2 = std::fgets(type.data(), type.size(), file) != nullptr && std::strcmp(type.data(), "RoCE v2") == 0;
  std::fclose(file);
  return is_v2;
}

}  // namespace

// Without a library there is no device, so only the first of these is ever called.
ibv_device** ibv_get_device_list(int*) { return no_library(); }
void ibv_free_device_list(ibv_device**) {}
const char* ibv_get_device_name(ibv_device*) { return ""; }
const char* ibv_wc_status_str(ibv_wc_status) { return ""; }
ibv_context* ibv_open_device(ibv_device*) { return no_library(); }
ibv_pd* ibv_alloc_pd(ibv_context*) { return no_library(); }
ibv_mr* ibv_reg_mr(ibv_pd*, void*, std::size_t, int) { return no_library(); }
ibv_cq* ibv_create_cq(ibv_context*, int, void*, ibv_comp_channel*, int) { return no_library(); }
ibv_qp* ibv_create_qp(ibv_pd*, ibv_qp_init_attr*) { return no_library(); }
int ibv_query_device(ibv_context*, ibv_device_attr*) { return ELIBACC; }
int ibv_query_port(ibv_context*, std::uint8_t, _compat_ibv_port_attr*) { return ELIBACC; }
int ibv_query_gid(ibv_context*, std::uint8_t, int, ibv_gid*) { return -1; }
int ibv_modify_qp(ibv_qp*, ibv_qp_attr*, int) { return ELIBACC; }
int ibv_destroy_qp(ibv_qp*) { return ELIBACC; }
int ibv_destroy_cq(ibv_cq*) { return ELIBACC; }
int ibv_dereg_mr(ibv_mr*) { return ELIBACC; }
int ibv_dealloc_pd(ibv_pd*) { return ELIBACC; }
int ibv_close_device(ibv_context*) { return -1; }

// From rdma-core 28. The macro ibv_reg_mr comes here in a build that is not optimised, with the memory's own address.
ibv_mr* ibv_reg_mr_iova2(ibv_pd* domain, void* memory, std::size_t bytes, std::uint64_t, unsigned access) {
  return ibv_reg_mr(domain, memory, bytes, static_cast<int>(access));
}

// From rdma-core 32.
int _ibv_query_gid_ex(ibv_context* context, std::uint32_t port, std::uint32_t index, ibv_gid_entry* entry,
                      std::uint32_t, std::size_t) {
  *entry = {.gid_index = index, .port_num = port, .gid_type = IBV_GID_TYPE_IB};
  const auto number = static_cast<std::uint8_t>(port);
  if (ibv_query_gid(context, number, static_cast<int>(index), &entry->gid) != 0) return EINVAL;
  if (entry->gid.global.subnet_prefix == 0 && entry->gid.global.interface_id == 0) return ENODATA;

  ibv_port_attr facts{};
  if (const int error = ___ibv_query_port(context, number, &facts)) return error;
  if (facts.link_layer == IBV_LINK_LAYER_ETHERNET) {
    entry->gid_type = is_roce_v2(*context->device, port, index) ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1;
  }
  return 0;
}
