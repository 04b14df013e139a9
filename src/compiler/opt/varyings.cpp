#include "compiler/opt/varyings.h"

#include "compiler/ir/rewrite.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::compiler {

using namespace ir;

namespace {

constexpr unsigned kSlots = kGenericLocations * kMaxComponents;

template <typename Visitor>
void for_each_varying(const Shader& shader, Op op, Visitor&& visit) {
    for_each_instr(shader, [&](Instr* instr) {
        auto* access = static_cast<Intrinsic*>(instr);
        if (instr->op == op && access->imm.location < kGenericLocations)
            visit(access, access->imm.location * kMaxComponents + access->imm.component);
    });
}

void move_to_slot(Intrinsic* access, unsigned slot) {
    access->imm.location = slot / kMaxComponents;
    access->imm.component = slot % kMaxComponents;
}

// How the consumer reads a slot. Those that are read alike can share a location.
struct Reading {
    uint8_t interpolation = 0; // a bit for each Interpolation, so 0 if it is not read
    uint8_t sampling = 0;      // a bit for each Sampling
    uint8_t bit_size = 0;

    auto operator<=>(const Reading&) const = default;
};

using Readings = std::array<Reading, kSlots>;

Readings find_readings(const Shader& consumer) {
    Readings readings{};
    for_each_varying(consumer, Op::load_input, [&](const Intrinsic* load, unsigned slot) {
        readings[slot].interpolation |= 1 << static_cast<unsigned>(load->imm.interpolation);
        readings[slot].sampling |= 1 << static_cast<unsigned>(load->imm.sampling);
        readings[slot].bit_size = load->bit_size;
    });
    return readings;
}

struct Output {
    Value value = nullptr; // null if nothing writes it
    unsigned stores = 0;
};

// The new slot of each that is read. If keeping unlike readings apart would not fit, all stay where they are.
std::array<uint8_t, kSlots> assign_slots(const Readings& readings) {
    std::array<uint8_t, kSlots> unmoved{};
    std::vector<uint8_t> order;
    for (unsigned slot = 0; slot < kSlots; ++slot) {
        unmoved[slot] = slot;
        if (readings[slot].interpolation)
            order.push_back(slot);
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](uint8_t a, uint8_t b) { return readings[a] < readings[b]; });

    std::array<uint8_t, kSlots> slots{};
    unsigned next = 0;
    for (size_t index = 0; index < order.size(); ++index) {
        if (index > 0 && readings[order[index]] != readings[order[index - 1]])
            next = align_up(next, kMaxComponents);
        slots[order[index]] = next++;
    }
    return next <= kSlots ? slots : unmoved;
}

} // namespace

bool propagate_varyings(const Shader& producer, Shader& consumer) {
    std::array<Output, kSlots> outputs{};
    for_each_varying(producer, Op::store_output, [&](const Intrinsic* store, unsigned slot) {
        outputs[slot] = {store->source(0), outputs[slot].stores + 1};
    });
    const Readings readings = find_readings(consumer);
    const auto first_equal = [&](unsigned slot) {
        unsigned other = 0;
        while (outputs[other].value != outputs[slot].value || readings[other] != readings[slot])
            ++other;
        return outputs[other].stores == 1 ? other : slot;
    };

    Builder b(consumer, *consumer.entry);
    bool changed = false;
    for_each_varying(consumer, Op::load_input, [&](Intrinsic* load, unsigned slot) {
        const Output& output = outputs[slot];
        const bool is_written = output.value && output.value->bit_size == load->bit_size;
        if (is_written && (output.stores > 1 || producer.stage == Stage::Geometry))
            return;
        if (const auto bits = is_written ? constant_bits(output.value) : 0) {
            replace(load, build_before(b, load).imm(*bits, load->bit_size));
            changed = true;
        } else if (const unsigned first = first_equal(slot); first != slot) {
            move_to_slot(load, first);
            changed = true;
        }
    });
    return changed;
}

bool pack_varyings(Shader& producer, Shader* consumer) {
    const Readings readings = consumer ? find_readings(*consumer) : Readings{};
    const auto slots = assign_slots(readings);
    bool changed = false;
    const auto move = [&](Intrinsic* access, unsigned slot) {
        const bool is_read = readings[slot].interpolation;
        changed |= !is_read || slots[slot] != slot;
        if (is_read)
            move_to_slot(access, slots[slot]);
        else
            access->remove();
    };
    for_each_varying(producer, Op::store_output, move);
    if (consumer)
        for_each_varying(*consumer, Op::load_input, move);
    return changed;
}

} // namespace tepui::compiler
