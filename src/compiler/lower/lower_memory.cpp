#include "compiler/analysis/derefs.h"
#include "compiler/lower/lower_resources.h"
#include "compiler/lower/memory_layout.h"
#include "compiler/lower/passes.h"
#include "util/bits.h"

namespace tepui::compiler {

using namespace ir;

namespace {

constexpr Modes kBuffers = {Mode::mem_ubo, Mode::mem_ssbo};
// Memory that variables share: here an index is kept inside its array. Back ends bound the others.
constexpr Modes kClamped = {Mode::function_temp, Mode::mem_shared, Mode::mem_constant, Mode::mem_push_const};
constexpr Modes kMemory = kBuffers | kClamped | Mode::mem_global;

struct Address {
    Value base = nullptr;
    Value variable_offset = nullptr; // may be null
    uint32_t offset = 0;
    const Type* type = nullptr;
    uint32_t component_stride = 0; // inside a row-major matrix; else 0
};

// An outermost array without a stride is an array of blocks.
bool is_block(const Deref* deref) {
    const Deref* parent = deref->parent();
    return !parent || (kBuffers.has(deref->mode) && parent->type->is_array() && !parent->type->stride &&
                       is_block(parent));
}

class AccessLowering {
public:
    AccessLowering(Builder& builder, MemoryLayout& layout, Intrinsic* access)
        : b_(builder), layout_(layout), access_(access), imm_(access->imm) {
        const Deref* deref = access->source(0)->as<Deref>();
        imm_.mode = deref->mode;
        imm_.write_mask = 0;
        if (const Variable* variable = deref->root_variable())
            imm_.access |= variable->access;
        address_ = locate(deref);
    }

    Value load() {
        const Type& type = *address_.type;
        const unsigned bit_size = 8 * component_bytes(type);
        const unsigned run = address_.component_stride ? 1 : type.components;
        imm_.align = component_bytes(type);
        std::array<Value, kMaxComponents> runs{};
        for (unsigned lane = 0; lane < type.components; lane += run)
            runs[lane] = b_.intrinsic(Op::load_memory, {address_.base, offset(lane)}, imm_, run, bit_size);
        const Value value = b_.vec(std::span(runs.data(), type.components / run));
        return type.bit_size == 1 ? b_.ine(value, b_.imm(0)) : value;
    }

    void store() {
        Value value = access_->source(1);
        if (value->bit_size == 1)
            value = b_.b2i(value);
        imm_.align = component_bytes(*address_.type);
        for (unsigned mask = access_->imm.write_mask; mask;) {
            const unsigned lane = std::countr_zero(mask);
            const unsigned run = address_.component_stride ? 1 : std::countr_one(mask >> lane);
            b_.intrinsic(Op::store_memory, {address_.base, offset(lane), b_.channels(value, lane, run)},
                         imm_);
            mask &= ~low_bits(lane + run);
        }
    }

    Value atomic() {
        const Value sources[] = {address_.base, offset(0), access_->source(1),
                                 access_->source(access_->source_count - 1)};
        return b_.intrinsic(Op::atomic_memory, std::span(sources, access_->source_count + 1), imm_, 1,
                            access_->bit_size);
    }

    Value array_length() {
        const Value size = b_.intrinsic(Op::buffer_size, {address_.base}, {}, 1);
        const Value start = offset(0);
        const Value bytes = b_.isub(b_.umax(size, start), start);
        return b_.udiv(bytes, b_.imm(address_.type->stride));
    }

private:
    Value offset(unsigned lane) {
        const uint32_t bytes = address_.offset + (lane ? lane * child_stride(address_) : 0);
        return address_.variable_offset ? b_.iadd(address_.variable_offset, b_.imm(bytes)) : b_.imm(bytes);
    }

    static uint32_t child_stride(const Address& address) {
        const Type& type = *address.type;
        if (type.is_vector() && address.component_stride)
            return address.component_stride;
        return type.is_vector() || type.row_major ? component_bytes(type) : type.stride;
    }

    Address locate_block(const Deref* deref) {
        if (deref->op == Op::deref_cast)
            return {.base = deref->source(0), .type = deref->type};
        if (kBuffers.has(deref->mode)) {
            const auto kind =
                deref->mode == Mode::mem_ubo ? ResourceKind::UniformBuffer : ResourceKind::StorageBuffer;
            return {.base = build_resource(b_, deref, kind, imm_.access), .type = deref->type};
        }
        const MemoryLayout::Place place = layout_.place(*deref->variable);
        return {.base = b_.imm(0), .offset = place.offset, .type = place.type};
    }

    Address locate(const Deref* deref) {
        if (is_block(deref))
            return locate_block(deref);
        Address address = locate(deref->parent());
        const Type& parent = *address.type;
        if (parent.is_struct()) {
            address.offset += parent.members[deref->index].offset;
        } else {
            Value index = deref->source(1);
            if (kClamped.has(deref->mode))
                index = b_.umin(index, b_.imm(parent.length - 1));
            const Value bytes = b_.imul(index, b_.imm(child_stride(address)));
            if (const auto known = constant_bits(bytes))
                address.offset += *known;
            else
                address.variable_offset =
                    address.variable_offset ? b_.iadd(address.variable_offset, bytes) : bytes;
        }
        address.component_stride = parent.row_major ? parent.stride : 0;
        address.type = parent.child(deref->index);
        return address;
    }

    Builder& b_;
    MemoryLayout& layout_;
    Intrinsic* access_;
    Immediates imm_;
    Address address_;
};

bool accesses_memory(const Instr* instr) {
    const bool is_access =
        accessed_deref(instr) || instr->op == Op::atomic_deref || instr->op == Op::array_length;
    return is_access && kMemory.has(instr->source(0)->as<Deref>()->mode);
}

} // namespace

bool lower_memory(Shader& shader) {
    MemoryLayout layout(shader);
    return rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        if (!accesses_memory(instr))
            return false;
        b.move_before(instr);
        AccessLowering lowering(b, layout, instr->as<Intrinsic>());
        switch (instr->op) {
        case Op::load_deref: instr->replace_uses(lowering.load()); break;
        case Op::store_deref: lowering.store(); break;
        case Op::atomic_deref: instr->replace_uses(lowering.atomic()); break;
        default: instr->replace_uses(lowering.array_length()); break;
        }
        instr->remove();
        return true;
    });
}

} // namespace tepui::compiler
