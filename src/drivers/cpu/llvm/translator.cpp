#include "drivers/cpu/llvm/translator.h"

#include "util/log.h"

namespace tepui::cpu::llvm {

namespace {

constexpr unsigned kLaneBits = 8 * simd::kLaneBytes;
constexpr uint64_t kUsualWeight = 2000;

bool is_vector(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

unsigned bits_of(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    default: return LLVMGetIntTypeWidth(type);
    }
}

void weigh(LLVMContextRef context, LLVMValueRef branch, bool first_is_cold) {
    const auto weight = [&](bool is_cold) {
        return LLVMValueAsMetadata(
            LLVMConstInt(LLVMInt32TypeInContext(context), is_cold ? 1 : kUsualWeight, false));
    };
    constexpr std::string_view kKind = "prof", kName = "branch_weights";
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, kName.data(), kName.size()),
                                weight(first_is_cold), weight(!first_is_cold)};
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(context, kKind.data(), kKind.size()),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, std::size(fields))));
}

} // namespace

Translator::Translator(LLVMModuleRef module, const simd::Function& function, Abilities abilities)
    : function_(function), abilities_(abilities), module_(module), context_(LLVMGetModuleContext(module)),
      owner_(LLVMCreateBuilderInContext(context_)), values_(function.instrs.size()) {}

void Translator::run() {
    Type parameters[] = {i64_, i64_};
    routine_ = LLVMAddFunction(module_, "routine",
                               LLVMFunctionType(LLVMVoidTypeInContext(context_), parameters, 2, false));
    constexpr std::string_view kNoUnwind = "nounwind";
    LLVMAddAttributeAtIndex(
        routine_, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(context_, LLVMGetEnumAttributeKindForName(kNoUnwind.data(), kNoUnwind.size()),
                                0));
    for (size_t index = 0; index < function_.blocks.size(); ++index)
        blocks_.push_back(LLVMAppendBasicBlockInContext(context_, routine_, ""));
    LLVMPositionBuilderAtEnd(builder_, blocks_[0]);
    Value word = LLVMBuildAlloca(builder_, i32_, "");
    store(constant(i32_, 0), word);
    zero_word_ = convert(LLVMPtrToInt, word, i64_);
    for (simd::BlockId id = 0; id < function_.blocks.size(); ++id)
        translate_block(id);
    for (const simd::BasicBlock& block : function_.blocks)
        connect_phis(block);
}

void Translator::translate_block(simd::BlockId id) {
    const simd::BasicBlock& block = function_.blocks[id];
    LLVMPositionBuilderAtEnd(builder_, blocks_[id]);
    for (simd::Id phi : block.phis)
        values_[phi] = LLVMBuildPhi(builder_, type_of(function_[phi].type), "");
    for (simd::Id instr : block.code)
        values_[instr] = translate(function_[instr]);
    const auto [first, second] = block.successors;
    if (first == simd::kNoBlock) {
        LLVMBuildRetVoid(builder_);
    } else if (!block.condition) {
        LLVMBuildBr(builder_, blocks_[first]);
    } else {
        Value branch =
            LLVMBuildCondBr(builder_, compare(LLVMIntNE, value(block.condition), constant(i64_, 0)),
                            blocks_[first], blocks_[second]);
        if (function_.blocks[first].cold != function_.blocks[second].cold)
            weigh(context_, branch, function_.blocks[first].cold);
    }
}

void Translator::connect_phis(const simd::BasicBlock& block) {
    for (simd::Id phi : block.phis) {
        for (size_t edge = 0; edge < block.predecessors.size(); ++edge) {
            Value input = value(function_.inputs(phi)[edge]);
            LLVMAddIncoming(values_[phi], &input, &blocks_[block.predecessors[edge]], 1);
        }
    }
}

LLVMValueRef Translator::value(simd::Id id) {
    if (!id || values_[id])
        return values_[id];
    const simd::Lanes bits = function_.constant_lanes(id);
    const simd::Type type = function_[id].type;
    if (type == simd::Type::Scalar)
        return constant(i64_, simd::scalar_of(bits));
    std::array<Value, simd::kMaxLanes> lanes;
    for (unsigned lane = 0; lane < function_.lanes; ++lane)
        lanes[lane] = constant(i32_, type == simd::Type::Mask ? -(bits[0] >> lane & 1) : bits[lane]);
    return values_[id] = LLVMConstVector(lanes.data(), function_.lanes);
}

// The operations give whatever type suits them.
LLVMValueRef Translator::translate(const Instr& instr) {
    Value a = value(instr.args[0]), b = value(instr.args[1]), c = value(instr.args[2]);
    Value result = instr.is_arithmetic() ? regular_op(instr) : memory_op(instr);
    result = result ? result : scalar_op(instr, a, b, c);
    result = result ? result : float_op(instr, a, b, c);
    result = result ? result : integer_op(instr, a, b);
    result = result ? result : shuffle_op(instr, a, b);
    if (!result)
        internal_error("no LLVM code for %s", info(instr.op).name);
    if (info(instr.op).result == 'N')
        return nullptr;
    if (instr.type == simd::Type::Scalar)
        return convert(LLVMZExt, result, i64_);
    if (LLVMGetElementType(LLVMTypeOf(result)) == integer(1))
        result = convert(LLVMSExt, result, integer(function_.lanes * kLaneBits / count(result)));
    return as(result, i32_);
}

LLVMTypeRef Translator::elements(Type element) const {
    return LLVMVectorType(element, function_.lanes * kLaneBits / bits_of(element));
}

LLVMTypeRef Translator::type_of(simd::Type type) const {
    return type == simd::Type::Scalar ? i64_ : elements(i32_);
}

LLVMValueRef Translator::constant(Type type, uint64_t bits) const {
    if (!is_vector(type))
        return LLVMConstBitCast(LLVMConstInt(integer(bits_of(type)), bits, false), type);
    std::vector<Value> copies(LLVMGetVectorSize(type), constant(LLVMGetElementType(type), bits));
    return LLVMConstVector(copies.data(), copies.size());
}

LLVMValueRef Translator::as(Value value, Type element) const {
    return LLVMBuildBitCast(builder_, value, elements(element), "");
}

LLVMValueRef Translator::convert(LLVMOpcode op, Value value, Type element) const {
    Type type = is_vector(LLVMTypeOf(value)) ? LLVMVectorType(element, count(value)) : element;
    return LLVMBuildCast(builder_, op, value, type, "");
}

LLVMValueRef Translator::extract(Value vector, unsigned index) const {
    return LLVMBuildExtractElement(builder_, vector, constant(i32_, index), "");
}

LLVMValueRef Translator::insert(Value vector, unsigned index, Value element) const {
    return LLVMBuildInsertElement(builder_, vector, element, constant(i32_, index), "");
}

LLVMValueRef Translator::shuffle(Value a, Value b, unsigned count,
                                 FunctionRef<unsigned(unsigned)> source) const {
    std::vector<Value> sources;
    for (unsigned index = 0; index < count; ++index)
        sources.push_back(constant(i32_, source(index)));
    return LLVMBuildShuffleVector(builder_, a, b, LLVMConstVector(sources.data(), count), "");
}

LLVMValueRef Translator::splat(Value element) const {
    Value first = insert(LLVMGetPoison(elements(LLVMTypeOf(element))), 0, element);
    return shuffle(first, first, count(first), [](unsigned) { return 0u; });
}

LLVMValueRef Translator::intrinsic(std::string_view name, std::initializer_list<Value> arguments,
                                   bool is_overloaded) const {
    Type type = LLVMTypeOf(*arguments.begin());
    Value callee = LLVMGetIntrinsicDeclaration(module_, LLVMLookupIntrinsicID(name.data(), name.size()),
                                               &type, is_overloaded);
    return LLVMBuildCall2(builder_, LLVMGlobalGetValueType(callee), callee,
                          const_cast<Value*>(arguments.begin()), arguments.size(), "");
}

} // namespace tepui::cpu::llvm
