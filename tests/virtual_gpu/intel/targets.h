#pragma once

#include "virtual_gpu/intel/surface.h"

namespace tepui::intel::model {

// The depth and stencil buffers, with their tests.
class DepthTester {
public:
    explicit DepthTester(const Machine& machine);

    bool is_off() const { return !depths_ && !stencils_; }
    // Only if it is on. The layer is the primitive's. A stencil value replaces the references.
    bool test(Texel texel, hal::Face face, float depth, std::optional<uint8_t> stencil) const;
    // The smallest change of a depth of that size.
    double unit(double depth) const;

private:
    const DepthBuffer buffer_;
    hal::DepthStencilState state_;
    std::optional<Surface> depths_, stencils_;
};

// How a render target is written.
virtual_gpu::ColorWrite color_write(const Machine& machine, const Surface& target, uint32_t index);

} // namespace tepui::intel::model
