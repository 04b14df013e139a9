#include "compiler/spirv/grammar.h"

#include <algorithm>
#include <span>

namespace tepui::spirv {
namespace {

struct Enumerant {
    uint32_t value;
    const char* name;
};

#include "grammar_tables.inc"

template <typename Row>
const Row* find(std::span<const Row> rows, uint32_t value) {
    const auto row = std::ranges::lower_bound(rows, value, {}, &Row::value);
    return row != rows.end() && row->value == value ? &*row : nullptr;
}

const char* name_of(std::span<const Enumerant> names, uint32_t value) {
    const Enumerant* enumerant = find(names, value);
    return enumerant ? enumerant->name : "(unknown)";
}

} // namespace

const OpInfo* find_opcode(uint32_t opcode) {
    return find<OpInfo>(kOpcodes, opcode);
}

const OpInfo* find_glsl_opcode(uint32_t opcode) {
    return find<OpInfo>(kGlslOpcodes, opcode);
}

const char* builtin_name(uint32_t builtin) {
    return name_of(kBuiltInNames, builtin);
}

const char* capability_name(uint32_t capability) {
    return name_of(kCapabilityNames, capability);
}

const char* execution_mode_name(uint32_t mode) {
    return name_of(kExecutionModeNames, mode);
}

const char* storage_class_name(uint32_t storage_class) {
    return name_of(kStorageClassNames, storage_class);
}

} // namespace tepui::spirv
