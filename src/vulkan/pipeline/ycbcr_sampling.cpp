#include "vulkan/pipeline/ycbcr_sampling.h"

#include "compiler/ir/rewrite.h"

#include <cmath>

namespace tepui::vk {
namespace {

using ir::ImageSource;
using ir::Value;

// Cr, Y, Cb and alpha, which stand in the places of red, green, blue and alpha.
using Channels = std::array<Value, 4>;

struct LumaWeights {
    double red;
    double blue;
};

// From VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709 on: BT.709, BT.601 and BT.2020.
constexpr LumaWeights kModels[] = {{0.2126, 0.0722}, {0.299, 0.114}, {0.2627, 0.0593}};

// The narrow range, in 8 bits.
constexpr unsigned kRangeBits = 8;
constexpr double kBlackLevel = 16;
constexpr double kLumaSpan = 219;
constexpr double kChromaZero = 128;
constexpr double kChromaSpan = 224;

class PlaneSampler {
public:
    PlaneSampler(ir::Builder& builder, const ir::ImageOp& original, const YcbcrConversion& conversion)
        : b(builder), original_(original), conversion_(conversion), format_(*conversion.format) {}

    Value sample(std::span<ir::Deref* const> planes) {
        const Value coordinates = chroma_coordinates(planes[0]);
        const Value luma = sample_plane(planes[0], original_.get(ImageSource::Coord));
        const Value first = sample_plane(planes[1], coordinates);
        const Value red = format_.plane_count == 2 ? b.channel(first, 1)
                                                   : b.channel(sample_plane(planes[2], coordinates), 0);
        Channels color = swizzle({red, b.channel(luma, 0), b.channel(first, 0), b.imm_float(1)});
        if (conversion_.model != VK_SAMPLER_YCBCR_MODEL_CONVERSION_RGB_IDENTITY)
            expand_range(color);
        if (conversion_.model >= VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709)
            to_rgb(color, kModels[conversion_.model - VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709]);
        return b.vec(color);
    }

private:
    Value scaled(Value value, double scale, Value added) { return b.ffma(value, b.imm_float(scale), added); }

    // A sampler puts chroma midway between two luma texels, so cosited chroma is half of one further on.
    Value chroma_coordinates(ir::Deref* luma) {
        const Value given = original_.get(ImageSource::Coord);
        ir::ImageSources sources;
        sources[ImageSource::Image] = luma;
        sources[ImageSource::Lod] = b.imm(0);
        const Value size = b.image_op(ir::Op::tex_size, original_.image, sources, given->components);
        const std::array divisors = {format_.width_divisor, format_.height_divisor};
        std::vector<Value> moved;
        for (unsigned axis = 0; axis < given->components; ++axis) {
            moved.push_back(b.channel(given, axis));
            if (axis < divisors.size() && divisors[axis] > 1 && conversion_.is_cosited[axis])
                moved.back() = b.fadd(moved.back(), b.fdiv(b.imm_float(0.5), b.u2f(b.channel(size, axis))));
        }
        return b.vec(moved);
    }

    Value sample_plane(ir::Deref* plane, Value coordinates) {
        ir::ImageSources sources;
        for (size_t index = 0; index < sources.values.size(); ++index)
            sources.values[index] = original_.get(static_cast<ImageSource>(index));
        sources[ImageSource::Image] = plane;
        sources[ImageSource::Sampler] = nullptr;
        sources[ImageSource::Coord] = coordinates;
        return b.image_op(ir::Op::tex_sample, original_.image, sources, 4);
    }

    Channels swizzle(const Channels& color) {
        const Value choices[] = {color[0], color[1], color[2], color[3], b.imm_float(0), b.imm_float(1)};
        Channels result;
        for (size_t index = 0; index < result.size(); ++index)
            result[index] = choices[static_cast<size_t>(conversion_.swizzle[index])];
        return result;
    }

    void expand_range(Channels& color) {
        const bool is_narrow = conversion_.range == VK_SAMPLER_YCBCR_RANGE_ITU_NARROW;
        // What 1.0 stands for, on the scale of 8 bits.
        const double full = (std::exp2(format_.bits) - 1) / std::exp2(format_.bits - kRangeBits);
        const auto expand = [&](Value& value, double zero, double span) {
            value = scaled(value, full / span, b.imm_float(-zero / span));
        };
        expand(color[0], kChromaZero, is_narrow ? kChromaSpan : full);
        expand(color[2], kChromaZero, is_narrow ? kChromaSpan : full);
        if (is_narrow)
            expand(color[1], kBlackLevel, kLumaSpan);
    }

    void to_rgb(Channels& color, const LumaWeights& weights) {
        const auto [cr, y, cb, alpha] = color;
        const double green = 1 - weights.red - weights.blue;
        const double cr_scale = 2 - 2 * weights.red;
        const double cb_scale = 2 - 2 * weights.blue;
        color[0] = scaled(cr, cr_scale, y);
        color[1] =
            scaled(cr, -cr_scale * weights.red / green, scaled(cb, -cb_scale * weights.blue / green, y));
        color[2] = scaled(cb, cb_scale, y);
    }

    ir::Builder& b;
    const ir::ImageOp& original_;
    const YcbcrConversion& conversion_;
    const PlanarFormat& format_;
};

} // namespace

void lower_ycbcr_sampling(ir::Shader& shader, const ir::Variable& variable, const Binding& binding) {
    ir::Variable& all_planes = *shader.add_variable(variable.mode, variable.type) = variable;
    all_planes.type = ir::array_type(variable.type->without_arrays(), binding.descriptor_count());
    ir::rewrite_instrs(shader, [&](ir::Builder& b, ir::Instr* instr) {
        const ir::ImageOp* sample = instr->op == ir::Op::tex_sample ? instr->as<ir::ImageOp>() : nullptr;
        const ir::Deref* image = sample ? sample->get(ImageSource::Image)->as<ir::Deref>() : nullptr;
        if (!image || image->root_variable() != &variable || sample->components != 4)
            return false;
        // Vulkan allows only constant indices here.
        const uint64_t element = image->parent() ? ir::constant_bits(image->source(1)).value_or(0) : 0;
        if (element >= binding.count || !binding.conversions[element].format)
            return false;
        ir::build_before(b, instr);
        std::vector<ir::Deref*> planes;
        for (uint32_t plane = 0; plane < binding.planes; ++plane)
            planes.push_back(b.deref_child(b.deref(&all_planes), plane * binding.count + element));
        const Value color = PlaneSampler(b, *sample, binding.conversions[element]).sample(planes);
        ir::replace(instr, sample->bit_size == 32 ? color : b.convert(ir::Op::f2f, color, sample->bit_size));
        return true;
    });
}

} // namespace tepui::vk
