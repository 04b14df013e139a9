#include "compiler/glsl/preprocess/token.h"

#include "util/hash.h"
#include "util/log.h"

namespace tepui::glsl {

Name*& NameTable::find_slot(std::string_view text) {
    for (size_t index = XXH3_64bits(text.data(), text.size());; ++index) {
        Name*& slot = slots_[index & (slots_.size() - 1)];
        if (!slot || slot->text == text)
            return slot;
    }
}

Name* NameTable::intern(std::string_view text) {
    if (2 * count_ >= slots_.size()) {
        constexpr size_t kFirstSize = 256;
        const std::span<Name*> old = slots_;
        slots_ = arena_.make_array<Name*>(old.empty() ? kFirstSize : 4 * old.size());
        for (Name* name : old) {
            if (name)
                find_slot(name->text) = name;
        }
    }
    Name*& slot = find_slot(text);
    if (!slot) {
        char* copy = arena_.make_array<char>(text.size() + 1).data();
        slot = arena_.make<Name>();
        slot->text = {copy, text.copy(copy, text.size())};
        ++count_;
    }
    return slot;
}

const char* spelling(TokenKind kind) {
    static constexpr const char* kTexts[] = {
#define PUNCTUATOR(name, text) text,
        TEPUI_GLSL_PUNCTUATORS(PUNCTUATOR)
#undef PUNCTUATOR
    };
    return kTexts[static_cast<unsigned>(kind)];
}

std::string describe(const Token& token) {
    if (token.is(TokenKind::End))
        return "the end of the source";
    if (token.is(TokenKind::Newline))
        return "the end of the line";
    if (token.text[0] < ' ' || token.text[0] > '~')
        return strprintf("the byte 0x%02x", static_cast<uint8_t>(token.text[0]));
    return strprintf("'%.*s'", static_cast<int>(token.text.size()), token.text.data());
}

int precedence(TokenKind kind) {
    using enum TokenKind;
    switch (kind) {
    case Or: return 1;
    case Xor: return 2;
    case And: return 3;
    case BitOr: return 4;
    case BitXor: return 5;
    case BitAnd: return 6;
    case Equal:
    case NotEqual: return 7;
    case Less:
    case Greater:
    case LessEqual:
    case GreaterEqual: return 8;
    case ShiftLeft:
    case ShiftRight: return 9;
    case Plus:
    case Minus: return 10;
    case Star:
    case Slash:
    case Percent: return 11;
    default: return 0;
    }
}

} // namespace tepui::glsl
