#include "virtual_gpu/host/connection.h"

#include "virtual_gpu/shim/protocol.h"

#include <cstdio>
#include <poll.h>
#include <sys/file.h>

namespace tepui::virtual_gpu {

namespace {

constexpr int kSilentMilliseconds = 50;

// A program that goes away in the middle of an ioctl has broken no rule.
struct Disconnected {};

void require(bool is_connected) {
    if (!is_connected)
        throw Disconnected{};
}

class RemoteCaller final : public Caller {
public:
    explicit RemoteCaller(int socket) : socket_(socket) {}

    void read(uint64_t address, void* bytes, size_t size) override {
        require(send_message(socket_, {Verb::Read, 0, address, size}) && receive_bytes(socket_, bytes, size));
    }
    void write(uint64_t address, const void* bytes, size_t size) override {
        require(send_message(socket_, {Verb::Write, 0, address, size}, -1, bytes));
    }
    int take_fd(int fd) override {
        Message message = {Verb::TakeFd, static_cast<uint64_t>(fd)};
        require(send_message(socket_, message) && receive_message(socket_, message, fd));
        return fd;
    }
    void give_fd(int fd, uint64_t address) override {
        require(send_message(socket_, {Verb::GiveFd, 0, address}, fd));
    }

private:
    int socket_;
};

void answer(Kernel& kernel, int socket) {
    Message request{};
    int unused = -1;
    pollfd next = {socket, POLLIN};
    if (kernel.may_be_polled_in_memory() && poll(&next, 1, kSilentMilliseconds) == 0)
        kernel.finish();
    require(receive_message(socket, request, unused));
    if (request.verb == Verb::Map) {
        const Buffer* buffer = kernel.buffer_to_map(request.address, request.size);
        require(send_message(socket, {Verb::Done, buffer ? 0u : EINVAL}, buffer ? buffer->fd : -1));
        return;
    }
    std::vector<uint8_t> argument(request.size);
    require(receive_bytes(socket, argument.data(), argument.size()));
    const int error = kernel.ioctl(request.value, argument, request.address);
    require(send_message(socket, {Verb::Done, static_cast<uint64_t>(error)}));
}

void record(const Usage& usage, const std::string& path) {
    if (std::FILE* file = path.empty() ? nullptr : std::fopen(path.c_str(), "a")) {
        // Each open node has a process that appends here. Closing the file unlocks it.
        flock(fileno(file), LOCK_EX);
        for (const std::string& feature : usage.features())
            std::fprintf(file, "%s\n", feature.c_str());
        const auto& [instructions, bytes, spills] = usage.code_totals();
        std::fprintf(file, "# %zu instructions\n# %zu bytes\n# %zu spills\n", instructions, bytes, spills);
        std::fclose(file);
    }
}

} // namespace

bool serve(const Session& session, int socket) {
    RemoteCaller caller(socket);
    Kernel kernel(*session.gpu, caller);
    if (session.allowed)
        kernel.usage.confine_to(*session.allowed);
    try {
        try {
            for (;;)
                answer(kernel, socket);
        } catch (const Disconnected&) {
            kernel.finish();
        }
    } catch (const Fault& broken) {
        // The program's own output is where its runner looks.
        if (!send_message(socket, {Verb::Fault, 0, 0, broken.reason.size()}, -1, broken.reason.data()))
            std::fprintf(stderr, "virtual GPU: %s\n", broken.reason.c_str());
        return false;
    }
    record(kernel.usage, session.record_path);
    return true;
}

} // namespace tepui::virtual_gpu
