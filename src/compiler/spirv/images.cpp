#include "compiler/spirv/instructions.h"
#include "util/bits.h"

namespace tepui::spirv {
namespace {

using ir::Op;
using Kind = ir::Type::Kind;
using enum ir::ImageSource;

constexpr unsigned kGatheredTexels = 4;

// Builds one operation on an image, from an instruction's operands.
class Access {
public:
    Access(Context& context, const Instruction& instruction, const Object& image)
        : context_(context), b_(context.b), instruction_(instruction), image_(image) {
        const ir::Type* type = image.place.type;
        require(type && type->is_opaque() && type->kind != Kind::Sampler, "the operand is not an image");
        info_ = {.shape = type->image, .access = image.place.storage->description.access};
        info_.shape.shadow = false;
        sources_[Image] = deref(context, image.place);
    }

    Value sample(bool compares, bool projects) {
        use_sampler();
        const unsigned count = shape().dimensions() + shape().arrayed;
        const Value all = coordinates(Class::Float, count + projects);
        sources_[Coord] = b_.channels(all, 0, count);
        if (compares)
            set_comparator();
        if (projects) {
            const Value projector = b_.channel(all, count);
            sources_[Coord] = b_.fdiv(sources_[Coord], projector);
            if (compares)
                sources_[Comparator] = b_.fdiv(sources_[Comparator], projector);
        }
        read_operands(2 + compares, Class::Float);
        return emit(Op::tex_sample, compares ? 1 : ir::kMaxComponents);
    }

    Value gather(bool compares) {
        use_sampler();
        require(is_plane() || shape().dim == ir::Dim::Cube, "the image is not 2D or a cube");
        sources_[Coord] = coordinates(Class::Float, shape().dimensions() + shape().arrayed);
        if (compares)
            set_comparator();
        else
            info_.gather_component = context_.constant_integer(instruction_[2]) % ir::kMaxComponents;
        read_operands(3, Class::Float);
        return four_offsets_.empty() ? emit(Op::tex_gather, kGatheredTexels) : gather_four();
    }

    Value fetch() {
        require(shape().dim != ir::Dim::Cube, "a cube cannot be fetched from");
        return read_texel(Op::tex_fetch);
    }

    Value read() {
        const Value texel = read_texel(shape().dim == ir::Dim::Subpass ? Op::tex_fetch : Op::image_load);
        return b_.channels(texel, 0, context_.result_vector(instruction_)->components);
    }

    void write() {
        sources_[Coord] = coordinates(Class::Integer, texel_coordinate_count(shape()));
        const Value data = context_.vector(instruction_[2]);
        require(data->bit_size >= 32, "the texel does not have 32 or 64 bits");
        const unsigned missing = ir::kMaxComponents - data->components;
        sources_[Data] = missing ? b_.vec({data, b_.zero(missing, data->bit_size)}) : data;
        read_operands(3, Class::Integer);
        emit(Op::image_store, 0);
    }

    Value size(bool has_level) {
        if (has_level)
            sources_[Lod] = context_.word(instruction_[1]);
        return emit(Op::tex_size,
                    (shape().dim == ir::Dim::Cube ? 2 : shape().dimensions()) + shape().arrayed);
    }

    Value level_of_detail() {
        require(context_.shader.stage == ir::Stage::Fragment, "only a fragment shader has derivatives");
        use_sampler();
        sources_[Coord] = coordinates(Class::Float, shape().dimensions());
        return emit(Op::tex_query_lod, 2);
    }

    Value atomic(ir::AtomicOp op, Value data, Value compare) {
        info_.atomic = op;
        sources_[Coord] = context_.in_scope(image_.columns.columns[0]);
        if (shape().multisampled)
            sources_[Sample] = context_.in_scope(image_.columns.columns[1]);
        sources_[Data] = data;
        sources_[Compare] = compare;
        return emit(Op::image_atomic, 1);
    }

    // Only texels have 64 bits.
    Value emit(Op op, unsigned components) {
        const bool is_texel = op == Op::tex_fetch || op == Op::image_load;
        const bool is_wide = op == Op::image_atomic
                                 ? sources_[Data]->bit_size == 64
                                 : is_texel && context_.result_vector(instruction_)->bit_size == 64;
        return b_.image_op(op, info_, sources_, components, is_wide ? 64 : 32);
    }

    // A cube's third coordinate counts the faces of all its layers.
    static unsigned texel_coordinate_count(const ir::ImageShape& shape) {
        return shape.dimensions() + (shape.arrayed && shape.dim != ir::Dim::Cube);
    }

private:
    const ir::ImageShape& shape() const { return info_.shape; }

    bool is_plane() const { return shape().dim == ir::Dim::D2 || shape().dim == ir::Dim::Rect; }

    Value floats(Id id, unsigned components) {
        const Value value = context_.vector(id, Class::Float, components);
        return value->bit_size == 32 ? value : b_.f2f(value);
    }

    void use_sampler() {
        require(image_.type->kind == Kind::SampledTexture, "the operand is not a sampled image");
        if (image_.sampler.storage)
            sources_[Sampler] = deref(context_, image_.sampler);
    }

    void set_comparator() {
        info_.shape.shadow = true;
        sources_[Comparator] = floats(instruction_[2], 1);
    }

    Value coordinates(Class wanted, unsigned count) {
        const Id id = instruction_[1];
        const Value all = wanted == Class::Float ? floats(id, 0) : context_.word(id, 0);
        require(all->components >= count, "the coordinate has too few components");
        return b_.channels(all, 0, count);
    }

    Value read_texel(Op op) {
        sources_[Coord] = coordinates(Class::Integer, texel_coordinate_count(shape()));
        read_operands(2, Class::Integer);
        return emit(op, ir::kMaxComponents);
    }

    // The optional operands follow their mask, in the order of its bits.
    void read_operands(size_t position, Class level_class) {
        const uint32_t mask = position < instruction_.size() ? instruction_[position] : 0;
        const auto next = [&] { return instruction_[++position]; };
        for (unsigned bit : SetBits(mask)) {
            switch (bit) {
            case spv::ImageOperandsBiasShift: sources_[Bias] = floats(next(), 1); break;
            case spv::ImageOperandsLodShift:
                sources_[Lod] = level_class == Class::Float ? floats(next(), 1) : context_.word(next());
                break;
            case spv::ImageOperandsGradShift:
                sources_[Ddx] = floats(next(), shape().dimensions());
                sources_[Ddy] = floats(next(), shape().dimensions());
                break;
            case spv::ImageOperandsConstOffsetShift:
            case spv::ImageOperandsOffsetShift:
                require(shape().dim != ir::Dim::Cube, "a cube takes no offset");
                sources_[Offset] = context_.word(next(), shape().dimensions());
                break;
            case spv::ImageOperandsConstOffsetsShift: read_four_offsets(context_.value(next())); break;
            case spv::ImageOperandsSampleShift: sources_[Sample] = context_.word(next()); break;
            case spv::ImageOperandsMinLodShift: sources_[MinLod] = floats(next(), 1); break;
            case spv::ImageOperandsMakeTexelAvailableShift:
            case spv::ImageOperandsMakeTexelVisibleShift: next(); [[fallthrough]];
            case spv::ImageOperandsNonPrivateTexelShift: info_.access.set(ir::Access::Coherent); break;
            case spv::ImageOperandsVolatileTexelShift: info_.access.set(ir::Access::Volatile); break;
            // The view's format decides how a texel is extended.
            case spv::ImageOperandsSignExtendShift:
            case spv::ImageOperandsZeroExtendShift:
            case spv::ImageOperandsNontemporalShift: break;
            default: fail("image operand bit %u is not supported", bit);
            }
        }
        require(shape().multisampled == (sources_[Sample] != nullptr),
                "a multisampled image needs a Sample operand, and no other takes one");
    }

    void read_four_offsets(const Object& offsets) {
        require(offsets.kind == Object::Kind::Constant && offsets.bits.size() == 2 * kGatheredTexels &&
                    is_plane(),
                "ConstOffsets is not four constant offsets into a 2D image");
        four_offsets_ = offsets.bits;
    }

    // Each texel is the first corner of its own footprint, which a gather puts last.
    Value gather_four() {
        std::array<Value, kGatheredTexels> texels{};
        for (unsigned index = 0; index < kGatheredTexels; ++index) {
            sources_[Offset] = b_.constant(four_offsets_.subspan(2 * index, 2), 32);
            texels[index] = b_.channel(emit(Op::tex_gather, kGatheredTexels), kGatheredTexels - 1);
        }
        return b_.vec(texels);
    }

    Context& context_;
    ir::Builder& b_;
    const Instruction& instruction_;
    const Object& image_;
    ir::ImageInfo info_;
    ir::ImageSources sources_;
    std::span<const uint64_t> four_offsets_;
};

Object combine(Context& context, const Instruction& instruction) {
    Object result = context.value(instruction[0]);
    const Object& sampler = context.value(instruction[1]);
    require(result.type->kind == Kind::Texture && sampler.type->kind == Kind::Sampler,
            "the operands are not an image and a sampler");
    result.type = ir::opaque_type(Kind::SampledTexture, result.type->image);
    result.sampler = sampler.place;
    return result;
}

Object without_sampler(Context& context, const Instruction& instruction) {
    Object result = context.value(instruction[0]);
    require(result.type->kind == Kind::SampledTexture, "the operand is not a sampled image");
    result.type = ir::opaque_type(Kind::Texture, result.type->image);
    result.sampler = {};
    return result;
}

Value evaluate(Access& access, spv::Op op) {
    switch (op) {
    case spv::OpImageSampleImplicitLod:
    case spv::OpImageSampleExplicitLod: return access.sample(false, false);
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleDrefExplicitLod: return access.sample(true, false);
    case spv::OpImageSampleProjImplicitLod:
    case spv::OpImageSampleProjExplicitLod: return access.sample(false, true);
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageSampleProjDrefExplicitLod: return access.sample(true, true);
    case spv::OpImageGather: return access.gather(false);
    case spv::OpImageDrefGather: return access.gather(true);
    case spv::OpImageFetch: return access.fetch();
    case spv::OpImageRead: return access.read();
    case spv::OpImageQuerySizeLod: return access.size(true);
    case spv::OpImageQuerySize: return access.size(false);
    case spv::OpImageQueryLod: return access.level_of_detail();
    case spv::OpImageQueryLevels: return access.emit(Op::tex_levels, 1);
    case spv::OpImageQuerySamples: return access.emit(Op::tex_samples, 1);
    default: fail_unsupported();
    }
}

} // namespace

void translate_image(Context& context, const Instruction& instruction) {
    if (instruction.op == spv::OpSampledImage)
        return context.define_result(instruction, combine(context, instruction));
    if (instruction.op == spv::OpImage)
        return context.define_result(instruction, without_sampler(context, instruction));
    Access access(context, instruction, context.value(instruction[0]));
    if (instruction.op == spv::OpImageWrite)
        return access.write();
    // A query may ask for any size.
    const ir::Type* type = context.result_vector(instruction);
    const Value result = evaluate(access, instruction.op);
    const Op resize = class_of(type) == Class::Float ? Op::f2f : Op::i2i;
    context.define_result(instruction, result->bit_size == type->bit_size
                                           ? result
                                           : context.b.convert(resize, result, type->bit_size));
}

void translate_texel_pointer(Context& context, const Instruction& instruction) {
    const Place image = context.pointer(instruction[0]);
    require(image.type->kind == Kind::Image, "the operand does not point to a storage image");
    const Value coordinate = context.word(instruction[1], Access::texel_coordinate_count(image.type->image));
    const Type* texel = context.type(instruction.type).pointee;
    require(texel && texel->laid_out->is_scalar(), "the result does not point to a scalar");
    context.define_result(instruction, {.kind = Object::Kind::Texel,
                                        .type = texel->laid_out,
                                        .columns = {{coordinate, context.word(instruction[2])}, 2},
                                        .place = image});
}

Value texel_atomic(Context& context, const Object& texel, ir::AtomicOp op, Value data, Value compare) {
    return Access(context, *context.current, texel).atomic(op, data, compare);
}

} // namespace tepui::spirv
