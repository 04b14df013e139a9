#pragma once

#include "drivers/amd/hardware/registers.h"
#include "drivers/amd/hardware/words.h"

#include <array>

// What the driver and its shaders agree on.
namespace tepui::amd {

constexpr unsigned kWaveLanes = 64;
// Every buffer is in the 4 GiB whose addresses have this high word, so a pointer takes one register.
constexpr uint32_t kAddressHigh = 1;
// Geometry shaders write their vertices to a ring, which interleaves the words of a group of lanes.
constexpr uint32_t kGeometryRingBytes = 8 << 20;
constexpr unsigned kRingGroupLanes = 16;

// The user registers, which hold the low words of addresses up to ConstantsSize. Each stage has those before
// its own.
enum UserData : unsigned {
    Constants,
    Slots,
    Sets, // a table of the sets' addresses
    ConstantsSize,
    SharedUserData,

    VertexBuffers = SharedUserData, // a VertexInput for each attribute that is read, in order
    CaptureBuffers,                 // a BufferDescriptor for each
    IndexedMask,                    // all ones in a draw with indices
    BaseVertex,
    FirstInstance,
    DrawIndex,
    GeometryRing,
    VertexUserData,

    FlippedHeight = SharedUserData, // a float
    PixelUserData,

    GroupCounts = SharedUserData, // the address of three words
    ComputeUserData,
};

constexpr uint32_t kWordFormat = 22;
// For bytes that shaders address by themselves.
inline std::array<uint32_t, 4> raw_descriptor(uint64_t address, uint32_t size) {
    return words_of(BufferDescriptor{.low = low_word(address),
                                     .high = high_word(address),
                                     .records = size,
                                     .x = Select::X,
                                     .y = Select::Y,
                                     .z = Select::Z,
                                     .w = Select::W,
                                     .format = kWordFormat,
                                     .log_index_stride = 3,
                                     .resource_level = true,
                                     .bounds = Bounds::Bytes});
}

struct VertexInput {
    std::array<uint32_t, 4> descriptor;
    uint32_t divisor;
    uint32_t first_vertex;
};

// What a slot or an element of a set holds.
struct DescriptorBytes {
    std::array<uint32_t, 8> resource; // an ImageDescriptor, or a BufferDescriptor
    std::array<uint32_t, 4> sampler;
    // What a shader is told, since a view of compressed blocks does not have its size in `resource`.
    uint32_t width_and_height; // less one, 16 bits each
    uint32_t depth;            // or layers, or the texels of a buffer
    uint32_t levels;
    uint32_t samples;
};

} // namespace tepui::amd
