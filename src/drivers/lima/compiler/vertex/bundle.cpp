#include "drivers/lima/compiler/vertex/bundle.h"

namespace tepui::lima::vertex {

bool Bundle::claim(VertexUnit unit, const Input& first, const Input& second) {
    if (is_busy(unit))
        return false;
    busy_units |= 1 << static_cast<unsigned>(unit);
    inputs[static_cast<unsigned>(unit)] = {first, second};
    return true;
}

bool Bundle::can_store(const Vector& vector, unsigned lane) const {
    return stores[lane] == VertexUnit::None && store_vectors[lane / 2].value_or(vector) == vector;
}

VertexInstruction encode(const Bundle& bundle, UniformTable& uniforms) {
    using enum VertexUnit;
    const uint32_t row = bundle.uniforms.size ? place_words(uniforms, bundle.uniforms) : 0;
    const auto input = [&](VertexUnit unit, unsigned side) {
        return bundle.inputs[static_cast<unsigned>(unit)][side];
    };
    const auto source = [&](VertexUnit unit, unsigned side) {
        const Input from = input(unit, side);
        const unsigned lane = from.source == VertexSource::UniformX ? *uniforms[row].find(from.word) : 0;
        return static_cast<VertexSource>(static_cast<unsigned>(from.source) + lane);
    };
    const auto vector = [](const std::optional<Vector>& used) { return used.value_or(Vector{}); };
    return {
        .multiply_a_0 = source(MultiplyA, 0),
        .multiply_a_1 = source(MultiplyA, 1),
        .multiply_b_0 = source(MultiplyB, 0),
        .multiply_b_1 = source(MultiplyB, 1),
        .negate_multiply_a = input(MultiplyA, 0).negate != input(MultiplyA, 1).negate,
        .negate_multiply_b = input(MultiplyB, 0).negate != input(MultiplyB, 1).negate,
        .add_a_0 = source(AddA, 0),
        .add_a_1 = source(AddA, 1),
        .add_b_0 = source(AddB, 0),
        .add_b_1 = source(AddB, 1),
        .negate_add_a_0 = input(AddA, 0).negate,
        .negate_add_a_1 = input(AddA, 1).negate,
        .negate_add_b_0 = input(AddB, 0).negate,
        .negate_add_b_1 = input(AddB, 1).negate,
        .uniform = row,
        .port_0 = vector(bundle.ports[0]).index,
        .port_0_is_attribute = !vector(bundle.ports[0]).is_register,
        .port_1 = vector(bundle.ports[1]).index,
        .store_x = bundle.stores[0],
        .store_y = bundle.stores[1],
        .store_z = bundle.stores[2],
        .store_w = bundle.stores[3],
        .add_op = bundle.add_op.value_or(VertexAddOp::Add),
        .complex_op = bundle.complex_op,
        .store_xy_to = vector(bundle.store_vectors[0]).index,
        .store_xy_is_output = !vector(bundle.store_vectors[0]).is_register,
        .store_zw_to = vector(bundle.store_vectors[1]).index,
        .store_zw_is_output = !vector(bundle.store_vectors[1]).is_register,
        .multiply_op = bundle.multiply_op,
        .pass_op = bundle.pass_op,
        .complex_0 = source(Complex, 0),
        .pass_0 = source(Pass, 0),
    };
}

} // namespace tepui::lima::vertex
