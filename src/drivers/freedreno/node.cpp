#include "drivers/freedreno/node.h"

#include "drivers/freedreno/hardware/commands.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <cerrno>
#include <drm.h>

namespace tepui::freedreno {

namespace {

constexpr uint64_t kAdreno630 = 630;
// That of the kernel driver which first had sync objects.
constexpr int kLeastMinorVersion = 6;

using Residents = vulkan_tier::Gpu::Residents;

Residents::const_iterator holder_of(const Residents& residents, uint64_t address) {
    return std::ranges::find_if(residents, [&](const auto& entry) {
        return address - entry.second.placement.address < entry.second.size;
    });
}

void print_commands(std::span<const CallCommand> buffers, const Residents& residents) {
    const auto find = [&](uint64_t address, uint32_t count) {
        const drm::BufferObject& object = holder_of(residents, address)->second;
        return std::span(
            reinterpret_cast<const uint32_t*>(object.mapping + (address - object.placement.address)), count);
    };
    for (const CallCommand& buffer : buffers)
        log_message("submitting:\n%s", describe_commands(find(buffer.address, buffer.words), find).c_str());
}

} // namespace

template <typename Argument>
int Node::request(msm::Request which, Argument& argument) const {
    return ioctl(DRM_IOWR(DRM_COMMAND_BASE + which, Argument), &argument);
}

std::optional<uint64_t> Node::parameter(msm::Parameter which) const {
    msm::ParameterQuery query = {msm::kGraphicsPipe, which};
    return request(msm::kGetParameter, query) == 0 ? std::optional(query.value) : std::nullopt;
}

bool Node::open(std::string& error) {
    drm_version version = {};
    msm::CreateQueue queue = {};
    if (parameter(msm::Parameter::GpuId) != kAdreno630)
        error = "the GPU is not an Adreno 630";
    else if (ioctl(DRM_IOCTL_VERSION, &version) != 0 || version.version_minor < kLeastMinorVersion)
        error = "the kernel's msm driver is older than 1.6";
    else if (request(msm::kCreateQueue, queue) != 0)
        error = "the kernel gives no queue";
    queue_ = queue.queue;
    gmem_bytes = parameter(msm::Parameter::GmemSize).value_or(0);
    return error.empty();
}

uint32_t Node::create_object(uint64_t size) {
    msm::CreateObject create = {size, msm::kWriteCombined};
    return request(msm::kCreateObject, create) == 0 ? create.handle : 0;
}

std::optional<drm::Placement> Node::locate(uint32_t handle) {
    msm::ObjectInfo offset = {handle, msm::Info::MapOffset}, address = {handle, msm::Info::Address};
    if (request(msm::kObjectInfo, offset) != 0 || request(msm::kObjectInfo, address) != 0)
        return {};
    return drm::Placement{offset.value, address.value};
}

int Node::submit(std::span<const CallCommand> buffers, uint32_t sync_object,
                 const Residents& residents) const {
    uint32_t faults = 0;
    msm::QueryQueue query = {
        .result = reinterpret_cast<uint64_t>(&faults), .queue = queue_, .length = sizeof(faults)};
    if (request(msm::kQueryQueue, query) == 0 && faults)
        return EIO;
    if (debug(Debug::Commands))
        print_commands(buffers, residents);
    std::vector<msm::ListedObject> objects;
    for (const auto& [handle, object] : residents)
        objects.push_back({msm::kRead | msm::kWrite, handle, object.placement.address});
    std::vector<msm::CommandBuffer> commands;
    for (const CallCommand& buffer : buffers) {
        const auto holder = holder_of(residents, buffer.address);
        commands.push_back(
            {msm::kRunCommands, static_cast<uint32_t>(std::distance(residents.begin(), holder)),
             static_cast<uint32_t>(buffer.address - holder->second.placement.address), 4 * buffer.words});
    }
    msm::SyncPoint signal = {sync_object};
    msm::Submit submit = {.flags = msm::kGraphicsPipe | msm::kSignalsSyncObjects,
                          .object_count = static_cast<uint32_t>(objects.size()),
                          .command_count = static_cast<uint32_t>(commands.size()),
                          .objects = reinterpret_cast<uint64_t>(objects.data()),
                          .commands = reinterpret_cast<uint64_t>(commands.data()),
                          .queue = queue_,
                          .signals = reinterpret_cast<uint64_t>(&signal),
                          .signal_count = 1,
                          .sync_point_bytes = sizeof(signal)};
    return request(msm::kSubmit, submit);
}

} // namespace tepui::freedreno
