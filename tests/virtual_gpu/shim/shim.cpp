// Preloaded, it shows a program a render node and its sysfs entries, and passes the node's ioctls and
// mappings to the host process. It keeps no state: a descriptor is the node if its peer is the host.

#include "protocol.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <unistd.h>

// The C library's own function.
#define NEXT(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

namespace {

using namespace tepui::virtual_gpu;

constexpr unsigned kDrmIoctlType = 'd';
constexpr size_t kLongestFault = 1024;
constexpr useconds_t kRetryMicroseconds = 1000;

pthread_mutex_t exchange_lock = PTHREAD_MUTEX_INITIALIZER;

const char* root() {
    const char* folder = getenv(kRootVariable);
    return folder ? folder : "";
}

bool starts_with(const char* text, const char* prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// The path to use in place of the program's.
class Redirected {
public:
    explicit Redirected(const char* path) : path_(path) {
        if (path && (starts_with(path, "/dev/dri") || starts_with(path, kSysfsPath))) {
            snprintf(moved_, sizeof(moved_), "%s%s", root(), path);
            path_ = moved_;
        }
    }
    operator const char*() const { return path_; }

private:
    const char* path_;
    char moved_[PATH_MAX];
};

sockaddr_un host_address() {
    sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof(address.sun_path), "%s%s", root(), kSocketPath);
    return address;
}

bool is_node(const char* path) {
    return path && strcmp(path, kNodePath) == 0;
}

bool is_node(int fd) {
    const int saved = errno;
    sockaddr_un peer = {};
    socklen_t size = sizeof(peer) - 1;
    const bool has_peer = getpeername(fd, reinterpret_cast<sockaddr*>(&peer), &size) == 0;
    errno = saved;
    return has_peer && peer.sun_family == AF_UNIX && strcmp(peer.sun_path, host_address().sun_path) == 0;
}

int connect_to_host(int flags) {
    const sockaddr_un address = host_address();
    const int fd = socket(AF_UNIX, SOCK_STREAM | (flags & O_CLOEXEC ? SOCK_CLOEXEC : 0), 0);
    if (connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0)
        return fd;
    close(fd);
    errno = ENODEV;
    return -1;
}

int show_as_device(int result, bool is_device, struct stat* status) {
    if (result == 0 && is_device) {
        status->st_mode = S_IFCHR | DEFFILEMODE;
        status->st_rdev = makedev(kNodeMajor, kNodeMinor);
    }
    return result;
}

[[noreturn]] void end_program(const char* reason) {
    fprintf(stderr, "virtual GPU: %s\n", reason);
    abort();
}

bool obey(int node, const Message& order, int fd) {
    void* address = reinterpret_cast<void*>(order.address);
    switch (order.verb) {
    case Verb::Read: return send_bytes(node, address, order.size);
    case Verb::Write: return receive_bytes(node, address, order.size);
    case Verb::TakeFd: {
        const int wanted = static_cast<int>(order.value);
        return send_message(node, {Verb::Done}, fcntl(wanted, F_GETFD) < 0 ? -1 : wanted);
    }
    case Verb::GiveFd: memcpy(address, &fd, sizeof(fd)); return true;
    default:
        char reason[kLongestFault] = {};
        receive_bytes(node, reason, order.size < sizeof(reason) ? order.size : sizeof(reason) - 1);
        end_program(reason);
    }
}

// Returns 0, or -1 with errno set.
int exchange(int node, Message message, const void* payload, int& fd) {
    pthread_mutex_lock(&exchange_lock);
    bool is_alive = send_message(node, message, -1, payload);
    while (is_alive && (is_alive = receive_message(node, message, fd)) && message.verb != Verb::Done)
        is_alive = obey(node, message, fd);
    pthread_mutex_unlock(&exchange_lock);
    if (!is_alive)
        end_program("the host has gone, or an ioctl holds a bad pointer");
    // The answer depends on another thread, which needs the lock.
    if (message.value == EAGAIN)
        usleep(kRetryMicroseconds);
    if (message.value)
        errno = static_cast<int>(message.value);
    return message.value ? -1 : 0;
}

} // namespace

extern "C" {

int shim_open(const char* path, int flags, mode_t mode) {
    return is_node(path) ? connect_to_host(flags) : openat(AT_FDCWD, Redirected(path), flags, mode);
}

FILE* shim_fopen(const char* path, const char* mode) {
    return NEXT(fopen)(Redirected(path), mode);
}

DIR* shim_opendir(const char* path) {
    return NEXT(opendir)(Redirected(path));
}

int shim_access(const char* path, int mode) {
    return NEXT(access)(Redirected(path), mode);
}

ssize_t shim_readlink(const char* path, char* target, size_t size) {
    return NEXT(readlink)(Redirected(path), target, size);
}

char* shim_realpath(const char* path, char* resolved) {
    char* found = canonicalize_file_name(Redirected(path));
    if (!found || !resolved)
        return found;
    snprintf(resolved, PATH_MAX, "%s", found);
    free(found);
    return resolved;
}

int shim_stat(const char* path, struct stat* status) {
    return show_as_device(fstatat(AT_FDCWD, Redirected(path), status, 0), is_node(path), status);
}

int shim_fstat(int fd, struct stat* status) {
    const int result = NEXT(fstat)(fd, status);
    return show_as_device(result, result == 0 && S_ISSOCK(status->st_mode) && is_node(fd), status);
}

void* shim_mmap(void* hint, size_t size, int access, int flags, int fd, off_t offset) {
    if (fd < 0 || !is_node(fd))
        return NEXT(mmap)(hint, size, access, flags, fd, offset);
    int file = -1;
    if (exchange(fd, {Verb::Map, 0, static_cast<uint64_t>(offset), size}, nullptr, file) != 0)
        return MAP_FAILED;
    void* mapping = NEXT(mmap)(hint, size, access, flags, file, 0);
    close(file);
    return mapping;
}

int shim_ioctl(int fd, unsigned long request, void* argument) {
    if (_IOC_TYPE(request) != kDrmIoctlType || !is_node(fd))
        return NEXT(ioctl)(fd, request, argument);
    int unused = -1;
    const Message message = {Verb::Ioctl, request, reinterpret_cast<uint64_t>(argument), _IOC_SIZE(request)};
    return exchange(fd, message, argument, unused);
}

// On a 64-bit machine, a function's large-file and fortified forms differ from it only in name.
#define EXPORT(function, symbol)                                                                             \
    [[gnu::alias("shim_" #function)]] decltype(shim_##function) exported_##symbol asm(#symbol);
#define EXPORT_BOTH(function) EXPORT(function, function) EXPORT(function, function##64)

EXPORT_BOTH(open)
EXPORT_BOTH(fopen)
EXPORT_BOTH(stat)
EXPORT_BOTH(fstat)
EXPORT_BOTH(mmap)
EXPORT(open, __open_2)
EXPORT(open, __open64_2)
EXPORT(opendir, opendir)
EXPORT(access, access)
EXPORT(readlink, readlink)
EXPORT(readlink, __readlink_chk)
EXPORT(realpath, realpath)
EXPORT(realpath, __realpath_chk)
EXPORT(ioctl, ioctl)

} // extern "C"
