#pragma once

#include "drivers/amd/compiler/compile.h"
#include "util/function_ref.h"

#include <llvm-c/Core.h>

namespace tepui::amd {

using Value = LLVMValueRef;
using Type = LLVMTypeRef;

// One function of LLVM's IR, while it is built.
class Emitter {
public:
    Emitter();
    Emitter(const Emitter&) = delete;
    ~Emitter();

    // The first `scalars` arguments are in scalar registers.
    void begin(LLVMCallConv convention, std::span<const Type> arguments, unsigned scalars);
    void set_attribute(const char* name, const std::string& value);
    Value argument(unsigned index) const { return LLVMGetParam(function, index); }
    // Optimises the function and generates its code. Throws CompileError.
    Binary finish(bool with_assembly);

    Type integers(unsigned bits, unsigned count = 1) const;
    Type floats(unsigned bits, unsigned count = 1) const;
    Value number(uint64_t value, unsigned bits = 32) const {
        return LLVMConstInt(integers(bits), value, false);
    }
    Value real(double value) const { return LLVMConstReal(f32, value); }
    Value as_float(Value value) const;
    Value as_integer(Value value) const;

    Value binary(LLVMOpcode opcode, Value a, Value b) const {
        return LLVMBuildBinOp(builder, opcode, a, b, "");
    }
    Value add(Value a, Value b) const { return binary(LLVMAdd, a, b); }
    Value multiply(Value a, Value b) const { return binary(LLVMMul, a, b); }
    Value cast(LLVMOpcode opcode, Value value, Type type) const {
        return LLVMBuildCast(builder, opcode, value, type, "");
    }
    Value compare(LLVMIntPredicate predicate, Value a, Value b) const {
        return LLVMBuildICmp(builder, predicate, a, b, "");
    }
    Value compare(LLVMRealPredicate predicate, Value a, Value b) const {
        return LLVMBuildFCmp(builder, predicate, a, b, "");
    }
    Value select(Value condition, Value a, Value b) const {
        return LLVMBuildSelect(builder, condition, a, b, "");
    }
    Value field(Value word, unsigned start, unsigned width) const;
    // One part is itself, and so is part 0 of a scalar.
    Value join(std::span<const Value> parts) const;
    Value part(Value vector, unsigned index) const;

    // An intrinsic, by its name less "llvm.".
    Value call(std::string_view name, Type result, std::span<const Value> arguments) const;
    Value call(std::string_view name, Type result, std::initializer_list<Value> arguments) const {
        return call(name, result, std::span(arguments));
    }
    // One that is overloaded on the type of its result, which is that of its first argument.
    Value apply(std::string_view name, std::initializer_list<Value> arguments) const;
    // How a name says this type, such as ".v4f32".
    static std::string suffix(Type type);

    Value offset(Value pointer, Value bytes) const;
    // Of memory that does not change, at a low word of an address plus an offset.
    Value load_constant(Type type, Value address, Value bytes) const;

    LLVMBasicBlockRef new_block() const { return LLVMAppendBasicBlockInContext(context, function, ""); }
    LLVMBasicBlockRef current_block() const { return LLVMGetInsertBlock(builder); }
    void when(Value condition, FunctionRef<void()> body) const;

    const LLVMContextRef context;
    const LLVMModuleRef module;
    const LLVMBuilderRef builder;
    const Type nothing, i32, f32;
    Value function = nullptr;
};

} // namespace tepui::amd
