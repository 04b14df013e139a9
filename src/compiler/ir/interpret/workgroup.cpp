#include "compiler/ir/interpret/workgroup.h"

#include "compiler/ir/combine.h"
#include "util/bits.h"

namespace tepui::ir::interpreter {

namespace {

constexpr uint32_t kQuadSize = 4;

Bits read_locations(Locations& locations, uint32_t location, uint32_t first, const Instr& value) {
    Bits bits{};
    for (unsigned component = 0; component < value.components; ++component) {
        const uint32_t word = locations.at(location, first + component);
        bits[component] = value.bit_size == 1 ? word != 0 : word & low_bits(value.bit_size);
    }
    return bits;
}

} // namespace

Workgroup::Workgroup(const Shader& shader, InterpreterHost& host, std::span<Invocation> invocations)
    : memory(shader, host, invocations), shader_(shader), host_(host), invocations_(invocations),
      values_(shader.value_count), pointers_(shader.value_count) {}

Pointer Workgroup::follow(const Deref& deref, uint32_t invocation) {
    switch (deref.op) {
    case Op::deref_var: return memory.variable(*deref.variable, invocation);
    case Op::deref_member: return memory.child(pointer(deref.source(0), invocation), deref.index);
    case Op::deref_array:
        return memory.child(pointer(deref.source(0), invocation), bits(deref.source(1), invocation)[0]);
    default: {
        Pointer cast =
            memory.explicit_address(Mode::mem_global, {}, bits(deref.source(0), invocation)[0], invocation);
        cast.type = deref.type;
        return cast;
    }
    }
}

ResourceName Workgroup::resource_name(const Instr* handle, uint32_t invocation) {
    if (handle->as<Deref>())
        return pointer(handle, invocation).resource;
    if (handle->op != Op::resource)
        return {};
    const Immediates& imm = static_cast<const Intrinsic*>(handle)->imm;
    return {imm.set, imm.binding, static_cast<uint32_t>(bits(handle, invocation)[0])};
}

Pointer Workgroup::address(const Intrinsic& access, uint32_t invocation) {
    const Instr* base = access.source(0);
    if (base->as<Deref>())
        return pointer(base, invocation);
    Pointer place = memory.explicit_address(access.imm.mode, resource_name(base, invocation),
                                            bits(base, invocation)[0], invocation);
    place.offset = bits(access.source(1), invocation)[0];
    return place;
}

bool Workgroup::may_write(const Pointer& pointer, uint32_t invocation) const {
    return !invocations_[invocation].is_helper ||
           (pointer.mode != Mode::mem_ssbo && pointer.mode != Mode::mem_global);
}

Bits Workgroup::load(const Intrinsic& instr, uint32_t invocation) {
    const Deref* deref = instr.source(0)->as<Deref>();
    const Variable* variable = deref ? deref->root_variable() : nullptr;
    if (variable && variable->builtin == Builtin::HelperInvocation)
        return {invocations_[invocation].is_helper};
    const Pointer from = address(instr, invocation);
    Bits result{};
    for (unsigned component = 0; component < instr.components; ++component)
        result[component] = read(from, component, instr.bit_size);
    return result;
}

void Workgroup::store(const Intrinsic& instr, uint32_t invocation) {
    const Pointer to = address(instr, invocation);
    if (!may_write(to, invocation))
        return;
    const Instr* value = instr.source(instr.source_count - 1);
    if (instr.op == Op::copy_deref)
        return memory.copy(to, pointer(value, invocation));
    for (unsigned component :
         SetBits(instr.op == Op::store_deref ? instr.imm.write_mask : low_bits(value->components)))
        write(to, component, value->bit_size, bits(value, invocation)[component]);
}

uint64_t Workgroup::atomic(const Intrinsic& instr, uint32_t invocation) {
    const Pointer place = address(instr, invocation);
    const uint64_t old = read(place, 0, instr.bit_size);
    const uint64_t value = bits(instr.source(instr.op == Op::atomic_deref ? 1 : 2), invocation)[0];
    const uint64_t compared = bits(instr.source(instr.source_count - 1), invocation)[0];
    const uint64_t result = evaluate_atomic(instr.imm.atomic, old, value, compared, instr.bit_size);
    if (may_write(place, invocation))
        write(place, 0, instr.bit_size, result);
    return old;
}

Bits Workgroup::derivative(const Instr* value, uint32_t invocation, bool along_y, bool is_fine) {
    const uint32_t step = along_y ? 2 : 1;
    const uint32_t first = is_fine ? invocation & ~step : invocation - invocation % kQuadSize;
    Bits result{};
    for (unsigned component = 0; component < value->components && first + step < invocations_.size();
         ++component) {
        const uint64_t operands[] = {bits(value, first + step)[component], bits(value, first)[component]};
        result[component] = evaluate(Op::fsub, operands, value->bit_size, value->bit_size);
    }
    return result;
}

Bits Workgroup::access_image(const ImageOp& instr, uint32_t invocation) {
    if (invocations_[invocation].is_helper && instr.effect() == Effect::Writes)
        return {};
    const Instr* image = instr.get(ImageSource::Image);
    const Instr* sampler = instr.get(ImageSource::Sampler);
    ImageAccess access = {instr, resource_name(image, invocation),
                          resource_name(sampler ? sampler : image, invocation)};
    for (unsigned bit : SetBits(instr.present.bits))
        access.sources[bit] = bits(instr.get(static_cast<ImageSource>(bit)), invocation);
    if (instr.effect() == Effect::Convergent && shader_.stage == Stage::Fragment) {
        for (ImageSource axis : {ImageSource::Ddx, ImageSource::Ddy})
            access.sources[static_cast<size_t>(axis)] =
                derivative(instr.get(ImageSource::Coord), invocation, axis == ImageSource::Ddy, false);
    }
    return host_.access_image(access);
}

Bits Workgroup::compute_intrinsic(const Intrinsic& instr, uint32_t invocation) {
    const Immediates& imm = instr.imm;
    Invocation& self = invocations_[invocation];
    switch (instr.op) {
    case Op::load_deref:
    case Op::interpolate_deref:
    case Op::load_memory: return load(instr, invocation);
    case Op::store_deref:
    case Op::copy_deref:
    case Op::store_memory: store(instr, invocation); return {};
    case Op::atomic_deref:
    case Op::atomic_memory: return {atomic(instr, invocation)};
    case Op::array_length: {
        const Pointer& array = pointer(instr.source(0), invocation);
        if (array.type->length)
            return {array.type->length};
        return {(array.bytes.size() - std::min<size_t>(array.offset, array.bytes.size())) /
                std::max(array.type->stride, 1u)};
    }
    case Op::buffer_size: {
        const bool is_uniform =
            static_cast<const Intrinsic*>(instr.source(0))->imm.resource == ResourceKind::UniformBuffer;
        return {host_
                    .buffer(is_uniform ? Mode::mem_ubo : Mode::mem_ssbo,
                            resource_name(instr.source(0), invocation))
                    .size()};
    }
    case Op::resource:
        return {std::min<uint64_t>(bits(instr.source(0), invocation)[0], std::max(imm.count, 1u) - 1)};
    case Op::load_input: return read_locations(self.inputs, imm.location, imm.component, instr);
    case Op::load_system_value:
        if (imm.builtin == Builtin::HelperInvocation)
            return {self.is_helper};
        return read_locations(self.inputs, builtin_location(imm.builtin), 0, instr);
    case Op::sample_position: return {float_to_bits(0.5, 32), float_to_bits(0.5, 32)};
    case Op::store_output:
        for (unsigned component = 0; component < instr.source(0)->components; ++component)
            self.outputs[imm.blend_index != 0].at(imm.location, imm.component + component) =
                bits(instr.source(0), invocation)[component];
        return {};
    case Op::ddx:
    case Op::ddy: return derivative(instr.source(0), invocation, instr.op == Op::ddy, imm.fine);
    case Op::ballot:
    case Op::read_invocation:
    case Op::reduce:
    case Op::exclusive_scan: return {across_subgroup(instr, invocation)};
    case Op::clock: return {++clock_};
    case Op::terminate:
    case Op::demote: self.is_helper |= bits(instr.source(0), invocation)[0] != 0; return {};
    case Op::barrier: return {}; // the invocations are always in step
    default: throw Failure{"the interpreter cannot run " + std::string(info(instr.op).name)};
    }
}

Bits Workgroup::compute(const Instr& instr, uint32_t invocation) {
    if (const Constant* constant = instr.as<Constant>())
        return constant->bits;
    if (const Intrinsic* intrinsic = instr.as<Intrinsic>())
        return compute_intrinsic(*intrinsic, invocation);
    if (const ImageOp* image = instr.as<ImageOp>())
        return access_image(*image, invocation);
    Bits result{};
    for (unsigned component = 0; component < instr.components; ++component) {
        if (const Swizzle* swizzle = instr.as<Swizzle>()) {
            result[component] = bits(instr.source(0), invocation)[swizzle->lanes[component]];
        } else if (instr.op == Op::vec) {
            result[component] = bits(instr.source(component), invocation)[0];
        } else if (is_alu(instr.op)) {
            Bits operands{};
            for (unsigned index = 0; index < instr.source_count; ++index)
                operands[index] = bits(instr.source(index), invocation)[component];
            result[component] = evaluate(instr.op, operands, instr.source(0)->bit_size, instr.bit_size);
        }
    }
    return result;
}

void Workgroup::execute(const Instr& instr, uint32_t invocation) {
    if (const Deref* deref = instr.as<Deref>())
        pointer(deref, invocation) = follow(*deref, invocation);
    else
        bits(&instr, invocation) = compute(instr, invocation);
}

} // namespace tepui::ir::interpreter
