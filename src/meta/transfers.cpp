#include "meta/transfers.h"

#include "format/convert.h"
#include "meta/transfer_shaders.h"
#include "util/bits.h"
#include "util/hash.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace tepui::meta {
namespace {

using hal::Aspect;
using hal::BindPoint;

constexpr uint64_t kBytesPerDispatch = 8 << 20;
constexpr Aspect kAspects[] = {Aspect::Color, Aspect::Depth, Aspect::Stencil};

Format block_format(Format format) {
    constexpr Format kByLog2Size[] = {Format::R8_UINT, Format::R16_UINT, Format::R32_UINT,
                                      Format::R32G32_UINT, Format::R32G32B32A32_UINT};
    return describe(format).is_depth_stencil() ? format
                                               : kByLog2Size[std::countr_zero(describe(format).block_bytes)];
}

ir::Dim flat_dim(const hal::Image& image) {
    return image.desc().dim == ir::Dim::D1 ? ir::Dim::D1 : ir::Dim::D2;
}

TransferKey key_of(TransferKind kind, const hal::ImageRegion& region, Aspect aspect) {
    const FormatInfo& info = describe(region.image->desc().format);
    const uint8_t bytes = aspect == Aspect::Color     ? info.block_bytes
                          : aspect == Aspect::Stencil ? 1
                                                      : std::bit_ceil(info.depth.bits / 8u);
    return {kind, aspect, flat_dim(*region.image), bytes, info.depth.bits};
}

hal::View* view_of(hal::Device& device, KeepAlive& keep, const hal::ImageRegion& region, Aspect aspect,
                   uint32_t layer, uint32_t count = 1) {
    const Ref<hal::View> view =
        device.create_view(region.image, {.dim = flat_dim(*region.image),
                                          .arrayed = count > 1,
                                          .format = block_format(region.image->desc().format),
                                          .aspect = aspect,
                                          .first_level = region.level,
                                          .first_layer = region.offset.z + layer,
                                          .layer_count = count});
    keep.emplace_back(view);
    return view.get();
}

hal::PassDesc pass_on(hal::View* view, const hal::Rect& area) {
    hal::PassDesc pass{
        .area = area, .layers = view->desc().layer_count, .samples = view->image()->desc().samples};
    (describe(view->desc().format).is_depth_stencil() ? pass.depth_stencil.view : pass.colors[0].view) = view;
    return pass;
}

// Returns where the bytes start in what is bound.
uint32_t bind_bytes(hal::Encoder& encoder, BindPoint point, uint32_t slot, const hal::Device& device,
                    const hal::BufferRange& bytes) {
    const uint64_t skipped = bytes.offset % std::max(device.capabilities().buffer_alignment, kWordBytes);
    const hal::Descriptor buffer{
        {bytes.memory, bytes.offset - skipped, align_up(skipped + bytes.size, kWordBytes)}};
    encoder.set_slots(point, ir::ResourceKind::StorageBuffer, slot, {&buffer, 1});
    return skipped;
}

// Returns where the layer's first row starts in what is bound.
uint32_t bind_rows(hal::Encoder& encoder, BindPoint point, uint32_t slot, const hal::Device& device,
                   const hal::BufferTexels& texels, uint32_t layer, const hal::Rect& area, TransferKey& key) {
    const uint64_t first = texels.offset + layer * texels.layer_pitch;
    const int64_t last_row = texels.row_pitch * (area.height - 1), before = std::max<int64_t>(-last_row, 0);
    key.is_aligned = (first | texels.row_pitch | key.texel_bytes) % kWordBytes == 0;
    return before + bind_bytes(encoder, point, slot, device,
                               {texels.memory, first - before,
                                std::abs(last_row) + uint64_t{area.width} * key.texel_bytes});
}

void bind_texture(hal::Encoder& encoder, BindPoint point, hal::View* view) {
    const hal::Descriptor texture{.view = view};
    encoder.set_slots(point, ir::ResourceKind::Texture, 0, {&texture, 1});
}

// Whatever the mask chooses is replaced.
void cover(hal::Encoder& encoder, const hal::Clear& what, float depth) {
    const hal::Rect& area = what.rect;
    hal::BlendState blend;
    for (unsigned index = 0; index < hal::kMaxColorAttachments; ++index)
        blend.attachments[index].write_mask =
            what.attachments.colors >> index & 1 ? what.color_write_mask : 0;
    hal::DepthStencilState tests{what.attachments.depth, what.attachments.depth, hal::CompareOp::Always,
                                 what.attachments.stencil};
    tests.stencil.fill({.pass = hal::StencilOp::Replace,
                        .reference = what.value.stencil,
                        .write_mask = what.stencil_write_mask});
    encoder.set_blend(blend);
    encoder.set_depth_stencil(tests);
    encoder.set_viewport({float(area.x), float(area.y), float(area.width), float(area.height), depth, depth});
    encoder.set_scissor(area);
    encoder.set_raster({.depth_clip = false, .depth_unrestricted = true});
    encoder.set_multisample({});
    encoder.draw({.count = 3, .first_instance = what.first_layer, .instance_count = what.layer_count});
}

} // namespace

hal::Rect blocks_of(const hal::ImageRegion& region) {
    const FormatInfo& info = describe(region.image->desc().format);
    return {region.offset.x / info.block_width, region.offset.y / info.block_height,
            divide_up(region.extent.width, info.block_width),
            divide_up(region.extent.height, info.block_height)};
}

struct Transfers::Programs {
    hal::Device& device;
    std::mutex mutex;
    std::unordered_map<TransferKey, Ref<hal::Program>, HashBytes> known;

    void bind(hal::Encoder& encoder, BindPoint point, const TransferKey& key,
              const TransferConstants& constants) {
        {
            const std::lock_guard lock(mutex);
            Ref<hal::Program>& program = known[key];
            if (!program)
                program = create_transfer_program(device, key);
            encoder.bind_program(point, program.get());
        }
        encoder.set_constants(point, 0, {reinterpret_cast<const uint8_t*>(&constants), sizeof(constants)});
    }

    // A pass of its own.
    void draw(hal::Encoder& encoder, hal::View* target, const hal::Rect& area, const TransferKey& key,
              const TransferConstants& constants) {
        encoder.begin_pass(pass_on(target, area));
        bind(encoder, BindPoint::Graphics, key, constants);
        cover(encoder,
              {.attachments = {key.aspect == Aspect::Color, key.aspect == Aspect::Depth,
                               key.aspect == Aspect::Stencil},
               .rect = area},
              0);
        encoder.end_pass();
    }

    // Without a source, it fills.
    void write_buffer(hal::Encoder& encoder, const hal::BufferRange& to, const hal::BufferRange& from,
                      uint32_t word) {
        const TransferKey key{.kind = from.memory ? TransferKind::CopyBuffer : TransferKind::Fill,
                              .is_aligned = (to.offset | to.size | from.offset) % kWordBytes == 0};
        for (uint64_t done = 0; done < to.size; done += kBytesPerDispatch) {
            TransferConstants constants{
                .value = {word}, .width = static_cast<uint32_t>(std::min(to.size - done, kBytesPerDispatch))};
            constants.to = bind_bytes(encoder, BindPoint::Compute, 0, device,
                                      {to.memory, to.offset + done, constants.width});
            if (from.memory)
                constants.from = bind_bytes(encoder, BindPoint::Compute, 1, device,
                                            {from.memory, from.offset + done, constants.width});
            bind(encoder, BindPoint::Compute, key, constants);
            encoder.dispatch(
                {divide_up(constants.to % kWordBytes + constants.width, kWordBytes * kTransferGroupSize)});
        }
    }
};

Transfers::Transfers(hal::Device& device) : device_(device), programs_(new Programs{device}) {}

Transfers::~Transfers() = default;

void Transfers::clear(hal::Encoder& encoder, const hal::Clear& clear) {
    programs_->bind(encoder, BindPoint::Graphics, {}, {clear.value.color.bits});
    // A depth that is not wanted may be any bits, and NaN would draw nothing.
    cover(encoder, clear, clear.attachments.depth ? clear.value.depth : 0);
}

void Transfers::copy_buffer(hal::Encoder& encoder, const hal::BufferRange& to, const hal::BufferRange& from) {
    programs_->write_buffer(encoder, {to.memory, to.offset, std::min(to.size, from.size)}, from, 0);
}

void Transfers::fill_buffer(hal::Encoder& encoder, const hal::BufferRange& to, uint32_t word) {
    programs_->write_buffer(encoder, to, {}, word);
}

void Transfers::copy_image(Recording recording, const hal::ImageRegion& to, const hal::ImageRegion& from) {
    const hal::Rect source = blocks_of(from),
                    area{blocks_of(to).x, blocks_of(to).y, source.width, source.height};
    for (Aspect aspect : kAspects) {
        TransferKey key = key_of(TransferKind::CopyImage, from, aspect);
        key.samples = from.image->desc().samples;
        key.per_sample = key.samples > 1;
        for (uint32_t layer = 0; from.aspects.has(aspect) && layer < from.extent.depth; ++layer) {
            bind_texture(recording.encoder, BindPoint::Graphics,
                         view_of(device_, recording.keep, from, aspect, layer));
            programs_->draw(recording.encoder, view_of(device_, recording.keep, to, aspect, layer), area, key,
                            {.x = source.x - area.x, .y = source.y - area.y});
        }
    }
}

void Transfers::copy_buffer_to_image(Recording recording, const hal::ImageRegion& to,
                                     const hal::BufferTexels& from) {
    const hal::Rect area = blocks_of(to);
    for (Aspect aspect : kAspects) {
        TransferKey key = key_of(TransferKind::Upload, to, aspect);
        for (uint32_t layer = 0; to.aspects.has(aspect) && layer < to.extent.depth; ++layer) {
            const uint32_t start =
                bind_rows(recording.encoder, BindPoint::Graphics, 1, device_, from, layer, area, key);
            programs_->draw(recording.encoder, view_of(device_, recording.keep, to, aspect, layer), area, key,
                            {.x = -area.x,
                             .y = -area.y,
                             .from = start,
                             .row_pitch = static_cast<int32_t>(from.row_pitch)});
        }
    }
}

void Transfers::copy_image_to_buffer(Recording recording, const hal::BufferTexels& to,
                                     const hal::ImageRegion& from) {
    const hal::Rect area = blocks_of(from);
    for (Aspect aspect : kAspects) {
        TransferKey key = key_of(TransferKind::Download, from, aspect);
        for (uint32_t layer = 0; from.aspects.has(aspect) && layer < from.extent.depth; ++layer) {
            const uint32_t start =
                bind_rows(recording.encoder, BindPoint::Compute, 0, device_, to, layer, area, key);
            bind_texture(recording.encoder, BindPoint::Compute,
                         view_of(device_, recording.keep, from, aspect, layer));
            programs_->bind(recording.encoder, BindPoint::Compute, key,
                            {.x = area.x,
                             .y = area.y,
                             .width = area.width,
                             .to = start,
                             .row_pitch = static_cast<int32_t>(to.row_pitch)});
            recording.encoder.dispatch({divide_up(area.width, kTransferGroupSize), area.height});
        }
    }
}

void Transfers::clear_image(Recording recording, const hal::ImageRegion& region,
                            const hal::ClearValue& value) {
    const hal::AttachmentMask mask{region.aspects.has(Aspect::Color), region.aspects.has(Aspect::Depth),
                                   region.aspects.has(Aspect::Stencil)};
    hal::Clear packed{mask, {{}, value.depth, value.stencil}, blocks_of(region), 0, region.extent.depth};
    if (mask.colors)
        pack_color(region.image->desc().format, value.color, packed.value.color.bits.data());
    const Aspect aspect = mask.colors ? Aspect::Color : mask.depth ? Aspect::Depth : Aspect::Stencil;
    recording.encoder.begin_pass(
        pass_on(view_of(device_, recording.keep, region, aspect, 0, region.extent.depth), packed.rect));
    recording.encoder.clear(packed);
    recording.encoder.end_pass();
}

void Transfers::resolve(Recording recording, const hal::PassDesc& pass) {
    const auto layer_of = [&](hal::View* view, uint32_t layer) {
        hal::ViewDesc desc = view->desc();
        desc = {
            .format = desc.format, .first_level = desc.first_level, .first_layer = desc.first_layer + layer};
        return static_cast<hal::View*>(
            recording.keep.emplace_back(device_.create_view(view->image(), desc)).get());
    };
    for (const hal::ColorAttachment& color : pass.colors) {
        for (uint32_t layer = 0; color.view && color.resolve && layer < pass.layers; ++layer) {
            hal::Rect area = pass.area;
            if (pass.flip_y)
                area.y =
                    static_cast<int32_t>(color.view->image()->desc().extent.height - area.height) - area.y;
            bind_texture(recording.encoder, BindPoint::Graphics, layer_of(color.view, layer));
            programs_->draw(recording.encoder, layer_of(color.resolve, layer), area,
                            {.kind = TransferKind::CopyImage,
                             .samples = static_cast<uint8_t>(pass.samples),
                             .averages = !describe(color.view->desc().format).is_integer()},
                            {});
        }
    }
}

} // namespace tepui::meta
