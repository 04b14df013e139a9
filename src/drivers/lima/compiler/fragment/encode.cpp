#include "compiler/backend/basic_blocks.h"
#include "drivers/lima/compiler/fragment/program.h"
#include "drivers/lima/hardware.h"
#include "util/bits.h"

#include <map>

namespace tepui::lima::fragment {
namespace {

// The longest record.
using RecordBytes = std::array<uint8_t, Branch::kBytes>;

struct Instruction {
    struct Field {
        RecordBytes bytes{};
        unsigned bits = 0;
    };

    std::map<FragmentUnit, Field> fields;
    bool whole_quad = false;
    bool stop = false;
    std::optional<std::pair<Branch, uint32_t>> branch; // and its block

    template <typename Record>
    void set(FragmentUnit unit, const Record& record) {
        fields[unit].bits = Record::kBits;
        pack(record, fields[unit].bytes.data());
    }

    uint32_t words() const {
        unsigned bits = Control::kBits;
        for (const auto& [unit, field] : fields)
            bits += field.bits;
        return divide_up(bits, 32);
    }
};

// An operand or a destination, in the hardware's terms.
struct Located {
    uint32_t index = 0;
    Lanes components{};
    uint8_t count = 0;

    uint32_t scalar() const { return 4 * index + components[0]; }
    uint32_t mask() const { return Operand{.count = count, .lanes = components}.lane_mask(); }
    // Lane i goes to component `to[i]`. The others repeat the first.
    uint32_t swizzle(const Lanes& to) const {
        Lanes picks;
        picks.fill(components[0]);
        for (unsigned lane = 0; lane < count; ++lane)
            picks[to[lane]] = components[lane];
        return picks[0] | picks[1] << 2 | picks[2] << 4 | picks[3] << 6;
    }
};

class BundleEncoder {
public:
    BundleEncoder(const Schedule& schedule, const Bundle& bundle, UniformTable& uniforms,
                  uint32_t first_free_uniform)
        : schedule_(schedule) {
        for (const Placed& placed : bundle)
            words_.add(placed.operation);
        for (unsigned set = 0; set < WordSets::kUniforms; ++set) {
            const auto value = [&](unsigned lane) {
                return lane < words_.sets[set].size ? words_.sets[set].words[lane].evaluate({}) : 0;
            };
            if (words_.sets[set].size)
                result.set(set ? FragmentUnit::Constants1 : FragmentUnit::Constants0,
                           Constants{value(0), value(1), value(2), value(3)});
        }
        if (WordSet& set = words_.sets[WordSets::kUniforms]; set.size) {
            const uint32_t row = place_words(uniforms, set, first_free_uniform);
            set = uniforms[row];
            result.set(FragmentUnit::Uniform, LoadUniform{.index = static_cast<int32_t>(row)});
        }
        for (const Placed& placed : bundle) {
            encode_loads(placed.operation);
            encode_unit(placed);
        }
    }

    Instruction result;

private:
    Located locate(const Operand& operand) const {
        constexpr Latch kSetLatches[] = {Latch::Constants0, Latch::Constants1, Latch::Uniform};
        Located located{0, operand.lanes, operand.count};
        switch (operand.kind) {
        case Operand::None: return {};
        case Operand::Texel: located.index = static_cast<uint32_t>(Latch::Texel); break;
        case Operand::Memory: located.index = static_cast<uint32_t>(Latch::Uniform); break;
        case Operand::Variable:
            located.index = schedule_.places[operand.variable].first;
            for (unsigned lane = 0; lane < operand.count; ++lane)
                located.components[lane] = schedule_.places[operand.variable].second[operand.lanes[lane]];
            break;
        case Operand::Words:
            const unsigned set = words_.find(operand);
            located.index = static_cast<uint32_t>(kSetLatches[set]);
            for (unsigned lane = 0; lane < operand.count; ++lane)
                located.components[lane] = *words_.sets[set].find(operand.words[lane]);
        }
        return located;
    }

    void encode_loads(const Operation& operation) {
        if (operation.varying) {
            LoadVarying load = *operation.varying;
            load.destination = operation.sample ? kNoRegister : locate(operation.destination).index;
            result.set(FragmentUnit::Varying, load);
        }
        if (const Located from = locate(operation.operands[Coordinates]); from.count) {
            const bool is_cube = operation.sample->kind == SampleKind::Cube;
            result.set(FragmentUnit::Varying,
                       LoadCoordinates{.source = is_cube ? CoordinateSource::Cube : CoordinateSource::Plain,
                                       .a = from.index,
                                       .swizzle_a = from.swizzle(kInOrder),
                                       .destination = kNoRegister});
        }
        if (std::optional<SampleTexture> sample = operation.sample) {
            sample->lod = locate(operation.operands[Lod]).scalar();
            result.set(FragmentUnit::Texture, *sample);
            result.whole_quad = true;
        }
        if (std::optional<LoadUniform> load = operation.memory; load && operation.op != Opcode::Store) {
            load->offset = locate(operation.operands[Offset]).scalar();
            result.set(FragmentUnit::Uniform, *load);
        }
    }

    // The fields that the four arithmetic units share.
    template <typename Record>
    Record arithmetic(const Placed& placed, decltype(Record::op) op, Role first = A, Role second = B) const {
        const Operation& operation = placed.operation;
        const Operand &a = operation.operands[first], &b = operation.operands[second];
        const bool writes = first == A && !placed.is_product;
        const Located to = locate(operation.destination);
        Record record{.absolute_a = a.absolute,
                      .negate_a = a.negate,
                      .absolute_b = b.absolute,
                      .negate_b = b.negate,
                      .clamp = first == A ? operation.clamp : Clamp::None,
                      .op = op};
        if constexpr (requires { record.mask; }) {
            const bool is_sum = operation.op == Opcode::Sum3 || operation.op == Opcode::Sum4;
            record.a = locate(a).index;
            record.swizzle_a = locate(a).swizzle(is_sum ? kInOrder : to.components);
            record.b = locate(b).index;
            record.swizzle_b = locate(b).swizzle(to.components);
            record.destination = writes ? to.index : 0;
            record.mask = writes ? to.mask() : 0;
        } else {
            record.a = locate(a).scalar();
            record.b = locate(b).scalar();
            record.destination = writes ? to.scalar() : 0;
            record.writes = writes;
        }
        if constexpr (requires { record.a_is_product; }) {
            record.a_is_product = placed.a_is_product;
            record.a = placed.a_is_product ? 0 : record.a;
        }
        return record;
    }

    void encode_branch(const Operation& operation) {
        const Opcode test = operation.test;
        const auto is_taken = [&](bool passes) {
            return operation.operands[TestA].kind == Operand::None || passes != operation.inverted;
        };
        const Branch branch{.b = locate(operation.operands[TestB]).scalar(),
                            .a = locate(operation.operands[TestA]).scalar(),
                            .if_greater = is_taken(test != Opcode::Equal),
                            .if_equal = is_taken(test == Opcode::Equal || test == Opcode::GreaterEqual),
                            .if_less = is_taken(test == Opcode::NotEqual)};
        result.set(FragmentUnit::Branch, branch);
        result.branch = {branch, operation.target};
    }

    void encode_unit(const Placed& placed) {
        const Operation& operation = placed.operation;
        const OpcodeInfo& codes = info(operation.op);
        const Operand& a = operation.operands[A];
        switch (placed.unit) {
        case FragmentUnit::VectorMultiply:
            result.set(placed.unit, arithmetic<VectorMultiply>(placed, *codes.multiply));
            break;
        case FragmentUnit::ScalarMultiply:
            result.set(placed.unit, arithmetic<ScalarMultiply>(placed, *codes.multiply));
            break;
        case FragmentUnit::VectorAdd:
            result.set(placed.unit, arithmetic<VectorAdd>(placed, *codes.add));
            break;
        case FragmentUnit::ScalarAdd:
            result.set(placed.unit, arithmetic<ScalarAdd>(placed, *codes.add));
            break;
        case FragmentUnit::Function:
            result.set(placed.unit, ScalarFunction{*codes.function, a.absolute, a.negate, locate(a).scalar(),
                                                   operation.clamp, locate(operation.destination).scalar()});
            break;
        case FragmentUnit::Store:
            result.set(
                placed.unit,
                StoreStack{.a = locate(a).scalar(), .width_log2 = 2, .index = operation.memory->index});
            break;
        case FragmentUnit::Branch: encode_branch(operation); break;
        default: break;
        }
        if (operation.op == Opcode::Select)
            result.set(FragmentUnit::ScalarMultiply,
                       arithmetic<ScalarMultiply>(placed, *info(operation.test).multiply, TestA, TestB));
        result.whole_quad |= operation.op == Opcode::AddAcross || operation.op == Opcode::AddDown;
    }

    const Schedule& schedule_;
    WordSets words_;
};

void append(std::vector<uint8_t>& bytes, const Instruction& instruction, const Instruction* next) {
    const size_t start = bytes.size();
    bytes.resize(start + instruction.words() * sizeof(uint32_t));
    Control control{instruction.words(),      instruction.stop, instruction.whole_quad, 0,
                    next ? next->words() : 0, next != nullptr};
    size_t bit = Control::kBits;
    for (const auto& [unit, field] : instruction.fields) {
        control.units |= 1 << static_cast<unsigned>(unit);
        for (unsigned done = 0; done < field.bits; done += 8)
            write_bits(&bytes[start], bit + done, std::min(8u, field.bits - done), field.bytes[done / 8]);
        bit += field.bits;
    }
    pack(control, &bytes[start]);
}

} // namespace

void encode(const Schedule& schedule, const Program& program, FragmentCode& code) {
    const auto indexed_uniforms = static_cast<uint32_t>(code.uniforms.size());
    std::vector<Instruction> instructions;
    std::map<uint32_t, size_t> block_starts;
    for (uint32_t block = 0; block < schedule.blocks.size(); ++block) {
        block_starts[block] = instructions.size();
        for (const Bundle& bundle : schedule.blocks[block])
            instructions.push_back(BundleEncoder(schedule, bundle, code.uniforms, indexed_uniforms).result);
    }
    instructions.back().stop = true;
    if (code.discards) {
        block_starts[compiler::backend::kDiscardBlock] = instructions.size();
        instructions.emplace_back(Instruction{.stop = true}).set(FragmentUnit::Branch, Discard{});
    }
    if (code.uniforms.size() > kMaxFragmentUniforms)
        refuse("the fragment shader needs more than the Mali-400's %u uniform vectors", kMaxFragmentUniforms);

    std::vector<int32_t> offsets{0};
    for (const Instruction& instruction : instructions)
        offsets.push_back(offsets.back() + static_cast<int32_t>(instruction.words()));
    for (size_t index = 0; index < instructions.size(); ++index) {
        if (auto& branch = instructions[index].branch) {
            const size_t target = block_starts[branch->second];
            branch->first.target = offsets[target] - offsets[index];
            branch->first.target_words = instructions[target].words();
            instructions[index].set(FragmentUnit::Branch, branch->first);
        }
        append(code.bytes, instructions[index],
               index + 1 < instructions.size() ? &instructions[index + 1] : nullptr);
    }
    code.instruction_count = static_cast<uint32_t>(instructions.size());
    code.stack_vectors = program.stack_vectors;
    code.color_register = schedule.places[program.outputs[0].variable].first;
    if (program.outputs.size() > 1)
        code.depth_register = schedule.places[program.outputs[1].variable].first;
}

} // namespace tepui::lima::fragment
