#include "drivers/lima/instructions_table.h"
#include "virtual_gpu/lima/jobs.h"

namespace tepui::virtual_gpu::mali {
namespace {

struct SharedEnum {
    const char* name;
    const BitEnumerator* enumerators;
};

constexpr SharedEnum kSharedEnums[] = {
    {"VertexSource", kVertexSourceNames},
    {"VertexUnit", kVertexUnitNames},
    {"MultiplyOp", kMultiplyOpNames},
    {"AddOp", kAddOpNames},
    {"Clamp", kClampNames},
    {"WrapMode", kWrapModeNames},
    {"Comparison", kComparisonNames},
    {"StencilAction", kStencilActionNames},
};
// The starts of names.
constexpr std::string_view kSharedFields[] = {"absolute", "negate", "constant"};
constexpr const BitLayout* kRecords[] = {
    &VertexInstruction::kLayout, &VectorMultiply::kLayout, &ScalarMultiply::kLayout,
    &VectorAdd::kLayout,         &ScalarAdd::kLayout,      &ScalarFunction::kLayout,
    &TextureDescriptor::kLayout, &StencilSide::kLayout,    &RenderState::kLayout,
};

std::string shared_name(const BitLayout& record, const BitField& field, std::string_view value) {
    for (const SharedEnum& shared : kSharedEnums) {
        if (field.enumerators.data() == shared.enumerators)
            return shared.name + std::string(value);
    }
    for (std::string_view start : kSharedFields) {
        if (&record != &VertexInstruction::kLayout && std::string_view(field.name).starts_with(start))
            return "Fragment." + std::string(start);
    }
    return std::string(record.name) + '.' + field.name + std::string(value);
}

} // namespace

std::string shared_feature(std::string_view feature) {
    const std::string_view name = feature.substr(0, feature.find('='));
    for (const BitLayout* record : kRecords) {
        if (!name.starts_with(record->name))
            continue;
        for (const BitField& field : record->fields) {
            if (name.substr(name.find('.') + 1) == field.name)
                return shared_name(*record, field, feature.substr(name.size()));
        }
    }
    return std::string(feature);
}

} // namespace tepui::virtual_gpu::mali
