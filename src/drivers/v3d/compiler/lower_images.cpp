// Leaves the lookups that the texture unit has: in two or three dimensions, with a bias or a level, and with
// small constant offsets. An image in rows is read as a buffer is, and a store is given its texel's bytes.

#include "compiler/ir/library.h"
#include "compiler/lower/lookups.h"
#include "compiler/pass_table.h"
#include "compiler/pipeline.h"
#include "drivers/v3d/compiler/lowering.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using namespace ir;
using enum ImageSource;

constexpr int32_t kLeastOffset = -8, kGreatestOffset = 7;

uint16_t image_of(const ImageOp& lookup) {
    return lookup.get(ImageSource::Image)->as<Intrinsic>()->imm.binding;
}

uint16_t sampler_of(const ImageOp& lookup) {
    return lookup.get(lookup.get(ImageSource::Sampler) ? ImageSource::Sampler : ImageSource::Image)
        ->as<Intrinsic>()
        ->imm.binding;
}

bool samples_cube_with_seams(const ImageOp& lookup, const ImageKeys& keys) {
    return lookup.image.shape.dim == Dim::Cube &&
           (lookup.op == Op::tex_sample || lookup.op == Op::tex_gather) && keys[sampler_of(lookup)].has_seams;
}

// What needs nothing particular to this GPU. The texture unit takes neither gradients nor a least level, and
// the place on a face jumps where the face changes.
void lower_sampler_state(Variant& variant, ImageOp& lookup, const ImageKeys& keys) {
    const ImageKey &image = keys[image_of(lookup)], &sampler = keys[sampler_of(lookup)];
    Builder& b = build_before(variant.b, &lookup);
    b.relaxed = false;
    const auto state = [&](SamplerValue which) {
        return variant.uniform({UniformKind::SamplerValue, static_cast<uint32_t>(which), sampler_of(lookup)});
    };
    if (lookup.op != Op::tex_sample)
        return compiler::clamp_coordinates(b, lookup, sampler.clamped_axes);
    const bool filters = image.is_unfiltered && sampler.filters.any() && !lookup.get(Comparator);
    if (filters || lookup.get(Ddx) || lookup.get(MinLod) || b.shader.stage != Stage::Fragment ||
        samples_cube_with_seams(lookup, keys))
        compiler::fold_into_level(b, lookup, state(SamplerValue::Bias));
    compiler::clamp_coordinates(b, lookup, sampler.clamped_axes);
    if (filters)
        compiler::filter_in_shader(b, lookup,
                                   {sampler.filters.minifies_linearly, sampler.filters.magnifies_linearly,
                                    sampler.filters.has_levels, sampler.filters.blends_levels,
                                    state(SamplerValue::Bias), state(SamplerValue::MinLod),
                                    state(SamplerValue::MaxLod)});
}

void read_as_words(Builder& b, ImageOp& access) {
    constexpr uint32_t kWords = 3, kFarOutside = 1 << 30, kThird = 0xaaaaaaab;
    ImageSources sources;
    sources[ImageSource::Image] = access.get(ImageSource::Image);
    // A multiple of three is divided by its inverse modulo 2^32.
    if (access.op == Op::tex_size)
        return replace(&access, b.imul(b.image_op(Op::tex_size, access.image, sources, 1), b.imm(kThird)));
    const Value first = b.imul(b.umin(access.get(Coord), b.imm(kFarOutside)), b.imm(kWords));
    std::vector<Value> channels;
    for (uint32_t word = 0; word < kWords; ++word) {
        sources[Coord] = b.iadd(first, b.imm(word));
        channels.push_back(b.channel(b.image_op(Op::tex_fetch, access.image, sources, kMaxComponents), 0));
    }
    channels.push_back(access.image.shape.texel == Scalar::Float ? b.imm_float(1) : b.imm(1));
    replace(&access, b.channels(b.vec(channels), 0, access.components));
}

class ImageLowering {
public:
    ImageLowering(Variant& variant, ImageOp& instr, const ImageKeys& keys)
        : variant_(variant), b(build_before(variant.b, &instr)), instr_(instr), shape_(instr.image.shape),
          binding_(image_of(instr)), key_(keys[binding_]), has_seams_(samples_cube_with_seams(instr, keys)) {
        b.relaxed = false;
    }

    void lower() {
        if (key_.is_null)
            return instr_.components ? replace(&instr_, b.zero(instr_.components, instr_.bit_size))
                                     : instr_.remove();
        switch (instr_.op) {
        case Op::tex_size: return replace(&instr_, size());
        case Op::tex_levels: return replace(&instr_, property(ImageProperty::Levels));
        case Op::tex_samples: return replace(&instr_, property(ImageProperty::Samples));
        case Op::tex_sample:
        case Op::tex_gather:
        case Op::tex_query_lod: lower_sample(); break;
        default: lower_access();
        }
        // To the translator, this says that the results are halves.
        instr_.relaxed =
            instr_.get(Comparator) || (instr_.relaxed && key_.is_half && instr_.op != Op::tex_query_lod);
    }

private:
    void set(ImageSource which, Value value) { instr_.set(b.shader.arena, which, value); }

    Value property(ImageProperty which) {
        return variant_.uniform({UniformKind::ImageProperty, static_cast<uint32_t>(which), binding_});
    }
    Value extent(unsigned axis) { return property(static_cast<ImageProperty>(axis)); }

    Value size() {
        std::vector<Value> parts;
        const Value level = instr_.get(Lod);
        for (unsigned axis = 0; axis + shape_.arrayed < instr_.components; ++axis)
            parts.push_back(level && constant_bits(level) != 0 ? b.umax(b.ushr(extent(axis), level), b.imm(1))
                                                               : extent(axis));
        if (shape_.arrayed)
            parts.push_back(property(ImageProperty::Layers));
        return b.vec(parts);
    }

    std::vector<Value> coordinates() {
        std::vector<Value> parts;
        for (unsigned axis = 0; axis < instr_.get(Coord)->components; ++axis)
            parts.push_back(b.channel(instr_.get(Coord), axis));
        return parts;
    }

    // From a coordinate to texels.
    Value scale(unsigned axis) { return shape_.dim == Dim::Rect ? b.imm_float(1) : b.u2f(extent(axis)); }

    bool has_small_offset() const {
        const Value offset = instr_.get(Offset);
        for (unsigned axis = 0; axis < offset->components; ++axis) {
            const std::optional<uint64_t> bits = constant_bits(offset, axis);
            if (!bits || static_cast<int32_t>(*bits) < kLeastOffset ||
                static_cast<int32_t>(*bits) > kGreatestOffset)
                return false;
        }
        return true;
    }

    // The texture unit always filters across a cube's edges. As the layers of an array, the faces stay apart.
    std::vector<Value> on_face(const std::vector<Value>& direction) {
        const Value x = direction[0], y = direction[1], z = direction[2], half = b.imm_float(0.5);
        const Value is_z = b.fge(b.fabs(z), b.fmax(b.fabs(x), b.fabs(y))), is_y = b.fge(b.fabs(y), b.fabs(x));
        const auto by_axis = [&](Value for_x, Value for_y, Value for_z) {
            return b.bcsel(is_z, for_z, b.bcsel(is_y, for_y, for_x));
        };
        const Value major = by_axis(x, y, z), over_signed = b.fdiv(half, major),
                    over_size = b.fabs(over_signed);
        const Value down = b.fneg(b.fmul(y, over_size));
        const Value s = by_axis(b.fneg(b.fmul(z, over_signed)), b.fmul(x, over_size), b.fmul(x, over_signed)),
                    t = by_axis(down, b.fmul(z, over_signed), down);
        const Value face = b.fadd(by_axis(b.imm_float(0), b.imm_float(2), b.imm_float(4)),
                                  b.b2f(b.flt(major, b.imm_float(0))));
        shape_.dim = Dim::D2;
        shape_.arrayed = true;
        return {b.fadd(s, half), b.fadd(t, half), face};
    }

    void lower_sample() {
        if (shape_.dim == Dim::Cube && shape_.arrayed)
            throw CompileError{"the v3d driver has no arrays of cubes"};
        std::vector<Value> parts = has_seams_ ? on_face(coordinates()) : coordinates();
        if (const Value offset = instr_.get(Offset); offset && !has_small_offset()) {
            for (unsigned axis = 0; axis < offset->components; ++axis)
                parts[axis] = b.fadd(parts[axis], b.fdiv(b.i2f(b.channel(offset, axis)), scale(axis)));
            set(Offset, nullptr);
        }
        add_height(parts, b.imm_float(0.5));
        set(Coord, b.vec(parts));
    }

    // A 1D image is laid out as one of two dimensions.
    void add_height(std::vector<Value>& parts, Value row) {
        if (shape_.dim == Dim::D1) {
            parts.insert(parts.begin() + 1, row);
            shape_.dim = Dim::D2;
        }
    }

    void lower_access() {
        std::vector<Value> parts = coordinates();
        for (unsigned axis = 0; instr_.get(Offset) && axis < instr_.get(Offset)->components; ++axis)
            parts[axis] = b.iadd(parts[axis], b.channel(instr_.get(Offset), axis));
        set(Offset, nullptr);
        add_height(parts, b.imm(0));
        if (shape_.dim == Dim::Cube)
            shape_ = {.dim = Dim::D2, .texel = shape_.texel, .arrayed = true};
        if (const Value sample = instr_.get(Sample)) {
            for (unsigned axis = 0; axis < 2; ++axis)
                parts[axis] =
                    b.iadd(b.ishl(parts[axis], b.imm(1)), b.iand(b.ushr(sample, b.imm(axis)), b.imm(1)));
            set(Sample, nullptr);
        }
        // A negative place must stay outside.
        if (key_.is_unaligned)
            parts[0] = b.iadd(b.umin(parts[0], extent(0)), property(ImageProperty::FirstTexel));
        const bool is_flattened = key_.is_raster && shape_.dim != Dim::Buffer;
        if (is_flattened || (instr_.get(Lod) && constant_bits(instr_.get(Lod)) == 0))
            set(Lod, nullptr);
        set(Coord, is_flattened ? place_in_row(parts) : b.vec(parts));
        if (is_flattened)
            shape_ = {.dim = Dim::Buffer, .texel = shape_.texel};
        if (instr_.op == Op::image_store)
            set(Data, packed(instr_.get(Data)));
    }

    Value place_in_row(const std::vector<Value>& parts) {
        Value place = b.iadd(parts[0], b.imul(parts[1], property(ImageProperty::RowPitch)));
        if (parts.size() > 2)
            place = b.iadd(place, b.imul(parts[2], property(ImageProperty::LayerPitch)));
        return b.bcsel(b.iand(b.ult(parts[0], extent(0)), b.ult(parts[1], extent(1))), place,
                       b.imm(UINT32_MAX));
    }

    Value packed(Value color) {
        const FormatInfo& info = describe(key_.stored);
        std::vector<Value> words(divide_up(info.block_bytes, sizeof(uint32_t)), b.imm(0));
        for (unsigned index = 0; index < color->components; ++index) {
            const Channel& channel = info.color[index];
            if (!channel.bits)
                continue;
            const Value field =
                b.iand(to_field(b, b.channel(color, index), channel), b.imm(low_bits(channel.bits)));
            words[channel.offset / 32] =
                b.ior(words[channel.offset / 32], b.ishl(field, b.imm(channel.offset % 32)));
        }
        return b.vec(words);
    }

    Variant& variant_;
    Builder& b;
    ImageOp& instr_;
    ImageShape& shape_;
    const uint16_t binding_;
    const ImageKey& key_;
    const bool has_seams_;
};

} // namespace

void lower_images(Variant& variant, const ImageKeys& keys) {
    bool has_images = false;
    for_each_instr(*variant.shader, [&](Instr* instr) {
        ImageOp* lookup = instr->as<ImageOp>();
        has_images |= lookup != nullptr;
        if (instr->op == Op::tex_sample || instr->op == Op::tex_gather)
            lower_sampler_state(variant, *lookup, keys);
        else if (lookup && keys[image_of(*lookup)].has_three_words)
            read_as_words(build_before(variant.b, instr), *lookup);
    });
    for_each_instr(*variant.shader, [&](Instr* instr) {
        if (ImageOp* lookup = instr->as<ImageOp>())
            ImageLowering(variant, *lookup, keys).lower();
    });
    if (has_images)
        compiler::run_pass(*variant.shader, compiler::pass::scalarize);
    variant.b.exact = variant.b.relaxed = false;
}

} // namespace tepui::v3d
