#include "compiler/spirv/bounds.h"
#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

using Kind = ir::Type::Kind;

// The capability that gives a scalar type, or none if there is no such type.
std::optional<spv::Capability> arithmetic_capability(bool is_float, uint32_t width) {
    switch (width) {
    case 8: return is_float ? std::nullopt : std::optional(spv::CapabilityInt8);
    case 16: return is_float ? spv::CapabilityFloat16 : spv::CapabilityInt16;
    case 32: return spv::CapabilityShader;
    case 64: return is_float ? spv::CapabilityFloat64 : spv::CapabilityInt64;
    default: return std::nullopt;
    }
}

// These allow the types of a width too.
constexpr std::pair<uint32_t, spv::Capability> kWidthCapabilities[] = {
    {8, spv::CapabilityStorageBuffer8BitAccess},
    {8, spv::CapabilityUniformAndStorageBuffer8BitAccess},
    {8, spv::CapabilityStoragePushConstant8},
    {8, spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR},
    {16, spv::CapabilityStorageBuffer16BitAccess},
    {16, spv::CapabilityUniformAndStorageBuffer16BitAccess},
    {16, spv::CapabilityStoragePushConstant16},
    {16, spv::CapabilityStorageInputOutput16},
    {16, spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR},
};

const ir::Type* scalar_type(Context& context, ir::Scalar scalar, uint32_t width) {
    const auto needed = arithmetic_capability(scalar == ir::Scalar::Float, width);
    if (!needed)
        fail("no such scalar has %u bits", width);
    const bool is_allowed = std::ranges::any_of(kWidthCapabilities, [&](const auto& row) {
        return row.first == width && context.capabilities.contains(row.second);
    });
    if (!is_allowed && !context.capabilities.contains(*needed))
        fail("capability %s is not declared", capability_name(*needed));
    return ir::vector_type(scalar, 1, width);
}

uint32_t lane_count(uint32_t count) {
    require(count >= 2 && count <= ir::kMaxComponents, "the count is not 2, 3 or 4");
    return count;
}

const ir::Type* vector_type(Context& context, const Instruction& instruction) {
    const ir::Type* component = context.value_type(instruction[0]);
    require(component->is_scalar(), "the component is not a scalar");
    return ir::vector_type(component->scalar, lane_count(instruction[1]), component->bit_size);
}

const ir::Type* matrix_type(Context& context, const Instruction& instruction) {
    const ir::Type* column = context.value_type(instruction[0]);
    require(column->is_vector() && !column->is_scalar() && class_of(column) == Class::Float,
            "the column is not a vector of floats");
    return ir::matrix_type(column, lane_count(instruction[1]));
}

ir::Dim image_dim(uint32_t dim) {
    switch (dim) {
    case spv::Dim1D: return ir::Dim::D1;
    case spv::Dim2D: return ir::Dim::D2;
    case spv::Dim3D: return ir::Dim::D3;
    case spv::DimCube: return ir::Dim::Cube;
    case spv::DimRect: return ir::Dim::Rect;
    case spv::DimBuffer: return ir::Dim::Buffer;
    case spv::DimSubpassData: return ir::Dim::Subpass;
    default: fail("dimensionality %u is not supported", dim);
    }
}

// Whether an access compares is up to the instruction, so the Depth operand matters only to OpenGL's queries.
const ir::Type* image_type(Context& context, const Instruction& instruction) {
    enum { kTexel, kDim, kDepth, kArrayed, kMultisampled, kSampled };
    constexpr uint32_t kReadAndWritten = 2;
    const ir::Type* texel = context.value_type(instruction[kTexel]);
    require(texel->is_scalar() && texel->bit_size >= 32, "the sampled type is not a scalar of 32 or 64 bits");
    const ir::ImageShape shape = {.dim = image_dim(instruction[kDim]),
                                  .texel = texel->scalar,
                                  .arrayed = instruction[kArrayed] != 0,
                                  .multisampled = instruction[kMultisampled] != 0,
                                  .shadow = context.options.opengl && instruction[kDepth] == 1};
    const bool is_subpass = shape.dim == ir::Dim::Subpass;
    require(!shape.multisampled || shape.dim == ir::Dim::D2 || is_subpass, "only a 2D image has samples");
    require(!shape.arrayed || (shape.dim != ir::Dim::D3 && shape.dim != ir::Dim::Buffer && !is_subpass),
            "an image of this dimensionality has no layers");
    const bool is_storage = instruction[kSampled] == kReadAndWritten && !is_subpass;
    return ir::opaque_type(is_storage ? Kind::Image : Kind::Texture, shape);
}

const ir::Type* sampled_image_type(Context& context, const Instruction& instruction) {
    const ir::Type* image = context.value_type(instruction[0]);
    require(image->kind == Kind::Texture, "the operand is not an image that can be sampled");
    return ir::opaque_type(Kind::SampledTexture, image->image);
}

const Type& element_type(Context& context, Id id) {
    if (context.value_type(id)->depth() >= kMaxTypeDepth)
        fail("types nest past the limit of %u levels", kMaxTypeDepth);
    return context.type(id);
}

Type array_type(Context& context, const Instruction& instruction) {
    const Type& element = element_type(context, instruction[0]);
    require(element.is_sized || element.laid_out->is_struct(), "the element has no size");
    uint64_t length = 0;
    if (instruction.op == spv::OpTypeArray) {
        length = context.constant_integer(instruction[1]);
        require(length >= 1 && length <= INT32_MAX, "the length is not between 1 and 2^31 - 1");
    }
    const uint32_t stride =
        context.decorations.of(instruction.result).get(spv::DecorationArrayStride).value_or(0);
    return {.laid_out = ir::array_type(element.laid_out, length, stride),
            .element = &element,
            .has_layout = element.has_layout && stride,
            .is_sized = element.is_sized && length};
}

// A matrix's layout is a decoration of the member that holds it, however many arrays lie between.
const ir::Type* with_matrix_layout(const ir::Type* type, uint32_t stride, bool row_major) {
    if (type->is_matrix())
        return ir::matrix_type(type->element, type->length, stride, row_major);
    return ir::array_type(with_matrix_layout(type->element, stride, row_major), type->length, type->stride);
}

Type struct_type(Context& context, const Instruction& instruction) {
    Type result;
    std::vector<ir::Member> members;
    for (uint32_t index = 0; index < instruction.size(); ++index) {
        require(result.is_sized, "a member follows a runtime array");
        const Type& type = element_type(context, instruction[index]);
        const Decorations& decorations = context.decorations.of_member(instruction.result, index);
        ir::Member& member = members.emplace_back(ir::Member{.type = type.laid_out});
        if (const auto offset = decorations.get(spv::DecorationOffset)) {
            require(*offset <= INT32_MAX, "an offset is past 2^31 - 1");
            member.offset = static_cast<int32_t>(*offset);
        }
        if (member.type->without_arrays()->is_matrix()) {
            const uint32_t stride = decorations.get(spv::DecorationMatrixStride).value_or(0);
            const bool row_major = stride && decorations.has(spv::DecorationRowMajor);
            member.type = with_matrix_layout(member.type, stride, row_major);
            result.has_layout &= stride != 0;
        }
        result.has_layout &= type.has_layout && member.offset >= 0;
        result.is_sized = type.is_sized;
    }
    result.laid_out = ir::struct_type({}, std::move(members));
    return result;
}

Type pointer_of_class(uint32_t storage_class) {
    Type type = {.storage_class = storage_class};
    if (storage_class == spv::StorageClassPhysicalStorageBuffer)
        type.laid_out = ir::vector_type(ir::Scalar::Uint, 1, 64);
    if (storage_class == spv::StorageClassStorageBuffer || storage_class == spv::StorageClassWorkgroup)
        type.laid_out = ir::vector_type(ir::Scalar::Uint, 2);
    return type;
}

Type pointer_type(Context& context, const Instruction& instruction) {
    context.value_type(instruction[1]);
    Type type = pointer_of_class(instruction[0]);
    type.pointee = &context.type(instruction[1]);
    return type;
}

Type make_type(Context& context, const Instruction& instruction) {
    const auto simple = [](const ir::Type* type) { return Type{.laid_out = type}; };
    switch (instruction.op) {
    case spv::OpTypeVoid: return simple(ir::void_type());
    case spv::OpTypeBool: return simple(ir::vector_type(ir::Scalar::Bool));
    case spv::OpTypeInt:
        return simple(
            scalar_type(context, instruction[1] ? ir::Scalar::Int : ir::Scalar::Uint, instruction[0]));
    case spv::OpTypeFloat: return simple(scalar_type(context, ir::Scalar::Float, instruction[0]));
    case spv::OpTypeVector: return simple(vector_type(context, instruction));
    case spv::OpTypeMatrix: return simple(matrix_type(context, instruction));
    case spv::OpTypeImage: return simple(image_type(context, instruction));
    case spv::OpTypeSampler: return simple(ir::opaque_type(Kind::Sampler));
    case spv::OpTypeSampledImage: return simple(sampled_image_type(context, instruction));
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return array_type(context, instruction);
    case spv::OpTypeStruct: return struct_type(context, instruction);
    case spv::OpTypePointer: return pointer_type(context, instruction);
    case spv::OpTypeForwardPointer: return pointer_of_class(instruction[1]);
    case spv::OpTypeFunction: return {};
    default: fail_unsupported();
    }
}

bool is_sized(const ir::Type* type) {
    while (is_aggregate(type) && type->length)
        type = type->child(type->length - 1);
    return !type->is_array();
}

} // namespace

void declare_type(Context& context, const Instruction& instruction) {
    Type* type = context.arena.make<Type>(make_type(context, instruction));
    type->declaration = &instruction;
    // What holds a pointer that is declared forward needs only its size, so the later type may replace it.
    const Id id = instruction.op == spv::OpTypeForwardPointer ? instruction[0] : instruction.result;
    require(id <= kMaxIdBound, "an id is past the bound");
    context.define(id, {.kind = Object::Kind::Type, .declared_type = type});
}

void require_storable(const ir::Type* type) {
    require(!type->contains_opaque(), "an image or sampler cannot be stored or chosen at run time");
    require(is_sized(type), "a runtime array is outside a storage buffer");
    if (type->scalar_count() > kMaxScalars)
        fail("a variable or constant is past the limit of %u scalars", kMaxScalars);
}

} // namespace tepui::spirv
