#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/preprocess/token.h"

namespace tepui::glsl {

// An #extension directive, which holds from a token on.
struct ExtensionChange {
    size_t token_index;
    Extension extension; // kNoExtension for "all"
    bool enabled;
};

struct Preprocessed {
    std::vector<Token> tokens; // the last is End
    std::vector<ExtensionChange> extension_changes;
    bool invariant_outputs = false; // #pragma STDGL invariant(all)
};

// Runs every directive, and sets the language's version.
Preprocessed preprocess(Source& source, Text& text, Language& language, NameTable& names, Arena& arena);

} // namespace tepui::glsl
