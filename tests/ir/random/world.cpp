#include "ir/random/world.h"

#include "ir/random/pool.h"
#include "util/bits.h"

#include <cstring>

namespace tepui::test {

using namespace ir;

namespace {

constexpr uint32_t kFragments = 32;
constexpr uint32_t kAlignment = 8;

const Type* random_type(Dice& dice, unsigned depth) {
    switch (depth ? dice.below(6) : 0) {
    case 0:
    case 1: return random_vector_type(dice);
    case 2: {
        const Type* column = vector_type(Scalar::Float, 2 + dice.below(3));
        return matrix_type(column, 2 + dice.below(3));
    }
    case 3: {
        std::vector<Member> members(1 + dice.below(3));
        for (Member& member : members)
            member.type = random_type(dice, depth - 1);
        return struct_type("S", std::move(members));
    }
    default: {
        // The longest are too long to become selects.
        const Type* element = random_type(dice, depth - 1);
        return array_type(element, element->is_vector() ? dice.pick({1, 2, 3, 5, 18}) : 2);
    }
    }
}

const Type* with_layout(Dice& dice, const Type* type) {
    if (type->is_matrix())
        return matrix_type(type->element, type->length, kMaxComponents * kWordBytes, dice.one_in(2));
    if (type->is_array()) {
        const Type* element = with_layout(dice, type->element);
        return array_type(element, type->length, align_up(element->explicit_size(), kAlignment));
    }
    if (!type->is_struct())
        return type;
    std::vector<Member> members = type->members;
    uint64_t end = 0;
    for (Member& member : members) {
        member.type = with_layout(dice, member.type);
        member.offset = static_cast<int32_t>(align_up(end, kAlignment));
        end = member.offset + member.type->explicit_size();
    }
    return struct_type(type->name, std::move(members));
}

// It starts with a word and a float, and holds one of the types.
const Type* random_block(World& world) {
    const Type* last = world.dice.pick(world.types);
    return with_layout(world.dice, struct_type("Block", {{"word", vector_type(Scalar::Uint)},
                                                         {"number", vector_type(Scalar::Float)},
                                                         {"last", last}}));
}

const Type* wrap(const Type* type) {
    return struct_type("Buffer", {{.name = "data", .type = type, .offset = 0}});
}

const Type* slots(Scalar scalar, uint32_t count, uint32_t invocations) {
    return wrap(array_type(array_type(vector_type(scalar), invocations, kWordBytes), count,
                           invocations * kWordBytes));
}

std::vector<uint8_t> random_bytes(Dice& dice, size_t size) {
    std::vector<uint8_t> bytes(align_up(size, kWordBytes));
    for (size_t offset = 0; offset < size; offset += kWordBytes) {
        const auto word = static_cast<uint32_t>(dice.one_in(2) ? dice.integer(32) : dice.float_bits(32));
        std::memcpy(&bytes[offset], &word, kWordBytes);
    }
    bytes.resize(size);
    return bytes;
}

void add_initial_values(Dice& dice, const Type* type, std::vector<uint64_t>& values) {
    for (uint32_t index = 0; index < type->length; ++index) {
        if (type->is_vector())
            values.push_back(random_bits(dice, type));
        else
            add_initial_values(dice, type->child(index), values);
    }
}

void declare_buffers(World& world) {
    Program& program = world.program;
    Dice& dice = world.dice;
    const auto declare = [&](Binding binding, const char* name, const Type* type, size_t size) {
        Variable* variable =
            program.shader->add_variable(binding == kUniforms ? Mode::mem_ubo : Mode::mem_ssbo, type, name);
        variable->binding = static_cast<int32_t>(binding);
        world.buffers[binding] = variable;
        program.buffers[binding] = random_bytes(dice, size);
    };
    const auto declare_sized = [&](Binding binding, const char* name, const Type* type) {
        declare(binding, name, type, type->explicit_size());
    };
    declare_sized(kUniforms, "uniforms", random_block(world));
    declare_sized(kWords, "words", slots(Scalar::Uint, kWordSlots, program.invocations));
    declare_sized(kCounters, "counters", slots(Scalar::Uint, static_cast<uint32_t>(AtomicOp::Exchange), 1));
    declare_sized(kEstimates, "estimates", slots(Scalar::Float, kEstimateSlots, program.invocations));

    const Type* record = random_block(world);
    const uint32_t stride = align_up(record->explicit_size(), kAlignment);
    const Type* records = wrap(array_type(record, 0, stride));
    declare(kRecords, "records", records, program.invocations * stride - dice.below(stride));
    declare(kInputs, "inputs", array_type(records, kBindingCount - kInputs), program.invocations * stride);
    for (uint32_t binding = kInputs + 1; binding < kBindingCount; ++binding)
        program.buffers[binding] = random_bytes(dice, dice.below(program.invocations * stride));
    if (dice.one_in(2))
        world.buffers[kInputs]->access = {Access::NoWrite, Access::Restrict};

    world.constants = program.shader->add_variable(Mode::mem_push_const, random_block(world), "constants");
    program.constants = random_bytes(dice, world.constants->type->explicit_size());
}

Variable* declare_builtin(Shader& shader, Builtin builtin, unsigned components) {
    Variable* variable = shader.add_variable(Mode::system_value, vector_type(Scalar::Uint, components));
    variable->builtin = builtin;
    return variable;
}

void declare_compute_interface(World& world) {
    Shader& shader = *world.program.shader;
    using Size = std::array<uint32_t, 3>;
    shader.info.workgroup_size = world.dice.pick<Size>(
        {{5, 1, 1}, {4, 2, 1}, {12, 1, 1}, {4, 2, 2}, {3, 2, 3}, {32, 1, 1}, {5, 7, 1}});
    world.program.invocations = kWorkgroups * shader.info.workgroup_invocations();
    world.local_index = declare_builtin(shader, Builtin::LocalInvocationIndex, 1);
    for (Builtin builtin : {Builtin::WorkgroupId, Builtin::WorkgroupCount, Builtin::LocalInvocationId,
                            Builtin::GlobalInvocationId})
        world.inputs.push_back(declare_builtin(shader, builtin, 3));
    for (const Type* element : {vector_type(Scalar::Uint), random_vector_type(world.dice)})
        world.shared.push_back(shader.add_variable(
            Mode::mem_shared, array_type(element, shader.info.workgroup_invocations()), "shared"));
}

void declare_fragment_interface(World& world) {
    Program& program = world.program;
    program.invocations = kFragments;
    const Type* word = vector_type(Scalar::Uint);
    const Type* types[] = {word, array_type(vector_type(Scalar::Float, kMaxComponents), kInputLocations - 1)};
    for (const Type* type : types) {
        Variable* input = program.shader->add_variable(Mode::shader_in, type, "input");
        input->location = static_cast<int32_t>(world.inputs.size());
        input->interpolation = Interpolation::Flat;
        world.inputs.push_back(input);
    }
    world.output = world.initialize(
        program.shader->add_variable(Mode::shader_out, vector_type(Scalar::Uint, kMaxComponents), "output"));
    world.output->location = 0;
    for (uint32_t index = 0; index < kInputLocations * kMaxComponents * kFragments; ++index)
        program.inputs.push_back(index < kFragments ? index : world.dice.float_bits(32));
    const uint32_t eighths_covered = world.dice.pick({1, 2, 4, 8});
    while (program.coverage.size() < kFragments)
        program.coverage.push_back(world.dice.below(8) < eighths_covered ? ~0u : 0);
}

} // namespace

World::World(uint64_t seed) : dice(seed) {
    program.shader = std::make_unique<Shader>(dice.one_in(3) ? Stage::Fragment : Stage::Compute);
    Shader& shader = *program.shader;
    while (types.size() < 4)
        types.push_back(random_type(dice, 2));
    if (is_compute())
        declare_compute_interface(*this);
    else
        declare_fragment_interface(*this);
    declare_buffers(*this);
    index = shader.add_variable(Mode::shader_temp, vector_type(Scalar::Uint), "index");
    hash = initialize(shader.add_variable(Mode::shader_temp, vector_type(Scalar::Uint), "hash"));
    table = initialize(shader.add_variable(Mode::shader_temp, dice.pick(types), "table"));
    globals.push_back(initialize(shader.add_variable(Mode::shader_temp, dice.pick(types), "global")));
}

Variable* World::initialize(Variable* variable) {
    add_initial_values(dice, variable->type, variable->initializer);
    return variable;
}

Program generate_program(uint64_t seed) {
    World world(seed);
    Shader& shader = *world.program.shader;
    for (unsigned left = world.dice.below(3); left > 0; --left) {
        Function* function = shader.add_function("helper");
        function->parameters.resize(world.dice.below(3));
        for (Parameter& parameter : function->parameters)
            parameter.type = world.dice.pick(world.types);
        const bool needs_everyone = world.dice.one_in(4);
        generate_body(world, *function, needs_everyone);
        world.callees.push_back({function, needs_everyone});
    }
    shader.entry = shader.add_function("main");
    generate_body(world, *shader.entry, true);
    return std::move(world.program);
}

} // namespace tepui::test
