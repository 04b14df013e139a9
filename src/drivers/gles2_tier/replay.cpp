#include "drivers/gles2_tier/replay.h"

#include "drivers/gles2_tier/geometry.h"
#include "drivers/gles2_tier/transfers.h"
#include "drivers/gpu_base/viewport.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tepui::gles2_tier {

namespace {

using gpu_base::intersect;
using hal::LoadOp;

constexpr uint8_t kAllChannels = 0xf, kAllStencilBits = 0xff;
constexpr float kRectangle[][2] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};

hal::Rect whole(const View& view) {
    const hal::Extent3D extent = view.image()->level_extent(view.desc().first_level);
    return {0, 0, extent.width, extent.height};
}

// A pass starts at its first draw, so that the clears before that become its load operations.
class Player {
public:
    Player(Device& device, const Recording& recording) : device_(device), recording_(recording) {}

    void operator()(const hal::PassDesc& desc) {
        desc_ = &desc;
        const hal::ColorAttachment& color = desc.colors[0];
        const hal::DepthStencilAttachment& depth = desc.depth_stencil;
        pass_ = {.color = static_cast<View*>(color.view),
                 .depth_stencil = static_cast<View*>(depth.view),
                 .width = ~0u,
                 .height = ~0u};
        for (View* view : {pass_.color, pass_.depth_stencil}) {
            if (view) {
                pass_.width = std::min(pass_.width, whole(*view).width);
                pass_.height = std::min(pass_.height, whole(*view).height);
                ++view->source().version;
            }
        }
        if (color.view && color.load == LoadOp::DontCare && desc.area == whole(*pass_.color))
            pass_.color_load = LoadOp::DontCare;
        (*this)(hal::Clear{{color.load == LoadOp::Clear, depth.depth_load == LoadOp::Clear,
                            depth.stencil_load == LoadOp::Clear},
                           {color.clear, depth.clear_depth, depth.clear_stencil},
                           desc.area});
    }

    void operator()(hal::Clear clear) {
        hal::AttachmentMask& mask = clear.attachments;
        mask = {static_cast<uint8_t>(mask.colors & 1 && pass_.color), mask.depth && depth_format().depth.bits,
                mask.stencil && depth_format().stencil.bits};
        if (!is_started_)
            clear_by_load(clear);
        if (mask.colors || mask.depth || mask.stencil)
            clear_by_draw(clear);
    }

    void operator()(const command::Draw& draw) {
        State state = draw.state;
        state.constants = std::span(recording_.bytes).subspan(draw.constants_offset, draw.constants_size);
        if (prepare(state))
            draw_geometry(device_, state, draw.request);
    }

    void operator()(const command::Split&) {
        if (is_started_)
            finish({});
    }

    void operator()(const command::EndPass& end) {
        if (pass_.color_load == LoadOp::Clear || pass_.depth_stencil_load == LoadOp::Clear)
            start();
        if (is_started_)
            finish(end.discarded);
    }

    void operator()(const command::FillBuffer& write) {
        fill(device_.jobs, write.to,
             std::span(recording_.bytes).subspan(write.pattern_offset, write.pattern_size));
    }

    template <typename Transfer>
    void operator()(const Transfer& command) {
        transfer(device_.jobs, command);
    }

private:
    const FormatInfo& depth_format() const {
        return describe(pass_.depth_stencil ? pass_.depth_stencil->desc().format : Format::Undefined);
    }

    void start() {
        if (!std::exchange(is_started_, true))
            device_.renderer().begin_pass(pass_);
    }

    void finish(hal::AttachmentMask discarded) {
        const bool keeps_stencil = !discarded.stencil && depth_format().stencil.bits;
        device_.renderer().end_pass(pass_.color && !(discarded.colors & 1),
                                    pass_.depth_stencil && (!discarded.depth || keeps_stencil));
        is_started_ = false;
        pass_.color_load = pass_.depth_stencil_load = LoadOp::Load;
    }

    // Takes out of the clear what the start of the pass can do.
    void clear_by_load(hal::Clear& clear) {
        hal::AttachmentMask& mask = clear.attachments;
        if (mask.colors && clear.color_write_mask == kAllChannels && clear.rect == whole(*pass_.color)) {
            pass_.color_load = LoadOp::Clear;
            pass_.clear.color = clear.value.color;
            mask.colors = 0;
        }
        if ((!mask.depth && !mask.stencil) || clear.rect != whole(*pass_.depth_stencil) ||
            (mask.stencil && clear.stencil_write_mask != kAllStencilBits))
            return;
        // The two aspects are loaded together or not at all.
        bool& has_stencil_data = pass_.depth_stencil->source().has_stencil_data;
        if (pass_.depth_stencil_load != LoadOp::Clear && (!mask.depth || (!mask.stencil && has_stencil_data)))
            return;
        pass_.depth_stencil_load = LoadOp::Clear;
        has_stencil_data |= mask.stencil;
        if (std::exchange(mask.depth, false))
            pass_.clear.depth = clear.value.depth;
        if (std::exchange(mask.stencil, false))
            pass_.clear.stencil = clear.value.stencil;
    }

    void clear_by_draw(const hal::Clear& clear) {
        const hal::AttachmentMask& mask = clear.attachments;
        const hal::Rect rect = intersect(clear.rect, desc_->area);
        const hal::StencilFace stencil = {.pass = hal::StencilOp::Replace,
                                          .reference = clear.value.stencil,
                                          .write_mask = clear.stencil_write_mask};
        State state = {
            .program = &device_.clear_program(),
            .constants = {reinterpret_cast<const uint8_t*>(&clear.value.color), sizeof(Color)},
            .viewport = {float(rect.x), float(rect.y), float(rect.width), float(rect.height),
                         clear.value.depth, clear.value.depth},
            .scissor = rect,
            .depth_stencil =
                {mask.depth, mask.depth, hal::CompareOp::Always, mask.stencil, {stencil, stencil}},
            .blend = {.write_mask = mask.colors ? clear.color_write_mask : uint8_t{0}},
        };
        if (!prepare(state))
            return;
        Geometry geometry = {.topology = hal::Topology::TriangleStrip,
                             .count = std::size(kRectangle),
                             .highest_index = std::size(kRectangle) - 1};
        geometry.attributes[0] = {Format::R32G32_SFLOAT,
                                  device_.jobs.allocate(sizeof(kRectangle), sizeof(float)),
                                  sizeof(kRectangle[0])};
        std::memcpy(geometry.attributes[0].data.data(), kRectangle, sizeof(kRectangle));
        device_.renderer().draw(state, geometry);
    }

    void flip(State& state) const {
        const uint32_t height = state.flipped_height =
            whole(pass_.color ? *pass_.color : *pass_.depth_stencil).height;
        state.viewport.y = static_cast<float>(height) - state.viewport.y;
        state.viewport.height = -state.viewport.height;
        state.scissor = gpu_base::in_memory(state.scissor, height);
        state.raster.front_is_positive = !state.raster.front_is_positive;
        state.raster.point_coord_flipped = !state.raster.point_coord_flipped;
    }

    // Brings the state to what the renderer expects, and starts the pass. False if nothing can be drawn.
    bool prepare(State& state) {
        state.scissor = intersect(intersect(state.scissor, desc_->area), gpu_base::pixels_of(state.viewport));
        if (!state.scissor.width || !state.scissor.height || state.raster.discard ||
            (!pass_.color && !pass_.depth_stencil))
            return false;
        if (desc_->flip_y)
            flip(state);
        if (!pass_.color)
            state.blend.write_mask = 0;
        hal::DepthStencilState& tests = state.depth_stencil;
        tests.depth_test &= depth_format().depth.bits != 0;
        tests.depth_write &= tests.depth_test;
        tests.stencil_test &= depth_format().stencil.bits != 0;
        if (tests.stencil_test)
            pass_.depth_stencil->source().has_stencil_data = true;
        start();
        return true;
    }

    Device& device_;
    const Recording& recording_;
    const hal::PassDesc* desc_ = nullptr;
    Pass pass_;
    bool is_started_ = false;
};

} // namespace

void replay(Device& device, const Recording& recording) {
    Player player(device, recording);
    for (const Command& command : recording.commands)
        std::visit(player, command);
}

} // namespace tepui::gles2_tier
