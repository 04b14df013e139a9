#pragma once

#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace tepui {

// Owns a file descriptor, or none.
class File {
public:
    File() = default;
    explicit File(int fd) : fd_(fd) {}
    File(File&& other) noexcept : fd_(other.release()) {}
    ~File() {
        if (fd_ >= 0)
            close(fd_);
    }

    File& operator=(File other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }

    // Another descriptor for the file of one that the caller keeps.
    static File duplicate(int fd) { return File(fcntl(fd, F_DUPFD_CLOEXEC, 0)); }

    int get() const { return fd_; }
    int release() { return std::exchange(fd_, -1); }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_ = -1;
};

} // namespace tepui
