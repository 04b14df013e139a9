#pragma once

#include "drivers/vc4/compiler/emitter.h"

#include <map>

namespace tepui::vc4 {

using Components = std::array<Operand, ir::kMaxComponents>;

// Turns a lowered shader into operations. A stage adds its inputs, and what it does with the outputs.
//
// All 16 lanes run both sides of every `if`, and a select takes the results. Only jumps and discards ask
// which lanes are really there. A boolean is 0 or all ones.
class Translator : protected Emitter {
public:
    virtual ~Translator() = default;

protected:
    Translator(const ir::Shader& shader, const TextureKeys& textures);

    void translate_body() { translate(shader_.entry->body); }
    // Null if the shader does not write it.
    ir::Value output(uint32_t location, unsigned component = 0) const;
    // Zero for null.
    Operand get(ir::Value value, unsigned component = 0) const;

    virtual Operand load_input(const ir::Immediates& input) = 0;
    virtual Components load_system_value(ir::Builtin builtin);

    const ir::Shader& shader_;
    std::optional<Operand> discarded_; // not zero in the lanes that are
    bool flips_y_ = false;

private:
    struct Branch {
        ir::Value condition;
        bool is_taken;
    };
    // In each, a lane is not zero once it has left the loop, or this iteration.
    struct Loop {
        Operand left, skipping;
        size_t first_branch; // of path_, that is inside it
    };

    void translate(const ir::Region& region);
    void translate(const ir::Instr& instr);
    void translate_if(const ir::Construct& construct);
    void translate_loop(const ir::Construct& loop);
    void translate_jump(const ir::Jump& jump);
    void discard(const ir::Instr& instr);
    Operand absent_lanes();
    Condition present_lanes();

    Condition test(ir::Value boolean);
    Operand arithmetic(const ir::Instr& instr);

    Operand load_memory(const ir::Intrinsic& load);
    Components sample(const ir::ImageOp& op);
    std::array<Operand, 3> texture_coordinates(const ir::ImageOp& op, uint32_t slot);

    const TextureKeys& textures_;
    std::vector<Components> values_;
    std::map<std::pair<uint32_t, unsigned>, ir::Value> outputs_;
    std::vector<Branch> path_;
    std::vector<Loop> loops_;
    Condition tested_ = Condition::Always; // what flags_owner being true looks like
};

// Simplifies and schedules.
Binary assemble(Code code, ir::Stage stage);

// A copy of the shader that applies the keys' swizzles and comparisons.
std::unique_ptr<ir::Shader> specialize(const ir::Shader& shader, const TextureKeys& textures);

// Blends the shader's colour with the tile's, as bytes, and applies the write mask.
Operand blend(Emitter& emitter, const FragmentKey& key, Components color);

} // namespace tepui::vc4
