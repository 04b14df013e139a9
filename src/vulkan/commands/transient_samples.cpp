// Multisampled rendering to single-sampled attachments: each is stood in for by an image with more samples,
// which is filled from it and then resolved to it.

#include "util/bits.h"
#include "vulkan/commands/replay.h"

namespace tepui::vk {
namespace {

bool needs_stand_in(const Rendering::Target& target) {
    return target.view && target.view->image()->desc().samples == 1;
}

} // namespace

// Later renderings of the command buffer take the same image again if it suits them.
hal::View* Replay::stand_in(size_t attachment, Format format, const Rendering& rendering) {
    const hal::Rect& area = rendering.area;
    const hal::ImageDesc desc = {.format = format,
                                 .extent = {area.x + area.width, area.y + area.height},
                                 .layers = rendering.view_mask
                                               ? static_cast<uint32_t>(std::bit_width(rendering.view_mask))
                                               : rendering.layers,
                                 .samples = rendering.transient_samples,
                                 .usage = {hal::ImageUsage::Attachment, hal::ImageUsage::Sampled}};
    hal::View*& view = stand_ins_[attachment];
    const hal::ImageDesc* own = view ? &view->image()->desc() : nullptr;
    if (own && own->format == desc.format && own->extent == desc.extent && own->layers == desc.layers &&
        own->samples == desc.samples)
        return view;
    const Ref<hal::Image> image = require_memory(device.driver.allocate_image(desc));
    const Ref<hal::View> made = device.driver.create_view(
        image.get(), {.arrayed = true, .format = format, .layer_count = desc.layers});
    alive_.push_back(made);
    return view = made.get();
}

void Replay::redirect(Rendering::Target& target, hal::View* stand_in, hal::Aspect aspect,
                      const Rendering& rendering) {
    for (unsigned view_index : SetBits(std::max(rendering.view_mask, 1u))) {
        const uint32_t layers = rendering.view_mask ? 1 : rendering.layers;
        if (target.load_for(view_index) == hal::LoadOp::Load)
            blit({.to = box_of(*stand_in, rendering.area, view_index, layers),
                  .from = box_of(*target.view, rendering.area, view_index, layers),
                  .aspects = aspect});
    }
    target.resolve = target.discard ? nullptr : target.view;
    target.view = stand_in;
    target.discard = true;
}

Rendering Replay::with_transient_samples(Rendering rendering) {
    encoder.barrier(kBetweenFragments);
    for (size_t index = 0; index < rendering.colors.size(); ++index) {
        if (Rendering::Target& color = rendering.colors[index]; needs_stand_in(color))
            redirect(color, stand_in(index, color.view->desc().format, rendering), hal::Aspect::Color,
                     rendering);
    }
    for (const auto& [target, aspect] :
         {std::pair{&rendering.depth, hal::Aspect::Depth}, {&rendering.stencil, hal::Aspect::Stencil}}) {
        if (!needs_stand_in(*target))
            continue;
        const Format format = target->view->desc().format;
        if ((aspect == hal::Aspect::Depth ? describe(format).depth : describe(format).stencil).bits)
            redirect(*target, stand_in(rendering.colors.size(), format, rendering), aspect, rendering);
        else
            *target = {};
    }
    encoder.barrier(kBetweenFragments);
    return rendering;
}

} // namespace tepui::vk
