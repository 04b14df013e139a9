#pragma once

#include "gl/command/stream.h"

#include <new>

namespace tepui::gl {

// Gives the encoder what `describe` makes of each slot, with one call for slots that follow each other.
template <typename Slot, typename Describe>
void set_slots(Stream& stream, hal::BindPoint point, ir::ResourceKind kind, const std::vector<Slot>& slots,
               Describe describe) {
    constexpr size_t kLongestRun = 16;
    // Not initialised, since most programs have few slots.
    alignas(hal::Descriptor) std::byte bytes[kLongestRun * sizeof(hal::Descriptor)];
    auto* const run = reinterpret_cast<hal::Descriptor*>(bytes);
    for (auto slot = slots.begin(); slot != slots.end();) {
        const uint32_t first = slot->index;
        size_t count = 0;
        for (; slot != slots.end() && slot->index == first + count && count < kLongestRun; ++slot)
            new (&run[count++]) hal::Descriptor(describe(*slot));
        stream.encoder().set_slots(point, kind, first, {run, count});
    }
}

} // namespace tepui::gl
