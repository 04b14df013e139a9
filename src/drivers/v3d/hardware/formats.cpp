#include "drivers/v3d/hardware/formats.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

constexpr TexelInfo kTexels[] = {
#define TEXEL(type, format, srgb, is_half) {TexelType::type, Format::format, Format::srgb, is_half},
#include "drivers/v3d/hardware/formats.def"
#undef TEXEL
};

constexpr ImageInfo kImages[] = {
#define IMAGE(name, format, type, size)                                                                      \
    {ImageFormat::name, Format::format, TargetType::type, TargetSize::size},
#include "drivers/v3d/hardware/formats.def"
#undef IMAGE
};

template <typename Row, size_t kCount, typename Key>
const Row* find_row(const Row (&rows)[kCount], Key Row::*member, Key key) {
    const Row* found = std::ranges::find(rows, key, member);
    return found == std::end(rows) ? nullptr : found;
}

} // namespace

const TexelInfo* texel_info(TexelType type) {
    return find_row(kTexels, &TexelInfo::type, type);
}

const TexelInfo* texel_info(Format format) {
    return find_row(kTexels, describe(format).srgb ? &TexelInfo::srgb_format : &TexelInfo::format, format);
}

const ImageInfo* image_info(ImageFormat format) {
    return find_row(kImages, &ImageInfo::image_format, format);
}

const ImageInfo* image_info(Format format) {
    return find_row(kImages, &ImageInfo::format, format);
}

unsigned channel_bits(TargetType type) {
    return type >= TargetType::Sint32 ? 32 : type >= TargetType::Sint16 ? 16 : 8;
}

Format format_in_tile(TargetType type) {
    switch (type) {
    case TargetType::Sint8: return Format::R8G8B8A8_SINT;
    case TargetType::Uint8: return Format::R8G8B8A8_UINT;
    case TargetType::Unorm8: return Format::R8G8B8A8_UNORM;
    case TargetType::Sint16: return Format::R16G16B16A16_SINT;
    case TargetType::Uint16: return Format::R16G16B16A16_UINT;
    case TargetType::Float16: return Format::R16G16B16A16_SFLOAT;
    case TargetType::Sint32: return Format::R32G32B32A32_SINT;
    case TargetType::Uint32: return Format::R32G32B32A32_UINT;
    default: return Format::R32G32B32A32_SFLOAT;
    }
}

} // namespace tepui::v3d
