#include "drivers/amd/compiler/emitter.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::amd {

namespace {

constexpr unsigned kShortConstantSpace = 6;

bool is_vector(Type type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

unsigned count_of(Type type) {
    return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

unsigned bits_of(Type type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind: return bits_of(LLVMGetElementType(type));
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    default: return LLVMGetIntTypeWidth(type);
    }
}

Type repeated(Type scalar, unsigned count) {
    return count == 1 ? scalar : LLVMVectorType(scalar, count);
}

} // namespace

Emitter::Emitter()
    : context(LLVMContextCreate()), module(LLVMModuleCreateWithNameInContext("shader", context)),
      builder(LLVMCreateBuilderInContext(context)), nothing(LLVMVoidTypeInContext(context)),
      i32(integers(32)), f32(floats(32)) {}

Emitter::~Emitter() {
    LLVMDisposeBuilder(builder);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
}

void Emitter::begin(LLVMCallConv convention, std::span<const Type> arguments, unsigned scalars) {
    function = LLVMAddFunction(
        module, "main",
        LLVMFunctionType(nothing, const_cast<Type*>(arguments.data()), arguments.size(), false));
    LLVMSetFunctionCallConv(function, convention);
    constexpr std::string_view kInRegister = "inreg";
    for (unsigned index = 0; index < scalars; ++index)
        LLVMAddAttributeAtIndex(
            function, index + 1,
            LLVMCreateEnumAttribute(
                context, LLVMGetEnumAttributeKindForName(kInRegister.data(), kInRegister.size()), 0));
    set_attribute("amdgpu-32bit-address-high-bits", std::to_string(kAddressHigh));
    set_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    LLVMPositionBuilderAtEnd(builder, new_block());
}

void Emitter::set_attribute(const char* name, const std::string& value) {
    LLVMAddTargetDependentFunctionAttr(function, name, value.c_str());
}

Type Emitter::integers(unsigned bits, unsigned count) const {
    return repeated(LLVMIntTypeInContext(context, bits), count);
}

Type Emitter::floats(unsigned bits, unsigned count) const {
    return repeated(bits == 16   ? LLVMHalfTypeInContext(context)
                    : bits == 32 ? LLVMFloatTypeInContext(context)
                                 : LLVMDoubleTypeInContext(context),
                    count);
}

Value Emitter::as_float(Value value) const {
    return cast(LLVMBitCast, value, floats(bits_of(LLVMTypeOf(value)), count_of(LLVMTypeOf(value))));
}

Value Emitter::as_integer(Value value) const {
    return cast(LLVMBitCast, value, integers(bits_of(LLVMTypeOf(value)), count_of(LLVMTypeOf(value))));
}

Value Emitter::field(Value word, unsigned start, unsigned width) const {
    return binary(LLVMAnd, binary(LLVMLShr, word, number(start)), number(low_bits(width)));
}

Value Emitter::join(std::span<const Value> parts) const {
    if (parts.size() == 1)
        return parts[0];
    Value vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(parts[0]), parts.size()));
    for (unsigned index = 0; index < parts.size(); ++index)
        vector = LLVMBuildInsertElement(builder, vector, parts[index], number(index), "");
    return vector;
}

Value Emitter::part(Value vector, unsigned index) const {
    return is_vector(LLVMTypeOf(vector)) ? LLVMBuildExtractElement(builder, vector, number(index), "")
                                         : vector;
}

Value Emitter::call(std::string_view name, Type result, std::span<const Value> arguments) const {
    std::vector<Type> types(arguments.size());
    std::ranges::transform(arguments, types.begin(), LLVMTypeOf);
    const Type signature = LLVMFunctionType(result, types.data(), types.size(), false);
    const std::string full_name = "llvm." + std::string(name);
    Value callee = LLVMGetNamedFunction(module, full_name.c_str());
    if (!callee)
        callee = LLVMAddFunction(module, full_name.c_str(), signature);
    return LLVMBuildCall2(builder, signature, callee, const_cast<Value*>(arguments.data()), arguments.size(),
                          "");
}

Value Emitter::apply(std::string_view name, std::initializer_list<Value> arguments) const {
    const Type type = LLVMTypeOf(*arguments.begin());
    return call(std::string(name) + suffix(type), type, arguments);
}

std::string Emitter::suffix(Type type) {
    const bool is_integer =
        LLVMGetTypeKind(is_vector(type) ? LLVMGetElementType(type) : type) == LLVMIntegerTypeKind;
    return (is_vector(type) ? ".v" + std::to_string(count_of(type)) : ".") + (is_integer ? "i" : "f") +
           std::to_string(bits_of(type));
}

Value Emitter::offset(Value pointer, Value bytes) const {
    return LLVMBuildInBoundsGEP2(builder, integers(8), pointer, &bytes, 1, "");
}

Value Emitter::load_constant(Type type, Value address, Value bytes) const {
    const Value value = LLVMBuildLoad2(
        builder, type,
        offset(cast(LLVMIntToPtr, address, LLVMPointerTypeInContext(context, kShortConstantSpace)), bytes),
        "");
    constexpr std::string_view kInvariant = "invariant.load";
    LLVMSetAlignment(value, sizeof(uint32_t));
    LLVMSetMetadata(value, LLVMGetMDKindIDInContext(context, kInvariant.data(), kInvariant.size()),
                    LLVMMDNodeInContext(context, nullptr, 0));
    return value;
}

void Emitter::when(Value condition, FunctionRef<void()> body) const {
    const LLVMBasicBlockRef inside = new_block(), after = new_block();
    LLVMBuildCondBr(builder, condition, inside, after);
    LLVMPositionBuilderAtEnd(builder, inside);
    body();
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, after);
}

} // namespace tepui::amd
