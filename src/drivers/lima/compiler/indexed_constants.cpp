#include "compiler/analysis/number_kinds.h"
#include "compiler/ir/rewrite.h"
#include "drivers/lima/compiler/compile.h"
#include "drivers/lima/compiler/lowering.h"
#include "drivers/lima/hardware.h"

#include <algorithm>
#include <cstring>

namespace tepui::lima {

using namespace ir;

namespace {

// The places that a load may read, and which of them it does.
class Choices {
public:
    Choices(Builder& b, Value offset) : position(b.imm(0)), b_(b) { add(offset, 1); }

    std::vector<uint32_t> offsets{0};
    Value position;

private:
    // lower_memory builds an offset from constants, and from indices that it has bounded.
    void add(Value value, uint32_t scale) {
        if (const auto known = constant_bits(value)) {
            for (uint32_t& offset : offsets)
                offset += static_cast<uint32_t>(*known) * scale;
            return;
        }
        if (value->op == Op::iadd) {
            add(value->source(0), scale);
            return add(value->source(1), scale);
        }
        for (unsigned side = 0; side < 2 && value->source_count == 2; ++side) {
            const auto known = constant_bits(value->source(side));
            if (known && value->op == Op::umin)
                return add_index(value, *known + 1, scale);
            if (known && value->op == Op::imul)
                return add(value->source(1 - side), scale * static_cast<uint32_t>(*known));
            if (known && value->op == Op::ishl && side == 1)
                return add(value->source(0), scale << *known);
        }
        refuse("the shader reads memory at an offset that the Mali-400 cannot bound");
    }

    void add_index(Value index, uint64_t count, uint32_t stride) {
        const size_t so_far = offsets.size();
        if (so_far * count > kMaxFragmentUniforms)
            refuse("the shader indexes more than the Mali-400's %u uniform vectors", kMaxFragmentUniforms);
        position = b_.iadd(position, b_.imul(index, b_.imm(so_far)));
        for (size_t place = so_far; place < so_far * count; ++place)
            offsets.push_back(offsets[place - so_far] + stride);
    }

    Builder& b_;
};

void rewrite_indexed_loads(Shader& shader,
                           FunctionRef<Value(Builder&, const Intrinsic&, const Choices&)> rewrite) {
    rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        if (instr->op != Op::load_memory)
            return false;
        // Refuses the modes that are not constants.
        word_at(shader, instr->as<Intrinsic>()->imm.mode, 0);
        if (constant_bits(instr->source(1)))
            return false;
        const Choices choices(build_before(b, instr), instr->source(1));
        replace(instr, rewrite(b, *instr->as<Intrinsic>(), choices));
        return true;
    });
}

} // namespace

Word word_at(const Shader& shader, Mode mode, uint64_t offset) {
    Word word;
    if (mode == Mode::mem_push_const && offset / sizeof(uint32_t) < static_cast<uint32_t>(DriverWord::End))
        word = {Word::Float, static_cast<uint32_t>(offset / sizeof(uint32_t))};
    else if (mode == Mode::mem_constant && offset + sizeof(uint32_t) <= shader.constant_data.size())
        std::memcpy(&word.value, &shader.constant_data[offset], sizeof(uint32_t));
    else if (mode == Mode::function_temp)
        refuse("the shader indexes an array that is too large for the Mali-400's registers");
    else
        refuse("the shader reads buffers, or more than the Mali-400's %u words of uniforms",
               kMaxConstantWords);
    return word;
}

void select_among_constants(Shader& shader) {
    rewrite_indexed_loads(shader, [](Builder& b, const Intrinsic& load, const Choices& choices) {
        if (choices.offsets.size() > kMaxVertexInstructions)
            refuse("the vertex shader needs more than the Mali-400's %u instructions",
                   kMaxVertexInstructions);
        Value result = nullptr;
        for (size_t place = 0; place < choices.offsets.size(); ++place) {
            const Value value =
                b.intrinsic(Op::load_memory, {load.source(0), b.imm(choices.offsets[place])}, load.imm, 1);
            result = result ? b.bcsel(b.ige(choices.position, b.imm(place)), value, result) : value;
        }
        return result;
    });
}

UniformTable tabulate_indexed_constants(Shader& shader) {
    const compiler::NumberKinds kinds(shader);
    UniformTable table;
    rewrite_indexed_loads(shader, [&](Builder& b, const Intrinsic& load, const Choices& choices) -> Value {
        UniformTable run;
        for (uint32_t offset : choices.offsets) {
            WordSet& vector = run.emplace_back();
            for (; vector.size < load.components; offset += sizeof(uint32_t)) {
                const Word word = word_at(shader, load.imm.mode, offset);
                vector.words[vector.size++] = kinds.is_integer(&load) ? word.as_integer() : word;
            }
        }
        // An unrolled loop reads one array many times.
        const auto is_same = [](const WordSet& x, const WordSet& y) { return x.words == y.words; };
        const size_t first =
            std::search(table.begin(), table.end(), run.begin(), run.end(), is_same) - table.begin();
        if (first == table.size())
            table.insert(table.end(), run.begin(), run.end());
        if (table.size() > kMaxFragmentUniforms)
            refuse("the shader indexes more than the Mali-400's %u uniform vectors", kMaxFragmentUniforms);
        Immediates imm = load.imm;
        imm.mode = Mode::mem_ubo;
        const Value base =
            b.intrinsic(Op::resource, {b.imm(0)}, {.binding = static_cast<uint32_t>(first), .count = 1}, 1);
        return b.intrinsic(Op::load_memory, {base, choices.position}, imm, load.components);
    });
    return table;
}

} // namespace tepui::lima
