#pragma once

#include "drivers/cpu/bindings.h"

// What generated code knows of a view or a sampler: a class while it is generated, and data while it runs.
// A class is small enough that its bits are its number.
namespace tepui::cpu {

// Positions in a level are fixed-point numbers of texels.
constexpr unsigned kSubtexelBits = 8;
constexpr unsigned kTexelUnit = 1 << kSubtexelBits;

struct ViewClass {
    Format format : 13;     // never compressed; Undefined for a null view
    unsigned swizzles : 12; // three bits each
    bool reads_stencil : 1;
    bool is_buffer : 1;
    bool decodes_late : 1;     // its decoded copy cannot be trusted: see decode_texel
    bool has_decoded_copy : 1; // which it does trust: see decode_level
    bool has_mipmaps : 1;
    bool is_power_of_two : 1; // in all three dimensions
    bool is_one_row : 1;

    static constexpr unsigned kSwizzleBits = 3;
    Swizzle swizzle(unsigned component) const {
        return static_cast<Swizzle>(swizzles >> kSwizzleBits * component & 7);
    }
};

struct SamplerClass {
    unsigned wraps : 12; // four bits each
    hal::Filter min_filter : 1;
    hal::Filter mag_filter : 1;
    hal::MipFilter mip_filter : 2;
    hal::CompareOp compare_op : 3;
    bool compares : 1;
    bool unnormalized : 1;
    bool seamless_cube : 1;
    bool anisotropic : 1;
    bool minifies_late : 1;
    hal::Reduction reduction : 2;
    bool shifts_lod : 1; // by a bias, or a lower limit above 0
    unsigned exists : 5; // 1, so that no class is kNullClass

    static constexpr unsigned kWrapBits = 4;
    hal::Wrap wrap(unsigned axis) const { return static_cast<hal::Wrap>(wraps >> kWrapBits * axis & 15); }
};

// A number for each level. It fills whole vectors, in which code looks levels up.
using LevelTable = std::array<uint32_t, 16>;
static_assert(hal::kMaxMipLevels <= LevelTable().size());

// Every member is valid for every kind of view, so a shader that expects another kind stays in bounds.
struct ViewData {
    uint32_t class_number;
    uint32_t level_count;
    uint32_t samples;
    uint32_t sample_pitch;
    std::array<uint32_t, 3> size;   // of the first level; the third counts slices or layers
    uint32_t depth_shrinks;         // all ones if it counts slices
    std::array<float, 4> quad_size; // width, width, height, height: the scale of a quad's four derivatives
    uint8_t* texels;
    const hal::View* owner;
    alignas(sizeof(LevelTable)) LevelTable offsets; // of the view's first layer, from `texels`
    LevelTable row_pitches;
    LevelTable layer_pitches;
    // Of a view with a decoded copy: `offsets` for the levels that it knows to be decoded, and else
    // kNotDecoded.
    mutable LevelTable decoded_offsets;
};

constexpr uint32_t kNotDecoded = ~0u;

// Makes one of the view's levels readable.
void decode_level(const ViewData& view, uint32_t level);

// Decodes, from its block, the texel that a view's decoded copy would have at this offset.
void decode_texel(const ViewData& view, uint32_t offset, void* texel);

struct SamplerData {
    uint32_t class_number;
    float lod_bias;
    float min_lod;
    float max_lod;
    float max_anisotropy;
    Color border;
};

inline ImageClasses classes_of(const ImageDescriptor& descriptor) {
    return {descriptor.view ? descriptor.view->class_number : kNullClass,
            descriptor.sampler ? descriptor.sampler->class_number : kNullClass};
}

} // namespace tepui::cpu
