#include "drivers/vc4/renderer.h"

#include "format/convert.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <vc4_drm.h>

namespace tepui::vc4 {

namespace {

using gpu_base::Access;

constexpr drm_vc4_submit_rcl_surface kNoSurface = {.hindex = ~0u};
// All of a job's buffers must fit in contiguous memory at once.
constexpr uint64_t kMostListedBytes = 128 << 20;

template <typename Element>
uint64_t pointer_to(const std::vector<Element>& elements) {
    return reinterpret_cast<uintptr_t>(elements.data());
}

} // namespace

// The kernel takes the length of a surface's rows from the size of the frame.
Renderer::Attachment Renderer::attach(gles2_tier::View* view, hal::LoadOp load) {
    if (!view)
        return {};
    const Subimage original = static_cast<View*>(view)->subimage();
    const Surface& surface = original.surface();
    Attachment attachment = {original, original, load == hal::LoadOp::Load};
    if (surface.pitch() !=
        Surface(surface.tiling(), pass_.width, pass_.height, surface.texel_size()).pitch()) {
        attachment.rendered = allocate_like(device_, original, {pass_.width, pass_.height}, 1, 1);
        if (attachment.loads)
            copy_level(device_, attachment.rendered, original, {pass_.width, pass_.height});
    }
    return attachment;
}

void Renderer::begin_pass(const gles2_tier::Pass& pass) {
    pass_ = pass;
    color_ = attach(pass.color, pass.color_load);
    depth_stencil_ = attach(pass.depth_stencil, pass.depth_stencil_load);
    uses_depth_stencil_ = pass.depth_stencil_load == hal::LoadOp::Clear;
    start_list();
    if (uses_depth_stencil_ || pass.color_load != hal::LoadOp::Load) {
        lowest_ = {0, 0};
        end_ = {pass.width, pass.height};
    }
}

void Renderer::start_list() {
    list_.start(pass_.width, pass_.height, pass_.color ? pass_.color->desc().format : Format::Undefined);
    lowest_ = {pass_.width, pass_.height};
    end_ = {0, 0};
}

void Renderer::draw(const gles2_tier::State& state, const gles2_tier::Geometry& geometry) {
    if (list_.is_full() || (list_.record_count && device_.jobs.listed_bytes() > kMostListedBytes)) {
        submit(pass_.color, pass_.depth_stencil);
        color_.loads = depth_stencil_.loads = true;
        start_list();
    }
    const hal::Rect& area = state.scissor;
    lowest_ = {std::min<uint32_t>(lowest_[0], area.x), std::min<uint32_t>(lowest_[1], area.y)};
    end_ = {std::max(end_[0], area.x + area.width), std::max(end_[1], area.y + area.height)};
    uses_depth_stencil_ |= state.depth_stencil.depth_test || state.depth_stencil.stencil_test;
    list_.draw(state, geometry);
}

void Renderer::end_pass(bool stores_color, bool stores_depth_stencil) {
    submit(stores_color, stores_depth_stencil);
    for (Attachment* attachment : {&color_, &depth_stencil_}) {
        if (attachment->rendered.image != attachment->original.image)
            copy_level(device_, attachment->original, attachment->rendered, {pass_.width, pass_.height});
        *attachment = {};
    }
}

void Renderer::set_surfaces(drm_vc4_submit_cl& submit, bool stores_color, bool stores_depth_stencil) {
    const auto surface = [this](const Subimage& part, Access access, uint64_t bits) {
        return drm_vc4_submit_rcl_surface{device_.jobs.use(*part.image->storage.buffer, access),
                                          part.offset(), static_cast<uint16_t>(bits)};
    };
    submit.color_read = submit.color_write = submit.zs_read = submit.zs_write = kNoSurface;
    submit.msaa_color_write = submit.msaa_zs_write = kNoSurface;
    if (stores_color) {
        const Subimage& part = color_.rendered;
        const Tiling tiling = part.surface().tiling();
        const bool is_565 = part.surface().texel_size() == sizeof(uint16_t);
        const TileTransfer load = {TileBuffer::Color, tiling,
                                   is_565 ? LoadFormat::Rgb565 : LoadFormat::Rgba8888};
        const ColorStore store = {is_565 ? StoreFormat::Rgb565 : StoreFormat::Rgba8888, tiling};
        if (color_.loads)
            submit.color_read = surface(part, Access::Read, to_word(load));
        submit.color_write = surface(part, Access::Write, to_word(store));
        submit.clear_color[0] = submit.clear_color[1] =
            pack_tile_color(pass_.color->desc().format, pass_.clear.color.floats());
    }
    if (uses_depth_stencil_) {
        const Subimage& part = depth_stencil_.rendered;
        const uint64_t bits = to_word(TileTransfer{TileBuffer::DepthStencil, part.surface().tiling()});
        if (depth_stencil_.loads)
            submit.zs_read = surface(part, Access::Read, bits);
        if (stores_depth_stencil)
            submit.zs_write = surface(part, Access::Write, bits);
        pack_depth(Format::X8_D24_UNORM_PACK32, pass_.clear.depth, &submit.clear_z);
        submit.clear_s = pass_.clear.stencil;
    }
}

void Renderer::submit(bool stores_color, bool stores_depth_stencil) {
    if (!end_[0] || (!stores_color && !(stores_depth_stencil && uses_depth_stencil_))) {
        device_.jobs.abandon();
        return;
    }
    list_.finish();
    drm_vc4_submit_cl submit = {
        .bin_cl = pointer_to(list_.packets),
        .shader_rec = pointer_to(list_.records),
        .uniforms = pointer_to(list_.uniforms),
        .bin_cl_size = static_cast<uint32_t>(list_.packets.size()),
        .shader_rec_size = static_cast<uint32_t>(list_.records.size()),
        .shader_rec_count = list_.record_count,
        .uniforms_size = static_cast<uint32_t>(std::span(list_.uniforms).size_bytes()),
        .width = static_cast<uint16_t>(pass_.width),
        .height = static_cast<uint16_t>(pass_.height),
        .min_x_tile = static_cast<uint8_t>(lowest_[0] / kTileSize),
        .min_y_tile = static_cast<uint8_t>(lowest_[1] / kTileSize),
        .max_x_tile = static_cast<uint8_t>((end_[0] - 1) / kTileSize),
        .max_y_tile = static_cast<uint8_t>((end_[1] - 1) / kTileSize),
        .flags = VC4_SUBMIT_CL_USE_CLEAR_COLOR,
    };
    set_surfaces(submit, stores_color, stores_depth_stencil);
    std::vector<uint32_t> handles;
    for (const gpu_base::Jobs::Use& use : device_.jobs.listed())
        handles.push_back(use.buffer->handle());
    submit.bo_handles = pointer_to(handles);
    submit.bo_handle_count = handles.size();
    if (debug(Debug::Commands))
        log_message("Submit of %ux%u pixels, tiles (%u, %u) to (%u, %u), with %zu buffers", submit.width,
                    submit.height, submit.min_x_tile, submit.min_y_tile, submit.max_x_tile, submit.max_y_tile,
                    handles.size());
    device_.jobs.submit([&](uint32_t sync_object) {
        submit.out_sync = sync_object;
        return device_.node->ioctl(DRM_IOCTL_VC4_SUBMIT_CL, &submit);
    });
}

} // namespace tepui::vc4
