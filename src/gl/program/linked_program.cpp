#include "gl/program/linked_program.h"

#include "gl/context/context.h"
#include "gl/program/combination.h"
#include "gl/vertex/attribute.h"
#include "util/bits.h"
#include "util/hash.h"

namespace tepui::gl {

namespace {

// Past this, a program forgets its executables and starts again.
constexpr size_t kMaxExecutables = 512;

// gl_Vertex is generic attribute 0, so that the linker gives that location to nothing else.
constexpr std::pair<const char*, unsigned> kNamedAttributes[] = {
    {"gl_Vertex", 0},
    {"gl_Normal", kNormalAttribute},
    {"gl_Color", kColorAttribute},
    {"gl_SecondaryColor", kSecondaryColorAttribute},
    {"gl_FogCoord", kFogCoordAttribute},
};

std::atomic<uint64_t> programs_linked = 0;

void bind_named_attributes(linker::Options& options) {
    options.attribute_bindings.insert(std::begin(kNamedAttributes), std::end(kNamedAttributes));
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit)
        options.attribute_bindings["gl_MultiTexCoord" + std::to_string(unit)] =
            kFirstTexCoordAttribute + unit;
}

uint8_t find_tex_coords(const ir::Shader& fragment) {
    for (const auto& variable : fragment.variables) {
        if (variable->name == "gl_TexCoord")
            return low_bits(variable->type->length);
    }
    return 0;
}

} // namespace

linker::Limits linker_limits(const Context& context) {
    return {.language = shader_limits(context),
            .default_block_bytes = context.capabilities.max_constants_size,
            .slots = context.capabilities.max_slots,
            .stage_uniform_blocks = kMaxStageUniformBlocks,
            .stage_storage_blocks = kMaxStageStorageBlocks,
            .uniform_block_bytes = kMaxUniformBlockSize,
            .storage_block_bytes = context.capabilities.max_buffer_range,
            .shared_bytes = context.capabilities.max_shared_size};
}

LinkedProgram::LinkedProgram(std::unique_ptr<linker::Program> linked)
    : tables(std::move(linked)), id_(++programs_linked) {
    set_initial_values(*values, *tables);
    for (const auto& shader : tables->shaders)
        stages.set(shader->stage);
    if (const ir::Shader* fragment = tables->shader(ir::Stage::Fragment))
        tex_coords = find_tex_coords(*fragment);
}

Ref<LinkedProgram> LinkedProgram::link(const Context& context, std::span<const glsl::Unit* const> units,
                                       linker::Options options, std::string& log) {
    // The fixed functions stand in for whichever stages are missing.
    if (units.empty() && context.profile.has_fixed_functions())
        return make_ref<LinkedProgram>(std::make_unique<linker::Program>());
    bind_named_attributes(options);
    std::unique_ptr<linker::Program> linked = linker::link(units, options, linker_limits(context), log);
    return linked ? load(context, std::move(linked), log) : nullptr;
}

Ref<LinkedProgram> LinkedProgram::load(const Context& context, std::unique_ptr<linker::Program> linked,
                                       std::string& log) {
    using enum ir::Stage;
    const auto program = make_ref<LinkedProgram>(std::move(linked));
    const linker::StageSet stages = program->stages;
    const bool draws_alone = stages.has(Vertex) && !program->tables->separable &&
                             (stages.has(Fragment) || !context.profile.has_fixed_functions());
    if (!draws_alone && !stages.has(Compute))
        return program;
    program->alone = create_executable(context, program->by_stage(), {}, log);
    if (!program->alone)
        return {};
    program->executables_[key_of(program->by_stage(), {})] = program->alone;
    return program;
}

StagePrograms LinkedProgram::by_stage() {
    StagePrograms programs{};
    for (const unsigned stage : SetBits(stages.bits))
        programs[stage] = this;
    return programs;
}

size_t LinkedProgram::HashKey::operator()(const Key& key) const {
    return HashBytes()(key.programs) ^ HashBytes()(key.operations);
}

LinkedProgram::Key LinkedProgram::key_of(const StagePrograms& programs,
                                         const linker::FixedOperations& operations) {
    Key key = {.operations = operations};
    for (unsigned stage = 0; stage < programs.size(); ++stage)
        key.programs[stage] = programs[stage] ? programs[stage]->id_ : 0;
    return key;
}

Executable& LinkedProgram::executable(const Context& context, const StagePrograms& programs,
                                      const linker::FixedOperations& operations) {
    const Key key = key_of(programs, operations);
    if (const auto found = executables_.find(key); found != executables_.end())
        return *found->second;
    std::string log;
    const Ref<Executable> created = create_executable(context, programs, operations, log);
    if (!created)
        invalid_operation("the programs in use and the fixed functions do not fit together: %s", log.c_str());
    if (executables_.size() >= kMaxExecutables)
        executables_.clear();
    return *(executables_[key] = created);
}

std::optional<uint32_t> LinkedProgram::find(linker::Interface which, std::string_view name) const {
    auto& indices = names_[static_cast<unsigned>(which)];
    const std::vector<linker::Resource>& list = tables->list(which);
    if (indices.empty()) {
        for (uint32_t index = 0; index < list.size(); ++index)
            indices.emplace(list[index].name, index);
    }
    const auto found = indices.find(name);
    return found == indices.end() || name.empty() ? std::nullopt : std::optional(found->second);
}

Ref<LinkedProgram> link_generated(const Context& context, const glsl::Unit& unit) {
    const glsl::Unit* const units[] = {&unit};
    std::string log;
    const Ref<LinkedProgram> program = LinkedProgram::link(context, units, {.separable = true}, log);
    if (!program)
        invalid_operation("the %s stage cannot run: %s", ir::stage_name(unit.shader->stage).data(),
                          log.c_str());
    return program;
}

} // namespace tepui::gl
