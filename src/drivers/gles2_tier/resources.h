#pragma once

#include "drivers/gpu_base/memory.h"
#include "drivers/gpu_base/sampler.h"
#include "tepui/program.h"

namespace tepui::gles2_tier {

using gpu_base::Access, gpu_base::Jobs, gpu_base::Sampler, gpu_base::Slice, gpu_base::slice_of;

// A driver adds requirements(), layout() and its tiling. The slices of a 3D image count as layers.
class Image : public hal::Image {
public:
    // Texels that lie side by side.
    struct Run {
        uint32_t offset; // from the image's start
        uint32_t length;
    };

    void bind(Ref<hal::Memory> memory, uint64_t offset) final { storage = slice_of(memory.get(), offset); }
    // The run from a texel to the right. It may go on past the end of the row.
    virtual Run locate(uint32_t level, uint32_t layer, uint32_t x, uint32_t y) const = 0;

    Slice storage;
    bool depth_is_high = false; // a word has 24 bits of depth above the stencil, unlike its Format
    bool has_stencil_data = false;
    uint64_t version = 0; // grows whenever the texels may change

protected:
    using hal::Image::Image;
};

class View : public hal::View {
public:
    View(hal::Image* image, const hal::ViewDesc& desc) : hal::View(image, desc) {}
    Image& source() const { return *static_cast<Image*>(image()); }
};

// What the shared code must know of a driver's program.
class Program : public hal::Program {
public:
    uint32_t attribute_mask = 0;  // the locations that it reads
    uint32_t constants_size = 0;  // the bytes that it may read; a larger size means all
    bool has_flat_inputs = false; // else the provoking vertex does not matter
};

} // namespace tepui::gles2_tier
