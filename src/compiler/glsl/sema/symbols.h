#pragma once

#include "compiler/glsl/preprocess/token.h"
#include "compiler/glsl/sema/types.h"

namespace tepui::glsl {

struct BuiltinCall;
struct ImageFormat;

enum class Storage : uint8_t { Temporary, Const, In, Out, Uniform, Buffer, Shared };

// Reference is for built-in functions that work on a variable in place.
enum class Direction : uint8_t { In, Out, InOut, Reference };

struct Parameter {
    const Type* type = nullptr;
    Direction direction = Direction::In;
    ir::Precision precision = ir::Precision::None;
    bool is_const = false;
    bool is_precise = false;
    ir::AccessFlags access;
    Name* name = nullptr; // may be null
    Offset offset = 0;
    ir::ImageSource role = ir::ImageSource::Count; // in a texture or image function
};

bool have_same_types(std::span<const Parameter> a, std::span<const Parameter> b);

// One overload, of the shader's own or built in.
struct Function {
    Name* name = nullptr;
    const Type* result = nullptr;
    ir::Precision precision = ir::Precision::None;
    std::span<Parameter> parameters;
    Function* next_overload = nullptr;

    ir::Function* code = nullptr; // null if built in
    uint32_t index = 0;           // in Context::functions
    bool is_defined = false;
    bool has_prototype = false;
    bool is_subroutine = false;
    bool is_precise = false;

    ir::Value (*emit)(BuiltinCall& call) = nullptr;
    uint32_t variant = 0; // for `emit`
};

struct Symbol {
    enum class Kind : uint8_t { Variable, Struct, Function, BlockName };

    Kind kind = Kind::Variable;
    Name* name = nullptr;
    const Type* type = nullptr;
    Symbol* hidden = nullptr; // what the name meant before
    unsigned depth = 0;       // of its scope; 0 is global

    Function* overloads = nullptr;
    Flags<Storage> interfaces; // that have a block of this name

    Storage storage = Storage::Temporary;
    ir::Precision precision = ir::Precision::None;
    ir::AccessFlags access;
    const ImageFormat* image_format = nullptr;
    // It stands for at most one of these three.
    const uint64_t* constant = nullptr;
    ir::Variable* variable = nullptr;
    int parameter = -1;

    // The instance of a block has members. Either it has a variable, or each of them has.
    std::span<Symbol*> members;
    Symbol* instance = nullptr;
    uint32_t member_index = 0;

    bool is_per_vertex = false; // an array with an element for each vertex
    bool is_used = false;
    bool is_written = false;
    bool is_noncoherent = false;
    bool is_precise = false;
    // Of an array declared without a size: the largest index so far plus one, and any bound on that.
    uint32_t used_length = 0;
    uint32_t max_length = 0;

    // Whether it is the last member of a buffer block, where an array without a size fills the buffer.
    bool ends_buffer() const {
        return storage == Storage::Buffer && instance && instance->members.back() == this;
    }
    // The type, with an array that still lacks a size given that of its use.
    const Type* final_type() const;
};

// The stack of scopes. A name leads straight to its innermost symbol, so nothing is searched.
class Scopes {
public:
    // A scope that extends the one around it cannot hide that one's names.
    void push(bool extends_outer = false) {
        marks_.push_back({symbols_.size(), precisions_.size(), extends_outer ? depth() : depth() + 1});
    }
    void pop();
    unsigned depth() const { return is_global() ? 0 : marks_.back().depth; }
    bool is_global() const { return marks_.empty(); }

    void add(Symbol& symbol);
    // The name's symbol if the innermost scope declares it, or null.
    Symbol* find_innermost(const Name& name) const {
        return name.symbol && name.symbol->depth == depth() ? name.symbol : nullptr;
    }

    // `type` is float, int or an opaque type.
    void set_default_precision(const Type* type, ir::Precision precision);
    ir::Precision default_precision(const Type* type) const;

private:
    struct Mark {
        size_t symbols;
        size_t precisions;
        unsigned depth;
    };

    std::vector<Mark> marks_;
    std::vector<Symbol*> symbols_;
    std::vector<std::pair<const Type*, ir::Precision>> precisions_;
};

} // namespace tepui::glsl
