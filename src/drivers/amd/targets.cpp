// A pass's attachments.

#include "drivers/amd/encoder.h"
#include "drivers/amd/image.h"

#include <algorithm>

namespace tepui::amd {

void Encoder::write_targets() {
    flipped_height_ = pass.flip_y ? pass.area.y + pass.area.height : 0;
    const auto note_height = [&](const hal::View* view) {
        if (view && pass.flip_y)
            flipped_height_ = view->image()->level_extent(view->desc().first_level).height;
    };
    note_height(pass.depth_stencil.view);
    for (unsigned index = 0; index < pass.colors.size(); ++index) {
        const auto* view = static_cast<const View*>(pass.colors[index].view);
        note_height(view);
        if (!view) {
            set(reg::kCbColorInfo[index], {});
            continue;
        }
        const FormatMatch& format = match(view->desc().format);
        const SurfaceShape& shape = view->shape;
        const NumberType number = format.element->number_type();
        const bool is_integer = describe(view->desc().format).is_integer(),
                   is_normalized = !is_integer && number != NumberType::Float;
        const uint32_t log_samples = std::countr_zero(shape.samples);
        set_address(reg::kCbColorBase[index], reg::kCbColorBaseExt[index], view->address);
        set(reg::kCbColorView[index],
            {view->first_layer, view->first_layer + pass.layers - 1, view->first_level});
        set(reg::kCbColorInfo[index],
            {format.element->color, number, format.order.value_or(ComponentOrder::Standard), is_normalized,
             is_integer, true, !is_normalized});
        set(reg::kCbColorAttrib[index], {log_samples, log_samples, format.components[3] == Swizzle::One});
        set(reg::kCbColorAttrib2[index], {shape.height, std::max(shape.width, shape.pitch), shape.levels});
        set(reg::kCbColorAttrib3[index], {.last_slice = shape.pitch ? 0 : view->source().slices() - 1,
                                          .swizzle_mode = shape.mode,
                                          .type = shape.is_3d ? ResourceType::D3 : ResourceType::D2});
    }
    write_depth_target();
    set(reg::kPaScEdgerule, {pass.flip_y ? kMirroredEdgeRule : kUsualEdgeRule});
    set(reg::kSpiShaderUserDataPs[FlippedHeight],
        {std::bit_cast<uint32_t>(static_cast<float>(flipped_height_))});
}

void Encoder::write_depth_target() {
    const hal::View* view = pass.depth_stencil.view;
    const uint32_t log_samples = std::countr_zero(pass.samples);
    if (!view) {
        set(reg::kDbZInfo, {.log_samples = log_samples, .levels = 1});
        set(reg::kDbStencilInfo, {});
        return;
    }
    const Image& image = static_cast<const View*>(view)->source();
    const hal::ImageDesc& desc = image.desc();
    const FormatInfo& info = describe(desc.format);
    const DepthFormat format = static_cast<DepthFormat>(info.depth.bits ? info.depth.bits / 8 - 1 : 0);
    set(reg::kDbZInfo, {.format = format,
                        .log_samples = log_samples,
                        .swizzle_mode = SwizzleMode::Depth64kXor,
                        .levels = desc.levels});
    set(reg::kDbStencilInfo, {.present = info.stencil.bits != 0, .swizzle_mode = SwizzleMode::Depth64kXor});
    set(reg::kDbDepthSizeXy, {desc.extent.width, desc.extent.height});
    set(reg::kDbDepthView, {.first_layer = view->desc().first_layer,
                            .last_layer = view->desc().first_layer + pass.layers - 1,
                            .level = view->desc().first_level});
    for (unsigned plane = 0; plane < 2; ++plane) {
        const uint64_t address = image.address(plane ? hal::Aspect::Stencil : hal::Aspect::Depth);
        set_address(reg::kDbReadBase[plane], reg::kDbReadBaseHi[plane], address);
        set_address(reg::kDbWriteBase[plane], reg::kDbWriteBaseHi[plane], address);
    }
    const bool is_float = format == DepthFormat::Float32;
    set(reg::kPaSuPolyOffsetDbFmtCntl, {is_float ? -23 : -info.depth.bits, is_float});
}

} // namespace tepui::amd
