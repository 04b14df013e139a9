#pragma once

#include "compiler/ir/enum_names.h"
#include "compiler/ir/shader.h"

namespace tepui::ir {

// One plain member of a struct of the IR, for the printer, the parser, the validator and the serialiser.
struct Field {
    enum class Kind : uint8_t { Switch, Number, Choice, Set };

    std::string_view name;
    Kind kind;
    Names names; // of a Choice's values, or of a Set's bits
    int64_t lowest;
    int64_t highest;
    int64_t (*initial)();
    int64_t (*get)(const void* owner);
    void (*set)(void* owner, int64_t value);

    bool accepts(int64_t value) const { return value >= lowest && value <= highest; }
};

using Fields = std::span<const Field>;

Fields fields_of(const ShaderInfo&);
Fields fields_of(const Variable&);
Fields fields_of(const Capture&);
Fields fields_of(const Parameter&);
Fields fields_of(const Member&);
Fields fields_of(const ImageShape&);
Fields fields_of(const ImageInfo&);
Fields fields_of(const Immediates&);
Fields fields_of(const Instr&);

// The fields of one object. `Object` is void, or const void for reading.
template <typename Object>
struct Record {
    template <typename Owner>
    Record(Owner& object) : owner(&object), fields(fields_of(object)) {}

    Object* owner;
    Fields fields;
};

} // namespace tepui::ir
