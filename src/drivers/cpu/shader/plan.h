#pragma once

#include "compiler/analysis/uniformity.h"

namespace tepui::cpu::translation {

// Where jumps meet: the end of a construct, or of one iteration of a loop.
struct JoinPlan {
    // Lanes arrive at different times, so a jump parks its lanes there and the others run on. If not, all the
    // lanes arrive together, and a jump is a real one.
    bool is_masked = false;
    // Some lanes may jump past it while others arrive.
    bool leaks = false;
};

// What an instruction or a region holds, at any depth.
struct Contents {
    uint32_t cost = 0; // about the number of SIMD instructions
    bool has_barrier = false;
    bool has_discard = false;
    bool has_derivative = false;

    Contents& operator+=(const Contents& other);
};

struct ConstructPlan {
    JoinPlan exit;
    JoinPlan iteration;
    std::array<Contents, 2> regions;
};

// How the control flow of a lowered shader maps to branches and masks.
class Plan {
public:
    // Barriers are ignored unless the workgroup has several vectors.
    Plan(const ir::Shader& shader, bool barriers_yield, std::span<ir::Instr* const> divergent = {});

    bool is_uniform(const ir::Instr* value) const {
        return uniformity_.of(value) != compiler::Uniformity::Divergent;
    }
    const ConstructPlan& of(const ir::Construct& construct) const {
        return constructs_[slots_[construct.id]];
    }
    Contents contents(const ir::Instr& instr) const;
    const Contents& whole_shader() const { return whole_shader_; }

    // See Coroutine.
    unsigned cut_count() const { return cut_count_; }
    bool crosses_cut(const ir::Instr& value) const { return cut_count_ && crosses_cut_[value.id]; }

private:
    Contents visit(const ir::Region& region);
    void visit(const ir::Construct& construct);
    void follow_jump(const ir::Jump& jump);
    void find_cuts(const ir::Region& region, std::vector<unsigned>& cuts_before);

    const ir::Shader& shader_;
    bool barriers_yield_;
    compiler::UniformityAnalysis uniformity_;
    std::vector<uint32_t> slots_; // by id, into constructs_
    std::vector<ConstructPlan> constructs_;
    std::vector<bool> crosses_cut_;
    Contents whole_shader_;
    unsigned cut_count_ = 0;
};

} // namespace tepui::cpu::translation
