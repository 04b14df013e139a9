#pragma once

#include "meta/blitter.h"

namespace tepui::meta {

// One layer of the region, in the blocks of its format.
hal::Rect blocks_of(const hal::ImageRegion& region);

// The encoder's clears and transfers, for a GPU that has only draws and dispatches. It needs the features
// Compute, LayerFromVertexShader and StencilExport, and views in which each block of any colour format is
// one texel of unsigned integers. Any thread may call it.
//
// It changes any state of the encoder, uses the slots of both bind points, and makes no barriers. Buffers are
// written in the Compute stage and images in the Fragment stage. The caller pauses queries and capture, and
// outside passes the predicate.
class Transfers {
public:
    struct Recording {
        hal::Encoder& encoder;
        KeepAlive& keep;
    };

    // The device must outlive it, and is not used until the first call.
    explicit Transfers(hal::Device& device);
    ~Transfers();

    // Inside a pass.
    void clear(hal::Encoder& encoder, const hal::Clear& clear);

    // Outside passes. Buffers may be touched up to the end of their last word, but keep those bytes.
    void copy_buffer(hal::Encoder& encoder, const hal::BufferRange& to, const hal::BufferRange& from);
    void fill_buffer(hal::Encoder& encoder, const hal::BufferRange& to, uint32_t word);
    void copy_image(Recording recording, const hal::ImageRegion& to, const hal::ImageRegion& from);
    void copy_buffer_to_image(Recording recording, const hal::ImageRegion& to, const hal::BufferTexels& from);
    void copy_image_to_buffer(Recording recording, const hal::BufferTexels& to, const hal::ImageRegion& from);
    void clear_image(Recording recording, const hal::ImageRegion& region, const hal::ClearValue& value);
    // What a pass that has ended owes to its attachments' `resolve` views.
    void resolve(Recording recording, const hal::PassDesc& pass);

private:
    struct Programs;

    hal::Device& device_;
    std::unique_ptr<Programs> programs_;
};

} // namespace tepui::meta
