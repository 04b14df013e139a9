#include "drivers/amd/sampler.h"

#include "drivers/amd/hardware/enums.h"
#include "drivers/amd/hardware/words.h"

#include <algorithm>
#include <cmath>

namespace tepui::amd {

namespace {

constexpr float kLodSteps = 256, kLargestLod = 15, kLargestBias = 31;

int32_t in_steps(float lod, float least, float most) {
    return static_cast<int32_t>(std::lround(std::fmin(std::fmax(lod, least), most) * kLodSteps));
}

} // namespace

uint32_t BorderColors::acquire(const Color& color) {
    const std::lock_guard lock(mutex_);
    auto entry = std::ranges::find(entries_, color, &Entry::color);
    if (entry == entries_.end())
        entry = std::ranges::find(entries_, 0, &Entry::users);
    if (entry == entries_.end() && entries_.size() == kCount)
        throw std::bad_alloc();
    if (entry == entries_.end())
        entry = entries_.emplace(entry);
    const auto index = static_cast<uint32_t>(entry - entries_.begin());
    *entry = {color, entry->users + 1};
    std::memcpy(table->data() + index * sizeof(color), &color, sizeof(color));
    return index;
}

void BorderColors::give_back(uint32_t index) {
    const std::lock_guard lock(mutex_);
    --entries_[index].users;
}

Sampler::Sampler(BorderColors& borders, const hal::SamplerDesc& desc)
    : borders_(&borders), border_index_(borders.acquire(desc.border)) {
    const bool is_nearest =
        desc.min_filter == hal::Filter::Nearest && desc.mag_filter == hal::Filter::Nearest;
    descriptor = words_of(SamplerDescriptor{
        .clamp_x = to_hardware(kClamps, desc.wrap[0]),
        .clamp_y = to_hardware(kClamps, desc.wrap[1]),
        .clamp_z = to_hardware(kClamps, desc.wrap[2]),
        .compare = static_cast<Compare>(desc.compare.value_or(hal::CompareOp::Never)),
        .unnormalized = desc.unnormalized,
        .truncates = is_nearest && !desc.compare,
        .cubes_have_seams = !desc.seamless_cube,
        .min_lod = static_cast<uint32_t>(in_steps(desc.min_lod, 0, kLargestLod)),
        .max_lod = static_cast<uint32_t>(in_steps(desc.max_lod, 0, kLargestLod)),
        .lod_bias = in_steps(desc.lod_bias, -kLargestBias, kLargestBias),
        .mag_filter = static_cast<TexelFilter>(desc.mag_filter),
        .min_filter = static_cast<TexelFilter>(desc.min_filter),
        .level_filter = static_cast<LevelFilter>(desc.mip_filter),
        .border_index = border_index_,
        .border = desc.border == Color{} ? Border::Transparent : Border::Table,
    });
}

} // namespace tepui::amd
