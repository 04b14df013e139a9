#include "gl/program/combination.h"

#include "compiler/ir/rewrite.h"
#include "gl/context/context.h"
#include "gl/program/type_tokens.h"
#include "tepui/program.h"
#include "util/bits.h"
#include "util/function_ref.h"

#include <algorithm>
#include <charconv>

namespace tepui::gl {

namespace {

using ir::ResourceKind;
using linker::Interface;

// The name is "VARIABLE[ELEMENT].MEMBER", in which the last two parts are optional.
void add_builtin_constants(UniformValues& values, const linker::Resource& uniform) {
    const std::string_view name = uniform.name;
    const std::string_view variable = name.substr(0, name.find_first_of("[."));
    const size_t dot = name.find('.');
    const std::string_view member = dot == name.npos ? "" : name.substr(dot + 1);
    unsigned first = 0;
    if (name.substr(variable.size()).starts_with('['))
        std::from_chars(name.data() + variable.size() + 1, name.data() + name.size(), first);
    for (uint32_t element = 0; element < uniform.count; ++element) {
        const uint32_t offset = kWordBytes * (uniform.storage + element * uniform.type->scalar_count());
        if (const auto source = find_builtin_uniform(variable, first + element, member))
            values.builtin_constants.push_back({*source, offset});
    }
}

// The name of a generated shader's sampler ends in its unit.
uint8_t unit_of_generated(std::string_view name) {
    uint8_t unit = 0;
    std::from_chars(name.begin() + name.find_last_not_of("0123456789") + 1, name.end(), unit);
    return unit;
}

void for_each_builtin_or_opaque(const linker::Program& tables,
                                FunctionRef<void(const linker::Resource&)> visit) {
    for (const Interface which : {Interface::Uniform, Interface::HiddenUniform}) {
        for (const linker::Resource& uniform : tables.list(which)) {
            if (uniform.buffer < 0 && (uniform.type->is_opaque() || linker::is_builtin_name(uniform.name)))
                visit(uniform);
        }
    }
}

hal::PipelineStages pipeline_stages(linker::StageSet stages) {
    using enum ir::Stage;
    hal::PipelineStages result;
    result.set(hal::PipelineStage::Geometry, stages.has_any({Vertex, TessControl, TessEvaluation, Geometry}));
    result.set(hal::PipelineStage::Fragment, stages.has(Fragment));
    result.set(hal::PipelineStage::Compute, stages.has(Compute));
    return result;
}

void add_slots(Executable& executable, const linker::Program& tables, UniformValues& values,
               const linker::Placement& placement) {
    const auto slot_of = [&](const linker::Resource& resource, ResourceKind kind, uint32_t element) {
        const uint32_t slot = resource.storage + element;
        return ResourceSlot{static_cast<uint8_t>(placement.first_slots[static_cast<unsigned>(kind)] + slot),
                            pipeline_stages(resource.stages), resource.written, &values.units_of(kind)[slot]};
    };
    for_each_builtin_or_opaque(tables, [&](const linker::Resource& uniform) {
        const ResourceKind kind = linker::slot_kind(*uniform.type);
        const ir::ImageShape& shape = uniform.type->image;
        for (uint32_t element = 0; uniform.type->is_opaque() && element < uniform.count; ++element) {
            (kind == ResourceKind::Image ? executable.images : executable.samplers)
                .push_back({slot_of(uniform, kind, element), texture_target(shape), shape.shadow,
                            static_cast<uint8_t>(shape.texel)});
        }
    });
    const auto add_buffers = [&](std::vector<ResourceSlot>& slots, Interface which, ResourceKind kind) {
        for (const linker::Resource& buffer : tables.list(which)) {
            if (!buffer.stages.empty())
                slots.push_back(slot_of(buffer, kind, 0));
        }
    };
    add_buffers(executable.uniform_buffers, Interface::UniformBlock, ResourceKind::UniformBuffer);
    add_buffers(executable.storage_buffers, Interface::StorageBlock, ResourceKind::StorageBuffer);
    add_buffers(executable.counter_buffers, Interface::CounterBuffer, ResourceKind::StorageBuffer);
}

void add_program(Executable& executable, const linker::Program& tables, UniformValues& values,
                 const linker::Placement& placement) {
    executable.constants.push_back({&values, placement.first_word * kWordBytes});
    add_slots(executable, tables, values, placement);
    for (const auto [location, attribute] : tables.upper_halves) {
        executable.upper_halves.push_back({location, attribute});
        executable.attributes &= ~(1u << location);
    }
    executable.advanced_blending |= tables.advanced_blending;
}

uint32_t location_mask(const ir::Variable& variable) {
    return low_bits(variable.type->location_count()) << variable.location;
}

void describe_variable(Executable& executable, ir::Stage stage, const ir::Variable& variable) {
    if (stage == ir::Stage::Vertex && variable.mode == ir::Mode::shader_in && variable.location >= 0)
        executable.attributes |= location_mask(variable);
    executable.numbers_primitives |=
        variable.builtin == ir::Builtin::PrimitiveId || variable.builtin == ir::Builtin::VertexIndex;
    executable.reads_facing |= variable.builtin == ir::Builtin::FrontFacing;
    if (variable.mode != ir::Mode::shader_out)
        return;
    executable.writes_viewport_index |= variable.builtin == ir::Builtin::ViewportIndex;
    if (stage != ir::Stage::Fragment || !variable.static_use)
        return;
    executable.has_second_color |= variable.blend_index;
    if (variable.builtin == ir::Builtin::FragColor)
        executable.color_outputs = low_bits(hal::kMaxColorAttachments);
    else if (variable.location >= 0)
        executable.color_outputs |= location_mask(variable);
}

GLenum class_of(ir::Primitive primitive) {
    using enum ir::Primitive;
    return primitive == Points                               ? GL_POINTS
           : primitive == LineStrip || primitive == Isolines ? GL_LINES
                                                             : GL_TRIANGLES;
}

void describe_stage(Executable& executable, const ir::Shader& shader) {
    const ir::ShaderInfo& info = shader.info;
    executable.has_control_stage |= shader.stage == ir::Stage::TessControl;
    executable.has_fragment_stage |= shader.stage == ir::Stage::Fragment;
    if (shader.stage == ir::Stage::TessEvaluation)
        executable.tessellation_output = info.point_mode ? GL_POINTS : class_of(info.input_primitive);
    if (shader.stage == ir::Stage::Geometry) {
        executable.geometry_input = primitive_token(info.input_primitive);
        executable.geometry_output = class_of(info.output_primitive);
    }
    for (const ir::Capture& capture : shader.captures)
        executable.capture_strides[capture.buffer] = capture.stride;
    for (const auto& variable : shader.variables)
        describe_variable(executable, shader.stage, *variable);
}

// Every slot has been added.
void note_fetches(Executable& executable, const ir::Shader& shader) {
    ir::for_each_instr(shader, [&](const ir::Instr* instr) {
        const ir::Deref* image = instr->op == ir::Op::tex_fetch
                                     ? instr->as<ir::ImageOp>()->get(ir::ImageSource::Image)->as<ir::Deref>()
                                     : nullptr;
        const ir::Variable* sampler = image ? image->root_variable() : nullptr;
        if (!sampler)
            return;
        uint32_t count = 1;
        for (const ir::Type* type = sampler->type; type->is_array(); type = type->element)
            count *= type->length;
        for (TextureSlot& slot : executable.samplers)
            slot.is_fetched |= static_cast<uint32_t>(slot.index - sampler->binding) < count;
    });
}

} // namespace

void set_initial_values(UniformValues& values, const linker::Program& tables) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(tables.default_block.data());
    values.constants.assign(bytes, bytes + tables.default_block.size() * kWordBytes);
    values.units = tables.units;
    for_each_builtin_or_opaque(tables, [&](const linker::Resource& uniform) {
        if (!uniform.type->is_opaque())
            add_builtin_constants(values, uniform);
        else if (linker::is_builtin_name(uniform.name))
            values.units_of(ResourceKind::Texture)[uniform.storage] = unit_of_generated(uniform.name);
    });
}

std::vector<LinkedProgram*> distinct_programs(const StagePrograms& programs) {
    std::vector<LinkedProgram*> distinct;
    for (LinkedProgram* program : programs) {
        if (program && !std::ranges::count(distinct, program))
            distinct.push_back(program);
    }
    return distinct;
}

std::vector<TextureSlot> list_samplers(const StagePrograms& programs) {
    Executable executable;
    for (const LinkedProgram* program : distinct_programs(programs))
        add_slots(executable, *program->tables, *program->values, {});
    return std::move(executable.samplers);
}

std::vector<std::unique_ptr<ir::Shader>> combine(const Context& context, const StagePrograms& programs,
                                                 const linker::FixedOperations& operations,
                                                 Executable& executable, std::string& log) {
    const std::vector<LinkedProgram*> distinct = distinct_programs(programs);
    std::vector<const linker::Program*> tables;
    for (const LinkedProgram* program : distinct)
        tables.push_back(program->tables.get());
    std::optional<linker::Pipeline> pipeline =
        linker::assemble(tables, operations, linker_limits(context), log);
    if (!pipeline)
        return {};

    for (const auto& shader : pipeline->shaders)
        describe_stage(executable, *shader);
    for (size_t index = 0; index < distinct.size(); ++index)
        add_program(executable, *tables[index], *distinct[index]->values, pipeline->placements[index]);
    const auto fixed_values = make_ref<UniformValues>();
    set_initial_values(*fixed_values, pipeline->fixed_state);
    if (!pipeline->fixed_state.list(Interface::Uniform).empty() ||
        !pipeline->fixed_state.list(Interface::HiddenUniform).empty())
        add_program(executable, pipeline->fixed_state, *fixed_values, pipeline->placements.back());
    for (const auto& shader : pipeline->shaders)
        note_fetches(executable, *shader);
    executable.smooths = operations.emulation.smooths();
    executable.generated_vertex_stage = distinct[0]->is_fixed_function;
    return std::move(pipeline->shaders);
}

Ref<Executable> create_executable(const Context& context, const StagePrograms& programs,
                                  const linker::FixedOperations& operations, std::string& log) {
    const auto executable = make_ref<Executable>();
    hal::ProgramDesc desc = {.shaders = combine(context, programs, operations, *executable, log)};
    if (desc.shaders.empty())
        return {};
    std::string error;
    executable->program = context.device->create_program(std::move(desc), error);
    if (!executable->program)
        log += "error: " + error + "\n";
    return executable->program ? executable : nullptr;
}

} // namespace tepui::gl
