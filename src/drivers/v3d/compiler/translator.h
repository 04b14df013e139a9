#pragma once

#include "compiler/analysis/uniformity.h"
#include "drivers/v3d/compiler/emitter.h"
#include "drivers/v3d/compiler/lowering.h"

namespace tepui::v3d {

// Turns a lowered variant into steps. A boolean is 0 or all ones, and a value of 8 or 16 bits has anything
// above them.
//
// All lanes compute every value. Where they may part, a mask is not zero in those that are idle, and only
// phis and side effects heed it.
class Translator {
public:
    Translator(const Variant& variant, Code& code, bool gathers_lookups);
    void translate();

private:
    using Operands = std::array<Operand, ir::kMaxComponents>;
    struct Loop {
        const ir::Construct* construct;
        uint32_t start, end; // labels
        std::optional<size_t>
            mask; // of the lanes that have left it; the next is of those that wait for its start
    };
    struct Address {
        Operand base, offset; // to be added; there may be no offset
    };

    Operand operand(ir::Value value, unsigned component = 0);
    void define(const ir::Instr* instr, Operand result) { values_[instr->id][0] = result; }
    void translate(ir::Instr* instr);

    // control_flow.cpp
    void translate(const ir::Region& region);
    void branch_if(ir::Construct* construct);
    void mask_if(ir::Construct* construct);
    void mask_side(const ir::Region& region, Operand mask, bool is_skipped);
    void translate_loop(ir::Construct* construct);
    void translate_jump(const ir::Jump* jump, ir::Value condition = nullptr, bool is_inverted = false);
    void create_phis(std::span<ir::Phi* const> phis);
    void declare(std::span<ir::Phi* const> phis);
    void copy_to_phis(std::span<ir::Phi* const> phis, const ir::Instr* carrier,
                      FunctionRef<Condition()> find_lanes);
    // The active lanes; or those of them in which the boolean is, or is not, true.
    Condition active_lanes(ir::Value condition = nullptr, bool is_inverted = false);
    Condition only_active(Condition condition);

    // arithmetic.cpp
    Condition test(ir::Value condition);
    Operand arithmetic(ir::Instr* instr);
    Operand convert(const ir::Instr* instr);
    Operand sine(Operand radians, bool is_cosine);

    // memory.cpp
    void load(const ir::Intrinsic* instr);
    void store(const ir::Intrinsic* instr);
    Address address_of(const ir::Intrinsic* instr, ir::Value variable_part, uint32_t constant_part,
                       uint32_t bytes);
    Operand sum(Operand a, uint32_t constant);
    std::vector<Operand> access(Lookup lookup, const Address& address, MemoryAccess how,
                                Condition condition = Condition::Always);

    // lookups.cpp
    void look_up(const ir::ImageOp* instr);
    void add_inputs(Lookup& lookup, const ir::ImageOp* instr);

    // stages.cpp
    void begin_stage();
    void end_stage();
    void read_system_value(const ir::Intrinsic* instr);
    Operand draw_value(DrawValue which);
    void read_varyings_for(const ir::Instr* instr);
    void read_varyings(size_t count);
    void write_fragment_output(const ir::Intrinsic* instr);
    void write_tile(Opcode opcode, Operand a, Operand b, std::optional<uint64_t> access);
    uint64_t color_access(uint32_t location) const;
    Operand read_tile(uint32_t location, unsigned component);
    void discard(ir::Value condition);
    void barrier(const ir::Intrinsic* instr);

    const Variant& variant_;
    const ir::Shader& shader_;
    Emitter e;
    const compiler::UniformityAnalysis uniformity_;
    std::vector<Operands> values_; // by id
    std::vector<Operand> masks_;   // the innermost last
    std::vector<Loop> loops_;
    std::vector<Operand> varyings_;
    std::map<uint32_t, Operands> tile_colors_, outputs_; // by location
    Operand shared_base_, first_coverage_;
};

// Of an atomic operation, in memory or in an image.
MemoryOperation operation_of(ir::AtomicOp op);

} // namespace tepui::v3d
