#include "compiler/ir/fields.h"

#include "util/bits.h"

#include <limits>

namespace tepui::ir {

namespace {

template <typename T>
struct Coding {
    static constexpr auto kKind = std::is_same_v<T, bool> ? Field::Kind::Switch : Field::Kind::Number;
    static constexpr Names kNames = {};
    static constexpr int64_t kLowest = std::numeric_limits<T>::min();
    static constexpr int64_t kHighest = std::numeric_limits<T>::max();
};

template <typename Enum>
requires std::is_enum_v<Enum>
struct Coding<Enum> {
    static constexpr auto kKind = Field::Kind::Choice;
    static constexpr Names kNames = kEnumNames<Enum>;
    static constexpr int64_t kLowest = 0;
    static constexpr int64_t kHighest = kNames.size() - 1;
};

template <typename Enum>
struct Coding<Flags<Enum>> {
    static constexpr auto kKind = Field::Kind::Set;
    static constexpr Names kNames = kEnumNames<Enum>;
    static constexpr int64_t kLowest = 0;
    static constexpr int64_t kHighest = low_bits(kNames.size());
};

template <typename T>
int64_t to_number(T value) {
    if constexpr (Coding<T>::kKind == Field::Kind::Set)
        return value.bits & Coding<T>::kHighest;
    else
        return static_cast<int64_t>(value);
}

template <typename T>
void assign(T& target, int64_t number) {
    if constexpr (Coding<T>::kKind == Field::Kind::Set)
        target = T::from_bits(number);
    else
        target = static_cast<T>(number);
}

#define NAMED_FIELD(Owner, name, member)                                                                     \
    [] {                                                                                                     \
        using Type = Coding<std::remove_reference_t<decltype(std::declval<Owner&>().member)>>;               \
        return Field{name,                                                                                   \
                     Type::kKind,                                                                            \
                     Type::kNames,                                                                           \
                     Type::kLowest,                                                                          \
                     Type::kHighest,                                                                         \
                     [] { return to_number(Owner().member); },                                               \
                     [](const void* owner) { return to_number(static_cast<const Owner*>(owner)->member); },  \
                     [](void* owner, int64_t value) { assign(static_cast<Owner*>(owner)->member, value); }}; \
    }()
#define FIELD(Owner, member) NAMED_FIELD(Owner, #member, member)

constexpr Field kShaderFields[] = {
    NAMED_FIELD(ShaderInfo, "workgroup_x", workgroup_size[0]),
    NAMED_FIELD(ShaderInfo, "workgroup_y", workgroup_size[1]),
    NAMED_FIELD(ShaderInfo, "workgroup_z", workgroup_size[2]),
    FIELD(ShaderInfo, early_fragment_tests),
    FIELD(ShaderInfo, post_depth_coverage),
    FIELD(ShaderInfo, interlocked),
    FIELD(ShaderInfo, input_primitive),
    FIELD(ShaderInfo, output_primitive),
    FIELD(ShaderInfo, output_vertices),
    FIELD(ShaderInfo, invocations),
    FIELD(ShaderInfo, spacing),
    FIELD(ShaderInfo, winding),
    FIELD(ShaderInfo, point_mode),
    FIELD(ShaderInfo, float_controls),
    FIELD(ShaderInfo, shared_size),
    FIELD(ShaderInfo, scratch_size),
};

constexpr Field kVariableFields[] = {
    FIELD(Variable, builtin),       FIELD(Variable, location),  FIELD(Variable, component),
    FIELD(Variable, blend_index),   FIELD(Variable, set),       FIELD(Variable, binding),
    FIELD(Variable, interpolation), FIELD(Variable, sampling),  FIELD(Variable, precision),
    FIELD(Variable, access),        FIELD(Variable, invariant), FIELD(Variable, patch),
    FIELD(Variable, static_use),    FIELD(Variable, fetched),
};

constexpr Field kCaptureFields[] = {
    FIELD(Capture, location), FIELD(Capture, component), FIELD(Capture, count),  FIELD(Capture, stream),
    FIELD(Capture, buffer),   FIELD(Capture, offset),    FIELD(Capture, stride),
};

constexpr Field kParameterFields[] = {FIELD(Parameter, mode), FIELD(Parameter, precision)};

constexpr Field kMemberFields[] = {FIELD(Member, offset), FIELD(Member, precision)};

constexpr Field kShapeFields[] = {
    FIELD(ImageShape, dim),          FIELD(ImageShape, texel),  FIELD(ImageShape, arrayed),
    FIELD(ImageShape, multisampled), FIELD(ImageShape, shadow), FIELD(ImageShape, external),
};

constexpr Field kImageFields[] = {
    FIELD(ImageInfo, access),
    FIELD(ImageInfo, gather_component),
    FIELD(ImageInfo, atomic),
};

constexpr Field kImmediateFields[] = {
    FIELD(Immediates, mode),         FIELD(Immediates, resource),      FIELD(Immediates, builtin),
    FIELD(Immediates, location),     FIELD(Immediates, component),     FIELD(Immediates, blend_index),
    FIELD(Immediates, set),          FIELD(Immediates, binding),       FIELD(Immediates, count),
    FIELD(Immediates, write_mask),   FIELD(Immediates, align),         FIELD(Immediates, stream),
    FIELD(Immediates, fine),         FIELD(Immediates, interpolation), FIELD(Immediates, sampling),
    FIELD(Immediates, at),           FIELD(Immediates, atomic),        FIELD(Immediates, execution_scope),
    FIELD(Immediates, memory_scope), FIELD(Immediates, semantics),     FIELD(Immediates, modes),
    FIELD(Immediates, access),       FIELD(Immediates, reduce),
};

constexpr Field kInstrFields[] = {FIELD(Instr, exact), FIELD(Instr, relaxed)};

} // namespace

Fields fields_of(const ShaderInfo&) {
    return kShaderFields;
}

Fields fields_of(const Variable&) {
    return kVariableFields;
}

Fields fields_of(const Capture&) {
    return kCaptureFields;
}

Fields fields_of(const Parameter&) {
    return kParameterFields;
}

Fields fields_of(const Member&) {
    return kMemberFields;
}

Fields fields_of(const ImageShape&) {
    return kShapeFields;
}

Fields fields_of(const ImageInfo&) {
    return kImageFields;
}

Fields fields_of(const Immediates&) {
    return kImmediateFields;
}

Fields fields_of(const Instr&) {
    return kInstrFields;
}

} // namespace tepui::ir
