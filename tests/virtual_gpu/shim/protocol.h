#pragma once

// What the shim and the host say to each other. An open node is a stream socket to the host. The shim sends
// Ioctl or Map, and then does as it is told until Done or Fault. Only the C library is used, so that the shim
// cross-compiles with no C++ one.

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

namespace tepui::virtual_gpu {

// It names the folder that holds the socket, and the entries of /dev and /sys.
constexpr char kRootVariable[] = "TEPUI_VIRTUAL_GPU_ROOT";
constexpr char kSocketPath[] = "/socket";
constexpr char kNodePath[] = "/dev/dri/renderD128";
constexpr char kSysfsPath[] = "/sys/dev/char/226:128";
constexpr unsigned kNodeMajor = 226, kNodeMinor = 128;

enum class Verb : uint64_t {
    Ioctl,  // request `value`, whose argument is at `address`; its `size` bytes follow
    Map,    // asks for the file behind `size` bytes at offset `address` of the node
    Read,   // send the `size` bytes at `address`
    Write,  // `size` bytes follow, for `address`
    TakeFd, // send descriptor `value` with a message
    GiveFd, // store the number of the attached descriptor at `address`
    Done,   // `value` is errno or 0; the answer to Map has its file attached
    Fault,  // the `size` bytes that follow name a broken rule
};

struct Message {
    Verb verb;
    uint64_t value, address, size;
};

// Moves all `size` bytes, or returns false.
template <typename Byte, typename Move>
bool move_all(Byte* bytes, size_t size, Move move) {
    while (size) {
        const ssize_t moved = move(bytes, size);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        bytes += moved;
        size -= moved;
    }
    return true;
}

inline bool send_bytes(int socket, const void* bytes, size_t size) {
    return move_all(static_cast<const char*>(bytes), size,
                    [=](const char* rest, size_t left) { return send(socket, rest, left, MSG_NOSIGNAL); });
}

inline bool receive_bytes(int socket, void* bytes, size_t size) {
    return move_all(static_cast<char*>(bytes), size,
                    [=](char* rest, size_t left) { return recv(socket, rest, left, 0); });
}

// A descriptor of -1 is none.
inline bool send_message(int socket, Message message, int fd = -1, const void* payload = nullptr) {
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = {};
    iovec parts[] = {{&message, sizeof(message)}, {const_cast<void*>(payload), payload ? message.size : 0}};
    msghdr header = {.msg_iov = parts, .msg_iovlen = 2};
    if (fd >= 0) {
        header.msg_control = control;
        header.msg_controllen = sizeof(control);
        cmsghdr* rights = CMSG_FIRSTHDR(&header);
        rights->cmsg_len = CMSG_LEN(sizeof(fd));
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
    }
    ssize_t sent = 0;
    do
        sent = sendmsg(socket, &header, MSG_NOSIGNAL);
    while (sent < 0 && errno == EINTR);
    const ssize_t of_payload = sent - static_cast<ssize_t>(sizeof(message));
    return of_payload >= 0 &&
           send_bytes(socket, static_cast<const char*>(payload) + of_payload, parts[1].iov_len - of_payload);
}

inline bool receive_message(int socket, Message& message, int& fd) {
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = {};
    iovec part = {&message, sizeof(message)};
    msghdr header = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof(control)};
    ssize_t received = 0;
    do
        received = recvmsg(socket, &header, MSG_CMSG_CLOEXEC | MSG_WAITALL);
    while (received < 0 && errno == EINTR);
    fd = -1;
    if (const cmsghdr* rights = received > 0 ? CMSG_FIRSTHDR(&header) : nullptr)
        memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
    return received == sizeof(message);
}

} // namespace tepui::virtual_gpu
