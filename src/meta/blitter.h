#pragma once

#include "tepui/hal.h"

namespace tepui::meta {

// The objects that recorded commands name, for the caller to keep until they have run.
using KeepAlive = std::vector<Ref<RefCounted>>;

// A box between two corners, which mirror it if they are out of order. z counts layers or slices.
struct BlitBox {
    hal::Image* image = nullptr;
    Format format = Format::Undefined; // to read or write it as
    uint32_t level = 0;
    hal::Offset3D start;
    hal::Offset3D end;
};

struct Blit {
    BlitBox to;
    BlitBox from; // a multisampled source is resolved, unless the destination has as many samples
    hal::Aspects aspects = hal::Aspect::Color;
    hal::Filter filter = hal::Filter::Nearest;
    Swizzle4 swizzle = kIdentitySwizzle; // of the source
    std::optional<hal::Rect> scissor;
};

// Scaling and converting copies, drawn with shaders of its own through the driver interface. The source's
// format must be Sampled and the destination's an attachment. Call it outside a pass, from any thread. It
// works in the Fragment stage and leaves all graphics state changed: program, constants, slots and groups.
class Blitter {
public:
    explicit Blitter(hal::Device& device);
    ~Blitter();

    void blit(hal::Encoder& encoder, const Blit& blit, KeepAlive& keep);

private:
    struct Cache;

    void blit_layer(hal::Encoder& encoder, const Blit& blit, uint32_t layer, KeepAlive& keep);

    hal::Device& device_;
    std::unique_ptr<Cache> cache_;
};

} // namespace tepui::meta
