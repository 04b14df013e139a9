#include "compiler/ir/enum_names.h"
#include "compiler/ir/validate/rules.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::ir::rules {

namespace {

using enum ImageSource;
using Sources = Flags<ImageSource>;
using Kinds = Flags<Type::Kind>;

constexpr Kinds kTextures = {Type::Kind::Texture, Type::Kind::SampledTexture};
constexpr Kinds kStorage = Type::Kind::Image;

struct Form {
    Op op;
    Kinds images;
    bool filters;
    Sources required;
    Sources optional;
};

constexpr Form kForms[] = {
    {Op::tex_sample, kTextures, true, {Coord}, {Bias, Lod, MinLod, Ddx, Ddy, Offset, Comparator}},
    {Op::tex_gather, kTextures, true, {Coord}, {Offset, Comparator}},
    {Op::tex_fetch, kTextures, false, {Coord}, {Lod, Offset, Sample}},
    {Op::tex_query_lod, kTextures, true, {Coord}, {}},
    {Op::tex_size, kTextures | kStorage, false, {}, {Lod}},
    {Op::tex_levels, kTextures | kStorage, false, {}, {}},
    {Op::tex_samples, kTextures | kStorage, false, {}, {}},
    {Op::image_load, kStorage, false, {Coord}, {Sample}},
    {Op::image_store, kStorage, false, {Coord, Data}, {Sample}},
    {Op::image_atomic, kStorage, false, {Coord, Data}, {Sample, Compare}},
};

[[noreturn]] void fail(ImageSource which, const char* problem) {
    throw Broken{"the " + std::string(name_of(which)) + " source " + problem};
}

void check_presence(const ImageOp& instr, const Form& form) {
    const Sources required = form.required | Image;
    for (unsigned bit : SetBits(required.bits & ~instr.present.bits))
        fail(static_cast<ImageSource>(bit), "is missing");
    for (unsigned bit : SetBits(instr.present.bits & ~(required | form.optional | Sampler).bits))
        fail(static_cast<ImageSource>(bit), "does not belong");
    require(std::popcount(instr.present.bits) == instr.source_count, "wrong number of sources");
    const auto has = [&](ImageSource which) { return instr.present.has(which); };
    require(has(Ddx) == has(Ddy), "gradients come in pairs");
    require(has(Bias) + has(Lod) + has(Ddx) <= 1, "it has more than one of a bias, a level and gradients");
    require(!has(Sample) || instr.image.shape.multisampled, "the image has no samples");
    if (instr.op == Op::image_atomic)
        require(has(Compare) == (instr.image.atomic == AtomicOp::CompareExchange),
                "only CompareExchange compares");
}

void check_handles(const ImageOp& instr, const Form& form) {
    const Instr* sampler = instr.get(Sampler);
    const Deref* image = instr.get(Image)->as<Deref>();
    if (!image) {
        return require(instr.get(Image)->op == Op::resource && (!sampler || sampler->op == Op::resource),
                       "the image and the sampler are both derefs or both resources");
    }
    const bool is_attachment = image->type->is_opaque() && image->type->image.dim == Dim::Subpass;
    require(form.images.has(image->type->kind) || is_attachment,
            "the operation does not take this kind of image");
    // SPIR-V lets the instruction, and not the type, decide on comparison.
    ImageShape declared = image->type->image;
    declared.shadow = instr.image.shape.shadow;
    require(declared == instr.image.shape, "the shape differs from the image's");
    if (sampler) {
        const Deref* deref = sampler->as<Deref>();
        require(deref && Kinds{Type::Kind::Sampler, Type::Kind::SampledTexture}.has(deref->type->kind),
                "the Sampler source is not a sampler");
    }
    require(sampler || !form.filters || image->type->kind == Type::Kind::SampledTexture,
            "it needs a sampler");
}

// Zero for any number.
unsigned expected_components(const ImageOp& instr, const Form& form, ImageSource which) {
    const ImageShape& shape = instr.image.shape;
    switch (which) {
    case Coord:
        // A texel of a cube array is addressed by one number for its layer and face.
        if (instr.op == Op::tex_query_lod || (shape.dim == Dim::Cube && !form.filters))
            return shape.dimensions();
        return shape.dimensions() + shape.arrayed;
    case Ddx:
    case Ddy:
    case Offset: return shape.dimensions();
    case Data: return instr.op == Op::image_atomic;
    default: return 1;
    }
}

void check_result(const ImageOp& instr) {
    const ImageShape& shape = instr.image.shape;
    unsigned components = kMaxComponents;
    switch (instr.op) {
    case Op::image_store: return;
    // With four, the view's swizzle spreads the result of a comparison.
    case Op::tex_sample:
        components = instr.present.has(Comparator) && instr.components == 1 ? 1 : components;
        break;
    case Op::tex_query_lod: components = 2; break;
    case Op::tex_size: components = (shape.dim == Dim::Cube ? 2 : shape.dimensions()) + shape.arrayed; break;
    case Op::tex_levels:
    case Op::tex_samples:
    case Op::image_atomic: components = 1; break;
    default: break;
    }
    require(instr.components == components && instr.bit_size >= 16, "the result has the wrong size");
}

} // namespace

void check_image_op(const ImageOp& instr) {
    const Form& form = *std::find_if(std::begin(kForms), std::end(kForms),
                                     [&](const Form& row) { return row.op == instr.op; });
    const ImageShape& shape = instr.image.shape;
    check_presence(instr, form);
    check_handles(instr, form);
    require(!form.filters || (!shape.multisampled && shape.dim != Dim::Buffer && shape.dim != Dim::Subpass),
            "the image cannot be filtered");
    require(!shape.arrayed || (shape.dim != Dim::D3 && shape.dim != Dim::Buffer),
            "the image cannot be an array");
    require(instr.image.gather_component < kMaxComponents, "the component to gather does not exist");
    for (unsigned bit : SetBits(instr.present.bits & ~Sources{Image, Sampler}.bits)) {
        const auto which = static_cast<ImageSource>(bit);
        const Instr* source = instr.get(which);
        const unsigned components = expected_components(instr, form, which);
        if (source->as<Deref>() || source->bit_size < 16 || (components && source->components != components))
            fail(which, "has the wrong size");
    }
    check_result(instr);
}

} // namespace tepui::ir::rules
