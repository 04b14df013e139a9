#pragma once

#include "drm/node.h"
#include "tepui/resources.h"

namespace tepui::amd {

// The one table that samplers take their border colours from. Equal colours share an entry.
class BorderColors final : public RefCounted {
public:
    static constexpr uint32_t kCount = 4096;

    explicit BorderColors(Ref<drm::Buffer> storage) : table(std::move(storage)) {}

    // Throws std::bad_alloc if the table is full.
    uint32_t acquire(const Color& color);
    void give_back(uint32_t index);

    const Ref<drm::Buffer> table;

private:
    struct Entry {
        Color color;
        uint32_t users = 0;
    };

    std::mutex mutex_;
    std::vector<Entry> entries_;
};

class Sampler final : public hal::Sampler {
public:
    Sampler(BorderColors& borders, const hal::SamplerDesc& desc);
    ~Sampler() override { borders_->give_back(border_index_); }

    std::array<uint32_t, 4> descriptor;

private:
    const Ref<BorderColors> borders_;
    const uint32_t border_index_;
};

} // namespace tepui::amd
