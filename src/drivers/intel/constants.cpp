// The ranges of constants and of uniform buffers that threads find in their registers.

#include "drivers/intel/encoder.h"

namespace tepui::intel {

using vulkan_tier::address_of;

// Beyond the buffer's end, a shader must read zeros. Only the GPU knows what the rest will hold.
uint64_t Encoder::copy_with_zeros(const BoundBuffer& buffer, const PushedRange& range) {
    const Upload copy = upload(range.registers() * kRegisterBytes, kRegisterBytes);
    std::memset(copy.data, 0, range.registers() * kRegisterBytes);
    for (uint32_t offset = range.start; offset < std::min(range.end, buffer.size);
         offset += sizeof(uint32_t)) {
        load_register(Register::General, 0, buffer.address + offset);
        add(StoreRegister{.offset = static_cast<uint32_t>(Register::General),
                          .address = copy.address + offset - range.start});
    }
    add(kStall);
    return copy.address;
}

uint64_t Encoder::pushed_address(const PushedRange& range) {
    constexpr hal::BindPoint kPoint = hal::BindPoint::Graphics;
    if (range.buffer.source == Binding::Constants)
        return address_of(constants_[static_cast<size_t>(kPoint)]) + range.start;
    if (range.buffer.source == Binding::Height) {
        const Upload height = upload(kRegisterBytes, kRegisterBytes);
        *reinterpret_cast<float*>(height.data) = static_cast<float>(pass_height());
        return height.address;
    }
    const BoundBuffer buffer = bound_buffer(bindings(kPoint), range.buffer);
    return buffer.size >= range.end && buffer.address % kRegisterBytes == 0 ? buffer.address + range.start
                                                                            : copy_with_zeros(buffer, range);
}

void Encoder::push_constants(Stage stage, std::span<const PushedRange> ranges) {
    std::array<uint32_t, kMostPushedRanges> lengths{};
    std::array<uint64_t, kMostPushedRanges> addresses{};
    // Gen9 wants the last ranges used first.
    size_t index = kMostPushedRanges - ranges.size();
    for (const PushedRange& range : ranges) {
        lengths[index] = range.registers();
        addresses[index++] = pushed_address(range);
    }
    add(Constants{.caching = kWriteBack,
                  .opcode = for_stage<ConstantsStage>(kConstantsStageNames, stage),
                  .length1 = lengths[0],
                  .length2 = lengths[1],
                  .length3 = lengths[2],
                  .address1 = addresses[0],
                  .address2 = addresses[1],
                  .address3 = addresses[2]});
}

// All threads share the ranges. Then each has a register, with the number of its first invocation.
void Encoder::push_compute_constants(const LoadedStage& code, uint32_t threads, uint32_t registers) {
    const std::vector<uint8_t>& constants = bindings(hal::BindPoint::Compute).constants;
    std::vector<uint8_t> pushed(registers * kRegisterBytes);
    uint8_t* next = pushed.data();
    for (const PushedRange& range : code.pushed) {
        const size_t end = std::min<size_t>(range.end, constants.size());
        if (range.start < end)
            std::memcpy(next, &constants[range.start], end - range.start);
        next += range.registers() * kRegisterBytes;
    }
    for (uint32_t thread = 0; thread < threads; ++thread, next += kRegisterBytes)
        write_bits(next, 0, 32, thread * code.kernels.back().lanes);
    add(ComputeConstants{static_cast<uint32_t>(pushed.size()), place(pushed.data(), pushed.size())});
}

} // namespace tepui::intel
