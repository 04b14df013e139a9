// The 2D blitter, which fills, copies, converts, scales and resolves rectangles.

#include "drivers/freedreno/hardware/layout.h"
#include "util/half.h"
#include "virtual_gpu/freedreno/surface.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr double kCoordinateUnit = 256;

uint64_t aligned_address(const Engine& engine, Register<Address> source) {
    const uint64_t address = engine.value(source);
    if (address % kPitchUnit)
        fault("the blitter's address 0x%lx is misaligned", address);
    return address;
}

// A depth format is four bytes here.
TexelFormat format_of(Engine& engine, const BlitImage& image, FormatUse use) {
    const bool ignores_order = use == FormatUse::Written && image.tiling != Tiling::Linear;
    return {engine.chip.usage, use, image.format == kDepth24Code ? kDepthAsColorCode : image.format,
            ignores_order ? ChannelOrder::Rgba : image.order, image.srgb};
}

Rgba solid_color(const Engine& engine, WorkingType type, const FormatInfo& format) {
    Rgba color;
    for (uint32_t channel = 0; channel < color.size(); ++channel) {
        const uint32_t word = engine.value(reg::kBlitColor[channel]);
        const bool is_byte =
            type == WorkingType::Unorm8 || type == WorkingType::Srgb8 || type == WorkingType::Int8;
        if (type == WorkingType::Float16)
            color[channel] = half_to_float(word);
        else if (!is_byte || format.is_integer())
            color[channel] = std::bit_cast<float>(word);
        else if (format.color[0].type == ChannelType::Snorm)
            color[channel] = static_cast<float>(static_cast<int8_t>(word)) / INT8_MAX;
        else
            color[channel] = static_cast<float>(word & UINT8_MAX) / UINT8_MAX;
    }
    return color;
}

// Maps the target's pixels along one axis to the source.
struct Axis {
    Axis(const Engine& engine, uint32_t first_register, int32_t start, uint32_t size, bool is_mirrored) {
        const double first = engine.value(reg::kBlitSource[first_register]) / kCoordinateUnit;
        const double end = engine.value(reg::kBlitSource[first_register + 1]) / kCoordinateUnit + 1;
        scale = (is_mirrored ? first - end : end - first) / size;
        offset = (is_mirrored ? end : first) + (0.5 - start) * scale;
    }
    double operator()(uint32_t pixel) const { return offset + pixel * scale; }

    double scale, offset;
};

class Source {
public:
    explicit Source(Engine& engine)
        : image(engine.get(reg::kBlitSourceImage)), format(format_of(engine, image, FormatUse::Read)),
          size_(engine.get(reg::kBlitSourceSize)) {
        const uint64_t address = aligned_address(engine, reg::kBlitSourceAddress);
        engine.require_in_memory(address);
        if (!size_.width || !size_.height)
            fault("the blitter's source is empty");
        surface_ = {engine.bytes_from(address, false, "the blitter's source"),
                    *format.info,
                    sample_count(image.samples),
                    engine.get(reg::kBlitSourcePitch).bytes,
                    image.tiling,
                    image.tiling == Tiling::Gmem ? engine.get(reg::kShaderOrigin) : Position{}};
    }

    bool takes_one_texel() const { return !image.filters && !averages(); }
    const uint8_t* texel(double x, double y, uint32_t sample = 0) const {
        return surface_.at(static_cast<uint32_t>(std::clamp<double>(x, 0, size_.width - 1)),
                           static_cast<uint32_t>(std::clamp<double>(y, 0, size_.height - 1)), sample);
    }

    Rgba color(double x, double y) const {
        if (takes_one_texel())
            return format.read(texel(x, y));
        Rgba sum{};
        const auto add = [&](const uint8_t* bytes, double weight) {
            const Rgba value = format.read(bytes);
            for (size_t channel = 0; channel < sum.size() && weight != 0; ++channel)
                sum[channel] += static_cast<float>(value[channel] * weight);
        };
        const uint32_t samples = sample_count(image.samples);
        const double left = std::floor(x - 0.5), top = std::floor(y - 0.5);
        const double across = x - 0.5 - left, down = y - 0.5 - top;
        for (uint32_t index = 0; index < (averages() ? samples : 4); ++index) {
            const uint32_t column = index % 2, row = index / 2;
            if (averages())
                add(texel(x, y, index), 1.0 / samples);
            else
                add(texel(left + column, top + row),
                    (column ? across : 1 - across) * (row ? down : 1 - down));
        }
        return sum;
    }

    const BlitImage image;
    const TexelFormat format;

private:
    bool averages() const {
        return image.averages && image.samples != SampleCount::One && !format.info->is_integer();
    }

    const BlitSize size_;
    Surface surface_;
};

uint8_t written_channels(const Engine& engine, const BlitControl& control) {
    switch (engine.value(reg::kBlitAspects)) {
    case 0: return control.mask;
    case kBlitOnlyDepth: return 0b0111;
    case kBlitOnlyStencil: return 0b1000;
    default: fault("BlitAspects has the unknown value 0x%x", engine.value(reg::kBlitAspects));
    }
}

} // namespace

void blit(Engine& engine) {
    const BlitControl control = engine.get_agreed(reg::kBlitControl, reg::kRasterBlitControl);
    const BlitImage image = engine.get(reg::kBlitTargetImage);
    TexelFormat format = format_of(engine, image, FormatUse::Written);
    const BlitConversion conversion = engine.get(reg::kBlitConversion);
    if (!control.is_solid && format.info->is_integer() != (conversion.is_signed || conversion.is_unsigned))
        fault("the blitter's conversion does not suit its target");
    const uint64_t address = aligned_address(engine, reg::kBlitTargetAddress);
    const Surface target(engine.bytes_from(address, true, "the blitter's target"), *format.info, 1,
                         engine.get(reg::kBlitTargetPitch).bytes, image.tiling);
    const hal::Rect whole = engine.rectangle(reg::kBlitTarget);
    const hal::Rect area =
        control.has_scissor ? intersect(whole, engine.rectangle(reg::kBlitScissor)) : whole;
    const uint8_t mask = written_channels(engine, control);
    const auto for_each_pixel = [&](auto write) {
        for (uint32_t y = area.y; y < area.y + area.height; ++y) {
            for (uint32_t x = area.x; x < area.x + area.width; ++x)
                write(x, y, target.at(x, y));
        }
    };
    if (control.is_solid) {
        format.format = linear_format(format.format);
        const Rgba color = solid_color(engine, control.type, *format.info);
        std::array<uint8_t, sizeof(Rgba)> packed{};
        format.write(color, packed.data());
        for_each_pixel([&](uint32_t, uint32_t, uint8_t* texel) {
            if (mask == 0xf)
                std::memcpy(texel, packed.data(), format.info->block_bytes);
            else
                format.write(color, texel, mask);
        });
    } else {
        const Source source(engine);
        const Axis across(engine, 0, whole.x, whole.width,
                          control.turn == Turn::MirrorX || control.turn == Turn::Half);
        const Axis down(engine, 2, whole.y, whole.height,
                        control.turn == Turn::MirrorY || control.turn == Turn::Half);
        const bool is_copy = source.format == format && source.takes_one_texel() && mask == 0xf;
        for_each_pixel([&](uint32_t x, uint32_t y, uint8_t* texel) {
            if (is_copy)
                std::memmove(texel, source.texel(across(x), down(y)), format.info->block_bytes);
            else
                format.write(source.color(across(x), down(y)), texel, mask);
        });
    }
    engine.hold_in(Cache::Color, address, whole);
}

} // namespace tepui::virtual_gpu::adreno
