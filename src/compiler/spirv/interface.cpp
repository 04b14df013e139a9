// Inputs and outputs. The IR decorates whole variables, so a block becomes a variable for each member.

#include "compiler/spirv/instructions.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

using ir::Mode;
using ir::Stage;

constexpr uint32_t kMaxCaptureBuffers = 4;
constexpr uint32_t kMaxCaptureStride = 1 << 16;

bool has_scalar(const ir::Type* type, unsigned bit_size) {
    type = type->without_arrays();
    if (!type->is_struct())
        return type->bit_size == bit_size;
    return std::ranges::any_of(type->members, [&](const ir::Member& member) {
        return member.type->scalar_count() && has_scalar(member.type, bit_size);
    });
}

// Adds a capture for each vector of the type, and moves `next` past them.
void add_captures(ir::Shader& shader, const ir::Type* type, bool is_builtin, ir::Capture& next) {
    const uint32_t alignment = has_scalar(type, 64) ? sizeof(double) : kWordBytes;
    next.offset = align_up(next.offset, alignment);
    // The elements of a built-in array are packed.
    if (type->is_vector() || is_builtin) {
        next.count = type->scalar_count() * alignment / kWordBytes;
        shader.captures.push_back(next);
        next.offset += next.count * kWordBytes;
        next.location += type->location_count();
        return;
    }
    for (uint32_t index = 0; index < type->length && type->scalar_count(); ++index)
        add_captures(shader, type->child(index), false, next);
    next.offset = align_up(next.offset, alignment);
}

class InterfaceBuilder {
public:
    InterfaceBuilder(Context& context, const Decorations& decorations, bool is_input)
        : context_(context), mode_(is_input ? Mode::shader_in : Mode::shader_out),
          location_(decorations.get(spv::DecorationLocation)),
          capture_offset_(decorations.get(spv::DecorationOffset)) {}

    Storage* make_outermost(const Type& type, const Decorations& decorations) {
        if (!is_by_vertex(type, decorations))
            return make(type, decorations);
        require(type.element, "an input or output is not an array by vertex");
        vertex_count_ = type.laid_out->length;
        return make(*type.element, decorations);
    }

private:
    static constexpr unsigned kStorageCost = 64;

    bool is_by_vertex(const Type& type, const Decorations& decorations) const {
        const Stage stage = context_.shader.stage;
        const bool reads_vertices = stage == Stage::TessEvaluation || stage == Stage::Geometry;
        if (stage != Stage::TessControl && !(reads_vertices && mode_ == Mode::shader_in))
            return false;
        if (const auto builtin = decorations.get(spv::DecorationBuiltIn))
            return is_builtin_of_vertex(*builtin);
        return !decorations.has(spv::DecorationPatch) &&
               !has_member_with(type.without_arrays(), {spv::DecorationPatch});
    }

    bool has_member_with(const Type& type, std::initializer_list<spv::Decoration> wanted) const {
        const Instruction& declaration = *type.declaration;
        for (uint32_t index = 0; type.laid_out->is_struct() && index < declaration.size(); ++index) {
            const Decorations& member = context_.decorations.of_member(declaration.result, index);
            if (std::ranges::any_of(wanted, [&](spv::Decoration each) { return member.has(each); }))
                return true;
        }
        return false;
    }

    bool is_block(const Type& type) const {
        return context_.decorations.of(type.declaration->result).has(spv::DecorationBlock);
    }

    bool needs_parts(const Type& type) const {
        return (is_block(type) && has_member_with(type, {spv::DecorationOffset})) ||
               has_member_with(type,
                               {spv::DecorationBuiltIn, spv::DecorationLocation, spv::DecorationComponent,
                                spv::DecorationFlat, spv::DecorationNoPerspective, spv::DecorationCentroid,
                                spv::DecorationSample, spv::DecorationInvariant, spv::DecorationPatch});
    }

    Storage* make(const Type& type, const Decorations& decorations) {
        context_.spend(kStorageCost);
        require(type.laid_out && type.without_arrays().laid_out,
                "an input or output has a member whose type cannot pass between stages");
        Storage* storage = needs_parts(type.without_arrays()) ? make_parts(type, decorations)
                                                              : make_variable(type, decorations);
        storage->is_by_vertex = vertex_count_;
        return storage;
    }

    Storage* make_variable(const Type& type, const Decorations& decorations) {
        ir::Variable variable = {.type = type.laid_out->without_layout(), .mode = mode_};
        qualify(variable, decorations);
        const auto builtin = decorations.get(spv::DecorationBuiltIn);
        if (!builtin)
            assign_location(variable, decorations);
        Storage* storage = builtin ? make_builtin(context_, std::move(variable), *builtin)
                                   : context_.add_storage(std::move(variable));
        if (vertex_count_) {
            require(storage->description.mode == mode_, "a built-in is not an array by vertex");
            storage->description.type = ir::array_type(storage->description.type, vertex_count_);
        } else if (context_.has_captures && mode_ == Mode::shader_out && capture_offset_) {
            capture(*storage, decorations);
        }
        return storage;
    }

    Storage* make_parts(const Type& type, const Decorations& decorations) {
        Storage* whole = context_.add_storage({.mode = mode_});
        for (uint32_t index = 0; index < type.laid_out->length; ++index) {
            if (type.element) {
                whole->parts.push_back(make(*type.element, decorations));
                continue;
            }
            const Decorations& own = context_.decorations.of_member(type.declaration->result, index);
            if (own.has(spv::DecorationLocation))
                location_ = own.get(spv::DecorationLocation);
            if (is_block(type) && (own.has(spv::DecorationOffset) || !decorations.has(spv::DecorationOffset)))
                capture_offset_ = own.get(spv::DecorationOffset);
            Decorations all = decorations;
            all.merge(own);
            whole->parts.push_back(make(context_.type((*type.declaration)[index]), all));
        }
        blocks_before_ += is_block(type);
        return whole;
    }

    static void qualify(ir::Variable& variable, const Decorations& decorations) {
        variable.invariant = decorations.has(spv::DecorationInvariant);
        variable.patch = decorations.has(spv::DecorationPatch);
        if (decorations.has(spv::DecorationNoPerspective))
            variable.interpolation = ir::Interpolation::NoPerspective;
        if (decorations.has(spv::DecorationFlat))
            variable.interpolation = ir::Interpolation::Flat;
        if (decorations.has(spv::DecorationCentroid))
            variable.sampling = ir::Sampling::Centroid;
        if (decorations.has(spv::DecorationSample))
            variable.sampling = ir::Sampling::Sample;
    }

    void assign_location(ir::Variable& variable, const Decorations& decorations) {
        require(context_.shader.stage != Stage::Compute, "a compute shader's inputs are all built in");
        require(location_.has_value(), "an input or output has no location");
        const uint64_t end = uint64_t{*location_} + variable.type->location_count();
        if (end > ir::kGenericLocations)
            fail("an input or output is past the limit of %u locations", ir::kGenericLocations);
        require(!has_scalar(variable.type, 1), "an input or output holds booleans");

        const uint32_t component = decorations.get(spv::DecorationComponent).value_or(0);
        const ir::Type* element = variable.type->without_arrays();
        const uint64_t last = uint64_t{component} + element->components * (element->bit_size == 64 ? 2 : 1);
        require(component == 0 || (element->is_vector() && last <= ir::kMaxComponents),
                "an input or output does not fit after its Component");
        const uint32_t blend_index = decorations.get(spv::DecorationIndex).value_or(0);
        require(blend_index <= 1, "an output's Index is neither 0 nor 1");

        variable.location = static_cast<int32_t>(*location_);
        variable.component = component;
        variable.blend_index = blend_index;
        location_ = end;
    }

    void capture(Storage& storage, const Decorations& decorations) {
        const auto first_buffer = decorations.get(spv::DecorationXfbBuffer);
        if (!first_buffer)
            return;
        // Each block of an array goes to a buffer of its own.
        const uint64_t buffer = uint64_t{*first_buffer} + blocks_before_;
        const uint32_t stream = decorations.get(spv::DecorationStream).value_or(0);
        const uint32_t stride = decorations.get(spv::DecorationXfbStride).value_or(0);
        require(buffer < kMaxCaptureBuffers && stream < kMaxStreams, "an XfbBuffer or a Stream is past 3");
        if (std::max(*capture_offset_, stride) > kMaxCaptureStride)
            fail("an XfbStride or an Offset is past the limit of %u bytes", kMaxCaptureStride);

        ir::Variable* variable = variable_of(context_, storage);
        const bool is_builtin = variable->builtin != ir::Builtin::None;
        ir::Capture next = {.location = is_builtin ? ir::builtin_location(variable->builtin)
                                                   : static_cast<uint32_t>(variable->location),
                            .component = variable->component,
                            .stream = static_cast<uint8_t>(stream),
                            .buffer = static_cast<uint8_t>(buffer),
                            .offset = *capture_offset_,
                            .stride = stride};
        if (OpenGlInterface* opengl = context_.options.opengl)
            opengl->layouts.push_back(
                {variable, -1, static_cast<int32_t>(next.offset), next.buffer, stride, stream});
        add_captures(context_.shader, variable->type, is_builtin, next);
        capture_offset_ = next.offset;
    }

    Context& context_;
    Mode mode_;
    // Both of the next variable.
    std::optional<uint32_t> location_;
    std::optional<uint32_t> capture_offset_;
    uint32_t vertex_count_ = 0; // 0 unless the variable is an array by vertex
    uint32_t blocks_before_ = 0;
};

} // namespace

Storage* make_interface(Context& context, const Type& type, const Decorations& decorations, bool is_input) {
    require_storable(type.laid_out);
    return InterfaceBuilder(context, decorations, is_input).make_outermost(type, decorations);
}

void settle_capture_strides(ir::Shader& shader) {
    std::array<uint32_t, kMaxCaptureBuffers> strides{};
    for (const ir::Capture& capture : shader.captures) {
        const uint32_t end = capture.offset + capture.count * kWordBytes;
        strides[capture.buffer] = std::max({strides[capture.buffer], capture.stride, end});
    }
    for (ir::Capture& capture : shader.captures)
        capture.stride = strides[capture.buffer];
}

} // namespace tepui::spirv
