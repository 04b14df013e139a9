// The Raspberry Pi 4's V3D 4.2, behind the ioctls of Linux's v3d driver.

#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/v3d/frame.h"

#include <algorithm>
#include <cerrno>
#include <functional>

namespace tepui::virtual_gpu {
namespace videocore6 {
namespace {

// By kernel::Parameter: the identity registers, and then the queues and extensions that there are.
constexpr uint32_t kParameters[] = {0x45, 0xe1124, 0x100, 0xe00, 0x04443356, 0x81001422, 0x40078121,
                                    1,    1,       1,     0,     1,          0};

class QueuedJob final : public Job {
public:
    QueuedJob(Usage& usage, KnownCode& known_code, std::function<void(Machine&)> work)
        : usage_(usage), known_code_(known_code), work_(std::move(work)) {}

    void run(const Memory& memory) override {
        Machine machine{memory, usage_, known_code_};
        work_(machine);
    }

private:
    Usage& usage_;
    KnownCode& known_code_;
    const std::function<void(Machine&)> work_;
};

class V3d final : public Model {
public:
    explicit V3d(Kernel& host) : kernel_(host) {}

    void ioctl(unsigned number, void* argument) override {
        using namespace kernel;
        switch (static_cast<Command>(number)) {
        case Command::SubmitLists: return submit(as<SubmitLists>(argument));
        case Command::SubmitFormatting: return submit(as<SubmitFormatting>(argument));
        case Command::SubmitDispatch: return submit(as<SubmitDispatch>(argument));
        case Command::GetParameter: return get_parameter(as<GetParameter>(argument));
        case Command::CreateBuffer: return create_buffer(as<CreateBuffer>(argument));
        case Command::MapBuffer:
            as<MapBuffer>(argument).offset = kernel_.map_offset(as<MapBuffer>(argument).handle);
            return;
        case Command::GetBufferAddress:
            as<GetBufferAddress>(argument).address =
                kernel_.buffer(as<GetBufferAddress>(argument).handle)->address;
            return;
        case Command::WaitBuffer:
            return kernel_.wait(kernel_.buffer(as<WaitBuffer>(argument).handle)->last_job,
                                as<WaitBuffer>(argument).timeout_ns == 0, ETIME);
        }
        fault("v3d has no ioctl %u", number);
    }

private:
    // A submit's own sync objects, and where its extensions are.
    struct Order {
        std::vector<uint32_t> waits, signals;
        uint32_t flags;
        uint64_t extensions;
    };

    static void get_parameter(kernel::GetParameter& request) {
        if (static_cast<size_t>(request.parameter) >= std::size(kParameters))
            throw Refusal{EINVAL};
        request.value = kParameters[static_cast<size_t>(request.parameter)];
    }

    void create_buffer(kernel::CreateBuffer& request) {
        if (request.flags)
            fault("a buffer object has unknown flags");
        request.handle = kernel_.create_buffer(request.size);
        request.address = kernel_.buffer(request.handle)->address;
    }

    std::vector<uint32_t> read_handles(uint64_t address, uint32_t count) const {
        std::vector<uint32_t> handles;
        for (const kernel::SyncEntry& entry : kernel_.caller.read_array<kernel::SyncEntry>(address, count))
            handles.push_back(entry.handle);
        return handles;
    }

    void queue(Order order, const std::vector<uint32_t>& handles, std::function<void(Machine&)> work) {
        if (order.flags & ~(kernel::kCleansCaches | kernel::kHasExtensions))
            fault("a submit has unknown flags");
        if (order.flags & kernel::kHasExtensions) {
            const auto lists = kernel_.caller.read_array<kernel::SyncLists>(order.extensions, 1)[0];
            if (lists.id != kernel::SyncLists::kId || lists.next || lists.padding)
                fault("a submit has an unknown extension");
            kernel_.usage.note("submit.SyncLists");
            order.waits = read_handles(lists.waits, lists.wait_count);
            order.signals = read_handles(lists.signals, lists.signal_count);
        }
        std::vector<Ref<Buffer>> buffers;
        for (uint32_t handle : handles)
            buffers.push_back(kernel_.buffer(handle));
        for (uint32_t sync_object : order.waits)
            kernel_.depend_on(sync_object);
        const uint64_t job =
            kernel_.queue(std::make_unique<QueuedJob>(kernel_.usage, known_code_, std::move(work)), buffers);
        for (uint32_t sync_object : order.signals)
            kernel_.signal_after(sync_object, job);
    }

    void submit(const kernel::SubmitLists& request) {
        queue({{request.binner_waits, request.renderer_waits},
               {request.signals},
               request.flags,
               request.extensions},
              kernel_.caller.read_array<uint32_t>(request.buffers, request.buffer_count),
              [request](Machine& machine) {
                  Bins bins = run_binner(machine, request);
                  run_renderer(machine, request, bins);
                  if (machine.has_stored && !(request.flags & kernel::kCleansCaches))
                      fault("a job's shaders store to memory, and it does not clean the caches");
              });
    }

    void submit(const kernel::SubmitFormatting& request) {
        const auto job = kernel_.usage.decode<Formatting>(request.registers);
        queue({{request.waits}, {request.signals}, request.flags, request.extensions},
              {std::begin(request.buffers), std::ranges::find(request.buffers, 0)},
              [job](Machine& machine) { run_formatting(machine, job); });
    }

    void submit(const kernel::SubmitDispatch& request) {
        const auto job = kernel_.usage.decode<Dispatch>(request.registers);
        queue({{request.waits}, {request.signals}, request.flags, request.extensions},
              kernel_.caller.read_array<uint32_t>(request.buffers, request.buffer_count),
              [job](Machine& machine) { run_dispatch(machine, job); });
    }

    Kernel& kernel_;
    KnownCode known_code_;
};

std::unique_ptr<Model> create_model(Kernel& host) {
    return std::make_unique<V3d>(host);
}

} // namespace
} // namespace videocore6

extern const Gpu v3d_gpu = {"v3d", "v3d", 1, 0, "brcm,2711-v3d", videocore6::create_model};

} // namespace tepui::virtual_gpu
