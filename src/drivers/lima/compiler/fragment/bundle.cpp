#include "compiler/backend/scheduling.h"
#include "drivers/lima/compiler/fragment/program.h"
#include "util/bits.h"

#include <algorithm>

// Packs operations into instructions, from the end of each block, so that values are made just before their
// use.
namespace tepui::lima::fragment {
namespace {

using enum FragmentUnit;
using Units = Flags<FragmentUnit>;

// In the order of preference: a later unit leaves the earlier ones for what it depends on.
constexpr FragmentUnit kPreference[] = {Branch,    Store,          Function,       ScalarAdd,
                                        VectorAdd, ScalarMultiply, VectorMultiply, Varying};

Units capable_units(const Operation& operation) {
    const OpcodeInfo& codes = info(operation.op);
    const bool is_scalar = operation.destination.count == 1 && operation.operands[A].count == 1;
    Units units;
    units.set(VectorMultiply, codes.multiply.has_value());
    units.set(ScalarMultiply, codes.multiply && is_scalar);
    units.set(VectorAdd, codes.add.has_value());
    units.set(ScalarAdd, codes.add && is_scalar);
    units.set(Function, codes.function.has_value());
    units.set(Varying, operation.op == Opcode::LoadVarying);
    units.set(Store, operation.op == Opcode::Store);
    units.set(Branch, operation.op == Opcode::Branch);
    return units;
}

Units occupied_units(const Placed& placed) {
    Units units = placed.unit;
    if (placed.operation.op == Opcode::Select)
        units.set(ScalarMultiply);
    if (placed.operation.sample)
        units |= {Varying, Texture};
    return units;
}

bool overlaps(const Operand& a, const Operand& b) {
    return a.kind == Operand::Variable && b.kind == Operand::Variable && a.variable == b.variable &&
           a.lane_mask() & b.lane_mask();
}

compiler::backend::Dependencies find_dependencies(const Program& program,
                                                  const std::vector<Operation>& operations) {
    compiler::backend::Dependencies dependencies(operations.size());
    const auto stack_resource = [&](const Operation& operation) {
        return static_cast<uint32_t>(4 * program.variables.size() - operation.memory->index);
    };
    for (uint32_t index = 0; index < operations.size(); ++index) {
        const Operation& operation = operations[index];
        for (const Operand& operand : operation.operands) {
            for (unsigned lane : SetBits(operand.kind == Operand::Variable ? operand.lane_mask() : 0))
                dependencies.read(index, 4 * operand.variable + lane);
        }
        if (operation.op == Opcode::Store)
            dependencies.write(index, stack_resource(operation), 1);
        else if (operation.memory && operation.memory->space == Space::Stack)
            dependencies.read(index, stack_resource(operation));
        const bool may_forward = operation.op == Opcode::LoadVarying || info(operation.op).multiply;
        for (unsigned lane : SetBits(operation.destination.lane_mask()))
            dependencies.write(index, 4 * operation.destination.variable + lane, !may_forward);
        for (uint32_t earlier = 0; operation.op == Opcode::Branch && earlier < index; ++earlier)
            dependencies.add(earlier, index, 0);
    }
    return dependencies.reversed();
}

class Packer {
public:
    explicit Packer(std::span<const Counts> counts) : counts_(counts) {}

    // What the bundle has so far comes later in the program.
    bool add(Bundle& bundle, const Operation& operation) const {
        Units taken;
        WordSets words;
        for (const Placed& placed : bundle) {
            taken |= occupied_units(placed);
            words.add(placed.operation);
        }
        if (!words.add(operation))
            return false;
        for (FragmentUnit unit : kPreference) {
            Placed placed{operation, unit};
            if (!capable_units(operation).has(unit) || taken.has_any(occupied_units(placed)))
                continue;
            Placed* adder = find_adder(bundle, placed);
            if (!std::all_of(bundle.begin(), bundle.end(), [&](const Placed& later) {
                    return can_precede(placed, later, &later == adder);
                }))
                continue;
            if (adder) {
                if (!overlaps(adder->operation.operands[A], operation.destination))
                    std::swap(adder->operation.operands[A], adder->operation.operands[B]);
                adder->a_is_product = placed.is_product = true;
            }
            bundle.push_back(placed);
            return true;
        }
        return false;
    }

private:
    // The adder that can take a multiplier's result as its first source, and alone needs it.
    Placed* find_adder(Bundle& bundle, const Placed& multiplier) const {
        const Operand& product = multiplier.operation.destination;
        if ((multiplier.unit != VectorMultiply && multiplier.unit != ScalarMultiply) ||
            counts_[product.variable].reads != 1 || counts_[product.variable].writes != 1)
            return nullptr;
        for (Placed& placed : bundle) {
            const Operation& add = placed.operation;
            const bool is_derivative = add.op == Opcode::AddAcross || add.op == Opcode::AddDown;
            if (placed.unit == (multiplier.unit == VectorMultiply ? VectorAdd : ScalarAdd) &&
                !is_derivative &&
                (overlaps(add.operands[A], product) ||
                 (info(add.op).commutes && overlaps(add.operands[B], product))))
                return &placed;
        }
        return nullptr;
    }

    // Through a register, only the varying unit is known to reach the multipliers and adders beside it.
    static bool can_precede(const Placed& earlier, const Placed& later, bool is_adder) {
        for (uint8_t index = 0; index < RoleCount; ++index) {
            const auto role = static_cast<Role>(index);
            const unsigned stage = reading_stage(later, role);
            const bool is_forwarded =
                earlier.unit == Varying && stage >= stage_of(VectorMultiply) && stage <= stage_of(VectorAdd);
            if (overlaps(later.operation.operands[role], earlier.operation.destination) && !is_forwarded &&
                !is_adder)
                return false;
            if (overlaps(earlier.operation.operands[role], later.operation.destination) &&
                reading_stage(earlier, role) > stage_of(later.unit))
                return false;
        }
        return true;
    }

    std::span<const Counts> counts_;
};

} // namespace

std::vector<std::vector<Bundle>> bundle(const Program& program, uint32_t window) {
    const std::vector<Counts> counts = count_accesses(program);
    const Packer packer(counts);
    std::vector<std::vector<Bundle>> blocks;
    for (const Block& block : program.blocks) {
        const std::vector<Operation>& operations = block.operations;
        std::vector<Bundle>& bundles = blocks.emplace_back();
        schedule(find_dependencies(program, operations), {.window = window},
                 [&](uint32_t from_end, uint32_t cycle) {
                     bundles.resize(cycle + 1);
                     return packer.add(bundles[cycle], operations[operations.size() - 1 - from_end]);
                 });
        std::reverse(bundles.begin(), bundles.end());
    }
    return blocks;
}

} // namespace tepui::lima::fragment
