#pragma once

#include "drivers/amd/hardware/surface.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/host/memory.h"

namespace tepui::amd {

// A surface in a job's memory. Blocks and levels are where the hardware has them. No driver can see the order
// of the elements inside a block, so here that is row by row, scrambled by the swizzle mode.
class PlacedSurface {
public:
    PlacedSurface(const virtual_gpu::Memory& memory, uint64_t address, const SurfaceShape& shape)
        : memory_(memory), surface_(shape), address_(address & -uint64_t{surface_.block_bytes}) {
        if (shape.samples > 1 && shape.mode != SwizzleMode::Depth64kXor &&
            shape.mode != SwizzleMode::Render64kXor)
            virtual_gpu::fault("swizzle mode %u cannot hold samples", static_cast<unsigned>(shape.mode));
        // The modes with Xor take the address's low bits for it.
        if (address != address_ && shape.mode < SwizzleMode::Standard4kXor)
            virtual_gpu::fault("a surface at 0x%lx is not aligned to its blocks", address);
        scramble_ = (address - address_) ^ static_cast<unsigned>(shape.mode) % 16 * 16;
    }

    uint8_t* element(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample) const {
        const SurfaceShape& shape = surface_.shape;
        if (level >= shape.levels)
            virtual_gpu::fault("a surface has no level %u", level);
        const Surface::Level& place = surface_.levels[level];
        const hal::Extent3D& block = surface_.block;
        // A block's sizes are powers of two.
        const auto whole = [](uint32_t at, uint32_t size) -> uint64_t {
            return at >> std::countr_zero(size);
        };
        const auto rest = [](uint32_t at, uint32_t size) -> uint64_t { return at & (size - 1); };
        uint64_t index = (rest(z, block.depth) * place.rows + y) * place.pitch + x;
        if (!place.is_in_tail && shape.mode != SwizzleMode::Linear) {
            const uint64_t number =
                whole(y, block.height) * whole(place.pitch, block.width) + whole(x, block.width);
            index = ((number * block.depth + rest(z, block.depth)) * block.height + rest(y, block.height)) *
                        block.width +
                    rest(x, block.width);
        }
        const uint64_t offset = whole(z, block.depth) * surface_.slab_bytes + place.offset +
                                (index * shape.samples + sample) * shape.element_bytes;
        return memory_.writable(address_ + (offset ^ scramble_), shape.element_bytes, "a surface").data();
    }

private:
    const virtual_gpu::Memory& memory_;
    const Surface surface_;
    const uint64_t address_;
    uint64_t scramble_ = 0;
};

} // namespace tepui::amd
