#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/preprocess/token.h"

namespace tepui::glsl {

enum class Keyword : uint8_t {
    None,
    // Qualifiers.
    Precise,
    Invariant,
    Flat,
    Smooth,
    NoPerspective,
    Layout,
    Centroid,
    Sample,
    Patch,
    Const,
    In,
    Out,
    InOut,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
    Subroutine,
    Coherent,
    Volatile,
    Restrict,
    ReadOnly,
    WriteOnly,
    LowP,
    MediumP,
    HighP,
    // Everything else.
    Break,
    Case,
    Continue,
    Default,
    Demote,
    Discard,
    Do,
    Else,
    False,
    For,
    If,
    Precision,
    Return,
    Struct,
    Switch,
    True,
    Unsigned,
    While,
    TypeName,
    Reserved,
};

using Keywords = Flags<Keyword, uint64_t>;

constexpr bool is_qualifier(Keyword keyword) {
    return keyword >= Keyword::Precise && keyword <= Keyword::HighP;
}

// Sets the name's keyword and built-in type, as this dialect has them.
void classify(Name& name, const Language& language);
// The text of the first keyword of a set that is not empty.
const char* spelling(Keywords keywords);

} // namespace tepui::glsl
