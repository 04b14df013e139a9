#include "drivers/cpu/command/attachments.h"

#include "drivers/cpu/command/graphics_state.h"
#include "drivers/cpu/fragment/blend.h"
#include "drivers/cpu/fragment/depth_stencil.h"
#include "format/convert.h"
#include "util/bits.h"

namespace tepui::cpu {

using hal::LoadOp;

namespace {

Surface oriented_surface(const hal::View* view, bool flip_y) {
    if (!view)
        return {};
    Surface surface = surface_of(*view);
    if (flip_y) {
        surface.data += (surface.height - 1) * surface.row_pitch;
        surface.row_pitch = -surface.row_pitch;
    }
    return surface;
}

TexelFill color_fill(Format format, const Color& color, uint8_t write_mask) {
    TexelFill fill{.mask = written_bits(format, write_mask)};
    pack_color(format, color, fill.value.data());
    return fill;
}

// Bits that belong to no aspect count as filled, so that filling every aspect needs no load.
TexelFill depth_stencil_fill(Format format, float depth, bool writes_depth, uint8_t stencil,
                             uint8_t stencil_mask) {
    const FormatInfo& info = describe(format);
    TexelFill fill{.mask = kAllTexelBits};
    const auto set = [&](const Channel& field, uint32_t value, uint32_t mask) {
        fill.value[field.offset / 32] |= (value & low_bits(field.bits)) << field.offset % 32;
        fill.mask[field.offset / 32] &= ~((~mask & low_bits(field.bits)) << field.offset % 32);
    };
    set(info.depth, encode_depth(info.depth, depth), writes_depth ? ~0u : 0);
    set(info.stencil, stencil, stencil_mask);
    return fill;
}

void add_clear(PassAttachment& attachment, const TexelFill& fill) {
    for (unsigned word = 0; word < kMaxTexelWords; ++word) {
        uint32_t& value = attachment.clear.value[word];
        value = (value & ~fill.mask[word]) | (fill.value[word] & fill.mask[word]);
        attachment.clear.mask[word] |= fill.mask[word];
    }
    attachment.clears = true;
    attachment.loads = attachment.loads && attachment.clear.mask != kAllTexelBits;
}

void describe_depth_stencil(const hal::DepthStencilAttachment& desc, PassAttachment& attachment) {
    const FormatInfo& info = describe(attachment.surface.format);
    const LoadOp depth = info.depth.bits ? desc.depth_load : LoadOp::DontCare;
    const LoadOp stencil = info.stencil.bits ? desc.stencil_load : LoadOp::DontCare;
    if (depth == LoadOp::Clear || stencil == LoadOp::Clear) {
        add_clear(attachment,
                  depth_stencil_fill(attachment.surface.format, desc.clear_depth, depth != LoadOp::Load,
                                     desc.clear_stencil, stencil == LoadOp::Load ? 0 : 0xff));
    }
}

} // namespace

// DontCare loads, so that pictures never depend on what a thread's tile held before.
void describe_pass(const hal::PassDesc& desc, PassCommand& pass) {
    for (unsigned index = 0; index < hal::kMaxColorAttachments; ++index) {
        const hal::ColorAttachment& color = desc.colors[index];
        PassAttachment& attachment = pass.attachments[index];
        if (!color.view)
            continue;
        attachment.surface = oriented_surface(color.view, desc.flip_y);
        attachment.resolve = oriented_surface(color.resolve, desc.flip_y);
        if (color.load == LoadOp::Clear)
            add_clear(attachment, color_fill(attachment.surface.format, color.clear, 0xf));
    }
    if (desc.depth_stencil.view) {
        pass.attachments[kDepthAttachment].surface = oriented_surface(desc.depth_stencil.view, desc.flip_y);
        describe_depth_stencil(desc.depth_stencil, pass.attachments[kDepthAttachment]);
    }
    for (unsigned index = 0; index < kAttachments; ++index)
        pass.layout.formats[index] = pass.attachments[index].surface.format;
    pass.layout.samples = desc.samples;
    pass.area = to_box(desc.area);
    pass.layers = desc.layers;
}

TileClear describe_clear(const hal::Clear& clear, const PassCommand& pass) {
    TileClear result{.box = to_box(clear.rect) & pass.area,
                     .first_layer = clear.first_layer,
                     .layer_count = clear.layer_count};
    const auto& formats = pass.layout.formats;
    for (unsigned index : SetBits(clear.color_write_mask ? clear.attachments.colors : 0)) {
        if (formats[index] != Format::Undefined) {
            result.fills[index] = color_fill(formats[index], clear.value.color, clear.color_write_mask);
            result.attachments |= 1 << index;
        }
    }
    if (formats[kDepthAttachment] != Format::Undefined &&
        (clear.attachments.depth || clear.attachments.stencil)) {
        result.fills[kDepthAttachment] =
            depth_stencil_fill(formats[kDepthAttachment], clear.value.depth, clear.attachments.depth,
                               clear.value.stencil, clear.attachments.stencil ? clear.stencil_write_mask : 0);
        result.attachments |= 1 << kDepthAttachment;
    }
    return result;
}

void clear_on_load(const TileClear& clear, PassCommand& pass) {
    for (unsigned index : SetBits(clear.attachments))
        add_clear(pass.attachments[index], clear.fills[index]);
}

void discard_on_store(const hal::AttachmentMask& discarded, PassCommand& pass) {
    for (unsigned index : SetBits(discarded.colors))
        pass.attachments[index].stores = false;
    const FormatInfo& info = describe(pass.layout.formats[kDepthAttachment]);
    pass.attachments[kDepthAttachment].stores =
        (info.depth.bits && !discarded.depth) || (info.stencil.bits && !discarded.stencil);
}

} // namespace tepui::cpu
