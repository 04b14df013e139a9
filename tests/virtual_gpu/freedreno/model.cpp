// The ioctls of `msm`, for an Adreno 630.

#include "drivers/freedreno/hardware/kernel_interface.h"
#include "virtual_gpu/freedreno/engine.h"

#include <cerrno>
#include <ctime>

namespace tepui::virtual_gpu {
namespace adreno {
namespace {

// The GPU's addresses start above 32 bits, so a driver that drops the high word faults.
constexpr uint64_t kFirstAddress = uint64_t{1} << 32;
constexpr uint32_t kGpuId = 630, kChipId = 0x06030001, kHertz = 710000000;

class Submit final : public Job {
public:
    Submit(Chip& chip, std::vector<CallCommand> buffers) : chip_(chip), buffers_(std::move(buffers)) {}

    void run(const Memory& memory) override {
        const auto engine = std::make_unique<Engine>(chip_, memory);
        run_commands(*engine, buffers_);
    }

private:
    Chip& chip_;
    const std::vector<CallCommand> buffers_;
};

bool has_passed(const msm::Deadline& deadline) {
    timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return std::pair<int64_t, int64_t>(now.tv_sec, now.tv_nsec) >=
           std::pair(deadline.seconds, deadline.nanoseconds);
}

uint64_t parameter(const msm::ParameterQuery& query) {
    using enum msm::Parameter;
    if (query.pipe != msm::kGraphicsPipe)
        throw Refusal{EINVAL};
    switch (query.parameter) {
    case GpuId: return kGpuId;
    case GmemSize: return kGmemBytes;
    case ChipId: return kChipId;
    case Frequency: return kHertz;
    case Clock: return read_clock();
    case GmemAddress: return kGmemAddress;
    case Priorities: return 1;
    case Faults:
    case Suspends: return 0;
    default: throw Refusal{EINVAL};
    }
}

class Adreno final : public Model {
public:
    explicit Adreno(Kernel& kernel) : kernel_(kernel), chip_(kernel.usage) {}

    void ioctl(unsigned number, void* argument) override;

private:
    // The job of each fence.
    using Queue = std::map<uint32_t, uint64_t>;

    Queue& queue(uint32_t number);
    void create_object(msm::CreateObject& request);
    void describe_object(msm::ObjectInfo& request);
    std::vector<Mapping> read_objects(const msm::Submit& request);
    std::vector<CallCommand> read_commands(const msm::Submit& request, std::span<const Mapping> objects);
    std::vector<msm::SyncPoint> read_points(const msm::Submit& request, uint64_t address, uint32_t count);
    void submit(msm::Submit& request);
    void wait_for_fence(const msm::WaitForFence& request);

    Kernel& kernel_;
    Chip chip_;
    std::map<uint32_t, Queue> queues_{{0, {}}};
    uint32_t last_queue_ = 0;
};

Adreno::Queue& Adreno::queue(uint32_t number) {
    const auto found = queues_.find(number);
    if (found == queues_.end())
        fault("there is no queue %u", number);
    return found->second;
}

void Adreno::create_object(msm::CreateObject& request) {
    const uint32_t caching = request.flags & ~(msm::kScanOut | msm::kGpuReadOnly);
    if (caching != msm::kCached && caching != msm::kWriteCombined)
        fault("a buffer object has the flags 0x%x", request.flags);
    request.handle = kernel_.create_buffer(request.size);
    kernel_.buffer(request.handle)->is_read_only = request.flags & msm::kGpuReadOnly;
}

void Adreno::describe_object(msm::ObjectInfo& request) {
    const Ref<Buffer> buffer = kernel_.buffer(request.handle);
    if (request.info == msm::Info::MapOffset)
        request.value = kernel_.map_offset(request.handle);
    else if (request.info == msm::Info::Address)
        request.value = kFirstAddress + buffer->address;
    else if (request.info != msm::Info::SetName)
        throw Refusal{EINVAL};
}

std::vector<Mapping> Adreno::read_objects(const msm::Submit& request) {
    std::vector<Mapping> mappings;
    for (const auto& listed :
         kernel_.caller.read_array<msm::ListedObject>(request.objects, request.object_count)) {
        if (listed.flags & ~(msm::kRead | msm::kWrite | msm::kDump) ||
            !(listed.flags & (msm::kRead | msm::kWrite)))
            fault("a listed buffer object has the flags 0x%x", listed.flags);
        const Ref<Buffer> buffer = kernel_.buffer(listed.handle);
        mappings.push_back(
            {kFirstAddress + buffer->address, buffer, 0, buffer->bytes.size(), buffer->is_read_only});
    }
    return mappings;
}

std::vector<CallCommand> Adreno::read_commands(const msm::Submit& request, std::span<const Mapping> objects) {
    std::vector<CallCommand> buffers;
    for (const auto& command :
         kernel_.caller.read_array<msm::CommandBuffer>(request.commands, request.command_count)) {
        if (command.type != msm::kRunCommands || command.relocation_count)
            fault("a command buffer has the type %u, or relocations", command.type);
        if (command.object >= objects.size())
            fault("a command buffer is in object %u, which is not listed", command.object);
        const Mapping& object = objects[command.object];
        if (!command.bytes || command.bytes % 4 || uint64_t{command.offset} + command.bytes > object.size)
            fault("a command buffer of %u bytes is empty, ragged or outside its object", command.bytes);
        buffers.push_back({object.address + command.offset, command.bytes / 4});
    }
    return buffers;
}

std::vector<msm::SyncPoint> Adreno::read_points(const msm::Submit& request, uint64_t address,
                                                uint32_t count) {
    if (count && request.sync_point_bytes != sizeof(msm::SyncPoint))
        fault("a submit's sync points have %u bytes", request.sync_point_bytes);
    return kernel_.caller.read_array<msm::SyncPoint>(address, count);
}

void Adreno::submit(msm::Submit& request) {
    constexpr uint32_t kKnown = msm::kNoImplicitSync | msm::kWaitsForFile | msm::kWaitsForSyncObjects |
                                msm::kSignalsSyncObjects | msm::kChoosesFence;
    if ((request.flags & ~kKnown) != msm::kGraphicsPipe)
        fault("a submit has the flags 0x%x", request.flags);
    Queue& fences = queue(request.queue);
    std::vector<Mapping> objects = read_objects(request);
    auto job = std::make_unique<Submit>(chip_, read_commands(request, objects));
    if (request.flags & msm::kWaitsForSyncObjects) {
        for (const msm::SyncPoint& point : read_points(request, request.waits, request.wait_count))
            kernel_.depend_on(point.handle, point.point);
    }
    const uint64_t number = kernel_.queue(std::move(job), Memory::of(std::move(objects)));
    if (!(request.flags & msm::kChoosesFence))
        request.fence = fences.empty() ? 1 : fences.rbegin()->first + 1;
    fences[request.fence] = number;
    if (request.flags & msm::kSignalsSyncObjects) {
        for (const msm::SyncPoint& point : read_points(request, request.signals, request.signal_count))
            kernel_.signal_after(point.handle, number, point.point);
    }
}

void Adreno::wait_for_fence(const msm::WaitForFence& request) {
    const Queue& fences = queue(request.queue);
    const auto found = fences.lower_bound(request.fence);
    if (found == fences.end() && request.fence)
        fault("fence %u has not been submitted", request.fence);
    if (request.fence)
        kernel_.wait(found->second, has_passed(request.deadline), ETIMEDOUT);
}

void Adreno::ioctl(unsigned number, void* argument) {
    switch (number) {
    case msm::kGetParameter:
        as<msm::ParameterQuery>(argument).value = parameter(as<msm::ParameterQuery>(argument));
        return;
    case msm::kSetParameter: throw Refusal{EINVAL};
    case msm::kCreateObject: return create_object(as<msm::CreateObject>(argument));
    case msm::kObjectInfo: return describe_object(as<msm::ObjectInfo>(argument));
    case msm::kPrepareForHost: {
        const auto& request = as<msm::PrepareForHost>(argument);
        return kernel_.wait(kernel_.buffer(request.handle)->last_job, request.flags & msm::kWithoutWaiting,
                            EBUSY);
    }
    case msm::kFinishForHost: return;
    case msm::kSubmit: return submit(as<msm::Submit>(argument));
    case msm::kWaitForFence: return wait_for_fence(as<msm::WaitForFence>(argument));
    case msm::kAdvise: as<msm::Advise>(argument).is_retained = true; return;
    case msm::kCreateQueue: queues_[as<msm::CreateQueue>(argument).queue = ++last_queue_]; return;
    case msm::kCloseQueue: queues_.erase(as<uint32_t>(argument)); return;
    case msm::kQueryQueue: {
        const uint32_t faults = 0;
        return kernel_.caller.write(as<msm::QueryQueue>(argument).result, &faults, sizeof(faults));
    }
    default: fault("ioctl 0x%x of msm is unknown", number);
    }
}

std::unique_ptr<Model> create_model(Kernel& kernel) {
    return std::make_unique<Adreno>(kernel);
}

} // namespace
} // namespace adreno

extern const Gpu freedreno_gpu = {"freedreno", "msm", 1, 7, "qcom,adreno-630.2", adreno::create_model};

} // namespace tepui::virtual_gpu
