#include "drivers/lima/compiler/compile.h"
#include "drivers/lima/instructions_table.h"
#include "util/bits.h"
#include "util/log.h"

namespace tepui::lima {
namespace {

// By FragmentUnit.
constexpr const BitLayout* kUnitLayouts[] = {
    &LoadVarying::kLayout,    &SampleTexture::kLayout, &LoadUniform::kLayout, &VectorMultiply::kLayout,
    &ScalarMultiply::kLayout, &VectorAdd::kLayout,     &ScalarAdd::kLayout,   &ScalarFunction::kLayout,
    &StoreStack::kLayout,     &Branch::kLayout,        &Constants::kLayout,   &Constants::kLayout,
};

// The first four bits tell a unit's forms apart.
const BitLayout& layout_of(FragmentUnit unit, uint32_t form) {
    if (unit == FragmentUnit::Varying && enumerator_name(kCoordinateSourceNames, form))
        return LoadCoordinates::kLayout;
    return unit == FragmentUnit::Branch && form ? Discard::kLayout
                                                : *kUnitLayouts[static_cast<unsigned>(unit)];
}

// Without the units that are idle.
std::string describe_vertex_instruction(const uint8_t* bytes) {
    const std::string all = describe(VertexInstruction::kLayout, bytes) + ' ';
    std::string text;
    for (size_t start = all.find(' ') + 1; start < all.size(); start = all.find(' ', start) + 1) {
        const std::string field = all.substr(start, all.find(' ', start) - start);
        if (!field.ends_with("=Idle") && !field.ends_with("=None") && !field.ends_with("=Next"))
            text += ' ' + field;
    }
    return text;
}

} // namespace

std::string disassemble(const VertexCode& code) {
    const size_t count = code.bytes.size() / VertexInstruction::kBytes;
    std::string text = strprintf("; %zu instructions, %zu uniform vectors, %zu attributes, %u varyings\n",
                                 count, code.uniforms.size(), code.attributes.size(), code.varying_count);
    for (size_t index = 0; index < count; ++index)
        text +=
            strprintf("%3zu:%s\n", index,
                      describe_vertex_instruction(&code.bytes[index * VertexInstruction::kBytes]).c_str());
    return text +
           strprintf("vertex shader: %zu instructions, %zu uniform vectors, %zu attributes, %u varyings\n",
                     count, code.uniforms.size(), code.attributes.size(), code.varying_count);
}

std::string disassemble(const FragmentCode& code) {
    std::string text = strprintf("; %u instructions, %zu uniform vectors, %u spilled vectors\n",
                                 code.instruction_count, code.uniforms.size(), code.stack_vectors);
    for (size_t word = 0; word * sizeof(uint32_t) < code.bytes.size();) {
        const uint8_t* bytes = &code.bytes[word * sizeof(uint32_t)];
        const auto control = unpack<Control>(bytes);
        text += strprintf("%3zu:%s\n", word, control.stop ? " stop" : "");
        size_t bit = Control::kBits;
        for (unsigned unit : SetBits(control.units)) {
            const BitLayout& layout = layout_of(static_cast<FragmentUnit>(unit), read_bits(bytes, bit, 4));
            text += "       " + describe(layout, bytes, bit) + '\n';
            bit += layout.bits;
        }
        word += control.words;
    }
    return text;
}

} // namespace tepui::lima
