#pragma once

#include "vulkan/pass/render_pass.h"

namespace tepui::vk {

// What a subpass, or one vkCmdBeginRendering, draws to.
struct Rendering {
    // Multiview draws each view by a pass of its own. An attachment's operations belong to the first and the
    // last subpass that draw a view to it, so they name their views; without multiview there is view 0.
    struct Target {
        hal::View* view = nullptr;
        hal::LoadOp load = hal::LoadOp::Load;
        uint32_t loaded_views = ~0u;
        bool discard = false;
        hal::View* resolve = nullptr;
        VkClearValue clear{};

        hal::LoadOp load_for(uint32_t view_index) const {
            return loaded_views >> view_index & 1 ? load : hal::LoadOp::Load;
        }
    };

    std::array<Target, hal::kMaxColorAttachments> colors;
    Target depth;
    Target stencil;
    hal::Rect area;
    uint32_t layers = 1;
    uint32_t view_mask = 0;
    uint32_t transient_samples = 0; // to draw with, to attachments that have only one
    bool reads_own_attachment = false;
};

// A render pass is a list of these: one for each subpass, and a last one that only has the final barrier.
struct PassStep {
    hal::Barrier barrier;
    std::optional<Rendering> rendering;
    bool is_empty = false; // it is there for its load operations, and is no subpass
};

// Of the view's first level; `first` is among its layers.
meta::BlitBox box_of(const hal::View& view, const hal::Rect& area, uint32_t first, uint32_t layers);

inline hal::ClearValue to_clear_value(const VkClearValue& value) {
    return {std::bit_cast<Color>(value.color), value.depthStencil.depth,
            static_cast<uint8_t>(value.depthStencil.stencil)};
}

} // namespace tepui::vk
