#pragma once

#include "drivers/cpu/simd/function.h"

#include <initializer_list>
#include <llvm-c/Core.h>
#include <memory>
#include <string_view>

// Turns the SIMD IR into LLVM's. A scalar is an i64, a vector has i32 lanes, and so has a mask, with all ones
// or zero in each.
namespace tepui::cpu::llvm {

template <auto kDispose>
struct Disposer {
    void operator()(auto* object) const { kDispose(object); }
};
template <typename Reference, auto kDispose>
using Owner = std::unique_ptr<std::remove_pointer_t<Reference>, Disposer<kDispose>>;

enum class ByteShuffle : uint8_t { None, Ssse3, Neon };

// What LLVM would do a lane at a time, unless it is told how.
struct Abilities {
    ByteShuffle byte_shuffle;
    bool has_fma;
};

class Translator {
public:
    Translator(LLVMModuleRef module, const simd::Function& function, Abilities abilities);

    // Adds the function, as `void (const void* argument, void* frame)`, to the module.
    void run();

private:
    using Value = LLVMValueRef;
    using Type = LLVMTypeRef;
    using Instr = simd::Instr;
    using Op = simd::Op;

    // translator.cpp
    Value value(simd::Id id);
    Value translate(const Instr& instr);
    void translate_block(simd::BlockId id);
    void connect_phis(const simd::BasicBlock& block);

    Type integer(unsigned bits) const { return LLVMIntTypeInContext(context_, bits); }
    Type elements(Type element) const; // a whole vector of them
    Type type_of(simd::Type type) const;
    Value constant(Type type, uint64_t bits) const; // in every element
    Value as(Value value, Type element) const;
    Value binary(LLVMOpcode op, Value a, Value b) const { return LLVMBuildBinOp(builder_, op, a, b, ""); }
    Value with(LLVMOpcode op, Value a, uint64_t bits) const {
        return binary(op, a, constant(LLVMTypeOf(a), bits));
    }
    Value convert(LLVMOpcode op, Value value, Type element) const; // to as many elements
    Value compare(LLVMIntPredicate test, Value a, Value b) const {
        return LLVMBuildICmp(builder_, test, a, b, "");
    }
    Value compare(LLVMRealPredicate test, Value a, Value b) const {
        return LLVMBuildFCmp(builder_, test, a, b, "");
    }
    Value is_set(Value mask) const { return compare(LLVMIntSLT, mask, constant(LLVMTypeOf(mask), 0)); }
    Value select(Value condition, Value a, Value b) const {
        return LLVMBuildSelect(builder_, condition, a, b, "");
    }
    Value extract(Value vector, unsigned index) const;
    Value insert(Value vector, unsigned index, Value element) const;
    // Element i is number source(i) of a's elements followed by b's.
    Value shuffle(Value a, Value b, unsigned count, FunctionRef<unsigned(unsigned)> source) const;
    Value splat(Value element) const;
    // With `is_overloaded`, its name goes on with the first argument's type.
    Value intrinsic(std::string_view name, std::initializer_list<Value> arguments,
                    bool is_overloaded = true) const;

    // arithmetic.cpp. Those that end in `_op` give null for an operation of another kind.
    Value regular_op(const Instr& instr);
    Value scalar_op(const Instr& instr, Value a, Value b, Value c);
    Value float_op(const Instr& instr, Value a, Value b, Value c);
    Value integer_op(const Instr& instr, Value a, Value b);
    Value fused_multiply_add(Value a, Value b, Value c);
    Value to_integer(Value floats);
    Value shift(LLVMOpcode op, Value a, Value count);
    Value products(Value a, Value b, unsigned parity, LLVMOpcode extend_a, Type wide);

    // shuffles.cpp
    Value shuffle_op(const Instr& instr, Value a, Value b);
    Value zip(Value a, Value b, unsigned bits, bool high);
    Value narrow(Value a, Value b, unsigned bits);
    Value shuffle_quad(Value table, Value indices);
    Value shuffle_bytes(Value a, Value indices);
    Value permute_in_quad(Value a, Value indices);
    Value permute(Value a, Value indices);

    // memory.cpp
    Value memory_op(const Instr& instr);
    Value pointer(Value address) const;
    Value address(const Instr& instr);
    Value load(Type type, Value from) const;
    Value store(Value value, Value to) const;
    Value atomic(const Instr& instr);
    Value gather(const Instr& instr);

    static unsigned count(Value vector) { return LLVMGetVectorSize(LLVMTypeOf(vector)); }

    const simd::Function& function_;
    const Abilities abilities_;
    LLVMModuleRef module_;
    LLVMContextRef context_;
    const Owner<LLVMBuilderRef, LLVMDisposeBuilder> owner_;
    LLVMBuilderRef builder_ = owner_.get();
    Type i8_ = integer(8), i16_ = integer(16), i32_ = integer(32), i64_ = integer(64);
    Type f32_ = LLVMFloatTypeInContext(context_), f64_ = LLVMDoubleTypeInContext(context_);
    Value routine_ = nullptr;
    Value zero_word_ = nullptr; // its address, for the lanes that a gather leaves out
    std::vector<Value> values_;
    std::vector<LLVMBasicBlockRef> blocks_;
};

} // namespace tepui::cpu::llvm
