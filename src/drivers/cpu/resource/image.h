#pragma once

#include "drivers/cpu/resource/resources.h"

namespace tepui::cpu {

// Levels follow each other. A level holds its layers or slices, a layer a plane for each sample, and a plane
// rows of blocks. After the levels of a compressed image come the same levels decoded, which shaders read.
class Image final : public hal::Image {
public:
    enum class Copy : uint8_t { Stored, Decoded };

    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    void bind(Ref<hal::Memory> memory, uint64_t offset) override;
    hal::LevelLayout layout(uint32_t level) const override { return layouts_[0][level]; }

    // From the level's first layer. Its width and height count blocks.
    Surface surface(uint32_t level, Copy copy = Copy::Stored) const;

private:
    Format format_of(Copy copy) const;
    hal::Extent3D blocks_of(uint32_t level, Copy copy) const;
    void lay_out(Copy copy);

    Ref<hal::Memory> memory_;
    uint8_t* data_ = nullptr;
    uint64_t size_ = 0;
    std::array<std::array<hal::LevelLayout, hal::kMaxMipLevels>, 2> layouts_; // by Copy
};

} // namespace tepui::cpu
