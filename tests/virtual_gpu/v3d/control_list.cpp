#include "drivers/v3d/hardware/control_list.h"

#include "virtual_gpu/v3d/frame.h"

namespace tepui::virtual_gpu::videocore6 {

void for_each_packet(const Machine& machine, uint32_t start, uint32_t end,
                     FunctionRef<void(const Packet&)> visit) {
    constexpr unsigned kMostJumps = 1 << 16, kDeepestCall = 2;
    std::vector<uint32_t> returns;
    for (uint32_t address = start, jumps = 0; address != end;) {
        const std::span<const uint8_t> bytes = machine.memory.rest(address, "a control list");
        const BitLayout* layout = find_packet(bytes);
        if (!layout)
            fault("the packet %u at 0x%x is unknown", bytes[0], address);
        machine.usage.note(*layout, bytes.data());
        const Packet packet{*layout, bytes.data()};
        address += layout->bytes();
        if (const auto capture = packet.as<CaptureMode>()) {
            machine.memory.readable(address, capture->runs * CaptureRun::kBytes, "a control list");
            address += capture->runs * CaptureRun::kBytes;
        }
        if (const auto jump = packet.as<Jump>()) {
            address = jump->address;
            ++jumps;
        } else if (const auto call = packet.as<CallList>()) {
            returns.push_back(std::exchange(address, call->address));
        } else if (packet.is<Return>()) {
            if (returns.empty())
                return;
            address = returns.back();
            returns.pop_back();
        } else if (!packet.is<Nop>() && !packet.is<FlushVertexCache>()) {
            visit(packet);
        }
        if (jumps > kMostJumps || returns.size() > kDeepestCall)
            fault("a control list does not end");
    }
}

} // namespace tepui::virtual_gpu::videocore6
