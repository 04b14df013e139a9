// Turns a Rendering into the driver's passes, one for each view.

#include "util/bits.h"
#include "vulkan/commands/replay.h"

namespace tepui::vk {

meta::BlitBox box_of(const hal::View& view, const hal::Rect& area, uint32_t first, uint32_t layers) {
    const hal::ViewDesc& desc = view.desc();
    const auto first_layer = static_cast<int32_t>(desc.first_layer + first);
    return {view.image(),
            desc.format,
            desc.first_level,
            {area.x, area.y, first_layer},
            {area.x + static_cast<int32_t>(area.width), area.y + static_cast<int32_t>(area.height),
             first_layer + static_cast<int32_t>(layers)}};
}

hal::View* Replay::layer_of(hal::View* view) {
    if (!view || view_index_ == 0)
        return view;
    hal::ViewDesc desc = view->desc();
    desc.first_layer += std::min(view_index_, desc.layer_count - 1);
    desc.layer_count = 1;
    const Ref<hal::View> layer = device.driver.create_view(view->image(), desc);
    alive_.push_back(layer);
    return layer.get();
}

uint32_t Replay::view_ordinal() const {
    return rendering_ ? std::popcount(rendering_->view_mask & low_bits(view_index_)) : 0;
}

void Replay::begin_view() {
    const Rendering& rendering = *rendering_;
    pass_ = {.area = rendering.area, .layers = rendering.view_mask ? 1 : rendering.layers};
    has_attachments_ = false;
    const auto attach = [&](hal::View* view) {
        if (view) {
            has_attachments_ = true;
            pass_.samples = view->image()->desc().samples;
        }
        return layer_of(view);
    };
    for (size_t index = 0; index < pass_.colors.size(); ++index) {
        const Rendering::Target& color = rendering.colors[index];
        pass_.colors[index] = {attach(color.view), color.load_for(view_index_),
                               std::bit_cast<Color>(color.clear.color), layer_of(color.resolve)};
    }
    pass_.depth_stencil = {attach(rendering.depth.view ? rendering.depth.view : rendering.stencil.view),
                           rendering.depth.load_for(view_index_), rendering.stencil.load_for(view_index_),
                           rendering.depth.clear.depthStencil.depth,
                           static_cast<uint8_t>(rendering.stencil.clear.depthStencil.stencil)};
    encoder.begin_pass(pass_);
    // So that an input attachment shows the clear.
    if (rendering.reads_own_attachment)
        encoder.barrier(kBetweenFragments);
    change(hal::BindPoint::Graphics, Stale::Constants).runtime_constants.view_index = view_index_;
    forget_graphics();
}

// Without attachments, each pipeline has its own number of samples.
void Replay::match_samples() {
    if (!rendering_ || has_attachments_ || pass_.samples == bound_.graphics.samples)
        return;
    encoder.end_pass();
    encoder.barrier({});
    pass_.samples = bound_.graphics.samples;
    encoder.begin_pass(pass_);
}

void Replay::resolve_aspect(const Rendering::Target& target, hal::Aspect aspect) {
    if (!target.view || !target.resolve)
        return;
    encoder.barrier(kBetweenFragments);
    blit({.to = box_of(*layer_of(target.resolve), pass_.area, 0, pass_.layers),
          .from = box_of(*pass_.depth_stencil.view, pass_.area, 0, pass_.layers),
          .aspects = aspect});
}

void Replay::end_view() {
    const Rendering& rendering = *rendering_;
    hal::AttachmentMask discarded = {.depth = rendering.depth.discard && !rendering.depth.resolve,
                                     .stencil = rendering.stencil.discard && !rendering.stencil.resolve};
    for (size_t index = 0; index < rendering.colors.size(); ++index)
        discarded.colors |= rendering.colors[index].discard << index;
    encoder.end_pass(discarded);
    resolve_aspect(rendering.depth, hal::Aspect::Depth);
    resolve_aspect(rendering.stencil, hal::Aspect::Stencil);
}

void Replay::begin_rendering(const Rendering& rendering) {
    rendering_ = &rendering;
    if (rendering.transient_samples > 1)
        rendering_ = &redirected_.emplace(with_transient_samples(rendering));
    view_index_ = rendering.view_mask ? std::countr_zero(rendering.view_mask) : 0;
    if (std::popcount(rendering.view_mask) > 1) {
        first_of_rendering_ = next_;
        state_at_first_ = std::make_unique<BoundState>(bound_);
    }
    begin_view();
}

void Replay::end_rendering() {
    end_view();
    const uint32_t views_left = rendering_->view_mask & ~low_bits(view_index_ + 1);
    if (!views_left) {
        rendering_ = nullptr;
        view_index_ = 0;
        return;
    }
    view_index_ = std::countr_zero(views_left);
    next_ = first_of_rendering_;
    bound_ = *state_at_first_;
    begin_view();
}

// Clearing an attachment that is not there does nothing.
void Replay::clear(hal::Clear clear) {
    for (unsigned index : SetBits(clear.attachments.colors)) {
        if (!rendering_->colors[index].view)
            clear.attachments.colors ^= 1 << index;
    }
    clear.attachments.depth &= rendering_->depth.view != nullptr;
    clear.attachments.stencil &= rendering_->stencil.view != nullptr;
    encoder.clear(clear);
}

} // namespace tepui::vk
