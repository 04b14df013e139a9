#include "compiler/backend/basic_blocks.h"
#include "compiler/ir/builder.h"
#include "drivers/lima/compiler/lowering.h"
#include "drivers/lima/compiler/vertex/program.h"
#include "drivers/lima/hardware.h"

#include <algorithm>

namespace tepui::lima::vertex {

using namespace ir;
namespace backend = compiler::backend;

namespace {

// No instruction holds more operations.
constexpr size_t kMaxOperations = 6 * kMaxVertexInstructions;

Source negated(Source source) {
    if (source.kind == Source::Uniform && source.word.kind == Word::Literal)
        source.word = Word::literal(-source.word.evaluate({}));
    else
        source.negate = !source.negate;
    return source;
}

Source literal(float number) {
    return {.word = Word::literal(number)};
}

std::optional<Opcode> counterpart(Op op) {
    switch (op) {
    case Op::fadd: return Opcode::Add;
    case Op::ffloor: return Opcode::Floor;
    case Op::fsign: return Opcode::Sign;
    case Op::fmin: return Opcode::Min;
    case Op::fmax: return Opcode::Max;
    case Op::fmul: return Opcode::Multiply;
    case Op::frsq: return Opcode::InverseRoot;
    case Op::fexp2: return Opcode::Exp2;
    case Op::flog2: return Opcode::Log2;
    default: return {};
    }
}

class Selector {
public:
    Selector(const Shader& shader, VertexCode& code)
        : shader_(shader), code_(code), blocks_(backend::split_into_blocks(shader)),
          known_(shader.value_count) {
        program_.blocks.resize(blocks_.size());
    }

    Program run() {
        for (; block_ < blocks_.size(); ++block_) {
            for (Instr* instr : blocks_[block_].instrs)
                select(instr);
            copy_to_phis();
            if (const std::optional<backend::Branch>& branch = blocks_[block_].branch) {
                emit(Opcode::Branch,
                     {branch->condition ? condition(branch->condition, branch->inverted) : literal(1)});
                program_.blocks[block_].branch_target = branch->target;
            }
            program_.blocks[block_].successors = backend::successors(blocks_, block_);
        }
        return std::move(program_);
    }

private:
    struct Known {
        std::optional<Source> source;
        uint32_t block = 0;
    };

    std::vector<Operation>& operations() { return program_.blocks[block_].operations; }

    Source emit(Opcode op, std::vector<Source> sources, Target target = {}) {
        if (++operation_count_ > kMaxOperations)
            refuse("the vertex shader needs more than the Mali-400's %u instructions",
                   kMaxVertexInstructions);
        for (Source& source : sources) {
            if (source.negate && op > Opcode::Move)
                source = emit(Opcode::Move, {source});
        }
        operations().push_back({op, std::move(sources), target});
        return {Source::Result, static_cast<uint32_t>(operations().size() - 1)};
    }

    Source variable_of(const Phi* phi) {
        Known& known = known_[phi->id];
        if (!known.source)
            known.source = Source{Source::Variable, program_.variable_count++};
        return *known.source;
    }

    // Comparisons are made in each block that needs them, as a branch may want the opposite.
    Source value(Value instr) {
        Known& known = known_[instr->id];
        if (instr->op == Op::phi)
            return variable_of(instr->as<Phi>());
        if (instr->op == Op::b2f)
            return value(instr->source(0));
        if (instr->bit_size == 1 && (!known.source || known.block != block_))
            known = {compare(instr, false), block_};
        Source source = *known.source;
        if (source.kind != Source::Result || known.block == block_)
            return source;
        Target& target = program_.blocks[known.block].operations[source.index].target;
        if (target.kind == Target::Temporary)
            target = {Target::Variable, program_.variable_count++};
        return {.kind = Source::Variable, .index = target.index, .negate = source.negate};
    }

    Source compare(Value comparison, bool inverted) {
        if (const auto known = constant_bits(comparison))
            return literal((*known != 0) != inverted);
        const Op op = comparison->op;
        if (op != Op::flt && op != Op::fge && op != Op::feq && op != Op::fne)
            refuse_operation(*comparison);
        const Source a = value(comparison->source(0)), b = value(comparison->source(1));
        const bool is_strict = (op == Op::flt || op == Op::fne) != inverted;
        const Opcode order = is_strict ? Opcode::Less : Opcode::GreaterEqual;
        if (op == Op::flt || op == Op::fge)
            return emit(order, {a, b});
        return emit(is_strict ? Opcode::Max : Opcode::Min, {emit(order, {a, b}), emit(order, {b, a})});
    }

    // Something that is zero unless the condition holds.
    Source condition(Value comparison, bool inverted) {
        const bool tests_difference = comparison->op == (inverted ? Op::feq : Op::fne);
        if (!tests_difference)
            return inverted ? compare(comparison, true) : value(comparison);
        Source a = value(comparison->source(0));
        if (constant_bits(comparison->source(1)) != 0)
            return emit(Opcode::Add, {a, negated(value(comparison->source(1)))});
        a.negate = false;
        return a;
    }

    Source attribute(const Immediates& imm) {
        std::vector<uint32_t>& streams = code_.attributes;
        const auto stream =
            static_cast<uint32_t>(std::find(streams.begin(), streams.end(), imm.location) - streams.begin());
        if (stream == streams.size())
            streams.push_back(imm.location);
        if (streams.size() > kMaxAttributes)
            refuse("the vertex shader needs more than the Mali-400's %u attributes", kMaxAttributes);
        return {Source::Attribute, stream * kMaxComponents + imm.component};
    }

    Source compute(Instr* instr) {
        const auto source = [&](unsigned index) { return value(instr->source(index)); };
        if (const std::optional<Opcode> op = counterpart(instr->op))
            return instr->source_count == 1 ? emit(*op, {source(0)}) : emit(*op, {source(0), source(1)});
        switch (instr->op) {
        case Op::undef: return literal(0);
        case Op::constant: return {.word = {Word::Literal, static_cast<uint32_t>(*constant_bits(instr))}};
        case Op::load_input: return attribute(instr->as<Intrinsic>()->imm);
        case Op::load_memory:
            return {.word =
                        word_at(shader_, instr->as<Intrinsic>()->imm.mode, *constant_bits(instr->source(1)))};
        case Op::i2f:
            return instr->source(0)->op == Op::load_memory ? Source{.word = source(0).word.as_integer()}
                                                           : source(0);
        case Op::f2i: return source(0);
        case Op::fneg: return negated(source(0));
        case Op::fabs: return emit(Opcode::Max, {source(0), negated(source(0))});
        case Op::fsub: return emit(Opcode::Add, {source(0), negated(source(1))});
        case Op::fdiv: return emit(Opcode::Reciprocal, {source(1)});
        case Op::bcsel: {
            const bool inverted = instr->source(0)->op == Op::feq;
            return emit(Opcode::Select,
                        {condition(instr->source(0), inverted), source(1 + inverted), source(2 - inverted)});
        }
        case Op::resource:
        case Op::tex_sample:
            refuse("the vertex shader samples a texture, and the Mali-400 has 0 vertex texture units");
        default: refuse_operation(*instr);
        }
    }

    std::optional<Target> output_of(const Instr* store) {
        const Immediates& imm = store->as<Intrinsic>()->imm;
        uint32_t output = imm.location + 1;
        if (imm.location == builtin_location(Builtin::Position)) {
            output = 0;
        } else if (imm.location == builtin_location(Builtin::PointSize)) {
            output = code_.varying_count + 1;
            code_.writes_point_size = true;
        } else if (imm.location >= kGenericLocations) {
            return {};
        }
        return Target{Target::Output, output * kMaxComponents + imm.component};
    }

    // In the last block an output is stored as soon as its value is known, which frees a register.
    void store_early(const Instr* instr, const Source& result, size_t first_new) {
        for (const Use* use = instr->first_use; use && block_ + 1 == blocks_.size(); use = use->next) {
            const std::optional<Target> target =
                use->user->op == Op::store_output ? output_of(use->user) : std::nullopt;
            if (!target)
                continue;
            known_[use->user->id].source = result;
            if (result.kind == Source::Result && result.index >= first_new && instr->has_one_use())
                operations()[result.index].target = *target;
            else
                emit(Opcode::Move, {result}, *target);
        }
    }

    void select(Instr* instr) {
        if (instr->op == Op::store_output) {
            if (const std::optional<Target> target = output_of(instr); target && !known_[instr->id].source)
                emit(Opcode::Move, {value(instr->source(0))}, *target);
        } else if (instr->bit_size != 1 && instr->op != Op::b2f) {
            const size_t first_new = operations().size();
            const Source result = compute(instr);
            known_[instr->id] = {result, block_};
            store_early(instr, result, instr->op == Op::fneg ? SIZE_MAX : first_new);
        }
    }

    void copy_to_phis() {
        const std::vector<backend::PhiCopy>& copies = blocks_[block_].copies;
        std::vector<Source> sources;
        for (const backend::PhiCopy& copy : copies) {
            const Source source = value(copy.value);
            const auto overwrites = [&](const backend::PhiCopy& other) {
                return &other < &copy && variable_of(other.phi).index == source.index;
            };
            const bool is_lost =
                source.kind == Source::Variable && std::any_of(copies.begin(), copies.end(), overwrites);
            sources.push_back(is_lost ? emit(Opcode::Move, {source}) : source);
        }
        for (size_t index = 0; index < copies.size(); ++index)
            emit(Opcode::Move, {sources[index]}, {Target::Variable, variable_of(copies[index].phi).index});
    }

    const Shader& shader_;
    VertexCode& code_;
    const std::vector<backend::BasicBlock> blocks_;
    std::vector<Known> known_;
    Program program_;
    uint32_t block_ = 0;
    size_t operation_count_ = 0;
};

} // namespace

Program select_operations(const Shader& shader, VertexCode& code) {
    return Selector(shader, code).run();
}

} // namespace tepui::lima::vertex
