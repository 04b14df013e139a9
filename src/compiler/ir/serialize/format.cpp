#include "compiler/ir/serialize/format.h"

#include "compiler/ir/fields.h"

#include <xxhash.h>

namespace tepui::ir::serial {

namespace {

uint64_t hash_tables() {
    uint64_t hash = 0;
    const auto add = [&](std::string_view text) {
        hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
    };
    const auto add_all = [&](Names names) {
        for (std::string_view name : names)
            add(name);
    };
    add(TEPUI_VERSION);
    add_all(kEnumNames<ImageSource>);
    add_all(kEnumNames<Type::Kind>);
    for (const OpInfo& op : std::span(kOpInfo, static_cast<size_t>(Op::Count)))
        add(op.name);
    for (Fields fields :
         {fields_of(ShaderInfo()), fields_of(Variable()), fields_of(Parameter()), fields_of(Member()),
          fields_of(ImageShape()), fields_of(ImageInfo()), fields_of(Immediates()), fields_of(Instr())}) {
        for (const Field& field : fields) {
            add(field.name);
            add_all(field.names);
        }
    }
    return hash;
}

} // namespace

Checksum checksum(std::span<const uint8_t> payload) {
    static const uint64_t seed = hash_tables();
    return XXH3_64bits_withSeed(payload.data(), payload.size(), seed);
}

} // namespace tepui::ir::serial
