#include "compiler/ir/builder.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::ir {

namespace {

constexpr unsigned kMaxAluSources = 3;

Instr* allocate(Arena& arena, InstrClass instr_class) {
    switch (instr_class) {
    case InstrClass::Constant: return arena.make<Constant>();
    case InstrClass::Swizzle: return arena.make<Swizzle>();
    case InstrClass::Phi: return arena.make<Phi>();
    case InstrClass::Jump: return arena.make<Jump>();
    case InstrClass::Call: return arena.make<Call>();
    case InstrClass::Deref: return arena.make<Deref>();
    case InstrClass::Intrinsic: return arena.make<Intrinsic>();
    case InstrClass::ImageOp: return arena.make<ImageOp>();
    case InstrClass::Construct: {
        Construct* construct = arena.make<Construct>();
        for (Region& region : construct->region_storage)
            region.parent = construct;
        return construct;
    }
    case InstrClass::Instr: break;
    }
    return arena.make<Instr>();
}

// One component of a value.
struct Lane {
    Value value = nullptr;
    uint8_t index = 0;
};

// Where a component comes from, behind any vec and swizzle.
Lane origin(Lane lane) {
    while (true) {
        if (lane.value->op == Op::swizzle)
            lane = {lane.value->source(0), static_cast<Swizzle*>(lane.value)->lanes[lane.index]};
        else if (lane.value->op == Op::vec)
            lane = {lane.value->source(lane.index), 0};
        else
            return lane;
    }
}

// The constant that the lanes make up, or null.
Value fold_constant(Builder& b, std::span<const Lane> lanes) {
    std::array<uint64_t, kMaxComponents> bits{};
    for (size_t index = 0; index < lanes.size(); ++index) {
        const Constant* constant = lanes[index].value->as<Constant>();
        if (!constant)
            return nullptr;
        bits[index] = constant->bits[lanes[index].index];
    }
    return b.constant(std::span(bits).first(lanes.size()), lanes[0].value->bit_size);
}

// The lanes as one value or a swizzle of it; or null, if they come from several.
Value fold_swizzle(Builder& b, std::span<const Lane> lanes) {
    const Value source = lanes[0].value;
    std::array<uint8_t, kMaxComponents> picks{};
    bool is_identity = lanes.size() == source->components;
    for (size_t index = 0; index < lanes.size(); ++index) {
        if (lanes[index].value != source)
            return nullptr;
        picks[index] = lanes[index].index;
        is_identity &= picks[index] == index;
    }
    if (is_identity)
        return source;
    if (Value constant = fold_constant(b, lanes))
        return constant;
    auto* swizzle =
        static_cast<Swizzle*>(b.create(Op::swizzle, {&source, 1}, lanes.size(), source->bit_size));
    swizzle->lanes = picks;
    b.insert(swizzle);
    return swizzle;
}

Value gather(Builder& b, std::span<const Lane> lanes) {
    assert(!lanes.empty() && lanes.size() <= kMaxComponents);
    std::array<Lane, kMaxComponents> storage;
    const std::span origins(storage.data(), lanes.size());
    std::transform(lanes.begin(), lanes.end(), origins.begin(), origin);
    if (Value folded = fold_swizzle(b, origins))
        return folded;
    if (Value folded = fold_constant(b, origins))
        return folded;
    std::array<Value, kMaxComponents> scalars{};
    for (size_t index = 0; index < lanes.size(); ++index) {
        const Value given = lanes[index].value;
        if (given->op == Op::vec)
            scalars[index] = given->source(lanes[index].index);
        else
            scalars[index] = given->components == 1 ? given : fold_swizzle(b, origins.subspan(index, 1));
    }
    Instr* vector = b.create(Op::vec, {scalars.data(), lanes.size()}, lanes.size(), scalars[0]->bit_size);
    b.insert(vector);
    return vector;
}

Value fold_alu(Builder& b, Op op, std::span<const Value> sources, unsigned components, unsigned bit_size) {
    std::array<uint64_t, kMaxComponents> results{};
    for (unsigned component = 0; component < components; ++component) {
        std::array<uint64_t, kMaxAluSources> operands{};
        for (size_t index = 0; index < sources.size(); ++index) {
            const auto bits = constant_bits(sources[index], sources[index]->components == 1 ? 0 : component);
            if (!bits)
                return nullptr;
            operands[index] = *bits;
        }
        results[component] = evaluate(op, {operands.data(), sources.size()}, sources[0]->bit_size, bit_size);
    }
    return b.constant({results.data(), components}, bit_size);
}

} // namespace

std::optional<uint64_t> constant_bits(Value value, unsigned component) {
    if (component >= value->components)
        return std::nullopt;
    const Lane lane = origin({value, static_cast<uint8_t>(component)});
    if (const Constant* constant = lane.value->as<Constant>())
        return constant->bits[lane.index];
    return std::nullopt;
}

Builder::Builder(Shader& target_shader, Function& target_function)
    : shader(target_shader), function(target_function) {
    move_to_end(function.body);
}

void Builder::move_before(Instr* instr) {
    region_ = instr->region;
    before_ = instr;
}

void Builder::move_after(Instr* instr) {
    if (Phi* phi = instr->as<Phi>())
        return phi->in_header ? move_to_start(phi->construct->body()) : move_after(phi->construct);
    region_ = instr->region;
    before_ = instr->next;
}

void Builder::move_to_start(Region& region) {
    region_ = &region;
    before_ = region.first;
}

void Builder::move_to_end(Region& region) {
    region_ = &region;
    before_ = region.is_closed() ? region.last : nullptr;
}

bool Builder::is_reachable() const {
    if (!region_ || (region_->parent && !region_->parent->region))
        return false;
    const Instr* previous = before_ ? before_->previous : region_->last;
    return !previous || !previous->as<Jump>();
}

Instr* Builder::create(Op op, std::span<const Value> sources, unsigned components, unsigned bit_size) {
    Instr* instr = allocate(shader.arena, info(op).instr_class);
    instr->op = op;
    instr->components = components;
    instr->bit_size = components ? bit_size : 0;
    instr->exact = exact;
    instr->relaxed = relaxed;
    instr->id = shader.value_count++;
    for (Value source : sources)
        instr->append_source(shader.arena, source);
    return instr;
}

void Builder::insert(Instr* instr) {
    if (is_reachable())
        region_->insert_before(before_, instr);
    else
        instr->remove();
}

template <typename T>
T* Builder::emit(Op op, std::span<const Value> sources, unsigned components, unsigned bit_size) {
    Instr* instr = create(op, sources, components, bit_size);
    insert(instr);
    return static_cast<T*>(instr);
}

Value Builder::constant(std::span<const uint64_t> bits, unsigned bit_size) {
    assert(bits.size() <= kMaxComponents);
    Constant* constant = emit<Constant>(Op::constant, {}, bits.size(), bit_size);
    constant->exact = constant->relaxed = false;
    for (size_t index = 0; index < bits.size(); ++index)
        constant->bits[index] = bits[index] & low_bits(bit_size);
    return constant;
}

Value Builder::imm(uint64_t bits, unsigned bit_size) {
    return constant({&bits, 1}, bit_size);
}

Value Builder::imm_float(double value, unsigned bit_size) {
    return imm(float_to_bits(value, bit_size), bit_size);
}

Value Builder::zero(unsigned components, unsigned bit_size) {
    const std::array<uint64_t, kMaxComponents> zeros{};
    return constant({zeros.data(), components}, bit_size);
}

Value Builder::undef(unsigned components, unsigned bit_size) {
    return emit(Op::undef, {}, components, bit_size);
}

Value Builder::vec(std::span<const Value> parts) {
    if (parts.size() == 1)
        return parts[0];
    std::array<Lane, kMaxComponents> lanes;
    size_t count = 0;
    for (Value part : parts) {
        assert(count + part->components <= kMaxComponents);
        for (uint8_t index = 0; index < part->components; ++index)
            lanes[count++] = {part, index};
    }
    return gather(*this, {lanes.data(), count});
}

Value Builder::swizzle(Value value, std::span<const uint8_t> lanes) {
    std::array<Lane, kMaxComponents> picks;
    bool is_identity = lanes.size() == value->components;
    for (size_t index = 0; index < lanes.size(); ++index) {
        assert(lanes[index] < value->components);
        picks[index] = {value, lanes[index]};
        is_identity &= lanes[index] == index;
    }
    return is_identity ? value : gather(*this, {picks.data(), lanes.size()});
}

Value Builder::channel(Value value, unsigned lane) {
    return channels(value, lane, 1);
}

Value Builder::channels(Value value, unsigned first, unsigned count) {
    static constexpr uint8_t kLanes[kMaxComponents] = {0, 1, 2, 3};
    assert(first + count <= kMaxComponents);
    return swizzle(value, {kLanes + first, count});
}

Value Builder::splat(Value scalar, unsigned components) {
    static constexpr uint8_t kLanes[kMaxComponents] = {};
    return scalar->components == components ? scalar : swizzle(scalar, {kLanes, components});
}

Value Builder::alu(Op op, std::span<const Value> sources, unsigned bit_size) {
    assert(is_alu(op) && std::ssize(sources) == info(op).source_count);
    unsigned components = 1;
    for (Value source : sources)
        components = std::max<unsigned>(components, source->components);
    bit_size = result_bit_size(op, sources.front()->bit_size, sources.back()->bit_size, bit_size);
    if ((op == Op::f2f || op == Op::i2i || op == Op::u2u) && sources[0]->bit_size == bit_size)
        return sources[0];
    if (Value folded = fold_alu(*this, op, sources, components, bit_size))
        return folded;
    std::array<Value, kMaxAluSources> widened{};
    for (size_t index = 0; index < sources.size(); ++index)
        widened[index] = sources[index]->components == 1 ? splat(sources[index], components) : sources[index];
    return emit(op, {widened.data(), sources.size()}, components, bit_size);
}

Deref* Builder::emit_deref(Op op, std::span<const Value> sources, const Type* type, Mode mode) {
    Deref* deref = emit<Deref>(op, sources, 1, 32);
    deref->type = type;
    deref->mode = mode;
    return deref;
}

Deref* Builder::deref(Variable* variable) {
    Deref* deref = emit_deref(Op::deref_var, {}, variable->type, variable->mode);
    deref->variable = variable;
    return deref;
}

Deref* Builder::deref_param(unsigned index) {
    const Parameter& parameter = function.parameters[index];
    Deref* deref = emit_deref(Op::deref_param, {}, parameter.type, parameter.mode);
    deref->index = index;
    return deref;
}

Deref* Builder::deref_member(Deref* parent, unsigned index) {
    const Value sources[] = {parent};
    Deref* deref = emit_deref(Op::deref_member, sources, parent->type->members[index].type, parent->mode);
    deref->index = index;
    return deref;
}

Deref* Builder::deref_array(Deref* parent, Value index) {
    const Value sources[] = {parent, index};
    return emit_deref(Op::deref_array, sources, parent->type->element, parent->mode);
}

Deref* Builder::deref_child(Deref* parent, unsigned index) {
    return parent->type->is_struct() ? deref_member(parent, index) : deref_array(parent, imm(index));
}

Deref* Builder::deref_cast(Value address, const Type* type) {
    return emit_deref(Op::deref_cast, {&address, 1}, type, Mode::mem_global);
}

Value Builder::load(Deref* from, AccessFlags access) {
    return intrinsic(Op::load_deref, {from}, {.access = access}, from->type->components,
                     from->type->bit_size);
}

void Builder::store(Deref* to, Value value, unsigned write_mask, AccessFlags access) {
    const auto mask = static_cast<uint8_t>(write_mask & low_bits(value->components));
    intrinsic(Op::store_deref, {to, value}, {.access = access, .write_mask = mask});
}

void Builder::copy(Deref* to, Deref* from, AccessFlags access) {
    intrinsic(Op::copy_deref, {to, from}, {.access = access});
}

void Builder::call(Function* callee, std::span<const Value> arguments) {
    emit<Call>(Op::call, arguments)->callee = callee;
}

Intrinsic* Builder::intrinsic(Op op, std::span<const Value> sources, const Immediates& immediates,
                              unsigned components, unsigned bit_size) {
    assert(info(op).instr_class == InstrClass::Intrinsic);
    Intrinsic* instr = emit<Intrinsic>(op, sources, components, bit_size);
    instr->imm = immediates;
    return instr;
}

ImageOp* Builder::image_op(Op op, const ImageInfo& image, const ImageSources& sources, unsigned components,
                           unsigned bit_size) {
    assert(info(op).instr_class == InstrClass::ImageOp);
    ImageSources packed;
    Flags<ImageSource> present;
    size_t count = 0;
    for (size_t index = 0; index < sources.values.size(); ++index) {
        if (sources.values[index]) {
            present.set(static_cast<ImageSource>(index));
            packed.values[count++] = sources.values[index];
        }
    }
    ImageOp* instr =
        emit<ImageOp>(op, {packed.values.data(), count}, info(op).has_result ? components : 0, bit_size);
    instr->image = image;
    instr->present = present;
    return instr;
}

Construct* Builder::begin_if(Value condition) {
    Construct* construct = emit<Construct>(Op::if_, {&condition, 1});
    move_to_start(construct->then_region());
    return construct;
}

void Builder::begin_else(Construct* construct) {
    move_to_end(construct->else_region());
}

Construct* Builder::begin_loop(std::span<const Value> initial_values) {
    Construct* loop = emit<Construct>(Op::loop, initial_values);
    for (Value value : initial_values)
        add_header_phi(loop, value->components, value->bit_size);
    move_to_start(loop->body());
    return loop;
}

Construct* Builder::begin_block() {
    Construct* block = emit<Construct>(Op::block, {});
    move_to_start(block->body());
    return block;
}

void Builder::close(Region& region) {
    move_to_end(region);
    if (!region.is_closed())
        jump(region.parent->op == Op::loop ? Op::continue_ : Op::break_, region.parent, {});
}

void Builder::end(Construct* construct) {
    for (Region& region : construct->regions())
        close(region);
    // What follows a construct that was dropped is dropped too, so the cursor stays inside it.
    if (construct->region)
        move_after(construct);
}

void Builder::jump(Op op, Construct* target, std::span<const Value> values) {
    Jump* instr = emit<Jump>(op, values);
    if (instr->region)
        instr->set_target(target);
}

void Builder::break_(Construct* target, std::span<const Value> values) {
    if (target->results.empty()) {
        for (Value value : values)
            add_result(target, value->components, value->bit_size);
    }
    jump(Op::break_, target, values);
}

void Builder::continue_(Construct* loop, std::span<const Value> values) {
    jump(Op::continue_, loop, values);
}

void Builder::return_() {
    jump(Op::return_, nullptr, {});
}

// Like sources, the lists of phis always have room up to the next power of two.
Phi* Builder::add_phi(Construct* construct, bool in_header, unsigned components, unsigned bit_size) {
    std::span<Phi*>& phis = in_header ? construct->header : construct->results;
    Phi** storage = phis.data();
    if (phis.empty() || std::has_single_bit(phis.size())) {
        storage = shader.arena.make_array<Phi*>(std::max<size_t>(1, 2 * phis.size())).data();
        std::copy(phis.begin(), phis.end(), storage);
    }
    auto* phi = static_cast<Phi*>(create(Op::phi, {}, components, bit_size));
    phi->construct = construct;
    phi->index = phis.size();
    phi->in_header = in_header;
    phis = {storage, phis.size() + 1};
    return phis.back() = phi;
}

Phi* Builder::add_result(Construct* construct, unsigned components, unsigned bit_size) {
    return add_phi(construct, false, components, bit_size);
}

Phi* Builder::add_header_phi(Construct* loop, unsigned components, unsigned bit_size) {
    return add_phi(loop, true, components, bit_size);
}

} // namespace tepui::ir
