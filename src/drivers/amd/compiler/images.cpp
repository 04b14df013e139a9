#include "drivers/amd/compiler/translator.h"
#include "util/bits.h"

#include <cstddef>

namespace tepui::amd {

using ir::Dim;
using ir::Op;
using enum ir::ImageSource;

class Translator::ImageAccess {
public:
    ImageAccess(Translator& translator, const ir::ImageOp& op)
        : t(translator), op_(op), shape_(op.image.shape) {}

    Value translate() {
        switch (op_.op) {
        case Op::tex_size: return size();
        case Op::tex_levels: return word(offsetof(DescriptorBytes, levels));
        case Op::tex_samples: return word(offsetof(DescriptorBytes, samples));
        case Op::tex_sample:
        case Op::tex_gather:
        case Op::tex_query_lod: return result(sample());
        case Op::image_store:
        case Op::image_atomic: return access();
        default: return result(access());
        }
    }

private:
    using Values = std::vector<Value>;

    Value word(size_t offset) const { return t.descriptor_words(op_.get(Image), offset, 1); }
    Value descriptor() const {
        return t.descriptor_words(op_.get(Image), 0, shape_.dim == Dim::Buffer ? 4 : 8);
    }
    Value source(ir::ImageSource which) const { return op_.get(which) ? t.get(op_.get(which)) : nullptr; }

    Values parts(ir::ImageSource which, bool as_floats) const {
        Values values;
        for (unsigned index = 0; op_.get(which) && index < op_.get(which)->components; ++index)
            values.push_back(as_floats ? t.as_float(t.part(source(which), index))
                                       : t.part(source(which), index));
        return values;
    }

    Value result(Value texel) const {
        Values values;
        for (unsigned index = 0; index < op_.components; ++index)
            values.push_back(t.as_integer(t.part(texel, index)));
        return t.join(values);
    }

    Value size() const {
        const Value depth = word(offsetof(DescriptorBytes, depth));
        if (shape_.dim == Dim::Buffer)
            return depth;
        const auto shrink = [&](Value length) {
            return source(Lod) ? t.apply("umax", {t.binary(LLVMLShr, length, t.field(source(Lod), 0, 5)),
                                                  t.number(1)})
                               : length;
        };
        Values sizes;
        for (unsigned axis = 0; axis < (shape_.dim == Dim::D1 ? 1 : 2); ++axis)
            sizes.push_back(shrink(t.add(
                t.field(word(offsetof(DescriptorBytes, width_and_height)), 16 * axis, 16), t.number(1))));
        sizes.push_back(shape_.dim == Dim::D3     ? shrink(depth)
                        : shape_.dim == Dim::Cube ? t.binary(LLVMUDiv, depth, t.number(6))
                                                  : depth);
        // A null descriptor has no levels, and its size is 0.
        const Value exists = t.apply("umin", {word(offsetof(DescriptorBytes, levels)), t.number(1)});
        for (Value& length : sizes)
            length = t.multiply(length, exists);
        return t.join(std::span(sizes).first(op_.components));
    }

    // An image of one dimension is one of two with one row.
    std::string dimensions(bool samples) const {
        if (shape_.dim == Dim::Cube)
            return samples ? ".cube" : ".2darray";
        return shape_.dim == Dim::D3
                   ? ".3d"
                   : std::string(shape_.arrayed ? ".2darray" : ".2d") + (shape_.multisampled ? "msaa" : "");
    }

    Values with_row(Values values, Value row) const {
        if (shape_.dim == Dim::D1 && !values.empty())
            values.insert(values.begin() + 1, row);
        return values;
    }

    Values data() const {
        if (op_.op == Op::image_atomic)
            return op_.get(ir::ImageSource::Compare) ? Values{source(Data), source(ir::ImageSource::Compare)}
                                                     : Values{source(Data)};
        if (op_.op != Op::image_store)
            return {};
        Values texel = parts(Data, true);
        texel.resize(4, t.real(0));
        return {t.join(texel)};
    }

    Value access() const {
        const bool is_atomic = op_.op == Op::image_atomic, is_store = op_.op == Op::image_store;
        const Type type = is_atomic ? t.i32 : t.floats(32, 4);
        const Value none = t.number(0),
                    policy = t.number(is_atomic || is_store ? 0 : cache_policy(op_.image.access));
        std::string name = is_atomic  ? "atomic." + atomic_name(op_.image.atomic)
                           : is_store ? "store"
                                      : "load";
        Values arguments = data(), coords = parts(Coord, false);
        const Values offsets = parts(Offset, false);
        for (size_t axis = 0; axis < offsets.size(); ++axis)
            coords[axis] = t.add(coords[axis], offsets[axis]);
        if (shape_.dim == Dim::Buffer) {
            arguments.insert(arguments.end(), {descriptor(), coords[0], none, none, policy});
            return t.call("amdgcn.struct.buffer." + name + (is_atomic ? "" : ".format") + suffix(type),
                          is_store ? t.nothing : type, arguments);
        }
        if (!is_atomic)
            arguments.push_back(t.number(0xf));
        for (Value coord : with_row(coords, none))
            arguments.push_back(coord);
        if (shape_.multisampled) {
            arguments.push_back(source(Sample) ? source(Sample) : none);
        } else if (source(Lod)) {
            arguments.push_back(source(Lod));
            name += ".mip";
        }
        arguments.insert(arguments.end(), {descriptor(), none, policy});
        return t.call("amdgcn.image." + name + dimensions(false) + suffix(type) + ".i32",
                      is_store ? t.nothing : type, arguments);
    }

    // Leaves s and t from 1 to 2, and the face plus eight times the layer. The gradients become those of s
    // and t.
    void project_on_cube(Values& coords, std::array<Values, 2>& gradients) const {
        const auto cube = [&](const char* name) { return t.call(name, t.f32, std::span(coords).first(3)); };
        const Value face = cube("amdgcn.cubeid"),
                    scale = t.reciprocal(t.apply("fabs", {cube("amdgcn.cubema")}));
        const std::array place{t.binary(LLVMFMul, cube("amdgcn.cubesc"), scale),
                               t.binary(LLVMFMul, cube("amdgcn.cubetc"), scale)};
        for (Values& change : gradients) {
            if (change.empty())
                continue;
            const Value is_x = t.compare(LLVMRealOLT, face, t.real(2)),
                        is_z = t.compare(LLVMRealOGE, face, t.real(4));
            const Value is_y = t.compare(LLVMIntEQ, is_x, is_z);
            const Value sign =
                t.select(t.compare(LLVMRealOLT, cube("amdgcn.cubema"), t.real(0)), t.real(-1), t.real(1));
            const auto times = [&](Value a, Value b) { return t.binary(LLVMFMul, a, b); };
            const Value major = times(times(sign, t.real(2)),
                                      t.select(is_x, change[0], t.select(is_z, change[2], change[1])));
            const std::array along{
                t.select(is_y, change[0],
                         times(sign, t.select(is_x, times(change[2], t.real(-1)), change[0]))),
                t.select(is_y, times(sign, change[2]), times(change[1], t.real(-1)))};
            change.resize(2);
            for (unsigned axis = 0; axis < 2; ++axis)
                change[axis] = times(t.binary(LLVMFSub, along[axis], times(place[axis], major)), scale);
        }
        const Value slice = coords.size() > 3
                                ? t.apply("fma", {t.apply("maxnum", {coords[3], t.real(0)}), t.real(8), face})
                                : face;
        coords = {t.binary(LLVMFAdd, place[0], t.real(1.5)), t.binary(LLVMFAdd, place[1], t.real(1.5)),
                  slice};
    }

    Value packed_offsets() const {
        Value packed = t.number(0);
        unsigned shift = 0;
        for (Value offset : parts(Offset, false))
            packed =
                t.binary(LLVMOr, packed,
                         t.binary(LLVMShl, t.field(offset, 0, 6), t.number(std::exchange(shift, shift + 8))));
        return packed;
    }

    Value sample() const {
        const bool gathers = op_.op == Op::tex_gather, queries = op_.op == Op::tex_query_lod,
                   has_quads = t.shader->stage == ir::Stage::Fragment;
        Values coords = with_row(parts(Coord, true), t.real(0.5));
        std::array gradients{with_row(parts(Ddx, true), t.real(0)), with_row(parts(Ddy, true), t.real(0))};
        if (shape_.arrayed && op_.get(Coord)->components == shape_.dimensions())
            coords.push_back(t.real(0));
        if (shape_.arrayed)
            coords.back() = t.apply("roundeven", {coords.back()});
        if (shape_.dim == Dim::Cube)
            project_on_cube(coords, gradients);

        const bool is_biased = source(Bias) && has_quads;
        const bool is_level_zero = gathers || (!has_quads && !source(Lod) && !source(Ddx));
        const bool is_clamped = source(MinLod) && !source(Lod) && !is_level_zero;
        const unsigned mask = !gathers             ? low_bits(op_.components)
                              : source(Comparator) ? 1
                                                   : 1 << op_.image.gather_component;
        Values arguments{t.number(mask)};
        if (source(Offset))
            arguments.push_back(packed_offsets());
        if (is_biased)
            arguments.push_back(t.as_float(source(Bias)));
        if (source(Comparator))
            arguments.push_back(t.as_float(source(Comparator)));
        for (const Values& values : {gradients[0], gradients[1], coords})
            arguments.insert(arguments.end(), values.begin(), values.end());
        if (source(Lod) || is_clamped)
            arguments.push_back(t.as_float(source(is_clamped ? MinLod : Lod)));
        const ir::Instr* sampler = op_.get(op_.get(Sampler) ? Sampler : Image);
        arguments.insert(arguments.end(),
                         {descriptor(), t.descriptor_words(sampler, offsetof(DescriptorBytes, sampler), 4),
                          t.number(shape_.dim == Dim::Rect, 1), t.number(0), t.number(0)});

        const std::string name = std::string(gathers   ? "gather4"
                                             : queries ? "getlod"
                                                       : "sample") +
                                 (source(Comparator) ? ".c" : "") +
                                 (is_level_zero ? ".lz"
                                  : source(Lod) ? ".l"
                                  : source(Ddx) ? ".d"
                                  : is_biased   ? ".b"
                                                : "") +
                                 (is_clamped ? ".cl" : "") + (source(Offset) ? ".o" : "");
        return t.call("amdgcn.image." + name + dimensions(true) + ".v4f32" +
                          (is_biased || source(Ddx) ? ".f32.f32" : ".f32"),
                      t.floats(32, 4), arguments);
    }

    Translator& t;
    const ir::ImageOp& op_;
    const ir::ImageShape& shape_;
};

Value Translator::access_image(const ir::ImageOp& op) {
    return ImageAccess(*this, op).translate();
}

} // namespace tepui::amd
