#pragma once

#include "drivers/gles2_tier/resources.h"
#include "drivers/lima/formats.h"

namespace tepui::lima {

// Each level holds all its layers, and each of those whole tiles, since that is what a pass writes.
class Image final : public gles2_tier::Image {
public:
    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    hal::LevelLayout layout(uint32_t level) const override { return levels_[level]; }
    Run locate(uint32_t level, uint32_t layer, uint32_t x, uint32_t y) const override;

private:
    std::vector<hal::LevelLayout> levels_;
    uint64_t size_ = 0;
};

// Of the view's first layer, in one of its levels.
uint32_t address_of(const gles2_tier::View& view, uint32_t level = 0);
hal::Extent3D extent_of(const gles2_tier::View& view);

// Stores the tiles into the view.
Writeback writeback_to(const gles2_tier::View& view);

} // namespace tepui::lima
