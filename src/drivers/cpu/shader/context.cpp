#include "drivers/cpu/shader/context.h"

namespace tepui::cpu::translation {

Context::Context(const Setting& setting)
    : Setting(setting), running(b.mask(true)), first_lanes_(shader.value_count) {
    if (plan.whole_shader().has_discard) {
        live_.emplace(b, Lanes{active}, nullptr);
        terminated_.emplace(b, Lanes{b.mask(false)}, nullptr);
    }
}

Lanes Context::get(const ir::Instr* value, unsigned component) const {
    if (const ir::Constant* constant = value->as<ir::Constant>())
        return constant_lanes(b, constant->bits[component], value->bit_size);
    if (value->op == ir::Op::undef)
        return constant_lanes(b, 0, value->bit_size);
    if (plan.crosses_cut(*value)) {
        if (const Saved& saved = saved_.at(value); saved.cuts_before != coroutine->cuts_made())
            return saved.components[component].get();
    }
    return lanes_[first_lanes_[value->id] + component];
}

void Context::define(const ir::Instr& value, const Operand& operand) {
    first_lanes_[value.id] = lanes_.size();
    for (Lanes lanes : std::span(operand).first(value.components)) {
        // Inputs and texels have at most 32 bits.
        if (value.bit_size == 64 && !lanes.high)
            lanes.high = b.imm(0);
        lanes_.push_back(lanes);
        if (plan.crosses_cut(value)) {
            Saved& saved = saved_[&value];
            saved.cuts_before = coroutine->cuts_made();
            saved.components.emplace_back(b, lanes, coroutine);
        }
    }
}

Value Context::get_scalar(const ir::Instr* value) const {
    if (const ir::Constant* constant = value->as<ir::Constant>())
        return b.scalar(static_cast<int64_t>(constant->bits[0]));
    return b.first_lane(get(value).low);
}

Value Context::live() const {
    return live_ ? live_->get().low : active;
}

Value Context::writing() const {
    return b.mask_and(running, live());
}

Value Context::needed() const {
    if (!needs_helpers)
        return writing();
    Value quads = b.mask_to_vector(live());
    quads = b.ior(quads, b.quad_swizzle(quads, 1, 0, 3, 2));
    quads = b.ior(quads, b.quad_swizzle(quads, 2, 3, 0, 1));
    const Value lanes = b.mask_and(running, b.sign_mask(quads));
    return terminated_ ? b.mask_and_not(lanes, terminated_->get().low) : lanes;
}

void Context::discard(Value condition, bool keeps_helping) {
    const Value discarded = b.mask_and(running, condition);
    live_->set({b.mask_and_not(live(), discarded)});
    if (!keeps_helping)
        terminated_->set({b.mask_or(terminated_->get().low, discarded)});
}

void Context::declare_outputs() {
    for (const ir::Instr* instr : shader.entry->body) {
        if (instr->op != ir::Op::store_output || shader.stage == ir::Stage::Geometry)
            continue;
        Output& output = outputs_.emplace_back(Output{instr->as<ir::Intrinsic>()});
        for (unsigned component = 0; component < instr->source(0)->components; ++component)
            output.components.emplace_back(b, constant_lanes(b, 0, instr->source(0)->bit_size), nullptr);
    }
}

void Context::set_output(const ir::Intrinsic& store) {
    if (shader.stage == ir::Stage::Geometry)
        return stage.store_output(store.imm, get(store.source(0)).low);
    assert(!store.region->parent);
    const Output& output = outputs_[outputs_set_++];
    for (unsigned component = 0; component < output.components.size(); ++component)
        output.components[component].set(get(store.source(0), component));
}

void Context::store_outputs() {
    for (const Output& output : outputs_) {
        ir::Immediates immediates = output.store->imm;
        for (const Cell& cell : output.components) {
            stage.store_output(immediates, cell.get().low);
            ++immediates.component;
        }
    }
}

} // namespace tepui::cpu::translation
