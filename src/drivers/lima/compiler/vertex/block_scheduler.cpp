#include "drivers/lima/compiler/vertex/block_scheduler.h"

#include "drivers/lima/hardware.h"

#include <algorithm>

namespace tepui::lima::vertex {
namespace {

using enum VertexUnit;

constexpr unsigned kCells = 4 * kVertexRegisters;
// From the instruction that starts a function to the one in which the pass unit takes its result.
constexpr uint32_t kFunctionLength = 3;
// The most instructions that an operation touches.
constexpr uint32_t kReach = kFunctionLength + 2;
// As a second source, these make a multiplier or an adder move its first.
constexpr Input kOne{VertexSource::Complex1}, kMinusZero{.source = VertexSource::Complex1, .negate = true};

// By Opcode.
constexpr VertexAddOp kAddOps[] = {VertexAddOp::Add,          VertexAddOp::Floor, VertexAddOp::Sign,
                                   VertexAddOp::GreaterEqual, VertexAddOp::Less,  VertexAddOp::Min,
                                   VertexAddOp::Max};
constexpr VertexComplexOp kComplexOps[] = {VertexComplexOp::Reciprocal, VertexComplexOp::InverseRoot,
                                           VertexComplexOp::Exp2, VertexComplexOp::Log2};

VertexSource offset(VertexSource first, unsigned by) {
    return static_cast<VertexSource>(static_cast<unsigned>(first) + by);
}

// Instructions until the operation's last unit runs, and until its result can be read.
uint32_t length(Opcode op) {
    return is_function(op) ? kFunctionLength + (op == Opcode::Exp2) : 0;
}
uint32_t latency(Opcode op) {
    return length(op) + (!is_function(op) || op == Opcode::Log2);
}

compiler::backend::Dependencies find_dependencies(const std::vector<Operation>& operations) {
    compiler::backend::Dependencies dependencies(operations.size());
    for (uint32_t index = 0; index < operations.size(); ++index) {
        const Operation& operation = operations[index];
        for (const Source& source : operation.sources) {
            if (source.kind == Source::Result)
                dependencies.add(source.index, index, latency(operations[source.index].op));
            else if (source.kind == Source::Variable)
                dependencies.read(index, source.index);
        }
        if (operation.target.kind == Target::Variable)
            dependencies.write(index, operation.target.index, kVertexRegisterLatency);
        for (uint32_t earlier = 0; operation.op == Opcode::Branch && earlier < index; ++earlier)
            dependencies.add(earlier, index, length(operations[earlier].op));
    }
    return dependencies;
}

class BlockScheduler {
public:
    BlockScheduler(const Block& block, const BlockRegisters& registers)
        : operations_(block.operations), registers_(registers), results_(operations_.size()),
          taken_(registers.reserved), variables_ready_at_(registers.ready_at) {
        for (const Operation& operation : operations_) {
            for (const Source& source : operation.sources) {
                if (source.kind == Source::Result)
                    ++results_[source.index].readers;
            }
        }
    }

    std::optional<ScheduledBlock> run(const compiler::backend::Strategy& strategy) {
        const auto place_or_ease = [&](uint32_t index, uint32_t cycle) {
            bundles_.resize(std::max<size_t>(bundles_.size(), cycle + kReach));
            const bool is_first = !bundles_[cycle].busy_units;
            if (place(index, cycle))
                return true;
            if (is_first && blocked_source_)
                bring_closer(index, cycle);
            return false;
        };
        if (!schedule(find_dependencies(operations_), strategy, place_or_ease))
            return {};
        while (!bundles_.empty() && !bundles_.back().busy_units)
            bundles_.pop_back();
        const auto size = static_cast<uint32_t>(bundles_.size());
        return ScheduledBlock{std::move(bundles_), std::max(variables_ready_at_, size) - size};
    }

private:
    struct Result {
        uint32_t readers = 0; // that are not placed yet
        uint32_t cycle = 0;
        VertexUnit unit = None;
        std::optional<uint8_t> cell;
        bool is_loaded = false;
    };

    std::optional<VertexSource> load(const Vector& vector, unsigned lane, uint32_t ready_at, uint32_t cycle) {
        if (cycle < ready_at)
            return {};
        const std::pair<std::optional<Vector>*, VertexSource> ports[] = {
            {vector.is_register ? &bundles_[cycle].ports[1] : nullptr, VertexSource::Port1X},
            {&bundles_[cycle].ports[0], VertexSource::Port0X},
        };
        for (const std::optional<Vector>& wanted : {std::optional(vector), std::optional<Vector>()}) {
            for (const auto& [port, first_lane] : ports) {
                if (port && *port == wanted) {
                    *port = vector;
                    return offset(first_lane, lane);
                }
            }
        }
        is_short_of_ports_ = true;
        return {};
    }

    std::optional<VertexSource> load_cell(uint8_t cell, uint32_t ready_at, uint32_t cycle) {
        last_access_[cell] = std::max(last_access_[cell], cycle);
        return load({cell / 4u}, cell % 4, ready_at, cycle);
    }

    std::optional<VertexSource> reach(Result& result, uint32_t cycle) {
        const auto unit = static_cast<unsigned>(result.unit);
        switch (cycle - result.cycle) {
        // Only a function's result is wanted so soon: here the pass unit is just reading it too.
        case 0: return VertexSource::MultiplyA2;
        case 1: return result.unit == Pass ? VertexSource::Pass1 : offset(VertexSource::AddA1, unit);
        case 2: return result.unit == Pass ? VertexSource::Pass2 : offset(VertexSource::AddA2, unit);
        default:
            result.is_loaded = true;
            return load_cell(*result.cell, result.cycle + kVertexRegisterLatency, cycle);
        }
    }

    std::optional<Input> route(const Source& source, uint32_t cycle) {
        std::optional<VertexSource> found;
        switch (source.kind) {
        case Source::Uniform:
            if (bundles_[cycle].uniforms.add(source.word))
                found = VertexSource::UniformX;
            break;
        case Source::Attribute: found = load({source.index / 4, false}, source.index % 4, 0, cycle); break;
        case Source::Variable:
            found = load_cell(registers_.cells[source.index], registers_.ready_at, cycle);
            break;
        case Source::Result: found = reach(results_[source.index], cycle); break;
        }
        return found ? std::optional(Input{*found, source.word, source.negate}) : std::nullopt;
    }

    VertexUnit claim_adder(Bundle& bundle, VertexAddOp op, const Input& first, const Input& second) {
        if (bundle.add_op.value_or(op) != op)
            return None;
        bundle.add_op = op;
        return bundle.claim(AddA, first, second) ? AddA : bundle.claim(AddB, first, second) ? AddB : None;
    }

    VertexUnit claim_multiplier(Bundle& bundle, const Input& first, const Input& second) {
        return bundle.claim(MultiplyA, first, second)   ? MultiplyA
               : bundle.claim(MultiplyB, first, second) ? MultiplyB
                                                        : None;
    }

    bool claim_multipliers(Bundle& bundle, VertexMultiplyOp op, const std::array<Input, 4>& inputs) {
        bundle.multiply_op = op;
        return bundle.claim(MultiplyA, inputs[0], inputs[1]) && bundle.claim(MultiplyB, inputs[2], inputs[3]);
    }

    // The complex unit's result lasts for one instruction only, so it serves moves that nothing reads.
    VertexUnit claim_mover(Bundle& bundle, const Input& input, bool is_read) {
        if (!input.negate && !is_read && bundle.claim(Complex, input)) {
            bundle.complex_op = VertexComplexOp::Move;
            return Complex;
        }
        if (!input.negate && bundle.claim(Pass, input))
            return Pass;
        const VertexUnit adder = claim_adder(bundle, VertexAddOp::Add, input, kMinusZero);
        return adder != None ? adder : claim_multiplier(bundle, input, kOne);
    }

    VertexUnit claim_function(const Operation& operation, Input argument, uint32_t cycle) {
        std::optional<Input> again;
        if (operation.op == Opcode::Exp2) {
            if (!bundles_[cycle].claim(Pass, argument))
                return None;
            bundles_[cycle++].pass_op = VertexPassOp::BeforeExp2;
            argument = {VertexSource::Pass1};
            again = Input{VertexSource::Pass2};
        } else {
            again = route(operation.sources[0], cycle + 1);
        }
        Bundle &first = bundles_[cycle], &last = bundles_[cycle + kFunctionLength];
        const Input estimate{VertexSource::Complex1}, correction{VertexSource::MultiplyA1};
        if (!again || !first.claim(Complex, argument) ||
            !claim_multipliers(first, VertexMultiplyOp::Prepare, {argument, argument}) ||
            !claim_multipliers(bundles_[cycle + 1], VertexMultiplyOp::Refine,
                               {estimate, correction, estimate, *again}) ||
            !last.claim(Pass, {VertexSource::MultiplyA2}))
            return None;
        first.complex_op =
            kComplexOps[static_cast<unsigned>(operation.op) - static_cast<unsigned>(Opcode::Reciprocal)];
        last.pass_op = operation.op == Opcode::Log2 ? VertexPassOp::AfterLog2 : VertexPassOp::Move;
        return Pass;
    }

    // Returns the unit that has the result, or None.
    VertexUnit claim_units(uint32_t index, uint32_t cycle) {
        const Operation& operation = operations_[index];
        std::array<Input, 3> in;
        for (size_t side = 0; side < operation.sources.size(); ++side) {
            is_short_of_ports_ = false;
            const std::optional<Input> input = route(operation.sources[side], cycle);
            if (is_short_of_ports_)
                blocked_source_ = side;
            if (!input)
                return None;
            in[side] = *input;
        }
        Bundle& bundle = bundles_[cycle];
        switch (operation.op) {
        case Opcode::Multiply: return claim_multiplier(bundle, in[0], in[1]);
        case Opcode::Move: return claim_mover(bundle, in[0], results_[index].readers);
        case Opcode::Select:
            return claim_multipliers(bundle, VertexMultiplyOp::Select, {in[2], in[0], in[1]}) ? MultiplyA
                                                                                              : None;
        case Opcode::Branch: return bundle.claim(Pass, in[0]) ? Pass : None;
        default:
            return is_function(operation.op)
                       ? claim_function(operation, in[0], cycle)
                       : claim_adder(bundle, kAddOps[static_cast<unsigned>(operation.op)], in[0], in[1]);
        }
    }

    // Results of one instruction tend to be read together, so they share a register if they can.
    std::optional<uint8_t> choose_cell(uint32_t cycle) const {
        const Bundle& bundle = bundles_[cycle];
        const auto is_free = [&](unsigned cell) {
            return !(taken_ >> cell & 1) && last_access_[cell] <= cycle;
        };
        std::optional<uint8_t> best;
        int best_merit = -1;
        for (uint8_t cell = 0; cell < kCells; ++cell) {
            const Vector vector{cell / 4u};
            const unsigned pair = cell % 4 / 2;
            if (!is_free(cell) || !bundle.can_store(vector, cell % 4))
                continue;
            const int merit = 8 * bundle.store_vectors[pair].has_value() + 4 * is_free(cell ^ 1) +
                              2 * (bundle.store_vectors[1 - pair] == vector) +
                              (is_free(cell ^ 2) && is_free(cell ^ 3));
            if (merit > best_merit) {
                best_merit = merit;
                best = cell;
            }
        }
        return best;
    }

    bool store(const Target& target, Result& result) {
        if (target.kind == Target::Temporary && !result.readers)
            return true;
        if (target.kind != Target::Output) {
            result.cell =
                target.kind == Target::Variable ? registers_.cells[target.index] : choose_cell(result.cycle);
            if (!result.cell || last_access_[*result.cell] > result.cycle)
                return false;
        }
        const uint32_t scalar = result.cell ? *result.cell : target.index;
        const Vector vector{scalar / 4, result.cell.has_value()};
        Bundle& bundle = bundles_[result.cycle];
        if (!bundle.can_store(vector, scalar % 4))
            return false;
        bundle.store_vectors[scalar % 4 / 2] = vector;
        bundle.stores[scalar % 4] = result.unit;
        if (result.cell) {
            taken_ |= uint64_t{1} << scalar;
            last_access_[scalar] = result.cycle + 1;
        }
        if (target.kind == Target::Variable)
            variables_ready_at_ = std::max(variables_ready_at_, result.cycle + kVertexRegisterLatency);
        return true;
    }

    void release(const Source& source) {
        if (source.kind != Source::Result)
            return;
        Result& result = results_[source.index];
        if (--result.readers || operations_[source.index].target.kind != Target::Temporary)
            return;
        taken_ &= ~(uint64_t{1} << *result.cell);
        if (!result.is_loaded)
            bundles_[result.cycle].stores[*result.cell % 4] = None;
    }

    bool place(uint32_t index, uint32_t cycle) {
        const auto first = bundles_.begin() + cycle;
        std::array<Bundle, kReach> before;
        std::copy_n(first, kReach, before.begin());
        blocked_source_.reset();

        const Operation& operation = operations_[index];
        Result result{results_[index].readers, cycle + length(operation.op), claim_units(index, cycle)};
        if (result.unit == None || !store(operation.target, result)) {
            std::copy(before.begin(), before.end(), first);
            return false;
        }
        results_[index] = result;
        std::for_each(operation.sources.begin(), operation.sources.end(),
                      [&](const Source& source) { release(source); });
        return true;
    }

    // The ports cannot load all of an operation's sources at once, so a move goes ahead with one.
    void bring_closer(uint32_t index, uint32_t cycle) {
        const size_t side = *blocked_source_;
        const auto move = static_cast<uint32_t>(operations_.size());
        operations_.push_back({Opcode::Move, {operations_[index].sources[side]}});
        results_.push_back({.readers = 1});
        if (place(move, cycle))
            operations_[index].sources[side] = {Source::Result, move};
    }

    std::vector<Operation> operations_;
    const BlockRegisters& registers_;
    std::vector<Result> results_;
    std::vector<Bundle> bundles_;
    uint64_t taken_;
    std::array<uint32_t, kCells> last_access_{};
    uint32_t variables_ready_at_;
    bool is_short_of_ports_ = false;
    std::optional<size_t> blocked_source_;
};

} // namespace

std::optional<ScheduledBlock> schedule_block(const Block& block, const BlockRegisters& registers,
                                             const compiler::backend::Strategy& strategy) {
    return BlockScheduler(block, registers).run(strategy);
}

} // namespace tepui::lima::vertex
