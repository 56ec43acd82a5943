// A preload that gives every file the locks of a network file system.
//
//   NETWORK_FS=shared    flock() is a lock on every byte, which fcntl()'s locks meet: NFS, and Lustre with -o flock
//   NETWORK_FS=none      both fail with ENOSYS: Lustre with -o noflock
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <string_view>

namespace {

bool has_no_locks() {
  const char* kind = std::getenv("NETWORK_FS");
  return kind != nullptr && std::string_view(kind) == "none";
}

int control(int file, int command, void* argument) {
  static const auto real = reinterpret_cast<int (*)(int, int, ...)>(::dlsym(RTLD_NEXT, "fcntl64"));
  for (const int locking : {F_GETLK, F_SETLK, F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW}) {
    if (command != locking || !has_no_locks()) continue;
    errno = ENOSYS;
    return -1;
  }
  return real(file, command, argument);
}

}  // namespace

// The names of glibc's parameters are reserved ones.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fcntl64(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return control(file, command, argument);
}

extern "C" int fcntl(int file, int command, ...) __attribute__((alias("fcntl64")));

extern "C" int flock(int file, int operation) noexcept {
  struct flock every_byte {};
  every_byte.l_type = (operation & LOCK_EX) != 0 ? F_WRLCK : (operation & LOCK_SH) != 0 ? F_RDLCK : F_UNLCK;
  return control(file, (operation & LOCK_NB) != 0 ? F_OFD_SETLK : F_OFD_SETLKW, &every_byte);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
