#pragma once

#include "compiler/backend/basic_blocks.h"
#include "drivers/freedreno/compiler/emitter.h"

namespace tepui::freedreno {

// Turns a lowered shader into code on variables. A boolean is 0 or 1.
class Translator {
public:
    // It fills in what the binary reads.
    Translator(const Shaders& program, const ir::Shader& shader, const VariantKey& key, Binary& binary);

    Code run();

private:
    using Components = std::array<Operand, ir::kMaxComponents>;

    // translator.cpp
    Components& value(ir::Value ir_value);
    Operand scalar(ir::Value ir_value) { return value(ir_value)[0]; }
    void define(const ir::Instr& instr, const Operand& vector);
    void translate(ir::Instr& instr);
    void copy_phis(std::span<const compiler::backend::PhiCopy> copies);
    // Returns the flag, with `negate` set if it is inverted.
    Operand test(ir::Value condition);
    // Whether every use takes the floats as halves.
    static bool is_only_narrowed(const ir::Instr& instr);

    // arithmetic.cpp
    Operand arithmetic(const ir::Instr& instr);
    void compare(const Operand& target, const ir::Instr& comparison);
    Operand select(const ir::Instr& instr);
    Operand saturate(ir::Value source);
    Operand resize_float(const ir::Instr& instr);
    Operand multiply(ir::Value x, ir::Value y);
    Operand search_bits(const ir::Instr& instr);
    // The arithmetic that gave a value which nothing else uses, or null.
    Instruction* sole_definition(ir::Value ir_value);

    // ports.cpp
    Operand input(uint32_t port, uint32_t component, uint32_t count = 1, bool is_half = false);
    Operand driver_constant(uint32_t index);
    Operand weights(ir::Sampling sampling, bool is_linear);
    Operand read_varying(uint32_t word, const ir::Immediates& how, bool is_half);
    Components sample_position(const Operand& sample);
    Components system_value(ir::Builtin builtin);
    void slope(const ir::Intrinsic& instr);
    void set_output(uint32_t port, std::span<const Operand> values);
    Operand stored(uint32_t location, uint32_t component, uint32_t blend_index = 0);
    void write_vertex_outputs();
    void write_color(uint32_t port, uint32_t location, uint32_t blend_index);
    void write_fragment_outputs();

    // memory.cpp
    void place_constants();
    // The index in the table of descriptors: a number, or a register.
    Operand entry_of(ir::Value resource, uint32_t which = 0);
    Instruction& access(Operation operation, const Operand& entry, const Operand& coordinates);
    std::pair<Operand, int32_t> local_address(ir::Value offset);
    Operand word_index(ir::Value offset);
    void load_unchanging(const ir::Intrinsic& load);
    void load(const ir::Intrinsic& instr);
    void store(const ir::Intrinsic& instr);
    Operand resource_atomic(ir::AtomicOp atomic, const Operand& entry, const Operand& coordinates,
                            ir::Value data, ir::Value expected, bool is_typed);
    void atomic(const ir::Intrinsic& instr);
    void barrier(const ir::Immediates& barrier);

    // lookups.cpp
    Operand look_up(Instruction instruction, const Operand& texture, const Operand& sampler = literal(0));
    Operand query(Operation operation, const Operand& texture, const Operand& level = {});
    void sample(const ir::ImageOp& op);
    void fetch(const ir::ImageOp& op);
    void measure(const ir::ImageOp& op);
    void access_image(const ir::ImageOp& op);

    const Shaders& program_;
    const ir::Shader& shader_;
    const VariantKey key_;
    Binary& binary_;
    Emitter out_;
    std::vector<Components> values_;
    std::vector<const ir::Intrinsic*> stores_;
    std::span<ir::Instr* const> block_;
};

// Compute shaders share their constants' memory with that of the workgroup.
constexpr uint32_t kConstantWords = 1024, kComputeConstantWords = 512;

} // namespace tepui::freedreno
