#pragma once

#include "drivers/cpu/resource/resources.h"

#include <mutex>

namespace tepui::cpu {

// Levels follow each other. A level holds its layers or slices, a layer a plane for each sample, and a plane
// rows of blocks. Shaders read a compressed image from a decoded copy in memory of its own. A level is
// decoded when a shader first reads it, and the largest levels of many textures never are.
class Image final : public hal::Image {
public:
    enum class Copy : uint8_t { Stored, Decoded };

    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    void bind(Ref<hal::Memory> memory, uint64_t offset) override;
    hal::LevelLayout layout(uint32_t level) const override { return stored_.levels[level]; }

    // From the level's first layer. Its width and height count blocks.
    Surface surface(uint32_t level, Copy copy = Copy::Stored) const;

    // Any thread may call these two. The second follows a write to blocks of the level.
    void decode_once(uint32_t level) const;
    bool is_decoded(uint32_t level) const;

private:
    struct Storage {
        Ref<hal::Memory> memory;
        uint8_t* data = nullptr;
        uint64_t size = 0;
        std::array<hal::LevelLayout, hal::kMaxMipLevels> levels;
    };

    Format format_of(Copy copy) const;
    hal::Extent3D blocks_of(uint32_t level, Copy copy) const;
    void lay_out(Storage& storage, Copy copy) const;

    Storage stored_;
    std::unique_ptr<Storage> decoded_;
    mutable std::mutex decoding_;
    mutable uint32_t decoded_levels_ = 0; // a bit for each
};

} // namespace tepui::cpu
