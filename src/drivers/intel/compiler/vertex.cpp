// Vertex and geometry shaders, which have eight lanes and write to the URB.

#include "drivers/intel/compiler/translator.h"

#include "compiler/ir/rewrite.h"
#include "compiler/lower/vertex_inputs.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::intel {

using ir::Builtin;
using ir::builtin_location;

namespace {

constexpr unsigned kVectorWords = 4, kPairWords = 8, kPairBits = 256, kWordBits = 32;
constexpr unsigned kHandleRegister = 1, kInvocationShift = 27, kChannelMaskShift = 16;
constexpr uint32_t kHandleMask = 0xffff;

class UrbWriter : public Translator {
protected:
    UrbWriter(const ir::Shader& shader, CompiledStage& stage, const VertexMap& map)
        : Translator(shader, kLanesPerRegister, stage), map_(map) {}

    // The address is the handles, and perhaps each lane's offset.
    void write_vertex(std::vector<Piece> address, unsigned first_vector, bool ends_thread,
                      bool is_predicated) {
        std::vector<Piece> words(map_.vector_count() * kVectorWords, {special(Special::Null)});
        for (const auto& [place, value] : outputs_) {
            const uint32_t location = std::get<0>(place), component = std::get<1>(place);
            for (const auto word : {map_.word(location, component), map_.fixed_word(location, component)}) {
                if (word)
                    words[*word].value = value;
            }
        }
        // Without these three outputs, the state tells the hardware to ignore the header.
        const auto is_written = [](const Piece& word) { return !word.value.is(Special::Null); };
        const bool has_header = std::any_of(words.begin(), words.begin() + kVectorWords, is_written);
        for (unsigned word = 0; has_header && word < kPointSizeWord; ++word)
            words[word].value = is_written(words[word]) ? words[word].value : immediate(0);
        while (words.size() > kPairWords && !is_written(words.back()))
            words.pop_back();
        words.resize(align_up(words.size(), kVectorWords), {special(Special::Null)});
        const size_t split = address.size();
        for (unsigned first = has_header ? 0 : kVectorWords; first < words.size(); first += kPairWords) {
            const auto end = std::min<size_t>(first + kPairWords, words.size());
            address.resize(split);
            address.insert(address.end(), words.begin() + first, words.begin() + static_cast<int>(end));
            const UrbMessage message{UrbOperation::Write, first_vector + first / kVectorWords, false,
                                     split > 1};
            e_.send({Unit::Urb, to_word(message), true, 0, true, ends_thread && end == words.size()}, address,
                    split)
                .predicate = is_predicated ? Predicate::Lane : Predicate::None;
        }
        outputs_.clear();
    }

    const VertexMap& map_;
};

class VertexTranslator final : public UrbWriter {
public:
    VertexTranslator(const ir::Shader& shader, CompiledStage& stage, const VertexMap& map)
        : UrbWriter(shader, stage, map), first_input_(place_constants(kHandleRegister + 1)) {
        for (const compiler::IoUsage& input : usage_.inputs)
            stage.attributes |= 1u << input.location;
        if (usage_.system_values.has_any({Builtin::DrawIndex, Builtin::IndexedBaseVertex}))
            stage.draw_vectors = 2;
        else if (usage_.system_values.has_any({Builtin::VertexIndex, Builtin::InstanceIndex,
                                               Builtin::BaseVertex, Builtin::BaseInstance}))
            stage.draw_vectors = 1;
        if (first_input_ + align_up(std::popcount(stage.attributes) + stage.draw_vectors, 2) * kVectorWords >
            kFirstEndRegister)
            throw CompileError{"a vertex shader's attributes and constants exceed the registers"};
        // The hardware takes the edge flag straight from an attribute.
        ir::for_each_instr(shader, [&](ir::Instr* instr) {
            if (instr->op == ir::Op::store_output &&
                instr->as<ir::Intrinsic>()->imm.location == builtin_location(Builtin::EdgeFlag) &&
                instr->source(0)->op == ir::Op::load_input)
                stage.edge_flag_attribute = instr->source(0)->as<ir::Intrinsic>()->imm.location;
        });
    }

private:
    Operand input(const ir::Intrinsic& load) override {
        return general(first_input_ +
                       std::popcount(stage_.attributes & low_bits(load.imm.location)) * kVectorWords +
                       load.imm.component);
    }

    Operand system_value(Builtin builtin, unsigned /*component*/) override {
        const auto word = [&](DrawWord which) {
            return general(first_input_ + std::popcount(stage_.attributes) * kVectorWords + which);
        };
        switch (builtin) {
        case Builtin::VertexIndex: return e_.compute(Opcode::Add, {word(VertexWord), word(BaseVertexWord)});
        case Builtin::InstanceIndex:
            return e_.compute(Opcode::Add, {word(InstanceWord), word(FirstInstanceWord)});
        case Builtin::BaseVertex: return word(BaseVertexWord);
        case Builtin::IndexedBaseVertex:
            return e_.compute(Opcode::And, {word(BaseVertexWord), word(IndexedMaskWord)});
        case Builtin::BaseInstance: return word(FirstInstanceWord);
        case Builtin::DrawIndex: return word(DrawIndexWord);
        default: return immediate(0);
        }
    }

    void end_thread() override { write_vertex({{general(kHandleRegister)}}, 0, true, false); }

    const unsigned first_input_;
};

class GeometryTranslator final : public UrbWriter {
public:
    GeometryTranslator(const ir::Shader& shader, CompiledStage& stage, const VertexMap& inputs,
                       const VertexMap& outputs)
        : UrbWriter(shader, stage, outputs), inputs_(inputs),
          entry_(shader.info, outputs, find_control_bits(shader, stage)) {
        stage.reads_primitive_id = usage_.system_values.has(Builtin::PrimitiveId);
        first_handle_ = kHandleRegister + 1 + stage.reads_primitive_id;
        place_constants(first_handle_ + compiler::vertices_in(shader.info.input_primitive));
        handles_ = e_.compute(Opcode::And, {general(kHandleRegister), immediate(kHandleMask)});
        if (emits_in_one_block())
            return;
        count_ = e_.move(e_.merged_value(), immediate(0)).target;
        controls_ = e_.move(e_.merged_value(), immediate(0)).target;
    }

private:
    static unsigned find_control_bits(const ir::Shader& shader, CompiledStage& stage) {
        const bool has_points = shader.info.output_primitive == ir::Primitive::Points;
        ir::for_each_instr(shader, [&](ir::Instr* instr) {
            if (has_points ? instr->op == ir::Op::emit_vertex && instr->as<ir::Intrinsic>()->imm.stream
                           : instr->op == ir::Op::end_primitive)
                stage.control_bits = has_points ? 2 : 1;
        });
        return stage.control_bits;
    }

    Operand input(const ir::Intrinsic& load) override {
        const uint32_t vertex = load.imm.location / compiler::kLocationsPerVertex;
        const auto word = inputs_.word(load.imm.location % compiler::kLocationsPerVertex, load.imm.component);
        if (!word)
            return immediate(0);
        const Operand vector = cached({~0u, vertex, *word / kVectorWords}, [&] {
            const UrbMessage message{UrbOperation::Read, *word / kVectorWords};
            return e_
                .send({Unit::Urb, to_word(message), true, kVectorWords},
                      std::array{Piece{general(first_handle_ + vertex)}})
                .target;
        });
        return e_.part(vector, *word % kVectorWords);
    }

    Operand system_value(Builtin builtin, unsigned /*component*/) override {
        if (builtin == Builtin::InvocationId)
            return e_.compute(Opcode::Shr, {general(kHandleRegister), immediate(kInvocationShift)});
        return builtin == Builtin::PrimitiveId ? general(kHandleRegister + 1) : immediate(0);
    }

    bool has_one_control_word() const {
        return shader_.info.output_vertices * stage_.control_bits <= kWordBits;
    }

    void write_controls(const Operand& word, bool is_predicated) {
        const Operand vector = e_.compute(Opcode::Shr, {word, immediate(2)}),
                      lane = e_.compute(Opcode::And, {word, immediate(kVectorWords - 1)});
        const Piece mask{e_.compute(Opcode::Shl, {immediate(1 << kChannelMaskShift), lane})},
            value{controls_};
        const UrbMessage message{UrbOperation::Write, kPairWords / kVectorWords, true, true};
        e_.send({Unit::Urb, to_word(message), true, 0, true},
                std::array<Piece, 7>{{{handles_}, {vector}, mask, value, value, value, value}})
            .predicate = is_predicated ? Predicate::Lane : Predicate::None;
    }

    // Of that vertex, for the lanes in f0.0.
    void add_controls(const Operand& vertex, uint32_t bits) {
        const Operand place = e_.compute(Opcode::Shl, {vertex, immediate(stage_.control_bits - 1)});
        if (bits)
            e_.emit(Opcode::Or, controls_, {controls_, e_.compute(Opcode::Shl, {immediate(bits), place})})
                .predicate = Predicate::Lane;
        if (!has_one_control_word())
            write_controls(e_.compute(Opcode::Shr, {place, immediate(std::countr_zero(kWordBits))}), true);
    }

    void emit_vertex(uint32_t stream) {
        if (!has_one_control_word()) {
            e_.emit(Opcode::And, special(Special::Null),
                    {count_, immediate(kWordBits / stage_.control_bits - 1)})
                .condition = Condition::Equal;
            e_.move(controls_, immediate(0)).predicate = Predicate::Lane;
        }
        e_.compare(Condition::Less, count_, immediate(shader_.info.output_vertices));
        const Operand offset =
            e_.compute(Opcode::Mul, {count_, immediate(2 * entry_.vertex_pairs, Type::UW)});
        write_vertex({{handles_}, {offset}}, 2 * (1 + entry_.control_pairs), false, true);
        if (stage_.control_bits)
            add_controls(count_, stage_.control_bits == 2 ? stream : 0);
        e_.emit(Opcode::Add, count_, {count_, immediate(1)}).predicate = Predicate::Lane;
    }

    // Outside all branches and loops, the vertices are counted here.
    bool emits_in_one_block() const {
        bool holds = has_one_control_word();
        ir::for_each_instr(shader_, [&](const ir::Instr* instr) {
            if (instr->op == ir::Op::emit_vertex || instr->op == ir::Op::end_primitive)
                holds &= !instr->region->parent;
        });
        return holds;
    }

    void count_at_once(const ir::Intrinsic& operation) {
        if (operation.op == ir::Op::end_primitive) {
            if (stage_.control_bits == 1 && count_.bits)
                controls_.bits |= 1u << (count_.bits - 1);
        } else if (count_.bits < shader_.info.output_vertices) {
            write_vertex({{handles_}}, 2 * (1 + entry_.control_pairs + count_.bits * entry_.vertex_pairs),
                         false, false);
            if (stage_.control_bits == 2)
                controls_.bits |= uint32_t{operation.imm.stream} << 2 * count_.bits;
            ++count_.bits;
        }
    }

    void stage_operation(const ir::Intrinsic& operation) override {
        if (operation.op != ir::Op::emit_vertex && operation.op != ir::Op::end_primitive)
            refuse(operation);
        if (count_.file == File::Immediate)
            return count_at_once(operation);
        tested_ = nullptr;
        if (operation.op == ir::Op::emit_vertex)
            return emit_vertex(operation.imm.stream);
        if (stage_.control_bits == 1) {
            e_.compare(Condition::NotEqual, count_, immediate(0));
            add_controls(e_.compute(Opcode::Add, {count_, immediate(-1)}), 1);
        }
    }

    void end_thread() override {
        if (stage_.control_bits && has_one_control_word())
            e_.send({Unit::Urb, to_word(UrbMessage{UrbOperation::Write, kPairWords / kVectorWords}), true, 0,
                     true},
                    std::array{Piece{handles_}, Piece{controls_}});
        e_.send({Unit::Urb, to_word(UrbMessage{UrbOperation::Write}), true, 0, true, true},
                std::array{Piece{handles_}, Piece{count_}});
    }

    const VertexMap& inputs_;
    const GeometryEntry entry_;
    unsigned first_handle_ = 0;
    Operand handles_, count_ = immediate(0), controls_ = immediate(0);
};

// The elements of an array of built-in floats that are written.
unsigned written_count(const compiler::ShaderUsage& usage, Builtin builtin) {
    return std::bit_width(usage.output_mask(builtin_location(builtin)) |
                          usage.output_mask(builtin_location(builtin) + 1) << kVectorWords);
}

} // namespace

VertexMap::VertexMap(const compiler::ShaderUsage& usage, const compiler::ShaderUsage& fragment) {
    clip_count_ = written_count(usage, Builtin::ClipDistance);
    cull_count_ = std::min(written_count(usage, Builtin::CullDistance), kPairWords - clip_count_);
    first_varying_ = kClipDistanceVector + divide_up(clip_count_ + cull_count_, kVectorWords);
    for (const compiler::IoUsage& output : usage.outputs) {
        if (output.location < ir::kGenericLocations ||
            output.location == builtin_location(Builtin::PrimitiveId))
            varyings_.push_back(output.location);
    }
    // The set-up unit can make a primitive's number itself. It would clamp the other two.
    for (Builtin builtin : kFlatBuiltins) {
        const uint32_t location = builtin_location(builtin);
        if ((fragment.input_mask(location) || fragment.system_values.has(builtin)) &&
            (builtin == Builtin::PrimitiveId || usage.output_mask(location)))
            varyings_.push_back(location);
    }
    if (fragment.system_values.has(Builtin::PointCoord))
        varyings_.push_back(builtin_location(Builtin::PointCoord));
    std::ranges::sort(varyings_);
    varyings_.erase(std::unique(varyings_.begin(), varyings_.end()), varyings_.end());
}

std::optional<unsigned> VertexMap::word(uint32_t location, unsigned component) const {
    if (const auto found = std::ranges::find(varyings_, location); found != varyings_.end())
        return (first_varying_ + (found - varyings_.begin())) * kVectorWords + component;
    return fixed_word(location, component);
}

std::optional<unsigned> VertexMap::fixed_word(uint32_t location, unsigned component) const {
    const struct {
        Builtin builtin;
        unsigned first, count;
    } places[] = {{Builtin::Layer, kLayerWord, 1},
                  {Builtin::ViewportIndex, kViewportWord, 1},
                  {Builtin::PointSize, kPointSizeWord, 1},
                  {Builtin::Position, kPositionVector * kVectorWords, kVectorWords},
                  {Builtin::ClipDistance, kClipDistanceVector * kVectorWords, clip_count_},
                  {Builtin::CullDistance, kClipDistanceVector * kVectorWords + clip_count_, cull_count_}};
    for (const auto& [builtin, first, count] : places) {
        if (const unsigned index = (location - builtin_location(builtin)) * kVectorWords + component;
            index < count)
            return first + index;
    }
    return std::nullopt;
}

GeometryEntry::GeometryEntry(const ir::ShaderInfo& info, const VertexMap& outputs, unsigned control_bits)
    : control_pairs(divide_up(info.output_vertices * control_bits, kPairBits)),
      vertex_pairs(divide_up(outputs.vector_count(), 2)),
      total_pairs(1 + control_pairs + info.output_vertices * vertex_pairs) {}

std::unique_ptr<Translator> vertex_translator(const ir::Shader& shader, CompiledStage& stage,
                                              const VertexMap& outputs) {
    return std::make_unique<VertexTranslator>(shader, stage, outputs);
}

std::unique_ptr<Translator> geometry_translator(const ir::Shader& shader, CompiledStage& stage,
                                                const VertexMap& inputs, const VertexMap& outputs) {
    return std::make_unique<GeometryTranslator>(shader, stage, inputs, outputs);
}

} // namespace tepui::intel
