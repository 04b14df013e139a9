// The module's sections in order, and the choice of who translates an instruction.

#include "compiler/ir/validate.h"
#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

constexpr std::pair<spv::ExecutionModel, ir::Stage> kStages[] = {
    {spv::ExecutionModelVertex, ir::Stage::Vertex},
    {spv::ExecutionModelTessellationControl, ir::Stage::TessControl},
    {spv::ExecutionModelTessellationEvaluation, ir::Stage::TessEvaluation},
    {spv::ExecutionModelGeometry, ir::Stage::Geometry},
    {spv::ExecutionModelFragment, ir::Stage::Fragment},
    {spv::ExecutionModelGLCompute, ir::Stage::Compute},
};

// The stage of an OpEntryPoint, if it is one that the options ask for. `position` ends after its name.
std::optional<ir::Stage> match_entry_point(const Instruction& instruction, const Options& options,
                                           size_t& position) {
    position = 2;
    const std::string name = instruction.string(position);
    for (const auto& [model, stage] : kStages) {
        if (model == instruction[0] && options.stage.value_or(stage) == stage &&
            (options.entry_point.empty() || options.entry_point == name))
            return stage;
    }
    return std::nullopt;
}

[[noreturn]] void fail_without_entry_point(const Options& options) {
    fail("the module has no entry point named \"%.100s\" for this stage",
         std::string(options.entry_point).c_str());
}

void emit_to_stream(Context& context, const Instruction& instruction, ir::Op op) {
    const uint64_t stream = instruction.size() ? context.constant_integer(instruction[0]) : 0;
    require(stream < kMaxStreams, "the stream is past 3");
    context.b.intrinsic(op, {}, {.stream = static_cast<uint8_t>(stream)});
}

Value read_clock(Context& context, const Instruction& instruction) {
    const unsigned bit_size = context.result_vector(instruction, Class::Integer)->bit_size;
    require(bit_size >= 32, "the result does not have 64 bits");
    return ir::library::bitcast(context.b, context.b.intrinsic(ir::Op::clock, {}, {}, 1, 64), bit_size);
}

// An undefined image has no place, so whatever uses it fails.
Object undefined(Context& context, const Instruction& instruction) {
    const ir::Type* type = context.value_type(instruction.type);
    return type->is_opaque() ? Object{.kind = Object::Kind::Parts, .type = type}
                             : null_constant(context, type);
}

void translate_extended(Context& context, const Instruction& instruction) {
    const Object::Kind set = context.object(instruction[0]).kind;
    if (set == Object::Kind::GlslImport)
        return translate_glsl_std_450(context, instruction);
    require(set == Object::Kind::IgnoredImport, "the set is not an OpExtInstImport");
}

void translate_unclassified(Context& context, const Instruction& instruction) {
    switch (instruction.op) {
    case spv::OpNop:
    case spv::OpAssumeTrueKHR:
    // The whole shader is the critical section.
    case spv::OpBeginInvocationInterlockEXT:
    case spv::OpEndInvocationInterlockEXT: return;
    case spv::OpExpectKHR: return context.define_result(instruction, context.value(instruction[0]));
    case spv::OpUndef: return context.define(instruction.result, undefined(context, instruction));
    case spv::OpExtInst: return translate_extended(context, instruction);
    case spv::OpFunctionCall: return translate_call(context, instruction);
    case spv::OpEmitVertex:
    case spv::OpEmitStreamVertex: return emit_to_stream(context, instruction, ir::Op::emit_vertex);
    case spv::OpEndPrimitive:
    case spv::OpEndStreamPrimitive: return emit_to_stream(context, instruction, ir::Op::end_primitive);
    case spv::OpReadClockKHR: return context.define_result(instruction, read_clock(context, instruction));
    case spv::OpDemoteToHelperInvocation:
        context.b.intrinsic(ir::Op::demote, {context.b.imm_bool(true)});
        return;
    case spv::OpIsHelperInvocationEXT:
        return context.define_result(instruction, load_builtin(context, spv::BuiltInHelperInvocation));
    default: fail_unsupported();
    }
}

class ModuleReader {
public:
    explicit ModuleReader(Context& context) : context_(context) {}

    void translate(std::span<const Instruction> instructions) {
        const Instruction* const end = instructions.data() + instructions.size();
        for (context_.current = instructions.data(); context_.current != end; ++context_.current)
            read_global(end);
        context_.current = entry_ ? entry_ : instructions.data();
        if (!entry_)
            fail_without_entry_point(context_.options);
        require(has_memory_model_, "the module has no OpMemoryModel");
        require(context_.capabilities.contains(spv::CapabilityShader), "capability Shader is not declared");
        apply_modes();
        declare_outputs();
        if (context_.options.opengl)
            declare_opengl_interface();
        context_.current = entry_;
        translate_entry_point(context_, (*entry_)[1]);
        context_.current = entry_;
        zero_workgroup_variables(context_);
        derive_inputs(context_);
        settle_capture_strides(context_.shader);
    }

private:
    void read_global(const Instruction* end) {
        const Instruction& instruction = *context_.current;
        switch (instruction.info->op_class) {
        case OpClass::Debug: return;
        case OpClass::Annotation: return context_.decorations.record(instruction);
        case OpClass::Type: return declare_type(context_, instruction);
        case OpClass::Constant: return read_constant(instruction);
        default: break;
        }
        switch (instruction.op) {
        case spv::OpNop:
        case spv::OpExtension: return; // an extension that matters comes with a capability
        case spv::OpCapability: return declare_capability(context_, instruction[0]);
        case spv::OpExtInstImport: return read_import(instruction);
        case spv::OpMemoryModel: return read_memory_model(instruction);
        case spv::OpEntryPoint: return read_entry_point(instruction);
        case spv::OpExecutionMode:
        case spv::OpExecutionModeId: return modes_.push_back(&instruction);
        case spv::OpVariable:
            variables_.push_back(&instruction);
            return context_.define(instruction.result,
                                   {.kind = Object::Kind::Variable, .variable = &instruction});
        case spv::OpFunction: return read_function(end);
        case spv::OpUndef: return translate_instruction(context_, instruction);
        case spv::OpExtInst:
            return require(context_.object(instruction[0]).kind == Object::Kind::IgnoredImport,
                           "the instruction is outside a function");
        default: fail("the instruction is outside a function");
        }
    }

    void read_import(const Instruction& instruction) {
        size_t position = 0;
        const std::string name = instruction.string(position);
        const bool is_ignored =
            name.starts_with("NonSemantic.") || name.find("DebugInfo") != std::string::npos;
        if (!is_ignored && name != "GLSL.std.450")
            fail("instruction set \"%.100s\" is not supported", name.c_str());
        context_.define(instruction.result,
                        {.kind = is_ignored ? Object::Kind::IgnoredImport : Object::Kind::GlslImport});
    }

    void read_memory_model(const Instruction& instruction) {
        require(instruction[0] == spv::AddressingModelLogical ||
                    instruction[0] == spv::AddressingModelPhysicalStorageBuffer64,
                "the addressing model is not one for shaders");
        require(instruction[1] == spv::MemoryModelSimple || instruction[1] == spv::MemoryModelGLSL450 ||
                    instruction[1] == spv::MemoryModelVulkan,
                "the memory model is not one for shaders");
        has_memory_model_ = true;
    }

    void read_entry_point(const Instruction& instruction) {
        size_t position = 0;
        const std::optional<ir::Stage> stage = match_entry_point(instruction, context_.options, position);
        if (entry_ || !stage)
            return;
        entry_ = &instruction;
        interface_ = instruction.operands.subspan(position);
        context_.shader.stage = *stage;
    }

    void read_constant(const Instruction& instruction) {
        declare_constant(context_, instruction);
        if (context_.decorations.of(instruction.result).get(spv::DecorationBuiltIn) ==
            spv::BuiltInWorkgroupSize)
            workgroup_size_ = &instruction;
    }

    void read_function(const Instruction* end) {
        Function& function = context_.functions.emplace_back();
        context_.define(context_.current->result, {.kind = Object::Kind::Function, .function = &function});
        function.read(context_.current, end);
    }

    void apply_modes() {
        for (const Instruction* mode : modes_) {
            context_.current = mode;
            if ((*mode)[0] == (*entry_)[1])
                apply_execution_mode(context_, *mode);
        }
        std::array<uint32_t, 3>& size = context_.shader.info.workgroup_size;
        if (workgroup_size_ && context_.shader.stage == ir::Stage::Compute) {
            context_.current = workgroup_size_;
            context_.vector(workgroup_size_->result, Class::Integer, size.size());
            std::ranges::copy(context_.value(workgroup_size_->result).bits, size.begin());
        }
        require(!std::ranges::count(size, 0u), "the workgroup is empty");
    }

    // An output is captured, and has its initialiser, even if no instruction names it.
    void declare_outputs() {
        for (Id id : interface_) {
            context_.current = entry_;
            const Instruction* variable = context_.object(id).variable;
            if (!variable || (*variable)[0] != spv::StorageClassOutput)
                continue;
            context_.current = variable;
            if (context_.has_captures)
                context_.pointer(id);
            if (variable->size() > 1)
                initialize_output(context_.pointer(id), context_.value((*variable)[1]));
        }
    }

    // OpenGL's linker matches what is declared, whether it is used or not.
    void declare_opengl_interface() {
        const std::unordered_set<Id> listed(interface_.begin(), interface_.end());
        for (const Instruction* variable : variables_) {
            context_.current = variable;
            const uint32_t storage_class = (*variable)[0];
            const bool is_of_stage =
                storage_class == spv::StorageClassInput || storage_class == spv::StorageClassOutput;
            const bool is_internal =
                storage_class == spv::StorageClassPrivate || storage_class == spv::StorageClassWorkgroup;
            const bool is_builtin = context_.decorations.of(variable->result).has(spv::DecorationBuiltIn);
            if (!is_builtin && (is_of_stage ? listed.contains(variable->result) : !is_internal))
                declare_parts(*context_.pointer(variable->result).storage);
        }
    }

    void declare_parts(Storage& storage) {
        for (Storage* part : storage.parts)
            declare_parts(*part);
        if (storage.parts.empty() && storage.description.builtin == ir::Builtin::None)
            variable_of(context_, storage);
    }

    // The invocations of a control shader share its outputs.
    void initialize_output(const Place& output, Object& value) {
        store(context_, output, value);
        if (context_.shader.stage == ir::Stage::TessControl)
            context_.b.intrinsic(ir::Op::barrier, {}, workgroup_barrier(ir::Mode::shader_out));
    }

    Context& context_;
    const Instruction* entry_ = nullptr;
    std::span<const Id> interface_;
    std::vector<const Instruction*> modes_;
    std::vector<const Instruction*> variables_;
    const Instruction* workgroup_size_ = nullptr;
    bool has_memory_model_ = false;
};

void dispatch(Context& context, const Instruction& instruction) {
    switch (instruction.info->op_class) {
    case OpClass::Debug: return;
    case OpClass::Arithmetic: return translate_arithmetic(context, instruction);
    case OpClass::Atomic: return translate_atomic(context, instruction);
    case OpClass::Barrier: return translate_barrier(context, instruction);
    case OpClass::Composite: return translate_composite(context, instruction);
    case OpClass::Image: return translate_image(context, instruction);
    case OpClass::Memory: return translate_memory(context, instruction);
    case OpClass::Subgroup: return translate_subgroup(context, instruction);
    default: return translate_unclassified(context, instruction);
    }
}

// Adds the targets that it finds.
std::unique_ptr<ir::Shader> attempt(const Binary& binary, const Options& options, PointerTargets& targets,
                                    std::string& error) {
    auto shader = std::make_unique<ir::Shader>(ir::Stage::Vertex);
    shader->entry = shader->add_function("main");
    if (options.opengl)
        *options.opengl = {};
    Context context(options, *shader, binary.instructions);
    context.targets = targets;
    try {
        ModuleReader(context).translate(binary.instructions);
        if (const std::string violation = ir::validate(*shader); !violation.empty())
            fail("%s", violation.c_str());
    } catch (const Error& failure) {
        error = context.current->describe(failure);
        return nullptr;
    }
    targets = context.targets;
    return shader;
}

void require_names(const Binary& binary, const Options& options) {
    bool has_entry_point = false;
    std::unordered_set<uint32_t> constants;
    for (const Instruction& instruction : binary.instructions) {
        if (size_t position = 0; instruction.op == spv::OpEntryPoint)
            has_entry_point |= match_entry_point(instruction, options, position).has_value();
        if (instruction.op == spv::OpDecorate && instruction[1] == spv::DecorationSpecId)
            constants.insert(instruction[2]);
    }
    if (!has_entry_point)
        fail_without_entry_point(options);
    for (const Specialization& specialization : options.specializations) {
        if (!constants.contains(specialization.id))
            fail("the module has no specialisation constant %u", specialization.id);
    }
}

} // namespace

void fail_unsupported() {
    fail("the instruction is not supported here");
}

void translate_instruction(Context& context, const Instruction& instruction) {
    context.spend(kInstructionCost + instruction.size());
    const Decorations& decorations = context.decorations.of(instruction.result);
    if (instruction.op != spv::OpFunctionCall) {
        context.b.exact = decorations.has(spv::DecorationNoContraction);
        context.b.relaxed = decorations.has(spv::DecorationRelaxedPrecision);
    }
    dispatch(context, instruction);
    context.b.exact = context.b.relaxed = false;
}

std::string check_names(std::span<const uint8_t> bytes, const Options& options) {
    try {
        if (Binary binary; binary.read(bytes).empty())
            require_names(binary, options);
    } catch (const Error& failure) {
        return failure.cause;
    }
    return {};
}

std::unique_ptr<ir::Shader> translate(std::span<const uint8_t> bytes, const Options& options,
                                      std::string& error) {
    Binary binary;
    error = binary.read(bytes);
    if (!error.empty())
        return nullptr;
    PointerTargets targets;
    std::unique_ptr<ir::Shader> shader = attempt(binary, options, targets, error);
    if (!shader || targets == PointerTargets())
        return shader;
    return attempt(binary, options, targets, error);
}

} // namespace tepui::spirv
