#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/fields.h"
#include "compiler/ir/text/lexer.h"

#include <unordered_map>

namespace tepui::ir::text {

template <typename T>
using SymbolTable = std::unordered_map<std::string_view, T>;

// "32x4", or the same after a type's letter.
struct Size {
    unsigned bit_size = 0;
    unsigned components = 0;
};

// Reads the declarations of a shader. Errors throw SyntaxError.
class Parser {
public:
    explicit Parser(std::string_view text) : lexer(text) {}

    std::unique_ptr<Shader> parse_shader();

    // For the bodies of functions.
    const Type* parse_type(unsigned depth = 0);
    void parse_variable(Function* owner);
    // Reads "name" and "name=value" for as long as one of the records has such a field.
    void parse_attributes(std::initializer_list<Record<void>> records);
    size_t parse_choice(Names names);
    Size parse_size(std::string_view token, size_t prefix_length) const;
    // A function may be called before its declaration.
    Function* find_function(std::string_view symbol);

    template <typename T>
    void declare(SymbolTable<T>& table, std::string_view symbol, std::type_identity_t<T> object) const {
        if (!table.emplace(symbol, object).second)
            lexer.fail(symbol, std::string(symbol) + " is defined twice");
    }
    template <typename T>
    T find(const SymbolTable<T>& table, std::string_view symbol) const {
        if (!table.contains(symbol))
            lexer.fail(symbol, std::string(symbol) + " is not defined");
        return table.at(symbol);
    }

    Lexer lexer;
    std::unique_ptr<Shader> shader;
    SymbolTable<Variable*> variables;
    // Where each instruction, variable and function starts in the text.
    std::unordered_map<const void*, size_t> offsets;

private:
    void parse_header();
    void parse_struct();
    void parse_function();
    void parse_field(const Field& field, void* owner);
    const Type* parse_sequence_type(bool is_matrix, unsigned depth);
    const Type* parse_opaque_type();
    template <typename Declaration>
    Declaration parse_typed_name();

    SymbolTable<const Type*> structs_;
    SymbolTable<Function*> functions_;
    SymbolTable<std::unique_ptr<Function>> undeclared_functions_;
};

// Reads from "{" to "}".
void parse_body(Parser& parser, Function& function);

} // namespace tepui::ir::text
