#pragma once

#include "compiler/arb/bindings.h"

#include <unordered_map>

namespace tepui::arb {

// Reads what follows a program's first line. It throws SyntaxError.
class Parser {
public:
    Parser(std::string_view text, ir::Stage stage, const Limits& limits)
        : tokens_(text), limits_(limits), program_{.stage = stage} {}

    Program parse();

private:
    // A register, or an array of parameters that starts at it.
    struct Symbol {
        Register place;
        uint32_t length = 0;
        bool repeats_a_binding = false;
    };

    // In declarations.cpp.
    void parse_option();
    bool parse_declaration();
    void parse_registers(File file, uint32_t& count, uint32_t limit, const char* what);
    Symbol parse_parameter_array();
    const Token& new_name();
    const Symbol& find_symbol();
    Register parse_single_binding(File file);
    Register bind(File file, const Binding& binding, const Token& at);
    void check_bindings(File file, const Token& at) const;

    // In instructions.cpp.
    bool is_opcode(std::string_view word) const;
    void parse_instruction();
    void parse_destination(Instruction& instruction);
    Source parse_source(char form);
    void parse_extended_swizzle(Source& source);
    Register parse_register();
    Register parse_element(const Symbol& array);
    uint8_t parse_address_register();
    std::vector<uint8_t> components_of(std::string_view letters, const Token& at) const;
    uint8_t parse_texture();

    bool is_vertex() const { return program_.stage == ir::Stage::Vertex; }
    std::vector<Binding>& bound(File file) { return program_.bindings[static_cast<unsigned>(file)]; }

    Tokens tokens_;
    const Limits& limits_;
    Program program_;
    std::unordered_map<std::string_view, Symbol> symbols_;
};

} // namespace tepui::arb
