#pragma once

#include "compiler/ir/shader.h"
#include "util/function_ref.h"

#include <initializer_list>
#include <optional>

namespace tepui::ir {

// The sources of an image operation, by ImageSource.
struct ImageSources {
    std::array<Value, static_cast<size_t>(ImageSource::Count)> values{};

    Value& operator[](ImageSource which) { return values[static_cast<size_t>(which)]; }
};

// Creates instructions at a cursor. Arithmetic on constants and swizzles of vectors fold as they are built.
// What is built after a region's jump is unreachable, and is dropped.
class Builder {
public:
    // Starts at the end of the function's body. Close it with return_().
    Builder(Shader& shader, Function& function);

    Shader& shader;
    Function& function;
    // Given to each new instruction.
    bool exact = false;
    bool relaxed = false;

    void move_before(Instr* instr);
    // After a phi is where it first becomes visible.
    void move_after(Instr* instr);
    void move_to_start(Region& region);
    // Before the region's jump, if it has one.
    void move_to_end(Region& region);
    Region& region() const { return *region_; }
    bool is_reachable() const;

    Value constant(std::span<const uint64_t> bits, unsigned bit_size);
    Value imm(uint64_t bits, unsigned bit_size = 32);
    Value imm_float(double value, unsigned bit_size = 32);
    Value imm_bool(bool value) { return imm(value, 1); }
    Value zero(unsigned components, unsigned bit_size);
    Value undef(unsigned components, unsigned bit_size);

    // Joins scalars and vectors into one vector.
    Value vec(std::span<const Value> parts);
    Value vec(std::initializer_list<Value> parts) { return vec(std::span(parts)); }
    Value swizzle(Value value, std::span<const uint8_t> lanes);
    Value channel(Value value, unsigned lane);
    Value channels(Value value, unsigned first, unsigned count);
    Value splat(Value scalar, unsigned components);

    // Scalar sources are splatted to the widest source. `bit_size` is for conversions.
    Value alu(Op op, std::span<const Value> sources, unsigned bit_size = 32);
    // One method for each arithmetic opcode: fadd(a, b), f2i(a) to 32 bits, and so on.
#define ALU(name, source_count, ...)                                                                         \
    template <typename... Sources>                                                                           \
    Value name(Sources... sources) {                                                                         \
        static_assert(sizeof...(sources) == (source_count));                                                 \
        const Value list[] = {sources...};                                                                   \
        return alu(Op::name, list);                                                                          \
    }
#include "compiler/ir/alu_ops.def"
#undef ALU
    Value convert(Op op, Value value, unsigned bit_size) {
        return alu(op, {&value, 1}, bit_size);
    }

    Deref* deref(Variable* variable);
    Deref* deref_param(unsigned index);
    Deref* deref_member(Deref* parent, unsigned index);
    Deref* deref_array(Deref* parent, Value index);
    // A member, element or column.
    Deref* deref_child(Deref* parent, unsigned index);
    Deref* deref_cast(Value address, const Type* type);
    Value load(Deref* from, AccessFlags access = {});
    // The value has all of the vector's components; those outside `write_mask` are ignored.
    void store(Deref* to, Value value, unsigned write_mask = 0xf, AccessFlags access = {});
    void copy(Deref* to, Deref* from, AccessFlags access = {});
    void call(Function* callee, std::span<const Value> arguments);

    Intrinsic* intrinsic(Op op, std::span<const Value> sources, const Immediates& immediates = {},
                         unsigned components = 0, unsigned bit_size = 32);
    Intrinsic* intrinsic(Op op, std::initializer_list<Value> sources, const Immediates& immediates = {},
                         unsigned components = 0, unsigned bit_size = 32) {
        return intrinsic(op, std::span(sources), immediates, components, bit_size);
    }
    ImageOp* image_op(Op op, const ImageInfo& image, const ImageSources& sources, unsigned components,
                      unsigned bit_size = 32);

    // Each begin moves the cursor into the construct, and end() moves it past. A region left open is closed
    // with a break, or a continue in a loop; that is only right for a construct without phis.
    Construct* begin_if(Value condition);
    void begin_else(Construct* construct);
    Construct* begin_loop(std::span<const Value> initial_values = {});
    Construct* begin_block();
    void end(Construct* construct);

    // The first break that has values gives the target its results.
    void break_(Construct* target, std::span<const Value> values = {});
    void continue_(Construct* loop, std::span<const Value> values = {});
    void return_();

    // A new last phi. The caller appends its source to every jump to the construct, and to the loop.
    Phi* add_result(Construct* construct, unsigned components, unsigned bit_size);
    Phi* add_header_phi(Construct* loop, unsigned components, unsigned bit_size);

    // An instruction of the opcode's class, neither folded nor inserted.
    Instr* create(Op op, std::span<const Value> sources, unsigned components = 0, unsigned bit_size = 0);
    // Inserts an instruction that was created or unlinked.
    void insert(Instr* instr);

private:
    template <typename T = Instr>
    T* emit(Op op, std::span<const Value> sources, unsigned components = 0, unsigned bit_size = 0);
    Deref* emit_deref(Op op, std::span<const Value> sources, const Type* type, Mode mode);
    void jump(Op op, Construct* target, std::span<const Value> values);
    void close(Region& region);
    Phi* add_phi(Construct* construct, bool in_header, unsigned components, unsigned bit_size);

    Region* region_ = nullptr;
    Instr* before_ = nullptr; // null at the region's end
};

// One component of a constant, seen through vec and swizzle.
std::optional<uint64_t> constant_bits(Value value, unsigned component = 0);

} // namespace tepui::ir
