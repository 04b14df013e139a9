// Texture functions. The name gives the traits, and with the sampler's shape they decide the parameters.
#include "compiler/glsl/builtins/function_table.h"
#include "compiler/glsl/builtins/texture_names.h"

#include <cinttypes>

namespace tepui::glsl {
namespace {

using ir::Dim;
using ir::ImageShape;
using ir::ImageSource;
using ir::Op;
using ir::Value;

using enum TextureTrait;
using Traits = TextureTraits;

constexpr Availability kGatherOptions{400, 310, {ARB_gpu_shader5}};
constexpr Availability kShadowLod{0, 0, {EXT_texture_shadow_lod}};

bool has_levels(const ImageShape& shape) {
    return shape.dim != Dim::Rect && shape.dim != Dim::Buffer && !shape.multisampled;
}

unsigned coordinate_count(const ImageShape& shape) {
    return shape.dimensions() + shape.arrayed;
}

// Whether the coordinates and the reference of a shadow sampler fill a vec4.
bool is_full_shadow(const ImageShape& shape) {
    return shape.shadow && coordinate_count(shape) >= 3;
}

bool allows(const Context& c, const ImageShape& shape, Traits traits) {
    if (shape.external)
        return !traits.has_any(
            {Samples, Identical, QueryLod, Levels, WithOffset, WithOffsets, Gather, Lod, Grad});
    const bool is_cube = shape.dim == Dim::Cube;
    const bool is_filtered = shape.dim != Dim::Buffer && !shape.multisampled;
    if (traits.has_any({Size, Samples, Identical}))
        return traits.has(Size) || shape.multisampled;
    if (traits.has_any({QueryLod, Levels}))
        return has_levels(shape);
    if (traits.has_any({WithOffset, WithOffsets}) && (is_cube || !is_filtered))
        return false;
    if (traits.has(Fetch))
        return !is_cube && !shape.shadow;
    if (!is_filtered || (traits.has(Proj) && (is_cube || shape.arrayed)))
        return false;
    if (traits.has(Gather)) {
        const bool is_plain = !shape.shadow && (shape.dim != Dim::Rect || !traits.has(WithOffset));
        return shape.dim != Dim::D1 && shape.dim != Dim::D3 && (is_plain || c.has(kGatherOptions));
    }
    if (traits.has(Lod))
        return has_levels(shape) && (!is_full_shadow(shape) || c.has(kShadowLod));
    if (traits.has(Grad))
        return !(shape.shadow && is_cube && shape.arrayed);
    return !traits.has(WithOffset) || !is_full_shadow(shape) ||
           c.has({130, 0, {EXT_texture_shadow_lod, EXT_gpu_shader4}});
}

bool takes_bias(const Context& c, const ImageShape& shape, Traits traits) {
    return c.is_stage(kFragment) && has_levels(shape) && !traits.has_any({Lod, Grad, Fetch, Gather}) &&
           (!(is_full_shadow(shape) && shape.arrayed) || c.has(kShadowLod));
}

void check_offset(const Context& c, const Operand& offset, Traits traits) {
    const bool is_gather = traits.has(Gather);
    if (!offset.constant && !(is_gather && traits.has(WithOffset) && c.has(kGpuShader5)))
        c.fail("a texel offset must be a constant expression");
    const int low = is_gather ? c.limits().min_gather_offset : c.limits().min_texel_offset;
    const int high = is_gather ? c.limits().max_gather_offset : c.limits().max_texel_offset;
    for (uint32_t index = 0; offset.constant && index < offset.type->scalar_count(); ++index) {
        const auto value = static_cast<int32_t>(offset.constant[index]);
        if (value < low || value > high)
            c.fail("the texel offset %d is outside %d to %d", value, low, high);
    }
}

uint8_t gather_component(const Context& c, const Operand& operand) {
    const int64_t component = constant_integer(c, operand, "the component to gather");
    if (component < 0 || component >= ir::kMaxComponents)
        c.fail("the component to gather is %" PRId64 ", not 0 to 3", component);
    return static_cast<uint8_t>(component);
}

// Divides by the projector, and takes the reference out of the coordinates.
void split_coordinates(ir::Builder& b, const ImageShape& shape, Traits traits, ir::ImageSources& sources) {
    Value all = sources[ImageSource::Coord];
    if (traits.has(Proj))
        all = b.fmul(all, b.fdiv(b.imm_float(1), b.channel(all, all->components - 1)));
    if (shape.shadow && !sources[ImageSource::Comparator])
        sources[ImageSource::Comparator] = b.channel(all, std::max(coordinate_count(shape), 2u));
    sources[ImageSource::Coord] = b.channels(all, 0, coordinate_count(shape));
}

// Each offset names one texel, which a gather at that offset returns last.
Value gather_at_offsets(BuiltinCall& call, const ir::ImageInfo& info, ir::ImageSources sources,
                        const Operand& offsets) {
    std::array<Value, ir::kMaxComponents> texels{};
    for (unsigned index = 0; index < texels.size(); ++index) {
        sources[ImageSource::Offset] = load(call.c, child(call.c, offsets, index));
        texels[index] = call.b.channel(call.b.image_op(Op::tex_gather, info, sources, 4), 3);
    }
    return call.b.vec(texels);
}

Op query_op(Traits traits) {
    return traits.has(Size)      ? Op::tex_size
           : traits.has(Levels)  ? Op::tex_levels
           : traits.has(Samples) ? Op::tex_samples
                                 : Op::tex_query_lod;
}

Value emit(BuiltinCall& call) {
    ir::Builder& b = call.b;
    const auto traits = Traits::from_bits(call.function.variant);
    ir::ImageInfo info{call.type(0)->image};
    ir::ImageSources sources;
    sources[ImageSource::Image] = call.arguments[0].place;
    const Operand* offset = nullptr;
    for (unsigned index = 1; index < call.function.parameters.size(); ++index) {
        const ImageSource role = call.function.parameters[index].role;
        if (role == ImageSource::Count)
            info.gather_component = gather_component(call.c, call.arguments[index]);
        else
            sources[role] = call[index];
        if (role == ImageSource::Offset)
            check_offset(call.c, *(offset = &call.arguments[index]), traits);
    }
    if (traits.has_any({Size, Levels, Samples, QueryLod}))
        return b.image_op(query_op(traits), info, sources, call.function.result->components);
    // False is always a correct answer.
    if (traits.has(Identical))
        return b.imm_bool(false);
    if (traits.has(Fetch))
        return b.image_op(Op::tex_fetch, info, sources, 4);

    split_coordinates(b, info.shape, traits, sources);
    if (traits.has(WithOffsets))
        return gather_at_offsets(call, info, sources, *offset);
    return b.image_op(traits.has(Gather) ? Op::tex_gather : Op::tex_sample, info, sources,
                      call.function.result->components);
}

// Collects the parameters of the overloads for one sampler.
class OverloadList {
public:
    OverloadList(Context& context, const Type* sampler, Traits traits)
        : c(context), sampler_(sampler), shape_(sampler->image), traits_(traits) {}

    Function* build() {
        if (traits_.has_any({Size, Levels, Samples, QueryLod})) {
            add_query();
            return list_;
        }
        const unsigned count = coordinate_count(shape_);
        const bool holds_reference = shape_.shadow && !traits_.has(Gather) && count < ir::kMaxComponents;
        const unsigned size = (holds_reference ? std::max(count, 2u) + 1 : count) + traits_.has(Proj);
        add_lookup(size, shape_.shadow && !holds_reference);
        if (traits_.has(Proj) && size < ir::kMaxComponents)
            add_lookup(ir::kMaxComponents, false);
        return list_;
    }

private:
    void add(ImageSource role, const Type* type) { parameters_[count_++] = {.type = type, .role = role}; }

    void start() {
        count_ = 0;
        add(ImageSource::Image, sampler_);
    }

    void finish(const Type* result, ir::Precision precision = ir::Precision::None) {
        list_ = c.arena.make<Function>(
            Function{.result = result,
                     .precision = precision,
                     .parameters = c.arena.copy<Parameter>({parameters_.data(), count_}),
                     .next_overload = list_,
                     .emit = emit,
                     .variant = traits_.bits});
    }

    void add_query() {
        start();
        if (traits_.has(QueryLod)) {
            add(ImageSource::Coord, float_type(shape_.dimensions()));
            return finish(float_type(2));
        }
        if (traits_.has(Size) && has_levels(shape_))
            add(ImageSource::Lod, int_type());
        const unsigned size = coordinate_count(shape_) - (shape_.dim == Dim::Cube);
        finish(int_type(traits_.has(Size) ? size : 1), ir::Precision::High);
    }

    void add_lookup(unsigned coordinates, bool has_own_reference) {
        const bool is_fetch = traits_.has(Fetch);
        start();
        add(ImageSource::Coord, is_fetch ? int_type(coordinates) : float_type(coordinates));
        if (traits_.has(Identical))
            return finish(bool_type());
        if (has_own_reference)
            add(ImageSource::Comparator, float_type());
        if (traits_.has(Lod) || (is_fetch && has_levels(shape_)))
            add(ImageSource::Lod, is_fetch ? int_type() : float_type());
        if (shape_.multisampled)
            add(ImageSource::Sample, int_type());
        if (traits_.has(Grad)) {
            add(ImageSource::Ddx, float_type(shape_.dimensions()));
            add(ImageSource::Ddy, float_type(shape_.dimensions()));
        }
        if (traits_.has(WithOffset))
            add(ImageSource::Offset, int_type(shape_.dimensions()));
        if (traits_.has(WithOffsets))
            add(ImageSource::Offset, ir::array_type(int_type(2), 4));

        const bool is_scalar = shape_.shadow && !traits_.has_any({Gather, Old});
        const Type* result = ir::vector_type(shape_.texel, is_scalar ? 1 : 4);
        finish(result);
        if (takes_bias(c, shape_, traits_))
            add(ImageSource::Bias, float_type());
        else if (traits_.has(Gather) && !shape_.shadow && c.has(kGatherOptions))
            add(ImageSource::Count, int_type());
        else
            return;
        finish(result);
    }

    Context& c;
    const Type* sampler_;
    const ImageShape& shape_;
    Traits traits_;
    std::array<Parameter, kMaxBuiltinParameters> parameters_;
    size_t count_ = 0;
    Function* list_ = nullptr;
};

} // namespace

Function* texture_overloads(Context& c, std::string_view name, const Type* sampler) {
    const std::optional<TextureName> found = find_texture_name(c.language, name);
    if (!found || !c.has(found->available) || !found->takes(c.language, sampler->image) ||
        !allows(c, sampler->image, found->traits))
        return nullptr;
    return OverloadList(c, sampler, found->traits).build();
}

} // namespace tepui::glsl
