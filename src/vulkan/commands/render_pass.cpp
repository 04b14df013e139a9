// The commands that begin and end drawing. Render passes and dynamic rendering both come down to Renderings.

#include "vulkan/commands/replay.h"
#include "vulkan/pass/framebuffer.h"
#include "vulkan/resource/image_view.h"

namespace tepui::vk {
namespace {

using Target = Rendering::Target;

// Describes the subpasses of one instance of a render pass, in order.
class PassInstance {
public:
    explicit PassInstance(const VkRenderPassBeginInfo& info)
        : info_(info), pass_(*RenderPass::from(info.renderPass)),
          framebuffer_(*Framebuffer::from(info.framebuffer)), views_(framebuffer_.attachments),
          used_views_(pass_.attachments.size()) {
        const auto* given = find_in_chain<VkRenderPassAttachmentBeginInfo>(info.pNext);
        if (given && given->attachmentCount)
            views_ = {given->pAttachments, given->attachmentCount};
    }

    std::vector<PassStep> steps() {
        std::vector<PassStep> result;
        for (const Subpass& subpass : pass_.subpasses) {
            add_resolve_clear(subpass, result);
            result.push_back({.barrier = subpass.barrier, .rendering = describe(subpass)});
            for (uint32_t attachment = 0; attachment < used_views_.size(); ++attachment)
                used_views_[attachment] |= subpass.uses(attachment) ? std::max(subpass.view_mask, 1u) : 0;
        }
        result.push_back({.barrier = pass_.final_barrier});
        return result;
    }

private:
    hal::View* view(uint32_t attachment) const {
        return attachment == VK_ATTACHMENT_UNUSED ? nullptr : view_of(views_[attachment]);
    }

    Target target(const Subpass& subpass, uint32_t attachment, hal::Aspect aspect) const {
        if (attachment == VK_ATTACHMENT_UNUSED)
            return {};
        const RenderPass::Attachment& described = pass_.attachments[attachment];
        const AttachmentOps& ops = aspect == hal::Aspect::Stencil ? described.stencil_ops : described.ops;
        const auto uses_it = [&](const Subpass& later) { return later.uses(attachment); };
        const bool is_last_use = std::none_of(&subpass + 1, std::to_address(pass_.subpasses.end()), uses_it);
        const bool is_cleared = ops.load == hal::LoadOp::Clear && attachment < info_.clearValueCount;
        return {.view = view(attachment),
                .load = ops.load,
                .loaded_views = ~used_views_[attachment],
                .discard = ops.discard && is_last_use,
                .clear = is_cleared ? info_.pClearValues[attachment] : VkClearValue{}};
    }

    Rendering with_depth_stencil(const Subpass& subpass, uint32_t attachment) const {
        return {.depth = target(subpass, attachment, hal::Aspect::Depth),
                .stencil = target(subpass, attachment, hal::Aspect::Stencil),
                .area = to_rect(info_.renderArea),
                .layers = framebuffer_.layers,
                .view_mask = subpass.view_mask};
    }

    // A resolve may leave one aspect of its target to the load operation.
    void add_resolve_clear(const Subpass& subpass, std::vector<PassStep>& steps) const {
        Rendering clearing = with_depth_stencil(subpass, subpass.depth_stencil_resolve);
        clearing.depth.discard = clearing.stencil.discard = false;
        if (clearing.depth.load == hal::LoadOp::Clear || clearing.stencil.load == hal::LoadOp::Clear)
            steps.push_back({.barrier = subpass.barrier, .rendering = clearing, .is_empty = true});
    }

    Rendering describe(const Subpass& subpass) const {
        Rendering rendering = with_depth_stencil(subpass, subpass.depth_stencil);
        for (size_t index = 0; index < subpass.colors.size(); ++index) {
            Target& color = rendering.colors[index] =
                target(subpass, subpass.colors[index], hal::Aspect::Color);
            if (color.view && !subpass.resolves.empty())
                color.resolve = view(subpass.resolves[index]);
        }
        if (hal::View* resolve = view(subpass.depth_stencil_resolve)) {
            const FormatInfo& format = tepui::describe(resolve->desc().format);
            if (format.depth.bits && subpass.resolved_aspects.has(hal::Aspect::Depth))
                rendering.depth.resolve = resolve;
            if (format.stencil.bits && subpass.resolved_aspects.has(hal::Aspect::Stencil))
                rendering.stencil.resolve = resolve;
        }
        rendering.transient_samples = subpass.transient_samples;
        rendering.reads_own_attachment = std::ranges::any_of(subpass.inputs, [&](uint32_t input) {
            return input != VK_ATTACHMENT_UNUSED && subpass.draws_to(input);
        });
        return rendering;
    }

    const VkRenderPassBeginInfo& info_;
    const RenderPass& pass_;
    const Framebuffer& framebuffer_;
    std::span<const VkImageView> views_;
    std::vector<uint32_t> used_views_; // by attachment: those that earlier subpasses have used
};

void record_end(VkCommandBuffer handle) {
    record(handle, [](Replay& replay) { replay.end_rendering(); });
}

// Records steps up to the start of the next subpass, or to the end of the render pass.
void record_steps(VkCommandBuffer handle) {
    const PassStep*& next = CommandBuffer::from(handle)->next_step;
    for (bool goes_on = true; goes_on; ++next) {
        record(handle, [step = next](Replay& replay) {
            replay.barrier(step->barrier);
            if (step->rendering)
                replay.begin_rendering(*step->rendering);
        });
        goes_on = next->is_empty;
        if (goes_on)
            record_end(handle);
    }
}

// Suspending stores everything, and resuming loads it.
Target dynamic_target(const VkRenderingAttachmentInfo* info, VkRenderingFlags flags) {
    if (!info || !info->imageView)
        return {};
    const AttachmentOps ops = AttachmentOps::of(info->loadOp, info->storeOp);
    const bool ends = !(flags & VK_RENDERING_SUSPENDING_BIT);
    return {.view = view_of(info->imageView),
            .load = flags & VK_RENDERING_RESUMING_BIT ? hal::LoadOp::Load : ops.load,
            .discard = ends && ops.discard,
            .resolve =
                ends && info->resolveMode != VK_RESOLVE_MODE_NONE ? view_of(info->resolveImageView) : nullptr,
            .clear = info->clearValue};
}

} // namespace

void CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo* info, VkSubpassContents) {
    const std::vector<PassStep> steps = PassInstance(*info).steps();
    CommandBuffer::from(handle)->next_step = keep(handle, steps.data(), steps.size()).data();
    record_steps(handle);
}

void CmdEndRenderPass(VkCommandBuffer handle) {
    // There are no steps if the beginning ran out of memory.
    if (!CommandBuffer::from(handle)->is_failed()) {
        record_end(handle);
        record_steps(handle);
    }
}

void CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents) {
    CmdEndRenderPass(handle);
}

void CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo* info,
                         const VkSubpassBeginInfo* begin) {
    CmdBeginRenderPass(handle, info, begin->contents);
}

void CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo* begin, const VkSubpassEndInfo*) {
    CmdNextSubpass(handle, begin->contents);
}

void CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo*) {
    CmdEndRenderPass(handle);
}

void CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo* info) {
    Rendering rendering = {.depth = dynamic_target(info->pDepthAttachment, info->flags),
                           .stencil = dynamic_target(info->pStencilAttachment, info->flags),
                           .area = to_rect(info->renderArea),
                           .layers = info->layerCount,
                           .view_mask = info->viewMask,
                           .transient_samples = transient_samples_in(info->pNext)};
    for (uint32_t index = 0; index < info->colorAttachmentCount; ++index)
        rendering.colors[index] = dynamic_target(&info->pColorAttachments[index], info->flags);
    record(handle, [rendering, resumes = info->flags & VK_RENDERING_RESUMING_BIT](Replay& replay) {
        if (resumes)
            replay.barrier(kBetweenFragments);
        replay.begin_rendering(rendering);
    });
}

void CmdEndRendering(VkCommandBuffer handle) {
    record_end(handle);
}

void CmdClearAttachments(VkCommandBuffer handle, uint32_t attachment_count,
                         const VkClearAttachment* attachments, uint32_t rect_count,
                         const VkClearRect* rects) {
    for (const VkClearAttachment& attachment : std::span(attachments, attachment_count)) {
        hal::Clear clear = {.value = to_clear_value(attachment.clearValue)};
        if (attachment.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT &&
            attachment.colorAttachment < hal::kMaxColorAttachments)
            clear.attachments.colors = 1 << attachment.colorAttachment;
        clear.attachments.depth = attachment.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT;
        clear.attachments.stencil = attachment.aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT;
        for (const VkClearRect& rect : std::span(rects, rect_count)) {
            clear.rect = to_rect(rect.rect);
            clear.first_layer = rect.baseArrayLayer;
            clear.layer_count = rect.layerCount;
            record(handle, [clear](Replay& replay) { replay.clear(clear); });
        }
    }
}

} // namespace tepui::vk
