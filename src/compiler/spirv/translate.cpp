// The module's sections in order, and the choice of who translates an instruction.

#include "compiler/ir/validate.h"
#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

constexpr spv::Capability kCapabilities[] = {
    spv::CapabilityMatrix,
    spv::CapabilityShader,
    spv::CapabilityImageGatherExtended,
    spv::CapabilityStorageImageMultisample,
    spv::CapabilityUniformBufferArrayDynamicIndexing,
    spv::CapabilitySampledImageArrayDynamicIndexing,
    spv::CapabilityStorageBufferArrayDynamicIndexing,
    spv::CapabilityStorageImageArrayDynamicIndexing,
    spv::CapabilityClipDistance,
    spv::CapabilityCullDistance,
    spv::CapabilityImageCubeArray,
    spv::CapabilitySampleRateShading,
    spv::CapabilityInputAttachment,
    spv::CapabilityMinLod,
    spv::CapabilitySampled1D,
    spv::CapabilityImage1D,
    spv::CapabilitySampledCubeArray,
    spv::CapabilitySampledBuffer,
    spv::CapabilityImageBuffer,
    spv::CapabilityImageMSArray,
    spv::CapabilityStorageImageExtendedFormats,
    spv::CapabilityImageQuery,
    spv::CapabilityDerivativeControl,
    spv::CapabilityInterpolationFunction,
    spv::CapabilityStorageImageReadWithoutFormat,
    spv::CapabilityStorageImageWriteWithoutFormat,
    spv::CapabilityDrawParameters,
    spv::CapabilityMultiView,
    spv::CapabilityDeviceGroup,
    spv::CapabilityGroupNonUniform,
    spv::CapabilityDotProduct,
    spv::CapabilityDotProductInputAll,
    spv::CapabilityDotProductInput4x8BitPacked,
    spv::CapabilityDemoteToHelperInvocation,
};

constexpr spv::Capability kBitSizeCapabilities[] = {
    spv::CapabilityInt8,
    spv::CapabilityInt16,
    spv::CapabilityInt64,
    spv::CapabilityFloat16,
    spv::CapabilityFloat64,
    spv::CapabilityStorageBuffer8BitAccess,
    spv::CapabilityUniformAndStorageBuffer8BitAccess,
    spv::CapabilityStoragePushConstant8,
    spv::CapabilityStorageBuffer16BitAccess,
    spv::CapabilityUniformAndStorageBuffer16BitAccess,
    spv::CapabilityStoragePushConstant16,
    spv::CapabilityDotProductInput4x8Bit,
};

constexpr std::pair<spv::ExecutionModel, ir::Stage> kStages[] = {
    {spv::ExecutionModelVertex, ir::Stage::Vertex},
    {spv::ExecutionModelFragment, ir::Stage::Fragment},
    {spv::ExecutionModelGLCompute, ir::Stage::Compute},
};

bool is_supported(uint32_t capability, const Options& options) {
    return std::ranges::count(kCapabilities, capability) ||
           (options.all_bit_sizes && std::ranges::count(kBitSizeCapabilities, capability));
}

void translate_extended(Context& context, const Instruction& instruction) {
    const Object::Kind set = context.object(instruction[0]).kind;
    if (set == Object::Kind::GlslImport)
        return translate_glsl_std_450(context, instruction);
    require(set == Object::Kind::IgnoredImport, "the set is not an OpExtInstImport");
}

void translate_unclassified(Context& context, const Instruction& instruction) {
    switch (instruction.op) {
    case spv::OpNop: return;
    case spv::OpUndef:
        return context.define(instruction.result,
                              null_constant(context, context.value_type(instruction.type)));
    case spv::OpExtInst: return translate_extended(context, instruction);
    case spv::OpFunctionCall: return translate_call(context, instruction);
    case spv::OpGroupNonUniformElect:
        static_assert(kSubgroupSize == 1);
        return context.define_result(instruction, context.b.imm_bool(true));
    case spv::OpDemoteToHelperInvocation:
        context.b.intrinsic(ir::Op::demote, {context.b.imm_bool(true)});
        return;
    case spv::OpIsHelperInvocationEXT:
        return context.define_result(instruction,
                                     load(context, builtin_input(context, spv::BuiltInHelperInvocation)));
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
            fail("the module has no entry point named \"%.100s\" for this stage",
                 std::string(context_.options.entry_point).c_str());
        require(has_memory_model_, "the module has no OpMemoryModel");
        require(context_.capabilities.contains(spv::CapabilityShader), "capability Shader is not declared");
        apply_modes();
        initialize_outputs();
        context_.current = entry_;
        translate_entry_point(context_, (*entry_)[1]);
        context_.current = entry_;
        zero_workgroup_variables(context_);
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
        case spv::OpCapability: return read_capability(instruction[0]);
        case spv::OpExtInstImport: return read_import(instruction);
        case spv::OpMemoryModel: return read_memory_model(instruction);
        case spv::OpEntryPoint: return read_entry_point(instruction);
        case spv::OpExecutionMode:
        case spv::OpExecutionModeId: return modes_.push_back(&instruction);
        case spv::OpVariable:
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

    void read_capability(uint32_t capability) {
        if (!is_supported(capability, context_.options))
            fail("capability %s is not supported", capability_name(capability));
        context_.capabilities.insert(capability);
        // All the others but Matrix imply it, directly or not.
        if (capability != spv::CapabilityMatrix)
            context_.capabilities.insert(spv::CapabilityShader);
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
        require(instruction[0] == spv::AddressingModelLogical, "only logical addressing is supported");
        require(instruction[1] == spv::MemoryModelSimple || instruction[1] == spv::MemoryModelGLSL450,
                "only the Simple and GLSL450 memory models are supported");
        has_memory_model_ = true;
    }

    void read_entry_point(const Instruction& instruction) {
        const Options& options = context_.options;
        size_t position = 2;
        const std::string name = instruction.string(position);
        if (entry_ || (!options.entry_point.empty() && options.entry_point != name))
            return;
        for (const auto& [model, stage] : kStages) {
            if (model == instruction[0] && options.stage.value_or(stage) == stage) {
                entry_ = &instruction;
                interface_ = instruction.operands.subspan(position);
                context_.shader.stage = stage;
            }
        }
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

    void apply_mode(const Instruction& mode) {
        ir::ShaderInfo& info = context_.shader.info;
        switch (mode[1]) {
        case spv::ExecutionModeLocalSize: info.workgroup_size = {mode[2], mode[3], mode[4]}; return;
        case spv::ExecutionModeLocalSizeId:
            for (size_t axis = 0; axis < info.workgroup_size.size(); ++axis)
                info.workgroup_size[axis] = context_.constant_integer(mode[2 + axis]);
            return;
        case spv::ExecutionModeEarlyFragmentTests: info.early_fragment_tests = true; return;
        case spv::ExecutionModeOriginUpperLeft:
        case spv::ExecutionModeDepthReplacing:
        case spv::ExecutionModeDepthGreater:
        case spv::ExecutionModeDepthLess:
        case spv::ExecutionModeDepthUnchanged: return;
        default: fail("execution mode %s is not supported", execution_mode_name(mode[1]));
        }
    }

    void apply_modes() {
        for (const Instruction* mode : modes_) {
            context_.current = mode;
            if ((*mode)[0] == (*entry_)[1])
                apply_mode(*mode);
        }
        std::array<uint32_t, 3>& size = context_.shader.info.workgroup_size;
        if (workgroup_size_ && context_.shader.stage == ir::Stage::Compute) {
            context_.current = workgroup_size_;
            context_.vector(workgroup_size_->result, Class::Integer, size.size());
            std::ranges::copy(context_.value(workgroup_size_->result).bits, size.begin());
        }
        require(!std::ranges::count(size, 0u), "the workgroup is empty");
    }

    void initialize_outputs() {
        for (Id id : interface_) {
            context_.current = entry_;
            const Instruction* variable = context_.object(id).variable;
            if (variable && (*variable)[0] == spv::StorageClassOutput && variable->size() > 1) {
                context_.current = variable;
                store(context_, context_.pointer(id).place, context_.value((*variable)[1]));
            }
        }
    }

    Context& context_;
    const Instruction* entry_ = nullptr;
    std::span<const Id> interface_;
    std::vector<const Instruction*> modes_;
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
    default: return translate_unclassified(context, instruction);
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

std::unique_ptr<ir::Shader> translate(std::span<const uint8_t> bytes, const Options& options,
                                      std::string& error) {
    Binary binary;
    error = binary.read(bytes);
    if (!error.empty())
        return nullptr;
    auto shader = std::make_unique<ir::Shader>(ir::Stage::Vertex);
    shader->entry = shader->add_function("main");
    Context context(options, *shader);
    try {
        ModuleReader(context).translate(binary.instructions);
        if (const std::string violation = ir::validate(*shader); !violation.empty())
            fail("%s", violation.c_str());
    } catch (const Error& failure) {
        error = context.current->describe(failure);
        return nullptr;
    }
    return shader;
}

} // namespace tepui::spirv
