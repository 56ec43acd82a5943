// Preloaded, this makes `ethtool -m` decode the SFF-8636 memory in the file that MODULE_MEMORY names. ethtool reads no
// file itself, but without netlink it falls back on two ioctls.
#include <dlfcn.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <fstream>

extern "C" int socket(int domain, int type, int protocol) noexcept {
  if (domain == AF_NETLINK) return errno = EAFNOSUPPORT, -1;
  return reinterpret_cast<decltype(&socket)>(dlsym(RTLD_NEXT, "socket"))(domain, type, protocol);
}

extern "C" int ioctl(int /*descriptor*/, unsigned long request, ...) noexcept {
  if (request != SIOCETHTOOL) return errno = ENOTTY, -1;
  std::va_list rest;
  va_start(rest, request);
  void* const command = va_arg(rest, ifreq*)->ifr_data;
  va_end(rest);

  auto* const info = static_cast<ethtool_modinfo*>(command);
  if (info->cmd == ETHTOOL_GMODULEINFO) {
    info->type = ETH_MODULE_SFF_8636;
    info->eeprom_len = ETH_MODULE_SFF_8636_MAX_LEN;
    return 0;
  }
  if (info->cmd != ETHTOOL_GMODULEEEPROM) return errno = EOPNOTSUPP, -1;
  auto* const memory = static_cast<ethtool_eeprom*>(command);
  std::ifstream file(std::getenv("MODULE_MEMORY"), std::ios::binary);
  return file.seekg(memory->offset).read(reinterpret_cast<char*>(memory->data), memory->len) ? 0 : -1;
}
