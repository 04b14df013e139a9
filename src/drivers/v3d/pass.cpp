// A pass is one job, unless something must come between its draws. Its loads, clears, stores and most
// resolves are done tile by tile.

#include "drivers/v3d/encoder.h"
#include "format/convert.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using hal::Aspect;

const View* view_of(const hal::View* view) {
    return static_cast<const View*>(view);
}

TargetFormat target_of(const View& view) {
    return target_format(view.is_packed_stencil() ? Format::R8G8B8A8_UINT : view.desc().format);
}

// Rounded to the format first, since the hardware clamps only what is drawn.
Color as_in_tile(const View& view, const Color& color) {
    const Format format = view.desc().format;
    Color texel, result;
    pack_color(format, color, texel.bits.data());
    pack_color(format_in_tile(target_of(view).image->type),
               unpack_color(format_of_target(format), texel.bits.data()), result.bits.data());
    return result;
}

} // namespace

Frame Encoder::frame_of(uint8_t first_output) const {
    Frame frame{.area = gpu_base::in_memory(pass.area, own_.open.flipped_height),
                .is_multisampled = pass.samples > 1};
    std::array<const ImageInfo*, kTargets> formats{};
    for (unsigned target = 0; target < kTargets; ++target) {
        if (const View* view = view_of(pass.colors[first_output + target].view))
            formats[target] = target_of(*view).image;
    }
    frame.set_targets(formats);
    const unsigned depth_bits =
        pass.depth_stencil.view ? describe(pass.depth_stencil.view->desc().format).depth.bits : 0;
    frame.depth_type = depth_bits == 16   ? DepthType::Unorm16
                       : depth_bits == 24 ? DepthType::Unorm24
                                          : DepthType::Float32;
    return frame;
}

void Encoder::begin_pass(const hal::PassDesc& desc) {
    pass = desc;
    OpenJobs& open = own_.open = {.fits = true};
    uint32_t height = desc.area.y + desc.area.height;
    std::vector<const View*> views;
    Attachments undefined = 0;
    const auto add = [&](const hal::View* view, Attachments which, hal::LoadOp load) {
        height = views.emplace_back(view_of(view))->slice(Aspect::Color, 0).size.height;
        open.present |= which;
        undefined |= load == hal::LoadOp::DontCare ? which : 0;
    };
    const hal::DepthStencilAttachment& tests = desc.depth_stencil;
    if (tests.view && describe(tests.view->desc().format).depth.bits)
        add(tests.view, kDepth, tests.depth_load);
    if (tests.view && describe(tests.view->desc().format).stencil.bits)
        add(tests.view, kStencil, tests.stencil_load);
    for (unsigned index = desc.colors.size(); index-- > 0;) {
        if (desc.colors[index].view)
            add(desc.colors[index].view, 1 << index, desc.colors[index].load);
    }
    if (!desc.area.width || !desc.area.height)
        return;
    open.flipped_height = desc.flip_y ? height : 0;

    if (open.present >> kTargets & low_bits(kTargets))
        open.parts.push_back({kTargets, frame_of(kTargets)});
    open.parts.push_back({0, frame_of(0)});
    for (const Part& part : open.parts) {
        open.fits &= std::ranges::all_of(views, [&](const View* view) {
            return part.frame.fits(view->slice(Aspect::Color, 0)) &&
                   part.frame.fits(view->slice(Aspect::Stencil, 0));
        });
    }

    // Layer 0 comes last, so that its clears wait for its draws.
    const hal::AttachmentMask cleared{0, tests.view && tests.depth_load == hal::LoadOp::Clear,
                                      tests.view && tests.stencil_load == hal::LoadOp::Clear};
    for (uint32_t layer = desc.layers; layer-- > 0;) {
        select_layer(layer);
        open.undefined = open.fits ? undefined : 0;
        for (unsigned index = 0; index < desc.colors.size(); ++index) {
            if (desc.colors[index].view && desc.colors[index].load == hal::LoadOp::Clear)
                clear_layer({{static_cast<uint8_t>(1 << index)}, {desc.colors[index].clear}, desc.area});
        }
        clear_layer({cleared, {{}, tests.clear_depth, tests.clear_stencil}, desc.area});
    }
}

void Encoder::select_layer(uint32_t layer) {
    if (layer != own_.open.layer)
        end_jobs();
    own_.open.layer = layer;
}

// Only a geometry shader could choose a layer, so each has a job of its own.
void Encoder::clear(const hal::Clear& clear) {
    for (uint32_t layer = clear.first_layer + clear.layer_count; layer-- > clear.first_layer;) {
        select_layer(layer);
        clear_layer(clear);
    }
    select_layer(0);
}

void Encoder::clear_layer(hal::Clear clear) {
    OpenJobs& open = own_.open;
    hal::AttachmentMask& left = clear.attachments;
    left = {static_cast<uint8_t>(left.colors & open.present), left.depth && open.present & kDepth,
            left.stencil && open.present & kStencil};
    if (open.fits && !open.has_draws() && gpu_base::intersect(clear.rect, pass.area) == pass.area)
        defer_clear(clear);
    clear.first_layer = 0;
    clear.layer_count = 1;
    if (left.colors || left.depth || left.stencil)
        vulkan_tier::Encoder::clear(clear);
}

// Takes from the clear what the tiles can start with.
void Encoder::defer_clear(hal::Clear& clear) {
    OpenJobs& open = own_.open;
    hal::AttachmentMask& left = clear.attachments;
    for (unsigned index : SetBits(clear.color_write_mask == 0xf ? left.colors : 0)) {
        const View& view = *view_of(pass.colors[index].view);
        if (view.is_packed_stencil())
            continue;
        Part& part = index < kTargets ? open.parts.back() : open.parts.front();
        part.frame.clear_colors[index % kTargets] = as_in_tile(view, clear.value.color);
        open.cleared |= 1 << index;
        left.colors &= ~(1 << index);
    }
    // A load of only the depth or only the stencil can undo the other's clear.
    const bool clears_stencil = left.stencil && clear.stencil_write_mask == UINT8_MAX;
    const Attachments wanted = (left.depth ? kDepth : 0) | (clears_stencil ? kStencil : 0);
    if (open.present & (kDepth | kStencil) & ~(wanted | open.cleared | open.undefined))
        return;
    for (Part& part : open.parts) {
        DepthClear& values = part.frame.depth_clear;
        values = {clears_stencil ? clear.value.stencil : values.stencil,
                  left.depth ? clear.value.depth : values.depth};
    }
    open.cleared |= wanted;
    left = {left.colors, false, left.stencil && !clears_stencil};
}

void Encoder::add_colors(Part& part, Attachments discarded, bool resolves) {
    const OpenJobs& open = own_.open;
    for (unsigned target = 0; target < kTargets; ++target) {
        hal::ColorAttachment& attachment = pass.colors[part.first_output + target];
        const Attachments bit = 1 << (part.first_output + target);
        if (!attachment.view)
            continue;
        const View &view = *view_of(attachment.view), *resolve = view_of(attachment.resolve);
        const auto [info, swaps] = target_of(view);
        TileImage image{static_cast<TileBuffer>(target), info->image_format,
                        view.slice(Aspect::Color, open.layer),
                        pass.samples > 1 ? SampleChoice::All : SampleChoice::First, swaps};
        const bool averages = resolves && resolve && pass.layers == 1 &&
                              resolve->desc().format == view.desc().format &&
                              (info->type == TargetType::Unorm8 || info->type == TargetType::Float16) &&
                              part.frame.fits(resolve->slice(Aspect::Color, 0));
        const bool is_kept = !(discarded & bit) || (resolve && !averages);
        if ((open.written & bit || averages) && !((open.cleared | open.undefined) & bit))
            part.frame.loads.push_back(image);
        if ((open.written | open.cleared) & bit && is_kept)
            part.frame.stores.push_back(image);
        if (averages) {
            image.slice = resolve->slice(Aspect::Color, 0);
            image.samples = SampleChoice::Average;
            part.frame.stores.push_back(image);
            attachment.resolve = nullptr;
        }
    }
}

// They are loaded together, and stored together.
void Encoder::add_depth_stencil(Part& part, Attachments discarded) {
    const OpenJobs& open = own_.open;
    const Attachments both = open.present & (kDepth | kStencil);
    if (!both)
        return;
    const View& view = *view_of(pass.depth_stencil.view);
    const SampleChoice samples = pass.samples > 1 ? SampleChoice::All : SampleChoice::First;
    constexpr ImageFormat kFormats[] = {ImageFormat::Depth32Float, ImageFormat::Stencil8Depth24,
                                        ImageFormat::Depth16};
    const bool is_packed = view.desc().format == Format::D24_UNORM_S8_UINT;
    std::vector<TileImage> images;
    if (both & kDepth)
        images.push_back({is_packed ? TileBuffer::DepthStencil : TileBuffer::Depth,
                          kFormats[static_cast<size_t>(part.frame.depth_type)],
                          view.slice(Aspect::Depth, open.layer), samples});
    if (both & kStencil && !is_packed)
        images.push_back(
            {TileBuffer::Stencil, ImageFormat::Stencil8, view.slice(Aspect::Stencil, open.layer), samples});
    if (both & open.read && both & ~(open.cleared | open.undefined))
        part.frame.loads.insert(part.frame.loads.end(), images.begin(), images.end());
    if (both & (open.written | open.cleared) & ~discarded && part.first_output == 0)
        part.frame.stores.insert(part.frame.stores.end(), images.begin(), images.end());
}

void Encoder::end_jobs(Attachments discarded, bool resolves) {
    OpenJobs& open = own_.open;
    for (Part& part : open.parts) {
        add_colors(part, discarded, resolves);
        add_depth_stencil(part, discarded);
        if (part.first_output == 0 && open.counting != Counting{})
            add_counted_job(part);
        else if (!part.binning.bytes.empty() || !part.frame.stores.empty())
            add_job(part.frame, std::move(part.binning), part.writes_memory);
        part = {part.first_output, frame_of(part.first_output)};
    }
    open.cleared = open.undefined = open.read = open.written = 0;
    open.counting = {};
    open.last_primitive.reset();
}

void Encoder::end_pass(hal::AttachmentMask discarded) {
    end_jobs(discarded.colors | (discarded.depth ? kDepth : 0) | (discarded.stencil ? kStencil : 0), true);
    const bool is_empty = own_.open.parts.empty();
    own_.open = {};
    mark_queries_available();
    // It resolves what the tiles have not.
    if (!is_empty)
        vulkan_tier::Encoder::end_pass(discarded);
}

} // namespace tepui::v3d
